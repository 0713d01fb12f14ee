package io.nodeprime.e2e.publish;

import static org.assertj.core.api.Assertions.assertThat;

import io.nodeprime.e2e.harness.ControlPlane;
import io.nodeprime.e2e.harness.Fleet;
import io.nodeprime.e2e.harness.Outcome;
import io.nodeprime.e2e.harness.SideBySide;
import io.nodeprime.e2e.harness.TestMachine;
import io.nodeprime.e2e.harness.Wait;
import io.nodeprime.source.published.Rollout;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A node that got worse halts a rollout, and one that was bad already does not. */
@SideBySide
class HaltTest {
  private static final String OLD = "labels: {v: old}\n";
  private static final String NEW = "labels: {v: new}\n";
  private static final String GATE = "startup: {gates: [{%s, afterRelease: %s, failFor: 2s}]}";
  private static final AtomicInteger NAMES = new AtomicInteger();

  private final String name = "halting" + NAMES.incrementAndGet();
  private final Fleet fleet = new Fleet(ControlPlane.shared(), name);

  @AfterEach
  void close() {
    fleet.close();
  }

  @Test
  void byDefaultItWaitsAfterTheCanaryAndSeesAGateFailThatTheChangeDidNotTouch() {
    String gate = GATE.formatted("label: v=old", "Report");
    fleet.start(3, OLD + gate);

    Outcome run = fleet.publish(NEW + gate, "--yes", Fleet.USUAL_PAUSE);

    assertThat(run.out()).contains("watching for harm for 1m10s");
    assertThat(run.err()).contains("halted", "unhealthy: " + changed().get(0).name());
    assertThat(changed()).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aNodeThatWaitsOrFailsAlreadyIsNoCanary(boolean waits) {
    String gates =
        "startup: {gates: [{label: v=old, afterRelease: Report, failFor: 2s}, {taintGone: broken, afterRelease: Report, failFor: 1s}]}";
    fleet.publish(OLD + gates).ok();
    List<TestMachine> machines =
        Stream.generate(() -> fleet.register(OLD + gates))
            .limit(4)
            .sorted(Comparator.comparing(each -> Rollout.position(each.name())))
            .toList();
    TestMachine first = machines.get(0);
    machines
        .subList(waits ? 1 : 0, 4)
        .forEach(
            each -> {
              each.startAgent();
              each.awaitReleased();
            });
    ControlPlane.shared()
        .kubectl("", "taint", "node", first.name(), "broken:PreferNoSchedule")
        .ok();
    if (waits) {
      first.startAgent();
      first.awaitWaitingFor("broken");
    } else {
      first.awaitCondition("NodeprimeHealthy", "False");
    }

    Outcome run = fleet.publish(NEW + gates, "--yes", Fleet.USUAL_PAUSE);

    assertThat(run.err()).contains("halted", "unhealthy: ");
    assertThat(changed()).containsExactlyInAnyOrder(first, machines.get(1));
  }

  @Test
  void aCanaryIsWatchedEvenIfNoNodeComesAfterIt() {
    String gate = GATE.formatted("label: v=old", "Report");
    fleet.start(2, OLD + gate);

    assertThat(fleet.publish(NEW + gate, "--yes", "--wave", "100%", Fleet.USUAL_PAUSE).err())
        .contains("halted", "unhealthy");
  }

  @Test
  void takingTheBrakeOffOrAWaiverAwayNeedsAYesWhileNodesFail() {
    String taints = GATE.formatted("taintGone: broken", "Taint");
    String braked = "maxUnhealthy: 0\n" + taints;
    for (TestMachine each : fleet.start(2, braked)) {
      ControlPlane.shared()
          .kubectl("", "taint", "node", each.name(), "broken:PreferNoSchedule")
          .ok();
      each.awaitCondition("NodeprimeHealthy", "False");
    }

    assertThat(fleet.publish(taints).err())
        .contains("may close 2 unhealthy nodes", "Nothing was written");
    assertThat(fleet.publish(braked.replace("2s", "2s, waivable: false")).err())
        .contains("passes on 0 of 2", "Nothing was written");
  }

  @ParameterizedTest
  @CsvSource({"False, not Ready", "Unknown, Ready is Unknown"})
  void aCanaryThatGoesDownHaltsThisRunAndTheNextButNotTheUndo(String status, String words) {
    fleet.start(3, OLD);
    fleet.publish(NEW, "--to", "1", Fleet.USUAL_PAUSE).ok();
    CompletableFuture<Outcome> rest =
        PublishTest.inBackground(() -> fleet.publish(NEW, Fleet.USUAL_PAUSE));
    TestMachine canary = changed().get(0);
    setReady(canary, status);

    for (Outcome run : List.of(rest.join(), fleet.publish(NEW, "--to", "1"), fleet.publish(NEW))) {
      assertThat(run.status()).isEqualTo(1);
      assertThat(run.err()).contains("halted", words + ": " + canary.name());
    }
    assertThat(changed()).containsExactly(canary);
    fleet.undo().ok();
    Wait.until(() -> changed().isEmpty(), canary::log);
  }

  @Test
  void oneNodeThatGotWorseAmongManyHaltsUntilItIsSkipped() {
    fleet.start(5, OLD);
    fleet.publish(NEW, "--to", "3").ok();
    TestMachine worse = changed().get(0);
    setReady(worse, "False");

    assertThat(fleet.publish(NEW).err()).contains("not Ready: " + worse.name());
    fleet.publish(NEW, "--to", "4", "--skip", worse.name()).ok();
    fleet.publish(NEW).ok();
    assertThat(changed()).hasSize(5);
  }

  @Test
  void duringAnOutageToChangesJustSoManyNodesAndTheCureGoesThrough() {
    fleet.start(5, OLD).forEach(machine -> setReady(machine, "False"));

    assertThat(fleet.publish(GATE.formatted("resource: example.com/none", "Taint")).err())
        .contains("passes on 0 of 5");
    assertThat(fleet.publish(NEW, "--to", "1", "--skip", "misspelt").ok())
        .contains("this run changes 1", "--skip names it: misspelt");
    Wait.patiently().until(() -> !changed().isEmpty());
    assertThat(fleet.publish(NEW, "--to", "1").ok()).contains("1 of 5 nodes on revision");
    assertThat(changed()).hasSize(1);

    assertThat(fleet.publish(NEW, Fleet.USUAL_PAUSE).ok()).doesNotContain("watching");
    Wait.patiently().until(() -> changed().size() == 5);
  }

  @Test
  void aGateThatFailsEverywhereCanBeSoftenedAndHardeningItAgainNeedsAYes() {
    String taints = GATE.formatted("taintGone: broken", "Taint");
    List<TestMachine> machines = fleet.start(3, taints);
    machines.forEach(
        each ->
            ControlPlane.shared()
                .kubectl("", "taint", "node", each.name(), "broken:PreferNoSchedule")
                .ok());
    Wait.patiently().until(() -> fleet.having(TestMachine.UNHEALTHY).size() == 3);

    fleet.publish(taints.replace(": Taint", ": Report"), Fleet.USUAL_PAUSE).ok();

    Wait.patiently().until(() -> fleet.having(TestMachine.UNHEALTHY).isEmpty());
    assertThat(fleet.undo().err())
        .contains("passes on 0 of 3 released nodes", "Nothing was written");
  }

  @Test
  void whatALaggingNodeSaysCannotSteerTheTerminal() {
    TestMachine machine = fleet.start(1, OLD).get(0);
    machine.stopAgent();
    machine
        .kubelet()
        .patchStatus(
            "{\"conditions\": [{\"type\": \"NodeprimeReady\", \"message\": \"a\\u001b[2Jb\"}]}");

    assertThat(fleet.publish(NEW, "--timeout", "1s").err())
        .contains("last said: a [2Jb")
        .doesNotContain("\033");
  }

  private List<TestMachine> changed() {
    return fleet.machines().stream()
        .filter(each -> "new".equals(each.node().getMetadata().getLabels().get("v")))
        .toList();
  }

  private static void setReady(TestMachine machine, String status) {
    machine
        .kubelet()
        .patchStatus(
            "{\"conditions\": [{\"type\": \"Ready\", \"status\": \"%s\"}]}".formatted(status));
  }
}
