package io.nodeprime.e2e.agent;

import static io.nodeprime.e2e.agent.ReleaseTest.GPU;
import static io.nodeprime.e2e.agent.ReleaseTest.GPU_TAINT;
import static io.nodeprime.e2e.harness.TestMachine.STARTUP;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Node;
import io.nodeprime.e2e.harness.AgentThread;
import io.nodeprime.e2e.harness.AuditLog;
import io.nodeprime.e2e.harness.ControlPlane;
import io.nodeprime.e2e.harness.Documents;
import io.nodeprime.e2e.harness.Patches;
import io.nodeprime.e2e.harness.SideBySide;
import io.nodeprime.e2e.harness.TestMachine;
import io.nodeprime.e2e.harness.Wait;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

@SideBySide
class SyncTest {
  private static final String MCM = "node.machine.sapcloud.io/last-applied-anno-labels-taints";

  private final ControlPlane plane = ControlPlane.shared();

  @Test
  void oneApplyChangesARunningNodeAndLeavesWhatAnOperatorAdded() {
    try (TestMachine machine = released("one-apply", GPU)) {
      kubectl("taint", machine, "ops=mine:NoSchedule");
      kubectl("label", machine, "ops=mine", "node-role.kubernetes.io/ops=");
      kubectl("annotate", machine, "ops=mine");

      publish(
          machine,
          """
          labels: {tier: gold, node-role.kubernetes.io/batch: ""}
          annotations: {example.com/pager: batch}
          taints: ["batch=1:NoSchedule"]
          """);

      Node node = machine.await(later -> !TestMachine.taints(later).contains(GPU_TAINT));
      assertThat(TestMachine.taints(node)).contains("batch=1:NoSchedule", "ops=mine:NoSchedule");
      assertThat(node.getMetadata().getLabels())
          .containsKeys(
              "tier", "node-role.kubernetes.io/batch", "ops", "node-role.kubernetes.io/ops")
          .doesNotContainKeys("team", "node-role.kubernetes.io/gpu");
      assertThat(node.getMetadata().getAnnotations())
          .containsKeys("example.com/pager", "ops")
          .doesNotContainKey("example.com/owner");
      publish(machine, "taints: ['batch=2:NoSchedule']");
      machine.await(later -> TestMachine.taints(later).contains("batch=2:NoSchedule"));
    }
  }

  @Test
  void anIdleAgentMakesNoRequestAndLogsNothing() {
    try (TestMachine machine = released("idle", GPU)) {
      Wait.until(
          () -> AuditLog.of(plane, "idle").stream().anyMatch(r -> r.uri().contains("dryRun")),
          machine::log);
      Wait.until(
          () ->
              plane
                  .kubectl("", "describe", "node", "idle")
                  .ok()
                  .matches("(?s).*Normal +Released.*"),
          machine::log);
      List<AuditLog.Request> requests = AuditLog.of(plane, "idle");
      String log = machine.log();
      assertThat(log).contains("released");

      machine.reportReady();
      // Long enough for a watch whose ping went unanswered to have been opened again.
      Wait.throughout(Duration.ofSeconds(25))
          .pollInterval(Duration.ofSeconds(5))
          .until(() -> AuditLog.of(plane, "idle").equals(requests));
      assertThat(machine.log()).isEqualTo(log);
    }
  }

  @Test
  void driftIsRepairedButAnInitialTaintIsNeverPutBack() {
    try (TestMachine machine =
        released("drift", GPU + "initialTaints: ['cni.example.com/wait=true:NoExecute']")) {
      assertThat(machine.taints()).contains("cni.example.com/wait=true:NoExecute");
      kubectl("taint", machine, "cni.example.com/wait-", "nvidia.com/gpu-");
      kubectl("label", machine, "team=other", "node-role.kubernetes.io/gpu-", "--overwrite");
      kubectl("annotate", machine, "example.com/owner-");

      Node node =
          machine.await(
              later ->
                  later.getMetadata().getAnnotations().containsKey("example.com/owner")
                      && later
                          .getMetadata()
                          .getLabels()
                          .containsKey("node-role.kubernetes.io/gpu"));
      assertThat(node.getMetadata().getLabels()).containsEntry("team", "ml");
      assertThat(TestMachine.taints(node))
          .contains(GPU_TAINT)
          .doesNotContain("cni.example.com/wait=true:NoExecute");
    }
  }

  @Test
  void anInvalidOrDeletedPublicationKeepsTheLastGoodClassAcrossARestartAndSaysSo() {
    try (TestMachine machine =
        new TestMachine(plane, "last-good", "labels: {version: local}").register().reportReady()) {
      publish(machine, "labels: {version: published}");
      AgentThread first = machine.startAgent();
      machine.awaitReleased();
      String withGate = "format: 1\nlabels: {version: bad}\nstartup: {gates: [{exec: [reboot]}]}\n";
      Patches.strategic(
          plane.admin(),
          "/api/v1/namespaces/nodeprime/configmaps/last-good",
          Documents.toJson(Map.of("data", Map.of("class.yaml", withGate))));
      machine.awaitMessage(
          "keeping the last good class: ConfigMap nodeprime/last-good class.yaml:3:1: startup: unknown field");
      plane.kubectl("", "delete", "configmap", "-n", "nodeprime", "last-good").ok();
      machine.awaitMessage("is gone or unreadable");
      first.close();
      kubectl("label", machine, "version-");

      assertThat(machine.startAgent("--once").awaitExit()).isZero();
      assertThat(machine.node().getMetadata().getLabels()).containsEntry("version", "published");
    }
  }

  @Test
  void localFilesAreFollowedUnderThePublishedClassAndABrokenEditIsSetAside() throws IOException {
    String snippet =
        "apiVersion: nodeprime.io/v1\nkind: MachineClass\nspec: {labels: {team: mine, rack: %s}}\n";
    try (TestMachine machine = released("local-edit", GPU)) {
      machine.root().write("etc/nodeprime/class.d/rack.yaml", snippet.formatted("r7"));
      Node node = machine.await(later -> later.getMetadata().getLabels().containsKey("rack"));
      assertThat(node.getMetadata().getLabels())
          .containsEntry("rack", "r7")
          .containsEntry("team", "ml");

      machine.root().write("etc/nodeprime/class.d/rack.yaml", snippet.formatted("'not valid'"));
      assertThat(machine.awaitMessage("keeping the last good class").getMetadata().getLabels())
          .containsEntry("rack", "r7");
      Files.delete(machine.root().resolve("etc/nodeprime/class.d/rack.yaml"));
      machine.await(later -> !later.getMetadata().getLabels().containsKey("rack"));
    }
  }

  @Test
  void eachMachineKeepsItsOwnValueOfAPerInstanceEntry() {
    String spec =
        """
        labels: {zone: "${v1.availability_zone}", topology.kubernetes.io/rack: "${v1.availability_zone}"}
        taints: ["zone=${v1.availability_zone}:NoSchedule"]
        """;
    try (TestMachine machine = new TestMachine(plane, "per-instance", spec).publish()) {
      machine
          .root()
          .write("run/cloud-init/instance-data.json", "{\"v1\": {\"availability_zone\": \"z1\"}}");
      machine.register().reportReady().startAgent();

      Node node = machine.awaitReleased();
      assertThat(node.getMetadata().getLabels())
          .containsEntry("zone", "z1")
          .containsEntry("topology.kubernetes.io/rack", "z1");
      assertThat(TestMachine.taints(node)).contains("zone=z1:NoSchedule");
      publish(machine, "{}");
      machine.await(later -> !TestMachine.taints(later).contains("zone=z1:NoSchedule"));
    }
  }

  @Test
  void underUntilReadyLaterChangesAreLeftAloneButAStartupTaintThatIsPutBackGoesAgain() {
    try (TestMachine machine = released("until-ready", GPU + "sync: UntilReady")) {
      kubectl("label", machine, "team=controllers", "--overwrite");
      kubectl("taint", machine, "nvidia.com/gpu-", STARTUP);

      Node node = machine.awaitReleased();
      assertThat(node.getMetadata().getLabels()).containsEntry("team", "controllers");
      assertThat(TestMachine.taints(node)).doesNotContain(GPU_TAINT);
    }
  }

  @Test
  void theKeysInMcmsRecordAreYieldedWhileTheRestIsStillRepaired() {
    try (TestMachine machine = released("beside-mcm", GPU)) {
      kubectl(
          "annotate",
          machine,
          MCM
              + "={\"metadata\":{\"labels\":{\"team\":\"mcm\"}},\"spec\":{\"taints\":[{\"key\":\"nvidia.com/gpu\",\"value\":\"mcm\",\"effect\":\"NoSchedule\"}]}}");
      kubectl("label", machine, "team=mcm", "--overwrite");
      kubectl("taint", machine, "nvidia.com/gpu=mcm:NoSchedule", "--overwrite");
      kubectl("annotate", machine, "example.com/owner-");
      machine.await(later -> later.getMetadata().getAnnotations().containsKey("example.com/owner"));
      publish(machine, "labels: {node-role.kubernetes.io/marker: ''}");

      Node node =
          machine.await(
              later ->
                  later.getMetadata().getLabels().containsKey("node-role.kubernetes.io/marker"));
      assertThat(node.getMetadata().getLabels()).containsEntry("team", "mcm");
      assertThat(TestMachine.taints(node)).contains("nvidia.com/gpu=mcm:NoSchedule");
    }
  }

  @Test
  void mcmsRecordIsSeededOnceFromItsMachine() {
    String pool =
        """
        apiVersion: machine.sapcloud.io/v1alpha1
        kind: Machine
        metadata: {name: seeded}
        spec:
          nodeTemplate:
            metadata: {labels: {node-role.kubernetes.io/db: ""}, annotations: {note: kept}}
            spec: {taints: [{key: db, effect: NoSchedule}]}
        """;
    try (TestMachine machine = new TestMachine(plane, "seeded")) {
      machine.root().write(TestMachine.CLASS_FILE, pool);
      machine.publish().register().reportReady().startAgent();

      Node node = machine.awaitReleased();
      assertThat(node.getMetadata().getLabels()).containsKey("node-role.kubernetes.io/db");
      assertThat(node.getMetadata().getAnnotations()).containsEntry("note", "kept");
      assertThat(node.getMetadata().getAnnotations().get(MCM))
          .contains("\"key\":\"db\"", "\"note\":\"kept\"")
          .doesNotContain("nodeprime.io");
    }
  }

  private TestMachine released(String name, String spec) {
    TestMachine machine = new TestMachine(plane, name, spec).publish().register().reportReady();
    machine.startAgent();
    machine.awaitReleased();
    return machine;
  }

  private void publish(TestMachine machine, String spec) {
    TestMachine.publish(plane, TestMachine.classYaml(machine.name(), spec));
  }

  private void kubectl(String verb, TestMachine machine, String... args) {
    List<String> all = new ArrayList<>(List.of(verb, "node", machine.name()));
    all.addAll(List.of(args));
    plane.kubectl("", all.toArray(String[]::new)).ok();
  }
}
