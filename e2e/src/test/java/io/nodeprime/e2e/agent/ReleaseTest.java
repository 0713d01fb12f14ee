package io.nodeprime.e2e.agent;

import static io.nodeprime.e2e.harness.TestMachine.STARTUP;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.fabric8.kubernetes.api.model.Node;
import io.nodeprime.e2e.harness.AgentThread;
import io.nodeprime.e2e.harness.AuditLog;
import io.nodeprime.e2e.harness.ControlPlane;
import io.nodeprime.e2e.harness.Documents;
import io.nodeprime.e2e.harness.NodeHistory;
import io.nodeprime.e2e.harness.Outcome;
import io.nodeprime.e2e.harness.SideBySide;
import io.nodeprime.e2e.harness.TestMachine;
import io.nodeprime.e2e.harness.Wait;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.Test;

@SideBySide
class ReleaseTest {
  static final String GPU =
      """
      labels: {team: ml, node-role.kubernetes.io/gpu: ""}
      annotations: {example.com/owner: "ML \\"platform\\" ü $${x}\\nsecond line"}
      taints: ["nvidia.com/gpu=present:NoSchedule"]
      """;
  static final String GPU_TAINT = "nvidia.com/gpu=present:NoSchedule";

  private final ControlPlane plane = ControlPlane.shared();

  @Test
  void theAgentWaitsForTheKubeconfigTheNodeAndReadyAndRemovesTheStartupTaintLast()
      throws IOException {
    try (TestMachine machine = new TestMachine(plane, "in-order", GPU).publish();
        NodeHistory history = new NodeHistory(plane, "in-order")) {
      Files.delete(machine.root().resolve(TestMachine.KUBECONFIG));
      machine.root().write("proc/sys/kernel/hostname", "In-Order\n");
      AgentThread agent = machine.startAgent("--once");
      machine.awaitLog("waiting for the kubeconfig");
      machine.connectTo(plane.url());
      machine.awaitLog("waiting for the Node in-order");
      machine.register();
      machine.await(
          node -> node.getMetadata().getLabels().containsKey("node-role.kubernetes.io/gpu"));
      machine.kubelet().reportReady("some-earlier-boot");
      machine.awaitMessage("has not reported from this boot");
      machine.reportReady();

      assertThat(agent.awaitExit()).isZero();
      Node held = history.lastHeld();
      assertThat(held.getStatus().getNodeInfo().getBootID()).isEqualTo(machine.bootId());
      assertThat(held.getMetadata().getLabels()).containsEntry("node-role.kubernetes.io/gpu", "");
      assertThat(held.getMetadata().getAnnotations())
          .containsEntry("example.com/owner", "ML \"platform\" ü ${x}\nsecond line");
      Node released = machine.awaitReleased();
      assertThat(TestMachine.taints(released))
          .containsExactlyInAnyOrder(GPU_TAINT, "node.kubernetes.io/not-ready=:NoSchedule");
      assertThat(released.getMetadata().getAnnotations()).doesNotContainKey("nodeprime.io/request");
    }
  }

  @Test
  void withNoGateWaitingTheAgentWritesTheNodeAtMostFiveTimesAndReadsNothingWider() {
    try (TestMachine machine =
            new TestMachine(plane, "frugal", GPU).publish().register().reportReady();
        NodeHistory history = new NodeHistory(plane, "frugal")) {
      assertThat(machine.startAgent("--once").awaitExit()).isZero();

      assertThat(history.versions().size() - 1).isBetween(2, 5);
      assertThat(AuditLog.of(plane, "frugal"))
          .filteredOn(request -> List.of("list", "watch").contains(request.verb()))
          .isNotEmpty()
          .allMatch(request -> request.uri().contains("fieldSelector=metadata.name%3Dfrugal"));
    }
  }

  @Test
  void describeStatusAndMetricsAllNameTheBlockingGate() throws IOException {
    String spec = "startup: {gates: [{resource: nvidia.com/gpu}]}";
    try (TestMachine machine =
        new TestMachine(plane, "says-why", spec).publish().register().reportReady()) {
      machine.startAgent();
      Wait.patiently()
          .untilAsserted(
              () -> {
                String described = plane.kubectl("", "describe", "node", "says-why").ok();
                assertThat(described)
                    .containsPattern(
                        "NodeprimeReady +False .*resource nvidia.com/gpu: none is allocatable");
                assertThat(described)
                    .containsPattern("Normal +Waiting .*nodeprime .*resource nvidia.com/gpu");
                assertThat(machine.status().out())
                    .contains("State:  Waiting")
                    .containsPattern("condition Ready=True +passed")
                    .containsPattern(
                        "resource nvidia.com/gpu +waiting .* 10m +none is allocatable");
                assertThat(metrics(machine))
                    .contains(
                        "nodeprime_released{class=\"says-why\"} 0\n",
                        "gate=\"resource nvidia.com/gpu\"} 0\n");
              });
      assertThat(machine.status("--check").status()).isEqualTo(1);

      machine.kubelet().patchStatus("{\"allocatable\": {\"nvidia.com/gpu\": \"1\"}}");
      Wait.until(
          () -> metrics(machine).contains("nodeprime_released{class=\"says-why\"} 1"),
          machine::log);

      JsonNode status = Documents.json(machine.status("-o", "json", "--check").ok());
      assertThat(status.required("phase").asText()).isEqualTo("Released");
      assertThat(status.required("gates"))
          .extracting(gate -> gate.required("state").asText())
          .containsExactly("passed", "passed");
      assertThat(metrics(machine))
          .containsPattern(
              "nodeprime_time_to_release_seconds\\{class=\"says-why\"} \\d+\\.\\d{3}\n")
          .containsPattern("nodeprime_gate_seconds\\{.*nvidia.com/gpu\"} \\d+\\.\\d{3}\n");
      assertThat(machine.log().lines().toList()).isNotEmpty().doesNotHaveDuplicates();
    }
  }

  @Test
  void anOptionalLabelThatThePolicyRefusesDoesNotHoldTheNodeAndArrivesOnceAllowed() {
    String spec =
        """
        sync: UntilReady
        labels: {node-role.kubernetes.io/needed: "", node-role.kubernetes.io/extra: ""}
        startup: {optional: [node-role.kubernetes.io/extra]}
        """;
    TestMachine.publish(
        plane, TestMachine.classYaml("optional", "labels: {node-role.kubernetes.io/needed: ''}"));
    try (TestMachine machine = new TestMachine(plane, "optional", spec).register().reportReady()) {
      new DelegateUse(machine).awaitClassPolicy();
      machine.startAgent();

      assertThat(machine.awaitReleased().getMetadata().getLabels())
          .containsKey("node-role.kubernetes.io/needed")
          .doesNotContainKey("node-role.kubernetes.io/extra");
      machine.publish();
      machine.await(
          node -> node.getMetadata().getLabels().containsKey("node-role.kubernetes.io/extra"));
    }
  }

  @Test
  void aClassThatIsNotPublishedHoldsTheNodeAndNamesTheCommand() {
    TestMachine.publish(plane, TestMachine.classYaml("some-other", "{}"));
    try (TestMachine machine =
        new TestMachine(plane, "unpublished", GPU).register().reportReady()) {
      machine.startAgent();

      Node node = machine.awaitMessage("class is not published");
      assertThat(TestMachine.condition(node).orElseThrow().getMessage())
          .contains("nodeprime publish -c CLASS_FILE --class unpublished");
      assertThat(TestMachine.taints(node)).contains(STARTUP);
      machine.publish().awaitReleased();
    }
  }

  @Test
  void withStartupDisabledTheClassIsAppliedAndNothingWaitsForReady() {
    String spec = GPU + "startup: {enabled: false}";
    try (TestMachine machine = new TestMachine(plane, "no-startup", spec).publish().register();
        NodeHistory history = new NodeHistory(plane, "no-startup")) {
      assertThat(machine.startAgent("--once").awaitExit()).isZero();

      assertThat(machine.awaitReason("Applied").getMetadata().getLabels())
          .containsKey("node-role.kubernetes.io/gpu");
      assertThat(history.versions()).noneMatch(node -> TestMachine.taints(node).contains(STARTUP));
    }
  }

  @Test
  void aNodeOfAnotherClassIsLeftAloneUntilAnOperatorRelabelsIt() {
    try (TestMachine machine = new TestMachine(plane, "misfiled", GPU).publish()) {
      machine
          .kubelet()
          .register(
              List.of("--node-labels=nodeprime.io/class=old", "--register-with-taints=" + STARTUP));
      machine.reportReady().startAgent();

      Node node =
          machine.awaitMessage(
              "kubectl label node misfiled nodeprime.io/class=misfiled --overwrite");
      assertThat(node.getMetadata().getLabels()).doesNotContainKey("team");
      plane
          .kubectl("", "label", "node", "misfiled", "nodeprime.io/class=misfiled", "--overwrite")
          .ok();
      assertThat(TestMachine.taints(machine.awaitReleased())).contains(GPU_TAINT);
    }
  }

  @Test
  void statusOnAMachineWhereNoAgentRanSaysWhereToLook() {
    try (TestMachine machine = new TestMachine(plane, "never-ran", GPU)) {
      Outcome status = machine.status();

      assertThat(status.status()).isEqualTo(1);
      assertThat(status.err()).contains("has not reported on this boot", "journalctl");
    }
  }

  private static String metrics(TestMachine machine) throws IOException {
    return Files.readString(machine.root().resolve("var/lib/nodeprime/metrics/nodeprime.prom"));
  }
}
