package io.nodeprime.e2e.agent;

import static io.nodeprime.e2e.agent.ReleaseTest.GPU_TAINT;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Node;
import io.nodeprime.e2e.harness.ControlPlane;
import io.nodeprime.e2e.harness.Documents;
import io.nodeprime.e2e.harness.Nodeprime;
import io.nodeprime.e2e.harness.TestMachine;
import io.nodeprime.e2e.harness.Wait;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("admission")
class AdmissionTest {
  private static final String SPEC =
      """
      annotations: {example.com/owner: "it's \\\\ \\"ü\\" $${x}\\n' + 'y", zone: "${v1.region:-none}"}
      taints: ["nvidia.com/gpu=present:NoSchedule", "plain:NoExecute"]
      """;

  @Test
  void theNodesFirstVersionHasTheFixedAnnotationsAndEachTaintOnce() {
    ControlPlane plane = ControlPlane.shared();
    try (TestMachine machine =
        new TestMachine(plane, "admitted", SPEC)
            .publish("--admission", ControlPlane.ADMISSION_VERSION)) {
      Node bare = machine.kubelet().nodeFrom(List.of("--node-labels=nodeprime.io/class=admitted"));
      Node other = machine.kubelet().nodeFrom(List.of("--node-labels=nodeprime.io/class=other"));

      Node mutated =
          Wait.patiently()
              .until(
                  () -> dryRun(machine, bare),
                  node -> TestMachine.taints(node).contains(GPU_TAINT));
      assertThat(TestMachine.taints(mutated)).contains("plain=:NoExecute");
      assertThat(dryRun(machine, other).getMetadata().getAnnotations()).isEmpty();
      Node first = machine.kubelet().register(machine.kubeletArgs());
      assertThat(first.getMetadata().getAnnotations())
          .containsOnlyKeys("example.com/owner")
          .containsValue("it's \\ \"ü\" ${x}\n' + 'y");
      assertThat(TestMachine.taints(first))
          .containsOnlyOnce(GPU_TAINT, "plain=:NoExecute", TestMachine.STARTUP);
    }
  }

  @Test
  void hundredsOfAnnotationsAndTaintsAreServed() {
    Map<String, String> annotations =
        IntStream.range(0, 260)
            .boxed()
            .collect(Collectors.toMap(i -> "example.com/note-" + i, i -> "x".repeat(400)));
    List<String> taints =
        IntStream.range(0, 200).mapToObj(i -> "taint-" + i + "=:NoSchedule").toList();
    try (TestMachine machine =
        new TestMachine(
                ControlPlane.shared(),
                "admitted-large",
                Documents.toJson(Map.of("annotations", annotations, "taints", taints)))
            .publish("--admission", ControlPlane.ADMISSION_VERSION)) {
      Node bare =
          machine.kubelet().nodeFrom(List.of("--node-labels=nodeprime.io/class=admitted-large"));
      Node mutated =
          Wait.patiently()
              .until(
                  () -> dryRun(machine, bare),
                  node -> !node.getMetadata().getAnnotations().isEmpty());
      assertThat(mutated.getMetadata().getAnnotations()).isEqualTo(annotations);
      assertThat(TestMachine.taints(mutated)).containsAll(taints);
    }
  }

  @Test
  void publishUpdatesThePolicyAtTheVersionThatTheClusterServes() {
    ControlPlane plane = ControlPlane.shared();
    try (TestMachine machine =
        new TestMachine(plane, "readmitted", "annotations: {example.com/a: old}")
            .publish("--admission", ControlPlane.ADMISSION_VERSION)) {
      Path next =
          machine
              .root()
              .write(
                  "next.yaml",
                  TestMachine.classYaml("readmitted", "annotations: {example.com/a: renewed}"));

      Nodeprime.publish(plane, next);

      assertThat(
              plane
                  .kubectl(
                      "", "get", "mutatingadmissionpolicy", "nodeprime-class-readmitted", "-oyaml")
                  .ok())
          .contains("renewed");
    }
  }

  private static Node dryRun(TestMachine machine, Node node) {
    return machine.kubelet().client().nodes().resource(node).dryRun().create();
  }
}
