package io.nodeprime.e2e.agent;

import static org.assertj.core.api.Assertions.assertThat;

import io.nodeprime.e2e.harness.ControlPlane;
import io.nodeprime.e2e.harness.Daemon;
import io.nodeprime.e2e.harness.FaultProxy;
import io.nodeprime.e2e.harness.FaultProxy.Fault;
import io.nodeprime.e2e.harness.NodeHistory;
import io.nodeprime.e2e.harness.SideBySide;
import io.nodeprime.e2e.harness.TestMachine;
import io.nodeprime.e2e.harness.Wait;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** When {@code onHeld} fires. A script stands in for systemctl; AgentBootTest has the real one. */
@SideBySide
class OnHeldTest {
  private static final Duration TIMEOUT = Duration.ofSeconds(6);

  private final ControlPlane plane = ControlPlane.shared();

  @Test
  void anOutageThatLeavesTheWatchOpenGivesTheGateItsWholeTimeoutAgain() {
    try (FaultProxy proxy = new FaultProxy(plane);
        TestMachine machine = machine("held-outage", "{file: /run/never}")) {
      machine.connectTo(proxy.url());
      start(machine);
      machine.awaitMessage("/run/never");
      proxy.inject(request -> new Fault.Answer(503, 0));
      machine.awaitLog("the deadline has passed");
      Instant back = Instant.now();
      proxy.inject(request -> new Fault.None());

      assertThat(awaitStart(machine)).isAfter(back.plus(TIMEOUT));
    }
  }

  @Test
  void aGateThatBeginsToFailAfterItsDeadlineGetsItsWholeTimeoutBesideOneThatCannotLook() {
    try (TestMachine machine = machine("held-late", "{file: /run/ok}, {condition: Odd}")) {
      machine.kubelet().patchStatus("{\"conditions\":[{\"type\":\"Odd\",\"status\":\"Unknown\"}]}");
      machine.root().write("run/ok", "");
      start(machine);
      machine.awaitCondition("NodeprimeHeld", "True");
      Instant broken = Instant.now();
      machine.root().delete("run/ok");

      assertThat(awaitStart(machine)).isAfter(broken.plus(TIMEOUT));
    }
  }

  @Test
  void onceStaysToStartTheUnit() {
    try (TestMachine machine = machine("held-once", "{file: /run/never}")) {
      assertThat(start(machine, "--once").awaitExit()).isEqualTo(3);
      assertThat(machine.root().read("bin/calls"))
          .isEqualTo("start --no-block --job-mode=replace -- x.service\n");
    }
  }

  @Test
  void theConditionIsFalseWhileAGateHoldsTheNodeAndNeverOnceItIsOpen() {
    String type = "AcceleratedHardwareReady";
    String spec =
        "startup: {timeout: 2s, onHeld: {condition: %s}, gates: [{file: /run/ok}]}".formatted(type);
    try (TestMachine machine =
            new TestMachine(plane, "held-condition", spec).publish().register().reportReady();
        NodeHistory history = new NodeHistory(plane, machine.name())) {
      machine.startAgent();
      assertThat(machine.awaitCondition(type, "False")).contains("file /run/ok");

      machine.stopAgent();
      machine.root().write("run/ok", "");
      machine.startAgent();
      machine.awaitReleased();

      assertThat(history.versions())
          .filteredOn(node -> !TestMachine.taints(node).contains(TestMachine.STARTUP))
          .isNotEmpty()
          .allMatch(
              node -> TestMachine.condition(node, type).orElseThrow().getStatus().equals("True"));
    }
  }

  private TestMachine machine(String name, String gates) {
    String spec =
        "startup: {timeout: %ds, onHeld: {startUnit: x.service}, gates: [%s]}"
            .formatted(TIMEOUT.toSeconds(), gates);
    TestMachine machine = new TestMachine(plane, name, spec).publish().register().reportReady();
    new DelegateUse(machine).awaitClassPolicy();
    return machine;
  }

  private static Daemon start(TestMachine machine, Object... flags) {
    Path script =
        machine.root().write("bin/systemctl", "#!/bin/sh\necho \"$*\" >>\"${0%/*}/calls\"\n");
    assertThat(script.toFile().setExecutable(true)).isTrue();
    return machine.startAgentProcess(
        Map.of("PATH", script.getParent() + ":" + System.getenv("PATH")), flags);
  }

  private static Instant awaitStart(TestMachine machine) {
    Wait.until(() -> Files.exists(machine.root().resolve("bin/calls")), machine::log);
    return Instant.now();
  }
}
