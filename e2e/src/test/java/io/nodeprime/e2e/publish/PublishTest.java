package io.nodeprime.e2e.publish;

import static org.assertj.core.api.Assertions.assertThat;

import io.nodeprime.e2e.harness.ControlPlane;
import io.nodeprime.e2e.harness.Fleet;
import io.nodeprime.e2e.harness.Nodeprime;
import io.nodeprime.e2e.harness.Outcome;
import io.nodeprime.e2e.harness.SideBySide;
import io.nodeprime.e2e.harness.TestMachine;
import io.nodeprime.e2e.harness.Wait;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Canaries, waves, halts and undo, with real agents. */
@SideBySide
class PublishTest {
  private static final String KEPT = "kept=:NoSchedule";
  private static final String OLD_TAINT = "old=:NoSchedule";
  private static final String NEW_TAINT = "new=:NoSchedule";
  private static final String OLD =
      "labels: {v: old}\ntaints: ['kept:NoSchedule', 'old:NoSchedule']";
  private static final String NEW =
      "labels: {v: new}\ntaints: ['kept:NoSchedule', 'new:NoSchedule']";
  private static final AtomicInteger NAMES = new AtomicInteger();

  private final ControlPlane plane = ControlPlane.shared();
  private final String name = "published" + NAMES.incrementAndGet();
  private final Fleet fleet = new Fleet(plane, name);

  @AfterEach
  void close() {
    fleet.close();
  }

  @Test
  void droppingATaintOrAddingOneThatEvictsNeedsAYes() {
    fleet.start(1, OLD);
    Map<String, String> before = fleet.published();

    Outcome drop = fleet.publish(NEW);
    Outcome evict = fleet.publish(OLD.replace("]", ", 'a=b:NoExecute']"));

    assertThat(List.of(drop, evict))
        .allMatch(run -> run.status() == 1 && run.err().contains("--yes"));
    assertThat(drop.out())
        .contains("- label v=old", "+ label v=new", "- taint old", "+ taint new")
        .doesNotContain("kept");
    assertThat(drop.err()).contains("drops the taint old:NoSchedule");
    assertThat(evict.err()).contains("adds the taint a=b:NoExecute");
    assertThat(fleet.publish(NEW, "--dry-run").ok()).contains("needs --yes");
    assertThat(fleet.published()).isEqualTo(before);
    fleet.publish(OLD.replace("]", ", 'a=b:NoSchedule']")).ok();
    assertThat(fleet.having("a=b:NoSchedule")).hasSize(1);
  }

  @Test
  void onATerminalItAsksAndDrawsABar() {
    fleet.start(2, OLD);
    String line =
        Nodeprime.command(fleet.command("publish", List.of("-c", fleet.file(NEW), "--pause", "1s")))
            .stream()
            .map(word -> "'" + word + "'")
            .collect(Collectors.joining(" "));
    List<String> inTerminal = List.of("script", "-qec", line, "/dev/null");

    assertThat(Outcome.of(inTerminal, "n\n", Map.of("TERM", "xterm")).status()).isEqualTo(1);
    assertThat(fleet.having(NEW_TAINT)).isEmpty();
    assertThat(Outcome.of(inTerminal, "y\n", Map.of("TERM", "xterm")).ok())
        .contains("[y/N]", "[##########..........] 1/2 nodes");
    assertThat(fleet.having(NEW_TAINT)).hasSize(2);
  }

  @Test
  void aCanaryStopsAtItsNodesAndALaterRunGoesOnFromThere() {
    fleet.start(8, OLD);

    fleet.publish(NEW, "--yes", "--to", "1").ok();
    List<String> first = fleet.having(NEW_TAINT);
    assertThat(first).hasSize(1);
    assertThat(fleet.publish(NEW, "--yes", "--to", "50%").ok())
        .contains("4 of 8 nodes on revision")
        .doesNotContain("\033");
    assertThat(fleet.having(NEW_TAINT)).hasSize(4).containsAll(first);
    assertThat(fleet.having(OLD_TAINT)).hasSize(4);
    assertThat(fleet.revisions()).hasSize(2);

    String end = fleet.publish(NEW, "--yes").ok();
    assertThat(fleet.revisions())
        .singleElement()
        .satisfies(id -> assertThat(end).contains("8 of 8 nodes on revision " + id));
    assertThat(fleet.having(NEW_TAINT)).hasSize(8);
    assertThat(fleet.having(OLD_TAINT)).isEmpty();
    assertThat(fleet.versions()).allMatch(node -> TestMachine.taints(node).contains(KEPT));
  }

  @Test
  void undoGoesBackFromAnUnfinishedRolloutAndFromAFinishedOne() {
    fleet.start(4, OLD);
    Set<String> old = fleet.revisions();

    fleet.publish(NEW, "--yes", "--to", "2").ok();
    Outcome third = fleet.publish("labels: {v: third}", "--yes");
    assertThat(third.status()).isEqualTo(1);
    assertThat(third.err()).contains("part way to another revision", "--undo");
    fleet.undo("--yes").ok();
    assertThat(fleet.revisions()).isEqualTo(old);

    fleet.publish(NEW, "--yes").ok();
    assertThat(fleet.undo().status()).isEqualTo(1);
    assertThat(fleet.having(NEW_TAINT)).hasSize(4);
    fleet.undo("--yes").ok();
    assertThat(fleet.undo("--yes").err()).contains("undone already");
    assertThat(fleet.revisions()).isEqualTo(old);
    assertThat(fleet.having(OLD_TAINT)).hasSize(4);
    assertThat(fleet.having(NEW_TAINT)).isEmpty();
  }

  @Test
  void itHaltsAtANodeThatDoesNotFollowUntilThatIsSkipped() {
    List<TestMachine> machines = fleet.start(3, OLD);
    machines.forEach(TestMachine::stopAgent);

    Outcome halted = fleet.publish(NEW, "--yes", "--timeout", "1s");

    assertThat(halted.status()).isEqualTo(1);
    List<TestMachine> named =
        machines.stream()
            .filter(each -> halted.err().contains(each.name() + " did not follow"))
            .toList();
    assertThat(named).hasSize(1);
    machines.stream().filter(each -> !named.contains(each)).forEach(TestMachine::startAgent);
    fleet.publish(NEW, "--yes", "--to", "0", "--skip", named.get(0).name()).ok();
    assertThat(fleet.having(NEW_TAINT)).isEmpty();
    fleet.publish(NEW, "--yes", "--skip", named.get(0).name()).ok();
    assertThat(fleet.having(NEW_TAINT)).hasSize(2);
  }

  @Test
  void aChangeOfTheStartupTaintAloneIsOneStepToUndo() {
    fleet.start(2, OLD);
    fleet.publish(NEW, "--yes").ok();
    String renamed = NEW + "\nstartup: {taint: 'example.com/first:NoSchedule'}";
    fleet.publish(renamed).ok();
    Set<String> revisions = fleet.revisions();
    Supplier<String> allowed =
        () ->
            plane
                .kubectl(
                    "",
                    "get",
                    "validatingadmissionpolicy",
                    "nodeprime-class-" + name,
                    "-o",
                    "jsonpath={.spec.variables[?(@.name=='startupTaints')].expression}")
                .ok();

    fleet.publish(renamed.replace("first", "second"), "--to", "1").ok();
    assertThat(allowed.get()).contains("first", "second");
    fleet.publish(renamed.replace("first", "second")).ok();
    assertThat(allowed.get()).doesNotContain("first");
    fleet.undo().ok();

    assertThat(allowed.get()).contains("first");
    assertThat(fleet.revisions()).isEqualTo(revisions);
  }

  @Test
  void theLargestClassCanBeChangedAndUndoneAndALargerOneIsRefused() {
    String quoted = "annotations: {big: '%s" + "\"".repeat(237 * 1024) + "'}";
    for (String version : List.of("a", "b", "c")) {
      fleet.publish(quoted.formatted(version)).ok();
    }
    fleet.undo().ok();
    // Within the limit on annotations, but each of these takes more room once it is quoted.
    Outcome larger = fleet.publish("annotations: {big: \"" + "\\x01".repeat(130 * 1024) + "\"}");

    assertThat(fleet.published().get("class.yaml")).contains("\"b\\\"");
    assertThat(larger.status()).isEqualTo(2);
    assertThat(larger.err()).contains("spec.annotations", "at most 500 can be published");
    // Every later publish on this control plane would read it.
    plane.admin().configMaps().inNamespace("nodeprime").withName(name).delete();
  }

  @Test
  void aNodeThatIsDownIsNamedAndFollowsWhenItIsBack() {
    TestMachine down = fleet.start(2, OLD).get(0);
    down.powerOff();

    assertThat(fleet.publish(NEW, "--yes").ok()).contains("down or skipped: " + down.name());
    assertThat(down.taints()).contains(OLD_TAINT);

    down.reportReady().startAgent();
    Wait.until(() -> fleet.revisions().size() == 1, down::log);
    assertThat(down.taints()).contains(KEPT, NEW_TAINT).doesNotContain(OLD_TAINT);
  }

  @Test
  void ofTwoRunsAtOnceTheOvertakenOneStopsAndTheRolloutStaysWhole() {
    fleet.start(4, OLD);
    Set<String> old = fleet.revisions();
    CompletableFuture<Outcome> slow =
        inBackground(() -> fleet.publish(NEW, "--yes", "--pause", "8s"));
    Wait.patiently().until(() -> !fleet.having(NEW_TAINT).isEmpty());

    Wait.patiently().until(() -> fleet.undo("--yes").status() == 0);

    assertThat(slow.join().status()).isEqualTo(1);
    assertThat(slow.join().err()).contains("someone else is publishing class " + name);
    assertThat(fleet.revisions()).isEqualTo(old);
    assertThat(fleet.publish(OLD, "--dry-run").ok()).doesNotContain("it updates");
  }

  @Test
  void runsThatRaceWithDifferentFilesLeaveOneOfThemPublished() {
    fleet.start(3, OLD);
    List<String> specs =
        IntStream.range(0, 4).mapToObj(i -> NEW.replace("new", "rival" + i)).toList();

    List<Outcome> runs =
        specs.stream()
            .map(spec -> inBackground(() -> fleet.publish(spec, "--yes")))
            .toList()
            .stream()
            .map(CompletableFuture::join)
            .toList();

    assertThat(runs)
        .allMatch(
            run -> run.status() == 0 || run.err().matches("(?s).*(someone else|part way).*"),
            runs.toString());
    Map<String, String> data = fleet.published();
    String text = data.getOrDefault("next-class.yaml", data.get("class.yaml"));
    int winner =
        IntStream.range(0, 4).filter(i -> text.contains("rival" + i)).findFirst().orElseThrow();
    fleet.publish(specs.get(winner), "--yes").ok();
    assertThat(fleet.nodes())
        .allSatisfy(
            node ->
                assertThat(TestMachine.taints(node))
                    .filteredOn(taint -> !taint.startsWith("node."))
                    .containsExactlyInAnyOrder(KEPT, "rival" + winner + "=:NoSchedule"));
  }

  @Test
  void aFirstPublicationToRunningNodesStagesATaintThatEvicts() {
    String bare = "startup: {enabled: false}\n";
    for (int i = 0; i < 3; i++) {
      TestMachine machine = fleet.register(bare);
      machine.startAgent();
      machine.awaitReason("Applied");
    }

    fleet.publish(bare + "taints: ['a=b:NoExecute']", "--yes", "--to", "1").ok();

    assertThat(fleet.having("a=b:NoExecute")).hasSize(1);
  }

  @Test
  void plainManifestsEndARolloutAndTheirStagedFormStartsOne() {
    fleet.start(8, OLD);
    Set<String> old = fleet.revisions();
    fleet.publish(NEW, "--yes", "--to", "3").ok();

    TestMachine.publish(plane, TestMachine.classYaml(name, OLD));
    Wait.patiently().until(fleet::revisions, old::equals);
    assertThat(fleet.published()).doesNotContainKeys("next-class.yaml", "rollout.yaml");

    TestMachine.publish(
        plane,
        TestMachine.classYaml(name, NEW),
        "--to",
        "100%",
        "--from",
        fleet.file(OLD).toString());
    Wait.patiently().until(() -> fleet.having(NEW_TAINT).size() == 8);
    fleet.undo("--yes").ok();
    assertThat(fleet.revisions()).isEqualTo(old);
  }

  @Test
  void itSaysWhatCannotReachRunningNodes() {
    String gated = "startup: {timeout: 5m, gates: [{file: /run/a}]}";
    fleet.publish(gated).ok();

    assertThat(fleet.publish(gated).err()).isEmpty();
    assertThat(fleet.publish(gated.replace("5m", "6m").replace("/a", "/b")).err())
        .contains("startup.gates, startup.timeout needs new machines");
    assertThat(fleet.publish(gated + "\nsync: UntilReady").err())
        .contains("warning:", "only its new nodes follow");
  }

  static CompletableFuture<Outcome> inBackground(Supplier<Outcome> run) {
    return CompletableFuture.supplyAsync(run, task -> new Thread(task).start());
  }
}
