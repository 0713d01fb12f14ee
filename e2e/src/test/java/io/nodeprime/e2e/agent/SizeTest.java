package io.nodeprime.e2e.agent;

import static io.nodeprime.e2e.harness.TestMachine.STARTUP;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Node;
import io.nodeprime.e2e.harness.ControlPlane;
import io.nodeprime.e2e.harness.Daemon;
import io.nodeprime.e2e.harness.Documents;
import io.nodeprime.e2e.harness.Nodeprime;
import io.nodeprime.e2e.harness.Outcome;
import io.nodeprime.e2e.harness.Patches;
import io.nodeprime.e2e.harness.Scratch;
import io.nodeprime.e2e.harness.SideBySide;
import io.nodeprime.e2e.harness.TestMachine;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Large objects and large classes. scripts/bench measures the memory; here the heap is too small to
 * hold them.
 */
@SideBySide
class SizeTest {
  private static final Map<String, String> SMALL_HEAP = Map.of("JAVA_TOOL_OPTIONS", "-Xmx20m");

  /** Its own, since every publish on the shared one would read what these tests leave behind. */
  @AutoClose private static final ControlPlane PLANE = ControlPlane.start();

  @Test
  void podsLargerThanTheHeapAndALargeNodeAreStreamedPast() {
    try (TestMachine machine =
        new TestMachine(PLANE, "bulky", "startup: {gates: [{daemonSet: kube-system/cni}]}")
            .publish()
            .register()
            .reportReady()) {
      for (int i = 0; i < 120; i++) {
        machine.kubelet().createPod("bulky-" + i, "other", 240_000);
      }
      machine.startAgentProcess(SMALL_HEAP);
      machine.awaitWaitingFor("has no pod");
      for (int i = 0; i < 100; i++) {
        Patches.strategic(
            PLANE.admin(),
            DelegateUse.path(machine),
            "{\"metadata\": {\"annotations\": {\"bulk\": \"" + i + "x".repeat(240_000) + "\"}}}");
      }
      machine.kubelet().createPod("bulky-cni", "cni", 0);
      machine.kubelet().reportRunning("bulky-cni", Instant.now());
      machine.awaitReleased();
    }
  }

  @Test
  void aHugeBadPublishedClassLeavesTheLastGoodOneInForce() {
    try (TestMachine machine =
        new TestMachine(PLANE, "swollen", "labels: {from: machine}").register().reportReady()) {
      TestMachine.publish(PLANE, TestMachine.classYaml("swollen", "labels: {from: cluster}"));
      assertThat(machine.startAgent("--once").awaitExit()).isZero();
      PLANE
          .admin()
          .configMaps()
          .inNamespace("nodeprime")
          .withName("swollen")
          .edit(
              map -> {
                map.getData()
                    .put(
                        "class.yaml",
                        "format: 1\ntaints: &t ["
                            + "x,".repeat(490_000)
                            + "x]\nretiredTaints: *t\nperInstance: {labels: *t, taints: *t}\n");
                map.getMetadata().setAnnotations(Map.of());
                return map;
              });

      Daemon agent = machine.startAgentProcess(Map.of("JAVA_TOOL_OPTIONS", "-Xmx32m"), "--once");

      assertThat(agent.awaitExit()).as(agent.log()).isZero();
      assertThat(agent.log()).contains("last good class");
      assertThat(machine.node().getMetadata().getLabels()).containsEntry("from", "cluster");
    }
  }

  @Test
  @Tag("jvm")
  void runningOutOfMemoryIsNotMistakenForBeingHeld() {
    try (Scratch scratch = new Scratch()) {
      Path file =
          scratch.write(
              "class.yaml", TestMachine.classYaml("a", "taints:\n" + "- x\n".repeat(600_000)));
      Outcome run =
          Outcome.of(
              Nodeprime.command("run", "--once", "--root", scratch.path(), "-c", file),
              "",
              SMALL_HEAP);
      assertThat(run.err()).contains("out of memory");
      assertThat(run.status()).isEqualTo(1);
    }
  }

  @ParameterizedTest
  @CsvSource({"200, 0", "0, 200", "100, 100"})
  void theLargestClassThatValidatesIsServedAndCanBeReplacedWhole(int labels, int taints) {
    String name = "largest-" + labels;
    try (TestMachine machine =
        new TestMachine(PLANE, name, spec("old", labels, taints))
            .publish()
            .register()
            .reportReady()) {
      machine.startAgent();
      assertThat(keys(machine.awaitReleased(), "old")).isEqualTo(200);

      TestMachine.publish(PLANE, TestMachine.classYaml(name, spec("new", labels, taints)));
      Node node = machine.await(each -> keys(each, "new") == 200 && keys(each, "old") == 0);
      assertThat(TestMachine.taints(node)).doesNotContain(STARTUP);
    }
  }

  private static String spec(String word, int labels, int taints) {
    return Documents.toJson(
        Map.of(
            "labels",
                IntStream.range(0, labels)
                    .boxed()
                    .collect(
                        Collectors.toMap(
                            i -> "node-role.kubernetes.io/" + word + "-label-" + i,
                            i -> "some-value")),
            "taints",
                IntStream.range(0, taints)
                    .mapToObj(i -> "example.com/" + word + "-taint-" + i + "=some-value:NoSchedule")
                    .toList()));
  }

  private static long keys(Node node, String word) {
    return Stream.concat(
            node.getMetadata().getLabels().keySet().stream(), TestMachine.taints(node).stream())
        .filter(key -> key.contains("/" + word + "-"))
        .count();
  }
}
