package io.nodeprime.e2e.agent;

import static io.nodeprime.e2e.harness.TestMachine.STARTUP;
import static io.nodeprime.e2e.harness.TestMachine.UNHEALTHY;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import io.fabric8.kubernetes.api.model.Node;
import io.nodeprime.e2e.harness.AuditLog;
import io.nodeprime.e2e.harness.ControlPlane;
import io.nodeprime.e2e.harness.Documents;
import io.nodeprime.e2e.harness.NodeHistory;
import io.nodeprime.e2e.harness.SideBySide;
import io.nodeprime.e2e.harness.SteppedClock;
import io.nodeprime.e2e.harness.TestMachine;
import io.nodeprime.e2e.harness.Wait;
import io.nodeprime.model.Waiver;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * What an agent does about a waiver. The tests write waivers themselves, to give them any end and
 * any damage.
 */
@SideBySide
class WaiverObedienceTest {
  private static final Duration LONG = Duration.ofHours(1);
  private final ControlPlane plane = ControlPlane.shared();

  @ParameterizedTest
  @ValueSource(strings = {"Always", "UntilReady", "Once"})
  void itReleasesAHeldNodeKeepsTheTaintOffAndEndsByItself(String sync) {
    String spec =
        "sync: %s\nstartup: {timeout: 1s, followPublished: false, gates: [{file: /run/ok, afterRelease: Taint, failFor: 1s}]}";
    try (TestMachine machine =
            machine("obey-" + sync.toLowerCase(Locale.ROOT), spec.formatted(sync));
        NodeHistory history = new NodeHistory(plane, machine.name())) {
      machine.startAgent();
      machine.awaitCondition("NodeprimeHeld", "True");
      waive(machine, Optional.of("/run/ok"), LONG);

      assertThat(TestMachine.taints(machine.awaitReason("ReleasedOnWaiver")))
          .doesNotContain(STARTUP);
      machine.awaitMessage("released on a waiver of: file /run/ok (bad rollout)");
      awaitWithheld(machine);
      machine.stopAgent();
      machine.root().delete("run/nodeprime/status.json");
      machine.startAgent();
      awaitWithheld(machine);
      assertThat(machine.awaitCondition("NodeprimeHealthy", "False")).contains("file /run/ok");
      assertThat(machine.metric("released_on_waiver", "")).isOne();
      assertThat(history.versions()).noneMatch(WaiverObedienceTest::isTainted);

      Instant end = waive(machine, Optional.empty(), Duration.ofSeconds(3));
      assertThat(TestMachine.taints(machine.await(WaiverObedienceTest::isTainted)))
          .doesNotContain(STARTUP);
      assertThat(Instant.now()).isAfter(end);
      machine.awaitReason("ReleasedOnWaiver");

      waive(machine, Optional.empty(), LONG);
      machine.await(node -> !isTainted(node));
    }
  }

  @Test
  void aNodeThatBootsUnderItIsNeverHeldWhateverItsOwnClockSays() {
    String spec =
        "startup: {timeout: 100ms, onHeld: {condition: Works}, gates: [{condition: Never}]}";
    try (TestMachine machine = machine("obey-later", spec);
        NodeHistory history = new NodeHistory(plane, machine.name())) {
      new DelegateUse(machine).awaitClassPolicy();
      waive(machine, Optional.empty(), LONG);
      SteppedClock clock = new SteppedClock(machine);
      clock.set(Duration.ofDays(1));
      machine.startAgentOf(clock.agent());

      machine.awaitReason("ReleasedOnWaiver");
      assertThat(history.versions())
          .noneMatch(
              node ->
                  TestMachine.condition(node, "NodeprimeHeld").isPresent()
                      || TestMachine.condition(node, "Works").isPresent());
    }
  }

  @Test
  void itCoversNeitherReadyNorAGateThatIsPublishedAsNotWaivable() {
    String spec = "startup: {gates: [{file: /run/ok}, {label: checked%s}]}";
    try (TestMachine machine =
        new TestMachine(plane, "obey-exempt", spec.formatted(", waivable: false")).publish()) {
      machine.writeClass(spec.formatted(""));
      machine
          .register()
          .reportReady()
          .kubelet()
          .patchStatus("{\"conditions\":[{\"type\":\"Ready\",\"status\":\"False\"}]}");
      waive(machine, Optional.empty(), LONG);
      machine.startAgent();

      Wait.until(() -> machine.status().out().contains("excused"), machine::log);
      assertThat(Documents.json(machine.status("-o", "json").out()).required("gates"))
          .map(gate -> gate.required("name").asText() + " " + gate.required("state").asText())
          .containsExactlyInAnyOrder(
              "condition Ready=True waiting", "label checked waiting", "file /run/ok excused");
      assertThat(machine.taints()).contains(STARTUP);
    }
  }

  @Test
  void aDamagedOneWaivesNothingAndIsAWarning() {
    try (TestMachine machine = machine("obey-damaged", "startup: {gates: [{file: /run/ok}]}")) {
      write(machine, "{\"format\":1,\"waivers\":[{\"until\":\"tomorrow\"}]}");
      machine.startAgent();
      machine.awaitWaitingFor("warning: a waiver of the class is damaged");

      machine.root().write("run/ok", "");
      machine.await(
          node ->
              TestMachine.condition(node)
                  .orElseThrow()
                  .getMessage()
                  .equals("released: every gate passed"));
    }
  }

  @Test
  void aNodeWhoseGatesPassNeverAsksForIt() {
    try (TestMachine machine =
        machine("obey-cheap", "startup: {gates: [{file: /run/ok, afterRelease: Taint}]}")) {
      machine.root().write("run/ok", "");
      assertThat(machine.startAgent("--once").awaitExit()).isZero();

      assertThat(AuditLog.of(plane, machine.name()))
          .isNotEmpty()
          .noneMatch(request -> request.uri().contains("waivers"));
    }
  }

  private TestMachine machine(String name, String spec) {
    return new TestMachine(plane, name, spec).publish().register().reportReady();
  }

  private static void awaitWithheld(TestMachine machine) {
    Wait.until(
        () ->
            machine.status().out().contains("The node is not tainted: a waiver is open until")
                && machine.metric("taint_waived", "") == 1,
        machine::log);
  }

  /** Returns its end. */
  private Instant waive(TestMachine machine, Optional<String> gate, Duration length) {
    Instant end = Instant.now().plus(length).truncatedTo(ChronoUnit.SECONDS);
    write(machine, Waiver.write(List.of(new Waiver(gate, end, "bad rollout"))));
    return end;
  }

  private void write(TestMachine machine, String text) {
    plane
        .admin()
        .resource(
            new ConfigMapBuilder()
                .withNewMetadata()
                .withNamespace("nodeprime")
                .withName(Waiver.configMapName(machine.name()))
                .endMetadata()
                .addToData(Waiver.KEY, text)
                .build())
        .serverSideApply();
  }

  private static boolean isTainted(Node node) {
    return TestMachine.taints(node).contains(UNHEALTHY);
  }
}
