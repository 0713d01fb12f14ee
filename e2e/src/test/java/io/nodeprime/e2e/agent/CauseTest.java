package io.nodeprime.e2e.agent;

import static io.nodeprime.e2e.agent.ReleaseTest.GPU;
import static io.nodeprime.e2e.harness.TestMachine.STARTUP;
import static org.assertj.core.api.Assertions.assertThat;

import io.nodeprime.e2e.harness.ControlPlane;
import io.nodeprime.e2e.harness.FaultProxy;
import io.nodeprime.e2e.harness.FaultProxy.Fault;
import io.nodeprime.e2e.harness.Patches;
import io.nodeprime.e2e.harness.SideBySide;
import io.nodeprime.e2e.harness.TestMachine;
import io.nodeprime.e2e.harness.Wait;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Whatever blocks a release is named on the Node if it can be written, and on the machine in any
 * case.
 */
@SideBySide
class CauseTest {
  private static final String SPEC = GPU + "startup: {timeout: 1s}";

  private final ControlPlane plane = ControlPlane.shared();

  @ParameterizedTest
  @CsvSource({"500, answered 500", "429, FlowSchema", "0, gave no answer"})
  void whenOnlyTheDelegateFailsTheNodeSaysSo(int code, String cause) {
    Fault fault = code == 0 ? new Fault.Freeze() : new Fault.Answer(code, 0);
    try (FaultProxy proxy = new FaultProxy(plane);
        TestMachine machine = behind(proxy, "delegate-" + code)) {
      proxy.inject(
          request -> request.isDelegates() && request.isNodeWrite() ? fault : new Fault.None());
      machine.startAgent();
      assertHeldFor(machine, cause);
      assertThat(machine.node().getMetadata().getAnnotations()).containsKey("example.com/owner");

      proxy.inject(request -> new Fault.None());
      proxy.dropAll();
      machine.awaitReleased();
    }
  }

  @Test
  void aPublishedClassThatCannotBeReadIsNamed() {
    try (FaultProxy proxy = new FaultProxy(plane);
        TestMachine machine = behind(proxy, "no-configmap")) {
      proxy.inject(
          request ->
              request.line().contains("configmaps") ? new Fault.Answer(500, 0) : new Fault.None());
      machine.startAgent();
      assertHeldFor(machine, "cannot read the published class");

      proxy.inject(request -> new Fault.None());
      machine.awaitReleased();

      proxy.inject(
          request ->
              request.line().contains("configmaps") ? new Fault.Answer(502, 0) : new Fault.None());
      proxy.dropAll();
      Wait.until(
          () ->
              machine
                  .status()
                  .out()
                  .contains(
                      "cannot read the published class nodeprime/no-configmap: the API server answered 502"),
          machine::log);
    }
  }

  @Test
  void fullAnnotationsAreNamed() {
    try (TestMachine machine =
        new TestMachine(plane, "full", SPEC).publish().register().reportReady()) {
      String patch = "{\"metadata\": {\"annotations\": {\"bulk\": %s}}}";
      Patches.strategic(
          plane.admin(),
          DelegateUse.path(machine),
          patch.formatted("\"" + "x".repeat(256 * 1024 - 10) + "\""));
      machine.startAgent();
      assertHeldFor(machine, "annotations are full");

      Patches.strategic(plane.admin(), DelegateUse.path(machine), patch.formatted("null"));
      machine.awaitReleased();
    }
  }

  @Test
  void whenEveryWriteConflictsTheMachineSaysSoAndTheDeadlineCounts() {
    try (FaultProxy proxy = new FaultProxy(plane);
        TestMachine machine = behind(proxy, "conflicts")) {
      proxy.inject(request -> request.isNodeWrite() ? new Fault.Answer(409, 0) : new Fault.None());

      assertThat(machine.startAgent("--once").awaitExit()).isEqualTo(3);
      assertThat(machine.status().out()).contains("Held", "409");
      assertThat(machine.metric("held", "")).isEqualTo(1);
      assertThat(machine.metric("errors_total", ",kind=\"conflict\"")).isPositive();
    }
  }

  @ParameterizedTest
  @CsvSource({
    "damaged, was damaged",
    "unwritable, cannot be written",
    "later, later release's format"
  })
  void aNodeThatWaitsAgainForWantOfItsStateFileSaysWhy(String fault, String cause) {
    String file = "var/lib/nodeprime/state.json";
    try (TestMachine machine =
        new TestMachine(
                plane, "state-" + fault, "startup: {onReboot: Keep, gates: [{file: /run/warm}]}")
            .publish()
            .register()
            .reportReady()) {
      machine.root().write("run/warm", "");
      assertThat(machine.startAgent("--once").awaitExit()).isZero();
      machine.reboot();
      machine.root().delete("run/warm");
      String sound = machine.root().read(file);
      machine.root().delete(file);
      switch (fault) {
        case "damaged" -> machine.root().write(file, sound.substring(0, 40));
        // Root ignores permissions, but it cannot put a file in a directory's place.
        case "unwritable" -> machine.root().write(file + "/in-the-way", "");
        default -> machine.root().write(file, sound.replace("\"format\": 1", "\"format\": 2"));
      }

      machine.reportReady().startAgent();

      machine.awaitMessage(cause);
      machine.await(node -> TestMachine.taints(node).contains(STARTUP));
      machine.awaitLog(cause);
    }
  }

  @Test
  void aLaterReleasesRecordOnTheNodeIsNotBelieved() {
    try (TestMachine machine =
        new TestMachine(plane, "later-record", GPU).publish().register().reportReady()) {
      String record = "{\"format\": 2, \"annotations\": [\"theirs\"]}";
      plane
          .kubectl(
              "",
              "annotate",
              "node",
              machine.name(),
              "theirs=kept",
              "nodeprime.io/applied=" + record)
          .ok();
      assertThat(machine.startAgent("--once").awaitExit()).isZero();

      assertThat(machine.awaitReleased().getMetadata().getAnnotations()).containsKey("theirs");
    }
  }

  private void assertHeldFor(TestMachine machine, String cause) {
    machine.awaitWaitingFor(cause);
    machine.awaitReason("DeadlinePassed");
    Wait.until(
        () ->
            plane
                .kubectl("", "describe", "node", machine.name())
                .ok()
                .matches("(?s).*Warning +DeadlinePassed.*"),
        machine::log);
    Wait.until(
        () -> machine.status().out().contains(cause) && machine.metric("held", "") == 1,
        machine::log);
    assertThat(machine.metric("problems", "")).isPositive();
  }

  private TestMachine behind(FaultProxy proxy, String name) {
    TestMachine machine = new TestMachine(plane, name, SPEC).publish().register().reportReady();
    machine.connectTo(proxy.url());
    return machine;
  }
}
