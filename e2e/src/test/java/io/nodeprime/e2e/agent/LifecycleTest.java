package io.nodeprime.e2e.agent;

import static io.nodeprime.e2e.agent.ReleaseTest.GPU;
import static io.nodeprime.e2e.agent.ReleaseTest.GPU_TAINT;
import static io.nodeprime.e2e.harness.TestMachine.STARTUP;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Node;
import io.nodeprime.e2e.harness.AuditLog;
import io.nodeprime.e2e.harness.ControlPlane;
import io.nodeprime.e2e.harness.Daemon;
import io.nodeprime.e2e.harness.NodeHistory;
import io.nodeprime.e2e.harness.SideBySide;
import io.nodeprime.e2e.harness.TestMachine;
import io.nodeprime.e2e.harness.Wait;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Reboots, replaced VMs, restarts and signals. {@link CredentialsTest} has the rotations. */
@SideBySide
class LifecycleTest {
  private static final String WARM = "run/warm";

  private final ControlPlane plane = ControlPlane.shared();

  @Test
  void aRebootUnderKeepLeavesTheNodeReleased() throws IOException {
    try (TestMachine machine = released("reboot-keep", "Keep");
        NodeHistory history = new NodeHistory(plane, "reboot-keep")) {
      reboot(machine);

      assertThat(machine.startAgent("--once").awaitExit()).isZero();
      assertThat(history.versions()).noneMatch(node -> TestMachine.taints(node).contains(STARTUP));
    }
  }

  @Test
  void aRebootUnderGateHoldsTheNodeUntilItsGatesPassOnTheNewBoot() throws IOException {
    try (TestMachine machine = released("reboot-gate", "Gate")) {
      reboot(machine);
      machine.root().write(WARM, "");
      machine.startAgent();

      machine.await(node -> TestMachine.taints(node).contains(STARTUP));
      assertThat(TestMachine.taints(machine.awaitMessage("has not reported from this boot")))
          .contains(STARTUP);
      machine.reportReady().awaitReleased();
    }
  }

  @Test
  void aNodeThatOutlivedItsVmGetsItsTaintsBackAndIsGatedAgainEvenUnderKeep() {
    released("outlived", "Keep").close();
    plane.kubectl("", "taint", "node", "outlived", "nvidia.com/gpu-").ok();
    try (TestMachine replacement =
        new TestMachine(plane, "outlived", spec("Keep") + "\nsync: UntilReady")) {
      replacement.startAgent();

      replacement.await(node -> TestMachine.taints(node).containsAll(List.of(STARTUP, GPU_TAINT)));
      replacement.root().write(WARM, "");
      assertThat(TestMachine.taints(replacement.reportReady().awaitReleased())).contains(GPU_TAINT);
    }
  }

  @Test
  void aVmShutsANodeOfAnotherClassOrOfNoneAndSaysWhy() {
    released("taken-over", "Keep").close();
    try (TestMachine other = new TestMachine(plane, "taken-over");
        TestMachine classless = new TestMachine(plane, "classless", GPU)) {
      other.root().write(TestMachine.CLASS_FILE, TestMachine.classYaml("newcomer", "{}"));
      other.startAgent();
      classless.kubelet().register(List.of());
      classless.startAgent();

      other.await(node -> TestMachine.taints(node).contains(STARTUP));
      other.awaitMessage("registered as class taken-over");
      classless.await(node -> TestMachine.taints(node).containsAll(List.of(STARTUP, GPU_TAINT)));
      classless.awaitMessage("registered without a class");
    }
  }

  @Test
  void aNodeThatNoAgentEverSawAndThatLacksItsTaintsIsGatedToo() {
    try (TestMachine machine = new TestMachine(plane, "bare", spec("Keep")).publish()) {
      machine.kubelet().register(List.of("--node-labels=nodeprime.io/class=bare"));
      machine.kubelet().reportReady("the-former-vm");
      machine.startAgent();

      Node node =
          machine.await(
              later -> TestMachine.taints(later).containsAll(List.of(STARTUP, GPU_TAINT)));
      assertThat(node.getMetadata().getLabels()).containsEntry("team", "ml");
    }
  }

  @Test
  void aNodeThatIsDeletedAndRegistersAgainIsGatedAndReleasedAgain() throws IOException {
    try (TestMachine machine = released("reborn", "Keep")) {
      machine.startAgent();
      Files.delete(machine.root().resolve(WARM));
      plane.kubectl("", "delete", "node", "reborn").ok();
      machine.awaitLog("waiting for the Node reborn");
      machine.register().reportReady();

      assertThat(TestMachine.taints(machine.awaitMessage("/run/warm: it does not exist")))
          .contains(STARTUP);
      machine.root().write(WARM, "");
      assertThat(machine.awaitReleased().getMetadata().getLabels())
          .containsKey("node-role.kubernetes.io/gpu");
    }
  }

  @Test
  void aRestartOnAReleasedNodeWritesNothingThoughItsGateNowFailsOrItsFilesAreLost()
      throws IOException {
    try (TestMachine machine = released("restart", "Gate")) {
      Files.delete(machine.root().resolve(WARM));
      String version = machine.node().getMetadata().getResourceVersion();
      long writes = writes("restart");
      assertThat(writes).isPositive();

      assertThat(machine.startAgent("--once").awaitExit()).isZero();
      Files.delete(machine.root().resolve("var/lib/nodeprime/state.json"));
      Files.delete(machine.root().resolve("var/lib/nodeprime/released"));
      machine.root().write("run/nodeprime/status.json", "{\"damaged");
      assertThat(machine.startAgent("--once").awaitExit()).isZero();

      assertThat(machine.node().getMetadata().getResourceVersion()).isEqualTo(version);
      assertThat(writes("restart")).isEqualTo(writes);
      assertThat(machine.root().resolve("var/lib/nodeprime/released")).exists();
    }
  }

  @Test
  void sigtermEndsTheAgentAndItsCommandsWithStatusZeroAndLeavesTheNodeHeld() {
    String spec = "startup: {gates: [{exec: [sleep, '600']}]}";
    try (TestMachine machine =
        new TestMachine(plane, "sigterm", spec).publish().register().reportReady()) {
      Daemon agent = machine.startAgentProcess(Map.of());
      machine.awaitReason("Waiting");
      List<ProcessHandle> commands =
          Wait.patiently()
              .until(() -> agent.process().descendants().toList(), found -> !found.isEmpty());

      agent.process().destroy();

      assertThat(agent.awaitExit()).isZero();
      assertThat(agent.log()).contains("waiting").doesNotContain("Exception");
      Wait.until(
          () -> commands.stream().allMatch(each -> each.info().command().isEmpty()),
          commands::toString);
      assertThat(machine.taints()).contains(STARTUP);
      assertThat(machine.status().out()).contains("Agent:  not running");
    }
  }

  private long writes(String node) {
    return AuditLog.of(plane, node).stream().filter(AuditLog.Request::isWrite).count();
  }

  private static String spec(String onReboot) {
    return GPU + "startup: {onReboot: " + onReboot + ", gates: [{file: /" + WARM + "}]}";
  }

  private TestMachine released(String name, String onReboot) {
    TestMachine machine =
        new TestMachine(plane, name, spec(onReboot)).publish().register().reportReady();
    machine.root().write(WARM, "");
    assertThat(machine.startAgent("--once").awaitExit()).isZero();
    return machine;
  }

  private static void reboot(TestMachine machine) throws IOException {
    machine.reboot();
    Files.delete(machine.root().resolve(WARM));
  }
}
