package io.nodeprime.e2e.owner;

import static org.assertj.core.api.Assertions.assertThat;

import io.nodeprime.e2e.harness.ControlPlane;
import io.nodeprime.e2e.harness.NodeHistory;
import io.nodeprime.e2e.harness.Nodeprime;
import io.nodeprime.e2e.harness.Outcome;
import io.nodeprime.e2e.harness.SideBySide;
import io.nodeprime.e2e.harness.TestMachine;
import io.nodeprime.e2e.harness.Wait;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** What the agent does beside a pool's owner, apart from the table of {@link EditTableTest}. */
@SideBySide
class BesideOwnerTest {
  private static final Template POOL = Template.of("tier=1 team=a dedicated=a:NoSchedule");
  private static final Template NO_FLAGS = new Template(Map.of(), Set.of());

  private final ControlPlane plane = ControlPlane.shared();

  @ParameterizedTest
  @CsvSource({"CLUSTER_API, true", "CLUSTER_API, false", "MCM, true", "MCM, false"})
  void anEditThatIsNotPublishedIsNeverUndoneNotEvenAfterARestart(
      StandInOwner kind, boolean fromPoolFile) {
    String name = name("unpublished-" + fromPoolFile, kind);
    String file =
        (fromPoolFile ? kind : StandInOwner.NONE).file(name, POOL)
            + with(name, "annotations: {mine: x}");
    try (TestMachine machine = released(name, kind, file);
        OwnerLoop owner = new OwnerLoop(plane, kind, name, POOL)) {
      for (String words : List.of("tier=1 team=b dedicated=b:NoSchedule", "tier=1")) {
        Template edited = Template.of(words);
        owner.edit(edited);
        awaitAPass(machine);
        machine.stopAgent();
        machine.startAgent();
        awaitAPass(machine);

        assertThat(Template.on(machine.node())).isEqualTo(edited);
      }
      assertThat(machine.log()).doesNotContain("keeps undoing");
      Wait.patiently()
          .untilAsserted(() -> assertThat(nodes(name).ok()).contains("overrule the class"));
    }
  }

  @ParameterizedTest
  @EnumSource(StandInOwner.class)
  void aSharedLayersLabelReachesTheRunningNodesOfEveryPoolAndLeavesThemAgain(StandInOwner kind) {
    String name = name("layer", kind);
    Function<String, String> file =
        labels ->
            kind.file(name, POOL)
                + with(name, "extends: [company]")
                + with("company", "abstract: true\nlabels: {" + labels + "}");
    try (TestMachine machine = released(name, kind, file.apply(""))) {
      assertThat(PoolMachine.publish(plane, machine.root(), file.apply("cost: ml")))
          .contains("1 of 1 node");
      assertThat(machine.node().getMetadata().getLabels()).containsEntry("cost", "ml");

      PoolMachine.publish(plane, machine.root(), file.apply(""));
      assertThat(machine.node().getMetadata().getLabels()).doesNotContainKey("cost");
      assertThat(Template.on(machine.node())).isEqualTo(POOL);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"KARPENTER", "KARPENTER_CUSTOM"})
  void thePreviewSaysWhatKarpentersRunningNodesKeepAndTheyKeepIt(StandInOwner kind) {
    String name = name("drifts", kind);
    try (TestMachine machine = released(name, kind, kind.file(name, POOL))) {
      machine.kubelet().createPod(name, "logs", 0);
      String said =
          PoolMachine.publish(
              plane, machine.root(), kind.file(name, Template.of("tier=1 team=b extra:NoExecute")));

      assertThat(said)
          .contains(
              "flags: the label " + Template.DOMAIN + "team on " + name,
              "flags: the taint dedicated:NoSchedule on " + name,
              "flags: the taint extra:NoExecute on " + name,
              "evicts 0 pods",
              "1 of 1 node");
      assertThat(Template.on(machine.node())).isEqualTo(POOL);
    }
  }

  @Test
  void aNodeMadeBetweenPublishingAndApplyingKeepsTheTaintOfItsNodePool() {
    StandInOwner kind = StandInOwner.KARPENTER_CUSTOM;
    try (TestMachine machine = registered("between", kind.file("between", POOL), NO_FLAGS)) {
      PoolMachine.publish(
          plane,
          machine.root(),
          kind.file("between", Template.of("tier=1 team=a dedicated=a:NoExecute")));
      OwnerLoop.syncOnce(plane, kind, "between", POOL);
      machine.startAgent();

      assertThat(Template.on(machine.awaitReleased())).isEqualTo(POOL);
    }
  }

  @ParameterizedTest
  @CsvSource({"CLUSTER_API, tier=1 team=a", "CLUSTER_API, ''", "MCM, ''"})
  void aTaintThatMovesFromTheTemplateToALayerIsOursAgain(StandInOwner kind, String rest) {
    String name = name("moved-" + rest.length(), kind);
    Template pool = Template.of((rest + " dedicated=a:NoSchedule").strip());
    Template bare = rest.isEmpty() ? NO_FLAGS : Template.of(rest);
    try (TestMachine machine = registered(name, kind.file(name, pool), kind.flags(name, pool));
        OwnerLoop owner = new OwnerLoop(plane, kind, name, pool)) {
      machine.startAgent();
      machine.awaitReleased();
      PoolMachine.publish(
          plane,
          machine.root(),
          kind.file(name, bare) + with(name, "taints: ['dedicated=a:NoSchedule']"));
      owner.edit(bare);

      machine.await(node -> Template.on(node).equals(pool));
    }
  }

  @Test
  void mcmsMachineStaysPendingUntilTheRelease() {
    String file =
        StandInOwner.MCM.file("rolling", POOL)
            + with("rolling", "startup: {gates: [{file: /run/ok}]}");
    try (TestMachine machine = registered("rolling", file, NO_FLAGS);
        NodeHistory history = new NodeHistory(plane, "rolling")) {
      OwnerLoop.syncOnce(plane, StandInOwner.MCM, "rolling", POOL);
      machine.startAgent();
      machine.awaitWaitingFor("/run/ok");
      machine.root().write("run/ok", "");

      assertThat(TestMachine.taints(machine.awaitReleased())).doesNotContain(StandInOwner.MCM_HOLD);
      assertThat(history.versions())
          .map(TestMachine::taints)
          .allMatch(
              taints ->
                  taints.contains(TestMachine.STARTUP) == taints.contains(StandInOwner.MCM_HOLD));
    }
  }

  @Test
  void mcmsTaintGoesWithAStartupTaintThatWasRemovedByHand() {
    String file =
        StandInOwner.MCM.file("mcm-by-hand", POOL)
            + with("mcm-by-hand", "startup: {gates: [{file: /run/never}]}");
    try (TestMachine machine = registered("mcm-by-hand", file, NO_FLAGS)) {
      machine.startAgent();
      machine.awaitWaitingFor("/run/never");
      plane.kubectl("", "taint", "node", "mcm-by-hand", "nodeprime.io/uninitialized-").ok();

      machine.await(node -> !TestMachine.taints(node).contains(StandInOwner.MCM_HOLD));
    }
  }

  @Test
  void underGardenerThatTaintIsLeftToGardener() {
    try (TestMachine machine =
        registered(
            "gardened",
            StandInOwner.MCM.file("gardened", POOL),
            Template.of(StandInOwner.MCM_HOLD))) {
      assertThat(machine.startAgent("--once").awaitExit()).isZero();

      assertThat(machine.taints())
          .contains(StandInOwner.MCM_HOLD)
          .doesNotContain(TestMachine.STARTUP);
    }
  }

  @Test
  void theReleaseWaitsForKarpenterToRegisterTheNodeWhateverTheClassSays() {
    String file =
        StandInOwner.NONE.file("late", POOL)
            + with("late", "sync: Once\nstartup: {timeout: 1s, onTimeout: Release}");
    try (TestMachine machine =
        registered("late", file, Template.of("karpenter.sh/nodepool=late"))) {
      machine.startAgent();
      machine.awaitReason("DeadlinePassed");
      machine.awaitWaitingFor(
          "label karpenter.sh/registered: Karpenter has not registered the node");
      assertThat(nodes("late").out())
          .contains("neither consolidates NodePool late", "kubectl delete node late");

      // Karpenter keeps no record, and the class does not know that this label is the NodePool's.
      Template edited = Template.of("tier=1 team=b dedicated=a:NoSchedule");
      OwnerLoop.syncOnce(plane, StandInOwner.KARPENTER_CUSTOM, "late", edited);
      assertThat(Template.on(machine.awaitReleased())).isEqualTo(edited);
    }
  }

  @Test
  void aStartupTaintThatTheNodePoolHasDroppedIsGoneBeforeTheRelease() {
    String after = StandInOwner.KARPENTER_CUSTOM.file("no-cilium", POOL);
    String before =
        after.replace(
            "startupTaints: [",
            "startupTaints: [{key: node.cilium.io/agent-not-ready, effect: NoExecute}, ");
    try (TestMachine machine = registered("no-cilium", before, NO_FLAGS)) {
      OwnerLoop.syncOnce(plane, StandInOwner.KARPENTER_CUSTOM, "no-cilium", POOL);
      assertThat(machine.taints()).contains("node.cilium.io/agent-not-ready=:NoExecute");
      PoolMachine.publish(plane, machine.root(), after);
      machine.startAgent();

      assertThat(TestMachine.taints(machine.awaitReleased()))
          .noneMatch(taint -> taint.contains("cilium"));
    }
  }

  @Test
  void aNodeWhoseUserDataSaysUntilReadyDoesNotHaltAPublication() {
    StandInOwner kind = StandInOwner.KARPENTER;
    String file = kind.file("older", POOL);
    try (TestMachine machine = released("older", kind, file + with("older", "sync: UntilReady"))) {
      assertThat(
              PoolMachine.publish(
                  plane, machine.root(), file + with("older", "labels: {cost: ml}")))
          .contains("left as they are: older", "this run changes 0");
      assertThat(nodes("older").out()).contains("it lacks the label cost=ml", "no agent mends");
    }
  }

  /** The agent has looked at the Node as it is now, once it has put its own annotation back. */
  private void awaitAPass(TestMachine machine) {
    plane.kubectl("", "annotate", "node", machine.name(), "mine-").ok();
    machine.await(
        node ->
            node.getMetadata().getAnnotations().containsKey("mine")
                && !node.getMetadata().getAnnotations().containsKey("nodeprime.io/request"));
  }

  private TestMachine released(String name, StandInOwner kind, String file) {
    TestMachine machine = registered(name, file, kind.flags(name, POOL));
    OwnerLoop.syncOnce(plane, kind, name, POOL);
    machine.startAgent();
    machine.awaitReleased();
    return machine;
  }

  private TestMachine registered(String name, String file, Template flags) {
    TestMachine machine = new TestMachine(plane, name);
    PoolMachine.publish(plane, machine.root(), file);
    PoolMachine.prepare(machine.root(), file, flags);
    return machine.register().reportReady();
  }

  private Outcome nodes(String className) {
    return Nodeprime.call(
        "nodes",
        "--kubeconfig",
        plane.adminKubeconfig(),
        "--class",
        className,
        "--check",
        "-o",
        "json");
  }

  private static String with(String name, String spec) {
    return "\n---\n" + TestMachine.classYaml(name, spec);
  }

  private static String name(String prefix, StandInOwner kind) {
    return prefix + "-" + kind.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
