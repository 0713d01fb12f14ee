package io.nodeprime.admin.publish;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.InstanceOfAssertFactories.STRING;

import io.nodeprime.admin.publish.Pace.Amount;
import io.nodeprime.agent.sidecar.view.TestNode;
import io.nodeprime.document.Json;
import io.nodeprime.model.Delegate;
import io.nodeprime.model.MachineClass;
import io.nodeprime.model.Names;
import io.nodeprime.model.node.NodeCondition;
import io.nodeprime.model.node.NodeView;
import io.nodeprime.source.Reading;
import io.nodeprime.source.published.Revision;
import io.nodeprime.source.published.Rollout;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PublicationTest {
  private static final MachineClass OLD = spec("taints: ['a=1:NoSchedule']");
  private static final MachineClass NEW = spec("taints: ['a=1:NoSchedule', 'b:NoExecute']");
  private static final Rollout SETTLED = Rollout.of(Revision.of(OLD));
  private static final Rollout HALF = SETTLED.staging(Revision.of(NEW), false).at(Rollout.ALL / 2);

  @Test
  void aChangeStartsWithNoNodeOnIt() throws IOException {
    Publication plan = publishing(NEW, SETTLED);

    assertThat(plan.start()).isEqualTo(HALF.at(0));
    assertThat(plan.change().differences()).containsExactly("+ taint b=:NoExecute");
  }

  @Test
  void theSameChangeGoesOnWhereItWas() throws IOException {
    assertThat(publishing(NEW, HALF).start()).isEqualTo(HALF);
    assertThat(publishing(NEW, HALF.finished()).isPending()).isFalse();
  }

  @Test
  void theOldFileTurnsARolloutBack() throws IOException {
    Publication plan = publishing(OLD, HALF);

    assertThat(plan.isForward()).isFalse();
    assertThat(plan.change().differences()).containsExactly("- taint b=:NoExecute");
  }

  @Test
  void aThirdRevisionWaitsUntilNoNodeHasTheSecond() throws IOException {
    MachineClass third = spec("labels: {v: third}");

    assertThatThrownBy(() -> publishing(third, HALF))
        .hasMessageContaining("publish --undo --class c");
    assertThat(publishing(third, HALF.at(0)).start().next()).contains(Revision.of(third));
  }

  @Test
  void leavingOutTheFileWithTheGatesNeedsAYes() throws IOException {
    MachineClass gated = spec("startup: {gates: [{resource: nvidia.com/gpu}]}");
    MachineClass two = spec("startup: {gates: [{resource: {name: nvidia.com/gpu, atLeast: 2}}]}");
    Rollout published = Rollout.of(Revision.of(gated));
    assertThat(publishing(spec("labels: {}"), published).dangers(List.of()))
        .containsExactly("drops the gate resource nvidia.com/gpu");
    assertThat(publishing(two, published).dangers(List.of())).isEmpty();
    Rollout added =
        SETTLED.staging(
            Revision.of(spec("taints: ['a=1:NoSchedule']\nstartup: {gates: [{csiDriver: d}]}")),
            false);
    assertThat(Publication.undoing("c", Optional.of(added.finished())).dangers(List.of()))
        .isEmpty();

    Rollout onMachines =
        Rollout.of(
            Revision.of(
                spec("startup: {followPublished: false, gates: [{resource: nvidia.com/gpu}]}")));
    assertThat(publishing(spec("labels: {}"), onMachines).dangers(List.of()))
        .singleElement()
        .asString()
        .contains("has no gate in these files");
    Publication moving = publishing(gated, onMachines);
    assertThat(moving.dangers(List.of())).isEmpty();
    assertThat(moving.notes())
        .singleElement()
        .asString()
        .contains("followPublished")
        .doesNotContain("startup.gates");
  }

  @Test
  void undoingTwiceDoesNotRedo() throws IOException {
    Publication undo = Publication.undoing("c", Optional.of(HALF.finished()));
    assertThat(undo.target().id()).isEqualTo(Revision.of(OLD).id());

    for (Rollout later :
        List.of(undo.start().at(5), undo.start().finished(), HALF, HALF.abandoned())) {
      assertThat(Publication.undoing("c", Optional.of(later)).target()).isEqualTo(undo.target());
    }
    assertThatThrownBy(() -> Publication.undoing("c", Optional.of(SETTLED)))
        .hasMessageContaining("no earlier revision");
    assertThatThrownBy(() -> Publication.undoing("c", Optional.empty()))
        .hasMessageContaining("not published");
  }

  @Test
  void aFirstPublicationStagesWhatWouldEvictFromRunningNodes() throws IOException {
    Publication onRunning =
        Publication.of(NEW, Optional.empty(), List.of(TestNode.registeredAs(OLD).view()));

    assertThat(onRunning.change().differences()).containsExactly("+ taint b=:NoExecute");
    assertThat(Publication.of(NEW, Optional.empty(), List.of()).isPending()).isFalse();
  }

  @Test
  void aFirstPublicationNeverStripsNodesUnasked() throws IOException {
    List<NodeView> mixed =
        List.of(owning("a=1:NoSchedule", "b=:NoExecute"), owning("a=1:NoSchedule"));
    assertThatThrownBy(() -> Publication.of(NEW, Optional.empty(), mixed))
        .hasMessageContaining("lack its taint b=:NoExecute");
    assertThat(Publication.of(OLD, Optional.empty(), mixed).dangers(mixed))
        .containsExactly("drops the taint b:NoExecute");

    List<NodeView> unowned = List.of(TestNode.registeredAs(OLD).view());
    Publication retiring =
        Publication.of(spec("retiredTaints: ['a=1:NoSchedule']"), Optional.empty(), unowned);
    assertThat(retiring.start().current().read().retiredTaints()).isEmpty();
    assertThat(retiring.dangers(unowned)).containsExactly("drops the taint a:NoSchedule");
  }

  private static NodeView owning(String... taints) {
    TestNode node = TestNode.registeredAs(spec("taints: " + Json.compact(List.of(taints))));
    node.annotations.put(Delegate.OWNED, "taint:" + String.join(" taint:", taints));
    return node.view();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      taints: ["a=1:NoSchedule", "b:NoSchedule"] |
      taints: ["a=2:NoSchedule"]                 |
      taints: ["a=1:NoSchedule", "b:NoExecute"]  | adds the taint b=:NoExecute
      taints: []                                 | drops the taint a:NoSchedule
      retiredTaints: ["a=1:NoSchedule"]          | drops the taint a:NoSchedule
      taints: ["a=1:PreferNoSchedule"]           | drops the taint a:NoSchedule
      """)
  void onlyDroppingATaintOrEvictingNeedsAYes(String next, @Nullable String danger)
      throws IOException {
    assertThat(
            publishing(spec(next), SETTLED)
                .change()
                .dangers(List.of(TestNode.registeredAs(OLD).view())))
        .isEqualTo(Stream.ofNullable(danger).toList());
  }

  @Test
  void aChangeThatCannotReachNodesIsNamed() throws IOException {
    Publication plan =
        publishing(
            spec(
                "taints: ['a=1:NoSchedule']\nstartup: {onReboot: Gate}\nkubelet: {flags: [--v=4]}"),
            SETTLED);

    assertThat(plan.isPending()).isFalse();
    assertThat(plan.notes())
        .singleElement(STRING)
        .contains("kubelet, startup.onReboot needs new machines");
  }

  @ParameterizedTest
  @CsvSource({
    ",,0,1",
    ",,1,5",
    ",3,0,3",
    ",25%,0,13",
    "4,,1,3",
    "10%,,5,0",
    "1%,20,0,1",
    "50,,49,5"
  })
  void wavesOfFiftyNodes(@Nullable String to, @Nullable String wave, int done, int size) {
    assertThat(pace(to, wave).waveSize(50, done)).isEqualTo(size);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "-1", "101%", "1.5", "ten", "5 %"})
  void anAmountIsANumberOrAShare(String text) {
    assertThatThrownBy(() -> Amount.parse(text)).hasMessageContaining("write it as in 3 or 10%");
  }

  @Test
  void aCensusWaitsOnlyForNodesThatAreUpAndHaveBeenTold() throws IOException {
    Publication plan = publishing(NEW, HALF);
    String old = plan.source().id();
    List<NodeView> nodes =
        List.of(
            node("late", old, "True"),
            node("there", plan.target().id(), "True"),
            node("down", old, "Unknown"),
            node("until-ready", "", "True"));

    RolloutNodes all = new RolloutNodes(nodes, plan, HALF.at(Rollout.ALL), pace(null, null));

    assertThat(RolloutNodes.names(all.lagging())).isEqualTo("late");
    assertThat(RolloutNodes.names(all.down())).isEqualTo("down");
    assertThat(RolloutNodes.names(all.withoutRevision())).isEqualTo("until-ready");
    assertThat(new RolloutNodes(nodes, plan, HALF.finished(), pace(null, null)).lagging())
        .map(NodeView::name)
        .containsExactly("late");
    assertThat(new RolloutNodes(nodes, plan, HALF.at(0), pace(null, null)).lagging()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void progressIsABarOnATerminalAndPlainLinesElsewhere(boolean terminal) {
    StringWriter out = new StringWriter();
    Progress progress = new Progress(new PrintWriter(out), terminal);
    progress.status(1, 4, "waiting");
    progress.status(1, 4, "waiting");
    progress.line("done");

    String bar = "\r\033[K[#####...............] 1/4 nodes, waiting";
    assertThat(out.toString())
        .isEqualTo((terminal ? bar + bar + "\r\033[K" : "1/4 nodes, waiting\n") + "done\n");
  }

  private static NodeView node(String name, String revision, String ready) {
    TestNode node = new TestNode();
    node.name = name;
    node.annotations.put(Names.REVISION, revision);
    node.conditions.put("Ready", new NodeCondition("Ready", ready, "", ""));
    return node.view();
  }

  private static Pace pace(@Nullable String to, @Nullable String wave) {
    return new Pace(
        Optional.ofNullable(to).map(Amount::parse),
        Optional.ofNullable(wave).map(Amount::parse),
        Duration.ZERO,
        Duration.ZERO,
        Duration.ZERO,
        Set.of());
  }

  private static Publication publishing(MachineClass wanted, Rollout live) throws IOException {
    return Publication.of(wanted, Optional.of(live), List.of());
  }

  private static MachineClass spec(String spec) {
    return Reading.spec(spec).only();
  }
}
