package io.nodeprime.e2e.agent;

import static io.nodeprime.e2e.agent.DelegateUse.OWNED;
import static io.nodeprime.e2e.agent.DelegateUse.REQUEST;
import static io.nodeprime.e2e.agent.DelegateUse.path;
import static io.nodeprime.e2e.agent.DelegateUse.removeTaint;
import static io.nodeprime.e2e.agent.ReleaseTest.GPU;
import static io.nodeprime.e2e.agent.ReleaseTest.GPU_TAINT;
import static io.nodeprime.e2e.harness.TestMachine.STARTUP;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.OwnerReferenceBuilder;
import io.fabric8.kubernetes.api.model.Taint;
import io.fabric8.kubernetes.client.http.HttpResponse;
import io.nodeprime.e2e.harness.ControlPlane;
import io.nodeprime.e2e.harness.Fleet;
import io.nodeprime.e2e.harness.Nodeprime;
import io.nodeprime.e2e.harness.Outcome;
import io.nodeprime.e2e.harness.Patches;
import io.nodeprime.e2e.harness.SideBySide;
import io.nodeprime.e2e.harness.TestMachine;
import io.nodeprime.e2e.harness.Wait;
import io.nodeprime.model.WellKnown;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** What a node's credential can never do, each tried on the real API server. */
@SideBySide
class DelegateTest {
  private static final ControlPlane PLANE = ControlPlane.shared();
  private static final AtomicInteger COUNT = new AtomicInteger();
  private static final String RELEASE = "-taint:" + STARTUP;
  private static final Consumer<Node> RELEASING = removeTaint("nodeprime.io/uninitialized");
  private static final String QUARANTINE = "ops.example.com/quarantine=yes:NoSchedule";
  private static final String NOT_ASKED = "not the one that this Node asked for";
  private static final String ONLY_TAINTS = "only taints, labels and its own record";

  private final List<TestMachine> machines = new ArrayList<>();

  @BeforeAll
  static void publishAndWaitUntilThePoliciesAreInForce() {
    TestMachine.publish(PLANE, TestMachine.classYaml("guarded", GPU));
    try (TestMachine machine = new TestMachine(PLANE, "guarded", GPU).register()) {
      new DelegateUse(machine).awaitClassPolicy();
    }
  }

  @AfterEach
  void closeMachines() {
    machines.forEach(TestMachine::close);
  }

  @Test
  void aRequestIsServedOnceAndCannotBeReplayed() {
    TestMachine own = machine();
    DelegateUse use = new DelegateUse(own).ask(RELEASE);

    assertRefused(
        use.act(
            RELEASING.andThen(node -> node.getMetadata().getAnnotations().put(REQUEST, RELEASE))),
        "must be cleared");
    assertThat(use.act(RELEASING).code()).isEqualTo(200);
    assertThat(own.taints()).doesNotContain(STARTUP);
    taint(own, STARTUP);
    assertRefused(use.act(RELEASING), NOT_ASKED);
  }

  @Test
  void aNodeCanPutTheUnhealthyTaintOnItselfAloneAndOnlyInItsOneForm() {
    TestMachine own = machine();
    TestMachine victim = machine();
    DelegateUse use = new DelegateUse(own);
    String key = "nodeprime.io/unhealthy";

    use.ask("+taint:" + key + "=:NoExecute");
    assertRefused(use.act(adding(key, "NoExecute")), "does not list the taint");
    use.ask("+taint:" + TestMachine.UNHEALTHY);
    assertRefused(use.act(victim, adding(key, "NoSchedule")), NOT_ASKED);
    assertThat(use.act(adding(key, "NoSchedule")).code()).isEqualTo(200);
    assertThat(own.taints()).contains(TestMachine.UNHEALTHY);

    taint(victim, TestMachine.UNHEALTHY);
    taint(own, key + "=:NoExecute");
    use.ask("-taint:" + TestMachine.UNHEALTHY);
    assertRefused(use.act(victim, removeTaint(key)), NOT_ASKED);
    use.ask("-taint:" + TestMachine.UNHEALTHY + " -taint:" + key + "=:NoExecute");
    assertRefused(use.act(removeTaint(key)), "not nodeprime's");
    use.ask("-taint:" + TestMachine.UNHEALTHY);
    assertThat(
            use.act(
                    node ->
                        node.getSpec()
                            .getTaints()
                            .removeIf(
                                taint ->
                                    taint.getKey().equals(key)
                                        && taint.getEffect().equals("NoSchedule")))
                .code())
        .isEqualTo(200);
    assertThat(own.taints()).doesNotContain(TestMachine.UNHEALTHY);
  }

  private static Consumer<Node> adding(String key, String effect) {
    return node -> node.getSpec().getTaints().add(new Taint(effect, key, null, null));
  }

  @Test
  void anotherNodeCannotBeChangedInAWayThatItDidNotAskFor() {
    TestMachine victim = machine();
    DelegateUse use = new DelegateUse(machine()).ask(RELEASE);
    Consumer<Node> labelling =
        node -> node.getMetadata().getLabels().put("node-role.kubernetes.io/gpu", "");

    assertRefused(use.act(victim, RELEASING), NOT_ASKED);
    HttpResponse<String> askingForIt =
        Patches.send(
            use.caller().kubelet().client(),
            path(victim),
            Patches.MERGE,
            annotation(REQUEST, RELEASE),
            Map.of());
    assertThat(askingForIt.code()).isEqualTo(403);
    assertRefused(use.send(path(victim), Patches.MERGE, annotation(REQUEST, RELEASE)), NOT_ASKED);

    new DelegateUse(victim).ask("+label:node-role.kubernetes.io/gpu=");
    assertRefused(use.act(victim, labelling.andThen(RELEASING)), NOT_ASKED);
    new DelegateUse(victim).ask("+label:node-role.kubernetes.io/gpu= " + RELEASE);
    assertRefused(use.act(victim, RELEASING), NOT_ASKED);
    assertRefused(use.act(victim, node -> {}), NOT_ASKED);
    assertThat(victim.taints()).contains(STARTUP);
  }

  @Test
  void anotherNodeCannotBeReadThroughAPatchThatChangesNothing() {
    TestMachine victim = machine();
    DelegateUse use = new DelegateUse(machine());

    for (String request : List.of("", RELEASE)) {
      new DelegateUse(victim).ask(request);
      for (String query : List.of("", "?dryRun=All")) {
        assertRefused(use.send(path(victim) + query, Patches.MERGE, "{}"), NOT_ASKED);
        assertRefused(
            use.send(path(victim) + query, "application/json-patch+json", "[]"), NOT_ASKED);
      }
    }
  }

  @Test
  void theDelegateTouchesNothingButTaintsLabelsAndItsRecord() {
    TestMachine own = machine();
    PLANE.kubectl("", "annotate", "node", own.name(), "theirs=1").ok();
    DelegateUse use = new DelegateUse(own).ask(RELEASE);
    List<Consumer<Node>> extras =
        List.of(
            node -> node.getSpec().setUnschedulable(true),
            node -> node.getSpec().setProviderID("aws:///i-1"),
            node -> node.getSpec().setPodCIDR("10.9.0.0/24"),
            node -> node.getMetadata().getAnnotations().put("extra", "1"),
            node -> node.getMetadata().getAnnotations().put("theirs", "2"),
            node -> node.getMetadata().getAnnotations().remove("theirs"),
            node -> node.getMetadata().getFinalizers().add("example.com/keep"),
            node ->
                node.getMetadata()
                    .getOwnerReferences()
                    .add(
                        new OwnerReferenceBuilder()
                            .withApiVersion("v1")
                            .withKind("Node")
                            .withName("gone")
                            .withUid("1")
                            .build()));

    extras.forEach(extra -> assertRefused(use.act(RELEASING.andThen(extra)), ONLY_TAINTS));
    assertRefused(use.send(path(own) + "/status", Patches.MERGE, "{}"), "cannot patch resource");
    String fresh = "{\"apiVersion\":\"v1\",\"kind\":\"Node\",\"metadata\":{\"name\":\"conjured\"}}";
    assertRefused(
        use.send("/api/v1/nodes/conjured?fieldManager=x", "application/apply-patch+yaml", fresh),
        "forbidden");
  }

  @Test
  void aPermanentTaintCannotBeRemovedOrWeakenedEvenOnceItIsInTheRecord() {
    DelegateUse use = new DelegateUse(machine()).ask("+own:taint:" + GPU_TAINT);
    assertThat(
            use.act(node -> node.getMetadata().getAnnotations().put(OWNED, "taint:" + GPU_TAINT))
                .code())
        .isEqualTo(200);
    Consumer<Node> removing =
        removeTaint("nvidia.com/gpu")
            .andThen(node -> node.getMetadata().getAnnotations().remove(OWNED));
    String removal = "-taint:" + GPU_TAINT + " -own:taint:" + GPU_TAINT;

    assertRefused(use.ask(removal).act(removing), "permanent taint");
    assertRefused(
        use.ask(removal + " +taint:nvidia.com/gpu=absent:NoSchedule")
            .act(
                removing.andThen(
                    node ->
                        node.getSpec()
                            .getTaints()
                            .add(new Taint("NoSchedule", "nvidia.com/gpu", null, "absent")))),
        "does not list the taint");
  }

  @Test
  void duringARolloutANodeKeepsWhatBothRevisionsHaveAndGainsOnlyWhatOneHas() {
    String role = "node-role.kubernetes.io/";
    try (Fleet fleet = new Fleet(PLANE, "mid-rollout")) {
      String spec = "labels: {" + role + "both: ''}\ntaints: ['both:NoSchedule', '%s:NoSchedule']";
      List<TestMachine> pair = fleet.start(2, spec.formatted("old"));
      fleet.publish(spec.formatted("new"), "--yes", "--to", "1").ok();
      pair.forEach(TestMachine::stopAgent);

      for (TestMachine own : pair) {
        DelegateUse use = new DelegateUse(own);
        Consumer<Node> disowning =
            node ->
                node.getMetadata()
                    .getAnnotations()
                    .compute(OWNED, (key, words) -> words.replace(" taint:both=:NoSchedule", ""));
        assertRefused(
            use.ask("-taint:both=:NoSchedule -own:taint:both=:NoSchedule")
                .act(removeTaint("both").andThen(disowning)),
            "permanent taint");
        assertRefused(
            use.ask("-label:" + role + "both")
                .act(node -> node.getMetadata().getLabels().remove(role + "both")),
            "still lists it");
        assertRefused(
            use.ask("+label:" + role + "neither=")
                .act(node -> node.getMetadata().getLabels().put(role + "neither", "")),
            "does not list the label");
        assertRefused(
            use.ask("+taint:neither=:NoSchedule")
                .act(
                    node ->
                        node.getSpec()
                            .getTaints()
                            .add(new Taint("NoSchedule", "neither", null, null))),
            "does not list the taint");
        // Both policies refuse this, and the API server names whichever it tried first.
        assertRefused(
            new DelegateUse(machine()).act(own, removeTaint("both")), NOT_ASKED, "permanent taint");
      }
    }
  }

  @Test
  void aDroppedTaintCanBeRemovedButNeitherOneThatIsListedAgainNorOneThatNeverWas() {
    try (Fleet fleet = new Fleet(PLANE, "remembers")) {
      String all = "taints: ['dropped=1:NoSchedule', 'back=1:NoSchedule', 'changed=1:NoSchedule']";
      fleet.publish(all).ok();
      fleet.publish("{}", "--yes").ok();
      fleet
          .publish(
              "labels: {node-role.kubernetes.io/last: ''}\ntaints: ['back=1:NoSchedule', 'changed=2:NoSchedule']")
          .ok();
      TestMachine own = fleet.register(all);
      DelegateUse use = new DelegateUse(own);

      // The API server takes up to a second to enforce the last policy, which alone does all this.
      Wait.patiently()
          .pollDelay(Duration.ofSeconds(2))
          .until(
              () ->
                  use.ask("+label:node-role.kubernetes.io/last=")
                          .act(
                              node ->
                                  node.getMetadata()
                                      .getLabels()
                                      .put("node-role.kubernetes.io/last", ""))
                          .code()
                      == 200);

      for (String key : List.of("back", "changed")) {
        assertRefused(
            use.ask("-taint:" + key + "=1:NoSchedule").act(removeTaint(key)), "permanent taint");
      }
      assertThat(use.ask("-taint:dropped=1:NoSchedule").act(removeTaint("dropped")).code())
          .isEqualTo(200);
      for (String taint :
          List.of("dropped=other:NoSchedule", QUARANTINE, WellKnown.MCM_HOLD.toString())) {
        taint(own, taint);
        assertRefused(
            use.ask("-taint:" + taint).act(removeTaint(taint.split("=", 2)[0])), "not nodeprime's");
      }
    }
  }

  @Test
  void anOperatorsTaintCanBeNeitherRemovedNorClaimed() {
    TestMachine own = machine();
    taint(own, QUARANTINE);
    DelegateUse use = new DelegateUse(own);

    assertRefused(
        use.ask("-taint:" + QUARANTINE).act(removeTaint("ops.example.com/quarantine")),
        "not nodeprime's");
    assertRefused(
        use.ask("+own:taint:" + QUARANTINE)
            .act(node -> node.getMetadata().getAnnotations().put(OWNED, "taint:" + QUARANTINE)),
        "the record may gain only");
  }

  @Test
  void theRecordCannotBeForgedAtCreationOrLater() {
    TestMachine own = unregistered("guarded");
    Node forged = own.kubelet().nodeFrom(own.kubeletArgs());
    forged.getMetadata().getAnnotations().put(OWNED, "taint:" + QUARANTINE);

    assertThatThrownBy(() -> own.kubelet().client().nodes().resource(forged).create())
        .hasMessageContaining("may not write " + OWNED);
    own.register();
    for (String target : List.of(path(own), path(own) + "/status")) {
      assertRefused(
          asNode(own, target, annotation(OWNED, "taint:" + QUARANTINE)), "may not write " + OWNED);
    }
  }

  @Test
  void noReservedLabelCanBeGainedOrShedBeyondThePublishedClass() {
    TestMachine own = machine();
    PLANE
        .kubectl("", "label", "node", own.name(), "node-restriction.kubernetes.io/suspect=yes")
        .ok();
    DelegateUse use = new DelegateUse(own);

    Map.of(
            "node-role.kubernetes.io/control-plane",
            "",
            "node-role.kubernetes.io/gpu",
            "other",
            "node-restriction.kubernetes.io/pci",
            "yes")
        .forEach(
            (key, value) ->
                assertRefused(
                    use.ask("+label:" + key + "=" + value)
                        .act(node -> node.getMetadata().getLabels().put(key, value)),
                    "does not list the label"));
    assertRefused(
        use.ask("-label:node-restriction.kubernetes.io/suspect")
            .act(
                node ->
                    node.getMetadata()
                        .getLabels()
                        .remove("node-restriction.kubernetes.io/suspect")),
        "not nodeprime's");
  }

  @Test
  void theClassCannotBeChangedAfterRegistration() {
    TestMachine own = machine();

    for (String target : List.of(path(own), path(own) + "/status")) {
      for (String value : List.of("\"other\"", "null")) {
        assertRefused(
            asNode(
                own, target, "{\"metadata\":{\"labels\":{\"nodeprime.io/class\":" + value + "}}}"),
            "fixed at registration");
      }
    }
    assertRefused(
        new DelegateUse(own)
            .ask("+label:nodeprime.io/class=other")
            .act(node -> node.getMetadata().getLabels().put("nodeprime.io/class", "other")),
        "ValidatingAdmissionPolicy");
  }

  @Test
  void aNodeWhoseClassIsMissingOrUnpublishedGetsNothingFromTheDelegate() {
    TestMachine unpublished = unregistered("never-published").register();
    TestMachine classless = unregistered("guarded");
    classless.kubelet().register(List.of("--register-with-taints=" + STARTUP));

    for (TestMachine each : List.of(unpublished, classless)) {
      assertRefused(new DelegateUse(each).ask(RELEASE).act(RELEASING), "class is not published");
    }
    assertRefused(
        asNode(
            classless,
            path(classless),
            "{\"metadata\":{\"labels\":{\"nodeprime.io/class\":\"guarded\"}}}"),
        "fixed at registration");
  }

  @Test
  void aNodeWithNoClassMayOnlyAddTaintsAndOnlyAlongWithTheStartupTaint() {
    TestMachine classless = unregistered("guarded");
    classless.kubelet().register(List.of());
    DelegateUse use = new DelegateUse(classless);
    Consumer<Node> gpu =
        node ->
            node.getSpec()
                .getTaints()
                .add(new Taint("NoSchedule", "nvidia.com/gpu", null, "present"));
    Consumer<Node> both =
        gpu.andThen(
            node ->
                node.getSpec()
                    .getTaints()
                    .add(new Taint("NoSchedule", "nodeprime.io/uninitialized", null, null)));
    String request = "+taint:" + STARTUP + " +taint:" + GPU_TAINT;

    assertRefused(use.ask("+taint:" + GPU_TAINT).act(gpu), "class is not published");
    assertRefused(
        use.ask(request + " +label:node-role.kubernetes.io/gpu=")
            .act(
                both.andThen(
                    node -> node.getMetadata().getLabels().put("node-role.kubernetes.io/gpu", ""))),
        "class is not published");
    assertThat(use.ask(request).act(both).code()).isEqualTo(200);
  }

  @Test
  void publishingOneClassLeavesAnotherWorkingAndLendsItNothing() {
    TestMachine.publish(
        PLANE,
        TestMachine.classYaml("neighbour", "labels: {node-role.kubernetes.io/neighbour: ''}"));
    DelegateUse use = new DelegateUse(machine());

    assertRefused(
        use.ask("+label:node-role.kubernetes.io/neighbour=")
            .act(
                node ->
                    node.getMetadata().getLabels().put("node-role.kubernetes.io/neighbour", "")),
        "does not list the label");
    assertThat(use.ask(RELEASE).act(RELEASING).code()).isEqualTo(200);
  }

  @Test
  void nodeRestrictionLabelsArePublishedOnlyWithTheFlagAndItsWarning() {
    TestMachine own =
        new TestMachine(
            PLANE, "restricted-label", "labels: {node-restriction.kubernetes.io/pci: 'yes'}");
    machines.add(own);
    Object file = own.root().resolve(TestMachine.CLASS_FILE);

    Outcome refused = Nodeprime.call("manifests", "-c", file);
    assertThat(refused.status()).isEqualTo(2);
    assertThat(refused.out()).isEmpty();
    assertThat(refused.err()).contains("class.yaml:5:", "--allow-node-restriction-labels");
    assertThat(Nodeprime.call("manifests", "-c", file, "--allow-node-restriction-labels").err())
        .contains("warning", "a node picks its own class");
    own.publish("--allow-node-restriction-labels").register().reportReady().startAgent();
    assertThat(own.awaitReleased().getMetadata().getLabels())
        .containsEntry("node-restriction.kubernetes.io/pci", "yes");
  }

  private TestMachine machine() {
    return unregistered("guarded").register();
  }

  private TestMachine unregistered(String className) {
    TestMachine machine = new TestMachine(PLANE, "guarded-" + COUNT.incrementAndGet());
    machines.add(machine);
    machine.root().write(TestMachine.CLASS_FILE, TestMachine.classYaml(className, GPU));
    return machine;
  }

  private static void taint(TestMachine machine, String taint) {
    PLANE.kubectl("", "taint", "node", machine.name(), taint).ok();
  }

  private static HttpResponse<String> asNode(TestMachine machine, String path, String patch) {
    return Patches.send(machine.kubelet().client(), path, Patches.MERGE, patch, Map.of());
  }

  private static String annotation(String key, String value) {
    return "{\"metadata\":{\"annotations\":{\"%s\":\"%s\"}}}".formatted(key, value);
  }

  private static void assertRefused(HttpResponse<String> response, String... anyOf) {
    assertThat(response.body()).containsAnyOf(anyOf).doesNotContain("kubernetes.io/hostname");
    assertThat(response.code()).isEqualTo(403);
  }
}
