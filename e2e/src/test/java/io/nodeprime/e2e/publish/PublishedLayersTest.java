package io.nodeprime.e2e.publish;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Node;
import io.nodeprime.e2e.harness.ControlPlane;
import io.nodeprime.e2e.harness.Documents;
import io.nodeprime.e2e.harness.Fleet;
import io.nodeprime.e2e.harness.Nodeprime;
import io.nodeprime.e2e.harness.SideBySide;
import io.nodeprime.e2e.harness.TestMachine;
import io.nodeprime.e2e.harness.Tools;
import io.nodeprime.e2e.harness.Wait;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the published class decides, when the machine's own files say something else. */
@SideBySide
class PublishedLayersTest {
  private static final String ROLE = "node-role.kubernetes.io/base";
  private static final String BASE =
      "labels: {tier: base, " + ROLE + ": ''}\ntaints: ['base:NoSchedule']\n";
  private static final String BASE_TAINT = "base=:NoSchedule";

  private final ControlPlane plane = ControlPlane.shared();

  @Test
  void whatALayerLosesLeavesRunningNodesAndDoesNotHoldOldImages() {
    String own = TestMachine.classYaml("layered", "extends: [base]") + "---\n";
    String old = own + TestMachine.classYaml("base", "abstract: true\n" + BASE);
    try (TestMachine running = machine("layered-0", old);
        TestMachine late = machine("layered-1", old)) {
      publish(running, old);
      running.register().reportReady().startAgent();
      assertThat(running.awaitReleased().getMetadata().getLabels()).containsKeys("tier", ROLE);

      publish(
          running,
          own
              + TestMachine.classYaml(
                  "base", "abstract: true\nretiredTaints: ['base:NoSchedule']"));

      late.register().reportReady().startAgent();
      for (Node node : List.of(running.node(), late.awaitReleased())) {
        assertThat(node.getMetadata().getLabels()).doesNotContainKey(ROLE);
        assertThat(TestMachine.taints(node)).doesNotContain(BASE_TAINT);
      }
      assertThat(running.node().getMetadata().getLabels()).doesNotContainKey("tier");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"Always", "UntilReady"})
  void aReservedLabelThatOnlyTheImageHasNeverHoldsANode(String sync) {
    String name = "nameless-" + sync.toLowerCase(Locale.ROOT);
    String own = TestMachine.classYaml(name, "sync: " + sync);
    try (TestMachine machine =
        machine(
            name,
            TestMachine.classYaml(name, BASE).replace("{name: " + name + "}", "{}")
                + "---\n"
                + own)) {
      publish(machine, own);
      machine.register().reportReady().startAgent();

      assertThat(machine.awaitReleased().getMetadata().getLabels())
          .containsKey("tier")
          .doesNotContainKey(ROLE);
      machine.awaitLog(
          "the label " + ROLE + " is in this machine's files but not in the published class");
      assertThat(machine.taints()).contains(BASE_TAINT);
      if (sync.equals("Always")) {
        publish(machine, TestMachine.classYaml(name, "retiredTaints: ['base:NoSchedule']"));
        assertThat(machine.taints()).doesNotContain(BASE_TAINT);
      }
    }
  }

  @Test
  void theClassInsideOurClusterApiExampleIsTheOneThatIsPublished() throws IOException {
    String template =
        Files.readString(Tools.CHECKOUT.resolve("cloud-init/cluster-api.yaml"))
            .replace("name: gpu", "name: embedded");
    try (Fleet fleet = new Fleet(plane, "embedded")) {
      TestMachine machine =
          fleet
              .start(1, "labels: {team: old}\ntaints: ['nvidia.com/gpu=present:NoSchedule']")
              .get(0);

      TestMachine.publish(plane, template);

      machine.await(node -> "ml".equals(node.getMetadata().getLabels().get("team")));
      assertThat(fleet.versions())
          .allMatch(node -> TestMachine.taints(node).contains("nvidia.com/gpu=present:NoSchedule"));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"Always", "UntilReady"})
  void publishedGatesReplaceThoseThatReadTheClusterAndNoOthers(String sync) {
    String spec = "sync: " + sync + "\nstartup: {followPublished: true, gates: [%s]}";
    try (Fleet fleet = new Fleet(plane, "follows-" + sync.toLowerCase(Locale.ROOT))) {
      fleet.publish(spec.formatted("{resource: example.com/new}")).ok();
      TestMachine machine =
          fleet.register(spec.formatted("{resource: example.com/old}, {file: /run/warm}"));
      machine.startAgent();
      machine.awaitWaitingFor("example.com/new");
      assertThat(TestMachine.condition(machine.node()).orElseThrow().getMessage())
          .doesNotContain("example.com/old");

      // This deadline has passed, and would release the node if it counted for the machine's gate.
      fleet
          .publish(
              spec.formatted("{resource: example.com/newer}")
                  .replace("{follow", "{timeout: 1s, onTimeout: Release, follow"),
              "--yes")
          .ok();
      Wait.throughout(Duration.ofSeconds(3))
          .until(() -> machine.taints().contains(TestMachine.STARTUP));

      machine.root().write("run/warm", "");
      assertThat(TestMachine.taints(machine.awaitReason("ReleasedOnTimeout")))
          .doesNotContain(TestMachine.STARTUP);
      machine.awaitMessage("example.com/newer");
    }
  }

  @Test
  void theClusterCanNeitherRunACommandNorTouchTheGatesOfAMachineThatDidNotAsk() {
    String follows = "startup: {followPublished: true, gates: [{resource: example.com/own}]}";
    try (Fleet fleet = new Fleet(plane, "guards-gates")) {
      fleet.publish("startup: {followPublished: true}").ok();
      TestMachine unasked = fleet.register(follows.replace("true", "false"));
      unasked.startAgent();
      unasked.awaitWaitingFor("example.com/own");

      Path ran = unasked.root().resolve("ran");
      String gates = "format: 1\ngates: [{exec: [touch, '" + ran + "']}]";
      plane
          .kubectl(
              "",
              "patch",
              "-n",
              "nodeprime",
              "configmap/guards-gates",
              "-p",
              Documents.toJson(Map.of("data", Map.of("gates.yaml", gates))))
          .ok();
      TestMachine asked = fleet.register(follows);
      asked.startAgent();

      asked.awaitWaitingFor("only a machine's own files can have a gate of this kind");
      assertThat(ran).doesNotExist();
      assertThat(unasked.taints()).contains(TestMachine.STARTUP);
    }
  }

  private TestMachine machine(String name, String files) {
    TestMachine machine = new TestMachine(plane, name);
    machine.root().write(TestMachine.CLASS_FILE, files);
    return machine;
  }

  private void publish(TestMachine beside, String files) {
    Nodeprime.publish(plane, beside.root().write("published.yaml", files));
  }
}
