package io.nodeprime.e2e.agent;

import static io.nodeprime.e2e.harness.TestMachine.STARTUP;
import static org.assertj.core.api.Assertions.assertThat;

import io.nodeprime.e2e.harness.ControlPlane;
import io.nodeprime.e2e.harness.NodeHistory;
import io.nodeprime.e2e.harness.Nodeprime;
import io.nodeprime.e2e.harness.Outcome;
import io.nodeprime.e2e.harness.SideBySide;
import io.nodeprime.e2e.harness.TestMachine;
import io.nodeprime.e2e.harness.Wait;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Reboots and copied disks under default settings. The boot tests have the same under systemd. */
@SideBySide
class RebootTest {
  private static final String GPUS = "{\"allocatable\": {\"nvidia.com/gpu\": \"%d\"}}";

  private final ControlPlane plane = ControlPlane.shared();

  @ParameterizedTest
  @ValueSource(strings = {"shutdown", "crash"})
  void aNodeWhoseGpusDoNotComeBackWaitsAndIsUnhealthyButNeverHeld(String how) {
    String spec =
        "startup: {timeout: 3s, onHeld: {condition: Repair}, gates: [{resource: nvidia.com/gpu}]}";
    try (TestMachine machine =
        new TestMachine(plane, "gpus-" + how, spec).publish().register().reportReady()) {
      machine.kubelet().patchStatus(GPUS.formatted(8));
      machine.startAgent();
      machine.awaitReleased();
      try (NodeHistory history = new NodeHistory(plane, machine.name())) {
        if (how.equals("shutdown")) {
          machine.shutDown();
          assertThat(machine.taints()).contains(STARTUP);
          assertThat(machine.awaitCondition("NodeprimeReady", "False")).contains("has shut down");
        } else {
          machine.reboot();
        }
        machine.kubelet().patchStatus(GPUS.formatted(0));
        machine.reportReady().startAgent();

        assertThat(machine.awaitCondition("NodeprimeHealthy", "False"))
            .contains("resource nvidia.com/gpu");
        machine.awaitWaitingFor("the deadline has passed");
        machine.kubelet().patchStatus(GPUS.formatted(8));
        machine.awaitReleased();
        machine.awaitCondition("NodeprimeHealthy", "True");
        assertThat(history.versions())
            .allMatch(
                node ->
                    TestMachine.condition(node, "NodeprimeHeld").isEmpty()
                        && TestMachine.condition(node, "Repair").isEmpty());
      }
    }
  }

  @Test
  void aGateThatTheNodeWentWithoutDoesNotHoldItUntilItHasPassedOnce() throws IOException {
    String spec = "startup: {gates: [{file: /run/flaky}, {file: /run/up}]}";
    try (TestMachine machine =
        new TestMachine(plane, "went-without", spec).publish().register().reportReady()) {
      Path up = machine.root().write("run/up", "");
      machine.startAgent();
      machine.await(
          node ->
              TestMachine.condition(node)
                  .filter(
                      said ->
                          said.getMessage().contains("/run/flaky: it does not")
                              && !said.getMessage().contains("/run/up"))
                  .isPresent());
      plane.kubectl("", "taint", "node", machine.name(), "nodeprime.io/uninitialized-").ok();
      machine.awaitReason("ReleasedByOther");

      for (Runnable down : List.<Runnable>of(machine::shutDown, machine::reboot)) {
        down.run();
        Files.delete(up);
        machine.reportReady().startAgent();
        machine.awaitMessage("/run/up: it does not exist");
        // A boot that ends while the node still waits forgets nothing.
        machine.reboot();
        machine.reportReady().startAgent();
        machine.root().write("run/up", "");
        machine.awaitReleased();
        machine.awaitMessage("served without before the reboot: file /run/flaky");
      }
      Wait.until(
          () -> machine.root().read("var/lib/nodeprime/state.json").contains("/run/flaky"),
          machine::log);

      machine.stopAgent();
      Path flaky = machine.root().write("run/flaky", "");
      machine.startAgent();
      machine.awaitMessage("every gate passed");
      machine.shutDown();
      Files.delete(flaky);
      machine.reportReady().startAgent();
      machine.awaitWaitingFor("/run/flaky: it does not exist");
    }
  }

  @Test
  void aMachineWhoseStartupTaintIsNoLongerPublishedTakesTheDefaultOne() {
    String spec = "startup: {taint: 'example.com/%s:NoSchedule', gates: [{file: /run/up}]}";
    try (TestMachine machine =
        new TestMachine(plane, "former-taint", spec.formatted("new"))
            .publish()
            .register()
            .reportReady()) {
      new DelegateUse(machine).awaitClassPolicy();
      machine.root().write("run/up", "");
      assertThat(machine.startAgent("--once").awaitExit()).isZero();
      machine.writeClass(spec.formatted("old"));

      for (Runnable down : List.<Runnable>of(machine::shutDown, machine::reboot)) {
        down.run();
        machine.root().delete("run/up");
        machine.reportReady().startAgent();
        machine.await(node -> TestMachine.taints(node).contains(STARTUP));
        machine.root().write("run/up", "");
        machine.awaitReleased();
      }
    }
  }

  @Test
  void aNodeThatNoLongerFollowsItsClassWaitsForNoNewGateAndForNoDroppedOne() {
    String spec =
        "sync: UntilReady\nlabels: {%s}\nstartup: {gates: [{resource: nvidia.com/gpu}, {%s}]}";
    try (TestMachine machine =
        new TestMachine(plane, "handed-over", spec.formatted("", "resource: example.com/old"))
            .publish()
            .register()
            .reportReady()) {
      machine
          .kubelet()
          .patchStatus(
              "{\"allocatable\": {\"nvidia.com/gpu\": \"1\", \"example.com/old\": \"1\"}}");
      assertThat(machine.startAgent("--once").awaitExit()).isZero();
      TestMachine.publish(
          plane, TestMachine.classYaml(machine.name(), spec.formatted("tier: new", "label: tier")));
      machine.kubelet().patchStatus("{\"allocatable\": {\"example.com/old\": \"0\"}}");

      for (int boot = 0; boot < 2; boot++) {
        machine.shutDown();
        machine.kubelet().patchStatus(GPUS.formatted(0));
        machine.reportReady().startAgent();
        machine.awaitWaitingFor("resource nvidia.com/gpu: none");
        machine.kubelet().patchStatus(GPUS.formatted(1));
        assertThat(machine.awaitReleased().getMetadata().getLabels()).doesNotContainKey("tier");
      }
    }
  }

  @Test
  void aWaiverDoesNotOpenAMachineThatIsDownButIsObeyedOnItsNextBoot() {
    try (TestMachine machine =
        new TestMachine(plane, "waived-down", "startup: {gates: [{file: /run/up}]}")
            .publish()
            .register()
            .reportReady()) {
      machine.root().write("run/up", "");
      assertThat(machine.startAgent("--once").awaitExit()).isZero();
      machine.shutDown();

      Outcome waived =
          Nodeprime.call(
              "waive", "--node", machine.name(), "--kubeconfig", plane.adminKubeconfig());

      assertThat(waived.status()).isEqualTo(1);
      assertThat(waived.out() + waived.err()).contains("its machine has shut down");
      assertThat(machine.taints()).contains(STARTUP);
      machine.root().delete("run/up");
      machine.reportReady().startAgent();
      machine.awaitReason("ReleasedOnWaiver");
    }
  }

  @Test
  void theTimeForWhichTheKubeletWasHeldCountsAgainstNoOtherGate() {
    String spec =
        "startup: {timeout: 1s, onTimeout: Release, gates: [{file: /run/driver, beforeKubelet: true, timeout: 1h}, {resource: nvidia.com/gpu}]}";
    try (TestMachine machine =
        new TestMachine(plane, "held-kubelet", spec)
            .upFor(Duration.ZERO)
            .publish()
            .register()
            .reportReady()) {
      machine.root().write("run/nodeprime/kubelet-held", "{\"since\": 0}");
      machine.root().write("run/driver", "");
      machine.startAgent();
      machine.awaitWaitingFor("resource nvidia.com/gpu: none");
      Wait.throughout(Duration.ofSeconds(2)).until(() -> machine.taints().contains(STARTUP));

      machine.root().write("run/nodeprime/kubelet-held", "{\"since\": 0, \"until\": 1000}");
      machine.kubelet().patchStatus(GPUS.formatted(0));
      machine.awaitReason("ReleasedOnTimeout");
    }
  }

  @Test
  void aCopyOfAReleasedNodesDiskIsANewMachineOnWhichOnHeldFires() throws IOException {
    String spec = "startup: {timeout: 2s, onHeld: {condition: Repair}, gates: [{file: /run/up}]}";
    try (TestMachine original =
            new TestMachine(plane, "original", spec).publish().register().reportReady();
        TestMachine copy = new TestMachine(plane, "copied")) {
      original.root().write("run/up", "");
      assertThat(original.startAgent("--once").awaitExit()).isZero();
      copy.copyDiskOf(original);

      copy.register().reportReady().startAgent();

      copy.awaitCondition("NodeprimeHeld", "True");
      copy.awaitCondition("Repair", "False");
      assertThat(copy.root().resolve("var/lib/nodeprime/released")).doesNotExist();
    }
  }
}
