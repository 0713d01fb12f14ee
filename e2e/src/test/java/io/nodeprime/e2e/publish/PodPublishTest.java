package io.nodeprime.e2e.publish;

import static io.nodeprime.e2e.harness.TestMachine.STARTUP;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Node;
import io.nodeprime.e2e.harness.ControlPlane;
import io.nodeprime.e2e.harness.Documents;
import io.nodeprime.e2e.harness.Fleet;
import io.nodeprime.e2e.harness.Nodeprime;
import io.nodeprime.e2e.harness.Outcome;
import io.nodeprime.e2e.harness.Scratch;
import io.nodeprime.e2e.harness.TestMachine;
import io.nodeprime.e2e.harness.TestPod;
import io.nodeprime.e2e.harness.Tools;
import io.nodeprime.e2e.harness.Wait;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * What {@code publish} and {@code unpublish} install and remove for a class with {@code agent:
 * Pod}.
 */
@Tag("admission")
class PodPublishTest {
  private static final String SPEC = "labels: {team: ml}\n";
  private static final String USE =
      "verb: use, group: nodeprime.io, resource: machineclasses, name: gpu";
  private static final String PATCH = "verb: patch, resource: nodes";

  private final ControlPlane plane = ControlPlane.start();
  private final PodPool pool = new PodPool(plane, "gpu");

  @AfterEach
  void close() {
    pool.close();
    plane.close();
  }

  @Test
  void theRightsComeBeforeTheMutationAndFailClosed() throws IOException {
    plane.startControllerManager("garbagecollector");
    String gated = SPEC + gateIn("drivers");
    PodPool.installAgent(plane, PodPool.TOLERATES_ALL);
    Outcome missing = pool.publish(gated, "--yes");
    assertThat(missing.status()).isEqualTo(2);
    assertThat(missing.err()).contains(".yaml:", "the cluster has no namespace drivers");
    assertThat(PodPool.installed(plane)).isEmpty();

    plane.kubectl("", "create", "namespace", "drivers").ok();
    Outcome first = pool.publish(gated, "-o", "json");
    assertThat(Documents.json(first.ok()).at("/classes/0/registration").asText())
        .isEqualTo("admission");
    assertThat(pool.add().taints()).containsExactly(STARTUP);
    assertThat(first.err())
        .containsSubsequence(
            "applied ValidatingAdmissionPolicyBinding nodeprime-pod-gpu",
            "policies are enforced",
            "applied RoleBinding nodeprime-pod-gpu in drivers",
            "applied ClusterRoleBinding nodeprime-agent",
            "applied MutatingAdmissionPolicy nodeprime-pod-gpu");
    assertThat(PodPool.installed(plane))
        .allMatch(name -> name.matches(".*/nodeprime-(agent.*|brake|pod-gpu)"));
    assertThat(pool.publish(gated).ok()).doesNotContain("applied", "it updates", "it deletes");

    List<String> all =
        List.of(
            PATCH,
            USE,
            readPods("drivers"),
            "verb: create, resource: events, namespace: default",
            "verb: create, resource: configmaps, namespace: nodeprime-brake");
    for (String kind : List.of("validatingadmissionpolicybinding", "validatingadmissionpolicy")) {

      Wait.patiently().until(() -> all.stream().allMatch(this::may));
      plane.kubectl("", "delete", kind, "-l=app.kubernetes.io/managed-by=nodeprime").ok();
      Wait.until(() -> all.stream().noneMatch(this::may), () -> "a right outlives its " + kind);
      pool.publish(gated).ok();
    }

    Path login = plane.userWith("nodeprime-publisher", example());
    Outcome change =
        Nodeprime.call(
            "publish",
            "--kubeconfig",
            login,
            "--pause",
            "0s",
            "--yes",
            "-c",
            pool.fleet.file(TestPod.spec("gpu", SPEC + "taints: ['a:NoSchedule']")));
    assertThat(change.ok()).contains("it deletes Role nodeprime-pod-gpu in drivers");
    assertThat(may(readPods("drivers"))).isFalse();
    assertThat(pool.add().taints()).containsExactlyInAnyOrder(STARTUP, "a=:NoSchedule");
  }

  @Test
  void itAsksBeforeItStrandsAPoolAndRefusesTwoClassesForOneNode() {
    String stranding = "taints new nodes that no agent would reach";
    assertThat(pool.publish(SPEC).err()).contains(stranding);
    PodPool.installAgent(plane, "nodeSelector: {team: ml}, " + PodPool.TOLERATES_ALL);
    assertThat(pool.publish(SPEC).out()).contains("the DaemonSet agent does not select them");
    PodPool.installAgent(
        plane, "tolerations: [{key: nodeprime.io/uninitialized, operator: Exists}]");
    pool.publish(SPEC).ok();

    String tainted = SPEC + "taints: ['a:NoSchedule']\n";
    Outcome refused = pool.publish(tainted);
    assertThat(refused.out()).contains("does not tolerate a=:NoSchedule");
    assertThat(refused.err()).contains(stranding);
    pool.publish(tainted, "--yes").ok();
    assertThat(pool.publish(tainted + "annotations: {a: b}").ok()).contains("no agent would reach");

    try (Fleet rival = new Fleet(plane, "rival")) {
      Outcome nested =
          rival.publish("agent: Pod\nnodeSelector: {example.com/pool: gpu, size: large}", "--yes");
      assertThat(nested.err()).contains("the classes rival and gpu could both select a new node");
      TestPod node = pool.add();
      plane.kubectl("", "label", "node", node.name(), "size=large").ok();
      Outcome shared = rival.publish("agent: Pod\nnodeSelector: {size: large}", "--yes");
      assertThat(shared.err()).contains("both select " + node.name());
      assertThat(List.of(nested, shared)).allMatch(run -> run.status() == 2);
      assertThat(PodPool.installed(plane)).noneMatch(name -> name.contains("rival"));
    }
  }

  @Test
  void aPoolMovesToPodsAndBackBesideAnotherWithNoNodeTainted() {
    try (Fleet other = new Fleet(plane, "other")) {
      TestMachine bystander = other.start(1, SPEC).get(0);
      TestMachine machine = pool.fleet.start(1, SPEC).get(0);
      PodPool.installAgent(plane, PodPool.TOLERATES_ALL);
      int served = pool.fleet.versions().size();

      Outcome there = pool.publish("labels: {team: ai}\ntaints: ['a:PreferNoSchedule']");
      assertThat(there.ok())
          .contains("+ agent Pod", "no gate that looks at the machine", "1 of 1 node on revision");
      assertThat(there.err()).doesNotContain("needs new machines");
      assertThat(machine.taints()).contains("a=:PreferNoSchedule");
      TestPod pod = pool.add();
      assertThat(pod.taints()).contains(STARTUP);
      pod.startAgent();
      pod.await(
          node -> !TestMachine.taints(node).contains(STARTUP) && !Fleet.revision(node).isEmpty());
      int podServed = pool.fleet.versions().size();

      Outcome back = pool.fleet.publish(SPEC + "taints: ['a:PreferNoSchedule']");
      assertThat(back.ok())
          .contains(
              "- agent Pod",
              "deleted MutatingAdmissionPolicy nodeprime-pod-gpu",
              "2 of 2 nodes on revision");
      assertThat(back.err()).contains("a change to agent needs new machines");
      TestPod late = pool.add();
      assertThat(late.taints()).isEmpty();

      // The pod's policy is kept up to date and enforced, though it now has no selector.
      pool.fleet.publish("labels: {team: web}\ntaints: ['a:PreferNoSchedule']").ok();
      assertThat(pod.node().getMetadata().getLabels()).containsEntry("team", "web");
      assertThat(labelAs(pod, "team=other")).contains("does not list the label");
      assertThat(labelAs(late, "nodeprime.io/class=gpu"))
          .contains("nodeSelector does not select this Node");

      List<Node> versions = pool.fleet.versions();
      assertThat(versions.subList(served, versions.size()))
          .filteredOn(node -> node.getMetadata().getName().equals(machine.name()))
          .isNotEmpty()
          .noneMatch(node -> TestMachine.taints(node).contains(STARTUP));
      assertThat(versions.subList(podServed, versions.size()))
          .isNotEmpty()
          .noneMatch(node -> TestMachine.taints(node).contains(STARTUP));
      other.publish("labels: {team: db}").ok();
      assertThat(bystander.node().getMetadata().getLabels()).containsEntry("team", "db");
      assertThat(PodPool.installed(plane)).noneMatch(name -> name.contains("pod-other"));
    }
  }

  @Test
  void unpublishWarnsOfThePoolsDefinitionOnlyWhereThatMayListTheStartupTaint() {
    PodPool.installAgent(plane, PodPool.TOLERATES_ALL);
    pool.publish("").ok();
    assertThat(pool.unpublish("--all", "--dry-run").ok())
        .contains("needs --yes", "from the whole cluster")
        .doesNotContain("may still register", "nothing to release them");

    plane.kubectl("", "label", "node", pool.add().name(), "karpenter.sh/nodepool=gpu").ok();
    assertThat(pool.unpublish("--all", "--dry-run").ok())
        .contains("may still register the startup taint " + STARTUP, "nothing to release them");
  }

  @Test
  void unpublishWorksWithThePodsStillRunning() {
    PodPool.installAgent(plane, PodPool.TOLERATES_ALL);
    String own = "example.com/wait=:NoSchedule";
    try (PodPool lost = new PodPool(plane, "lost")) {
      TestPod unclaimed = pool.add(own);
      pool.publish(SPEC + gateIn("kube-system").replace("{gates", "{taint: '" + own + "', gates"))
          .ok();
      lost.publish("startup: {taint: '" + own + "'}").ok();
      TestPod held = pool.add();
      held.startAgent();
      held.awaitMessage("kube-system/driver");
      TestPod orphan = lost.add();

      assertThat(pool.unpublish("--class", "gpu", "--yes").ok())
          .containsSubsequence(
              "it deletes MutatingAdmissionPolicy",
              "it deletes Role nodeprime-pod-gpu in kube-system")
          .contains("releases 2 waiting nodes")
          .doesNotContain("may still register");
      assertClean(held, unclaimed, pool.add());
      assertThat(labelAs(held, "nodeprime.io/class=gpu")).contains("not published");
      assertThat(PodPool.installed(plane)).noneMatch(name -> name.contains("gpu"));
      assertThat(orphan.taints()).containsExactly(own);

      plane.kubectl("", "delete", "configmap", "-n", "nodeprime", "lost").ok();
      assertThat(pool.unpublish("--all", "--yes").ok()).contains("the agent's DaemonSet agent");
      assertClean(held, orphan, lost.add());
      assertThat(PodPool.installed(plane)).isEmpty();
    }
  }

  private static void assertClean(TestPod... pods) {
    for (TestPod pod : pods) {
      Node node = pod.node();
      assertThat(pod.taints()).isEmpty();
      assertThat(TestMachine.condition(node)).isEmpty();
      assertThat(node.getMetadata().getLabels()).doesNotContainKey("nodeprime.io/class");
      assertThat(node.getMetadata().getAnnotations().keySet())
          .noneMatch(key -> key.startsWith("nodeprime.io/"));
    }
  }

  /** What the API server says when this node's pod sets a label on it. */
  private String labelAs(TestPod pod, String label) {
    try (Scratch scratch = new Scratch()) {
      Path login = scratch.write("pod.conf", pod.kubeconfig(plane.url()));
      return plane
          .kubectl("", "--kubeconfig=" + login, "label", "--overwrite", "node", pod.name(), label)
          .err();
    }
  }

  private static String example() throws IOException {
    return Files.readString(Tools.CHECKOUT.resolve("examples/publisher-role.yaml"));
  }

  private static String gateIn(String namespace) {
    return "startup: {gates: [{daemonSet: " + namespace + "/driver}]}";
  }

  private static String readPods(String namespace) {
    return "verb: list, resource: pods, namespace: " + namespace;
  }

  private boolean may(String right) {
    return FailClosedGrantTest.may(
        plane,
        "{user: 'system:serviceaccount:nodeprime:nodeprime-agent', resourceAttributes: {"
            + right
            + "}}");
  }
}
