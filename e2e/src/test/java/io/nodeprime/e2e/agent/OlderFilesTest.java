package io.nodeprime.e2e.agent;

import static io.nodeprime.e2e.harness.TestMachine.STARTUP;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Node;
import io.nodeprime.e2e.harness.ControlPlane;
import io.nodeprime.e2e.harness.Fleet;
import io.nodeprime.e2e.harness.Nodeprime;
import io.nodeprime.e2e.harness.Outcome;
import io.nodeprime.e2e.harness.SideBySide;
import io.nodeprime.e2e.harness.TestMachine;
import io.nodeprime.e2e.harness.Wait;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A machine whose files are older than its published class. */
@SideBySide
class OlderFilesTest {
  private static final String OLD = "old=1:NoSchedule";
  private static final String WITH_OLD = "taints: ['" + OLD + "']\n";

  private final ControlPlane plane = ControlPlane.shared();

  @Test
  void aTaintThatWasDroppedLongAgoGoesOnlyWhereTheMachinesFilesPutIt() {
    try (Fleet fleet = new Fleet(plane, "long-ago")) {
      for (String spec :
          List.of(WITH_OLD, "taints: ['old=2:NoSchedule']", "{}", "annotations: {a: b}")) {
        fleet.publish(spec, "--yes").ok();
      }
      TestMachine stale = fleet.register(WITH_OLD);
      TestMachine fresh = fleet.register("annotations: {a: b}");
      taint(fresh, OLD);
      fleet.machines().forEach(TestMachine::startAgent);

      assertThat(TestMachine.taints(fresh.awaitReleased())).contains(OLD);
      stale.awaitReleased();
      assertThat(fleet.versions())
          .filteredOn(node -> node.getMetadata().getName().equals(stale.name()))
          .map(TestMachine::taints)
          .noneMatch(taints -> taints.contains(OLD) && !taints.contains(STARTUP));

      taint(stale, OLD);
      plane.kubectl("", "annotate", "node", stale.name(), "a-").ok();
      stale.await(
          node ->
              node.getMetadata().getAnnotations().containsKey("a")
                  && !node.getMetadata().getAnnotations().containsKey("nodeprime.io/request"));
      assertThat(stale.taints()).as("an operator's").contains(OLD);
      check(fleet).ok();
    }
  }

  @Test
  void aTaintWhoseValueWasAFactAndAFormerStartupTaintAreRememberedToo() {
    String old =
        "taints: ['zone=${local.arch}:NoSchedule']\nstartup: {taint: 'example.com/wait:NoSchedule'}";
    try (Fleet fleet = new Fleet(plane, "renamed-and-fact")) {
      fleet.publish(old, "--yes").ok();
      fleet.publish("{}", "--yes").ok();

      assertThat(fleet.boot(1, old).get(0).taints())
          .containsExactly("node.kubernetes.io/not-ready=:NoSchedule");
    }
  }

  @Test
  void aTaintOfAnUndoneRevisionIsRemembered() {
    try (Fleet fleet = new Fleet(plane, "undone-taint")) {
      fleet.publish("{}").ok();
      fleet.publish(WITH_OLD).ok();
      fleet.undo("--yes").ok();

      assertThat(fleet.boot(1, WITH_OLD).get(0).taints()).doesNotContain(OLD);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"Always", "UntilReady"})
  void plainManifestsRememberNothingSoALeftoverFailsTheCheckUntilItIsRetired(String sync) {
    String name = "leftover-" + sync.toLowerCase(Locale.ROOT);
    String settings = "sync: " + sync + "\n";
    try (Fleet fleet = new Fleet(plane, name)) {
      TestMachine.publish(plane, TestMachine.classYaml(name, settings + "labels: {tier: gold}"));
      TestMachine machine = fleet.boot(1, settings + WITH_OLD + "labels: {team: ml}").get(0);

      assertThat(machine.node().getMetadata().getLabels())
          .containsKey("tier")
          .doesNotContainKey("team");
      assertThat(check(fleet).status()).isEqualTo(1);
      assertThat(check(fleet).out()).contains("Drifted", OLD, "retiredTaints");

      TestMachine.publish(
          plane, TestMachine.classYaml(name, settings + "retiredTaints: ['" + OLD + "']"));
      Wait.until(() -> !machine.taints().contains(OLD) && check(fleet).status() == 0, machine::log);
    }
  }

  @Test
  void thePublishedGatesReplaceTheMachinesUnlessItOptsOut() {
    String old = "startup: {gates: [{resource: example.com/typo}]%s}";
    try (Fleet fleet = new Fleet(plane, "regated")) {
      fleet.publish("startup: {gates: [{label: example.com/state=done}]}").ok();
      TestMachine follows = fleet.register(old.formatted(""));
      TestMachine optedOut = fleet.register(old.formatted(", followPublished: false"));
      fleet.machines().forEach(TestMachine::startAgent);

      follows.awaitWaitingFor("label example.com/state=done: the Node has no such label");
      label(follows, "example.com/state=pending");
      follows.awaitWaitingFor("it is \"pending\"");
      fleet.machines().forEach(machine -> label(machine, "example.com/state=done"));

      assertThat(TestMachine.condition(follows.awaitReleased()).orElseThrow().getMessage())
          .isEqualTo("released: every gate passed");
      optedOut.awaitWaitingFor("example.com/typo");
    }
  }

  @Test
  void anInitialLabelGetsItsPublishedValueOnceAndIsThenLeftToOthers() {
    String spec = "annotations: {a: b}\ninitialLabels: {%s}\nstartup: {gates: [{label: state}]}";
    try (Fleet fleet = new Fleet(plane, "mig")) {
      fleet
          .publish(spec.formatted("config: new, added: '1', node-role.kubernetes.io/mig: ''"))
          .ok();
      TestMachine machine = fleet.register(spec.formatted("config: old, dropped: '1'"));
      assertThat(machine.node().getMetadata().getLabels()).containsEntry("config", "old");
      label(machine, "added=operators-default");
      machine.startAgent();
      machine.await(
          node ->
              node.getMetadata()
                  .getAnnotations()
                  .getOrDefault("nodeprime.io/applied", "")
                  .contains("node-role.kubernetes.io/mig"));
      assertThat(machine.node().getMetadata().getLabels())
          .containsAllEntriesOf(
              Map.of("config", "new", "added", "1", "node-role.kubernetes.io/mig", ""))
          .doesNotContainKey("dropped");

      label(machine, "config=old", "added-", "node-role.kubernetes.io/mig-", "state=any");
      Map<String, String> labels = machine.awaitReleased().getMetadata().getLabels();
      assertThat(labels)
          .containsEntry("config", "old")
          .doesNotContainKeys("added", "node-role.kubernetes.io/mig");

      fleet.publish(spec.formatted("later: '1'")).ok();
      assertThat(machine.node().getMetadata().getLabels()).isEqualTo(labels);
      check(fleet).ok();
    }
  }

  @Test
  void aLabelThatBecomesAnInitialOneStaysAndIsNoLongerPutBack() {
    try (Fleet fleet = new Fleet(plane, "to-initial")) {
      TestMachine machine = fleet.start(1, "labels: {config: a, other: a}").get(0);
      fleet.publish("initialLabels: {config: a}\nlabels: {other: a}").ok();
      assertThat(machine.node().getMetadata().getLabels()).containsEntry("config", "a");

      label(machine, "config=b", "other=b");
      Node node = machine.await(later -> later.getMetadata().getLabels().get("other").equals("a"));
      assertThat(node.getMetadata().getLabels()).containsEntry("config", "b");
    }
  }

  private void taint(TestMachine machine, String taint) {
    plane.kubectl("", "taint", "node", machine.name(), taint).ok();
  }

  private void label(TestMachine machine, String... edits) {
    plane
        .kubectl(
            "",
            Stream.concat(
                    Stream.of("label", "node", machine.name(), "--overwrite"), Stream.of(edits))
                .toArray(String[]::new))
        .ok();
  }

  private static Outcome check(Fleet fleet) {
    String name = fleet.nodes().get(0).getMetadata().getLabels().get("nodeprime.io/class");
    return Nodeprime.call(fleet.command("nodes", List.of("--class", name, "--check")));
  }
}
