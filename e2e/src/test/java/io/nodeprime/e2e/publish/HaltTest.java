package io.nodeprime.e2e.publish;

import static org.assertj.core.api.Assertions.assertThat;

import io.nodeprime.e2e.harness.ControlPlane;
import io.nodeprime.e2e.harness.Fleet;
import io.nodeprime.e2e.harness.Outcome;
import io.nodeprime.e2e.harness.SideBySide;
import io.nodeprime.e2e.harness.TestMachine;
import io.nodeprime.e2e.harness.Wait;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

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

    assertThat(fleet.publish(NEW, "--to", "1").ok()).contains("this run changes 1");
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
