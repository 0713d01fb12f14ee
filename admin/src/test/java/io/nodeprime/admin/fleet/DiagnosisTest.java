package io.nodeprime.admin.fleet;

import static io.nodeprime.admin.fleet.SampleFleet.RECORD;
import static io.nodeprime.admin.fleet.SampleFleet.machineClass;
import static io.nodeprime.admin.fleet.SampleFleet.note;
import static io.nodeprime.admin.fleet.SampleFleet.set;
import static org.assertj.core.api.Assertions.assertThat;

import io.nodeprime.agent.sidecar.view.TestNode;
import io.nodeprime.model.MachineClass;
import io.nodeprime.model.Names;
import io.nodeprime.model.Startup;
import io.nodeprime.model.Taint;
import io.nodeprime.model.node.NodeCondition;
import io.nodeprime.source.Reading;
import io.nodeprime.source.published.Revision;
import io.nodeprime.source.published.Rollout;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DiagnosisTest {
  private static final String SPEC = "labels: {team: ml}\ntaints: ['gpu=yes:NoSchedule']\n";

  private final SampleFleet fleet = new SampleFleet();
  private final MachineClass gpu = fleet.publish("gpu", SPEC);

  @Test
  void whatWasSaidOnAFormerBootCountsForNothing() {
    TestNode released = fleet.released("a", gpu);
    TestNode waiting = fleet.waiting("b", gpu, "file /x: it does not exist");
    assertThat(fleet.verdict(released)).isEqualTo("Released:");
    assertThat(fleet.verdict(waiting)).isEqualTo("Waiting: file /x: it does not exist");

    released.reportedBoot = "boot-2";
    waiting.reportedBoot = "boot-2";

    assertThat(fleet.verdict(released)).startsWith("Silent: it has booted again");
    assertThat(fleet.verdict(waiting)).startsWith("Silent: it has booted again");
  }

  @Test
  void noStateHidesAReleaseByHand() {
    TestNode node = fleet.released("a", gpu);
    set(node, NodeCondition.READY, "True", "ReleasedByOther", "someone else removed it");
    TestNode unanswered = fleet.waiting("b", gpu, "file /x: it does not exist");
    unanswered.taints.remove(Startup.DEFAULT_TAINT);

    node.labels.remove("team");
    unanswered.labels.remove("team");

    assertThat(fleet.verdict(node))
        .startsWith("Drifted: it lacks")
        .endsWith("someone else removed it");
    assertThat(fleet.verdict(unanswered))
        .startsWith("Drifted")
        .contains("the startup taint is gone");
    node.taints.add(Startup.UNHEALTHY_TAINT);
    assertThat(fleet.verdict(node)).startsWith("Unhealthy").endsWith("someone else removed it");
  }

  @Test
  void aNodeThatAPublishHasClosedIsNotReleased() {
    TestNode node = fleet.released("a", gpu);

    node.taints.add(Startup.CHANGING_TAINT);

    assertThat(fleet.verdict(node))
        .startsWith("Waiting: a publish has closed it")
        .contains("run publish again");
    assertThat(fleet.report().failure()).isPresent();
    node.labels.remove("team");
    assertThat(fleet.verdict(node)).startsWith("Drifted").contains("a publish has closed it");
  }

  @Test
  void anAgentThatIsUpBeforeItsKubeletIsNotSilent() {
    TestNode node = fleet.waiting("a", gpu, "x: the kubelet has not reported from this boot yet");
    note(node, RECORD.and("boot", "boot-2").and("formerBoot", "boot-1"));

    assertThat(fleet.verdict(node)).startsWith("Waiting: x: the kubelet has not");

    node.reportedBoot = "boot-3";
    assertThat(fleet.verdict(node)).startsWith("Silent: it has booted again");
  }

  @Test
  void aNodeThatCannotBeTaintedSaysThatFirst() {
    TestNode node = fleet.waiting("a", gpu, "x: no | the startup taint is NOT on this Node, so");
    node.taints.remove(Startup.DEFAULT_TAINT);
    node.reportedBoot = "boot-2";

    assertThat(fleet.verdict(node))
        .startsWith("Silent:")
        .endsWith("last reported: the startup taint is NOT on this Node, so");

    set(
        node,
        NodeCondition.EXPOSED,
        "True",
        "StartupTaintMissing",
        "the startup taint is NOT on this Node, so");
    assertThat(fleet.verdict(node))
        .isEqualTo("Waiting: the startup taint is NOT on this Node, so | x: no");
  }

  @Test
  void theWordingOfAReleaseDecidesNothing() {
    TestNode node = fleet.released("a", gpu);
    set(node, NodeCondition.READY, "True", "Released", "any words");
    assertThat(fleet.verdict(node)).isEqualTo("Released:");

    note(node, RECORD.and("dropped", List.of("file /x")));
    assertThat(fleet.verdict(node)).isEqualTo("Released: any words");
  }

  @Test
  void aDeadMachineIsNotReleasedOnItsLastWordButStaysHeld() {
    TestNode released = fleet.released("a", gpu);
    TestNode held = fleet.waiting("b", gpu, "");
    set(held, NodeCondition.READY, "False", "DeadlinePassed", "the deadline has passed | x: no");
    set(released, "Ready", "Unknown", "", "");
    set(held, "Ready", "Unknown", "", "");

    assertThat(fleet.verdict(released)).isEqualTo("Silent: its kubelet has stopped reporting");
    assertThat(fleet.verdict(held)).startsWith("Held: its kubelet has stopped").endsWith("x: no");
  }

  @Test
  void theTaintDecidesWhenTheConditionHasNotCaughtUp() {
    TestNode tainted = fleet.released("a", gpu);
    tainted.taints.add(Startup.DEFAULT_TAINT);
    TestNode forced = fleet.waiting("b", gpu, "x: no");
    forced.taints.remove(Startup.DEFAULT_TAINT);

    assertThat(fleet.verdict(tainted)).startsWith("Waiting: the startup taint is back");
    assertThat(fleet.verdict(forced))
        .startsWith("Released: the startup taint is")
        .endsWith("x: no");
  }

  @Test
  void aClassWithNoStartupTaintIsNotReleasedUntilItIsApplied() {
    TestNode node =
        fleet.waiting("a", fleet.publish("plain", "startup: {enabled: false}"), "no grant");
    note(node, RECORD.and("startupTaint", ""));

    assertThat(fleet.verdict(node)).isEqualTo("Waiting: no grant");
  }

  @Test
  void aStartupTaintWithNoAgentIsSilentWhateverItsKeyAndWithoutAClass() {
    TestNode custom =
        fleet.registered("a", fleet.publish("own", "startup: {taint: 'x.io/wait:NoSchedule'}"));
    TestNode classless = fleet.bare("b");
    classless.taints.add(Startup.DEFAULT_TAINT);

    assertThat(fleet.verdict(custom)).startsWith("Silent: no agent").doesNotContain("no startup");
    assertThat(fleet.verdict(classless)).startsWith("Silent: no agent has ever reported");
    assertThat(fleet.report().failure()).contains("2 nodes are not Released: 2 Silent");
  }

  @Test
  void anotherComponentsInitialTaintMeansThatItStillWaits() {
    MachineClass pool =
        fleet.publish("cni", "initialTaints: ['warm:NoSchedule', 'soft:PreferNoSchedule']");
    TestNode own = fleet.released("a", pool);
    TestNode hosts = fleet.released("b", gpu);
    hosts.taints.add(Taint.parse("node.cilium.io/agent-not-ready=true:NoExecute"));

    assertThat(fleet.verdict(own))
        .startsWith("Waiting: nodeprime has released it, but the taint warm=:NoSchedule")
        .doesNotContain("soft");
    assertThat(fleet.verdict(hosts)).startsWith("Waiting:").contains("node.cilium.io");

    own.taints.remove(Taint.parse("warm:NoSchedule"));
    own.taints.add(Taint.parse("node.kubernetes.io/unschedulable:NoSchedule"));
    assertThat(fleet.verdict(own)).isEqualTo("Released:");
  }

  @Test
  void aHeldNodeOfKarpenterSaysWhatItBlocksAndHowToBeRidOfIt() {
    TestNode held = fleet.waiting("a", gpu, "");
    set(held, NodeCondition.READY, "False", "DeadlinePassed", "the deadline has passed | x: no");
    assertThat(fleet.verdict(held)).isEqualTo("Held: x: no");

    held.labels.put("karpenter.sh/nodepool", "fast");
    assertThat(fleet.verdict(held))
        .contains("neither consolidates NodePool fast", "kubectl delete node a", "onHeld");
  }

  @Test
  void aLeftoverTaintIsDriftForAsLongAsItIsThere() {
    TestNode node = fleet.released("a", gpu);
    note(node, RECORD.and("leftovers", List.of("old=1:NoSchedule")));
    assertThat(fleet.verdict(node)).isEqualTo("Released:");

    node.taints.add(Taint.parse("old=1:NoSchedule"));
    assertThat(fleet.verdict(node))
        .startsWith("Drifted: the taint old=1:NoSchedule")
        .contains("retiredTaints");
  }

  @Test
  void theOwnersValueIsNamedButIsNoDrift() {
    MachineClass pool = fleet.publish("owned", "labels: {a: '1', b: '1'}");
    TestNode node = fleet.released("a", pool);
    node.labels.put("a", "2");
    node.labels.remove("b");
    assertThat(fleet.verdict(node)).isEqualTo("Drifted: it lacks the labels a=1, b=1");

    node.annotations.put("cluster.x-k8s.io/labels-from-machine", "a");
    note(node, RECORD.and("theirs", Map.of("labels", List.of("b"))));
    assertThat(fleet.verdict(node)).startsWith("Released:").endsWith("on the label a, label b");

    node.labels.remove("a");
    assertThat(fleet.verdict(node)).isEqualTo("Drifted: it lacks the label a=1");
  }

  @Test
  void anUnusualReleaseAndAWarningAreNamed() {
    TestNode late = fleet.released("a", gpu);
    set(
        late,
        NodeCondition.READY,
        "True",
        "ReleasedOnTimeout",
        "released at the deadline without: x");
    TestNode warned = fleet.released("b", gpu);
    set(
        warned,
        NodeCondition.READY,
        "True",
        "Released",
        "released: every gate passed | warning: w");

    assertThat(fleet.verdict(late)).isEqualTo("Released: released at the deadline without: x");
    assertThat(fleet.verdict(warned)).isEqualTo("Released: warning: w");
    assertThat(fleet.report().failure()).isEmpty();
  }

  @Test
  void eitherSignOfIllHealthComesBeforeDrift() {
    TestNode reported = fleet.released("a", gpu);
    reported.labels.remove("team");
    set(reported, NodeCondition.HEALTHY, "False", "Unhealthy", "x: no | y: no");
    TestNode tainted = fleet.released("b", gpu);
    tainted.taints.add(Startup.UNHEALTHY_TAINT);

    assertThat(fleet.verdict(reported)).isEqualTo("Unhealthy: x: no | y: no");
    assertThat(fleet.verdict(tainted)).startsWith("Unhealthy: it has the taint nodeprime.io/unh");
  }

  @Test
  void duringARolloutEachNodeIsHeldToItsOwnSide() {
    MachineClass next = machineClass("gpu", SPEC.replace("ml", "ai"));
    String first = Rollout.position("a") < Rollout.position("b") ? "a" : "b";
    String second = first.equals("a") ? "b" : "a";
    fleet.configMaps.put(
        "gpu",
        Rollout.of(Revision.of(gpu))
            .staging(Revision.of(next), false)
            .at(Rollout.position(second))
            .data());
    TestNode late = fleet.released(first, gpu);
    TestNode unversioned = fleet.released(first, gpu);
    unversioned.annotations.remove(Names.REVISION);
    note(unversioned, RECORD.and("agent", null));

    assertThat(fleet.verdict(fleet.released(first, next))).isEqualTo("Released:");
    assertThat(fleet.verdict(fleet.released(second, gpu))).isEqualTo("Released:");
    assertThat(fleet.verdict(unversioned)).isEqualTo("Released:");
    assertThat(fleet.judged(unversioned).agent().version()).isEmpty();
    assertThat(fleet.verdict(late))
        .isEqualTo(
            "Drifted: it lacks the label team=ai | it has revision %s, and should have %s",
            Revision.of(gpu).id(), Revision.of(next).id());
  }

  @Test
  void underUntilReadyOnlyWhatANodeLacksCounts() {
    TestNode node = fleet.released("a", fleet.publish("pool", SPEC + "sync: UntilReady"));
    node.annotations.remove(Names.REVISION);
    assertThat(fleet.verdict(node)).isEqualTo("Released:");

    node.taints.clear();

    assertThat(fleet.verdict(node))
        .startsWith("Drifted: it lacks the taint gpu=yes:NoSchedule")
        .contains("no agent mends");
  }

  @Test
  void aValueThatIsEachMachinesOwnMayBeAnyButMustBeThere() {
    MachineClass zoned =
        fleet.publish(
            "zoned", "labels: {zone: '${v1.region}'}\ntaints: ['z=${v1.region}:NoSchedule']");
    TestNode node = fleet.released("a", zoned);
    node.labels.put("zone", "west");
    node.taints.set(0, Taint.parse("z=west:NoSchedule"));
    assertThat(fleet.verdict(node)).isEqualTo("Released:");

    node.labels.remove("zone");
    node.taints.clear();

    assertThat(fleet.verdict(node))
        .isEqualTo(
            "Drifted: it lacks the taint z=<per instance>:NoSchedule | it lacks the label zone");
  }

  @ParameterizedTest
  @ValueSource(strings = {"{", "[]", "{\"boot\": {}, \"millis\": 3}", "{\"format\": 2}"})
  void aDamagedRecordSpoilsOnlyItsNode(String damaged) {
    TestNode node = fleet.released("a", gpu);
    node.annotations.put(SampleFleet.APPLIED, damaged);

    assertThat(fleet.verdict(node)).startsWith("Silent: the agent's record on it is missing or");
    assertThat(fleet.verdict(fleet.released("b", gpu))).isEqualTo("Released:");
    node.annotations.put(Names.RELEASED_BOOT, "boot-1");
    assertThat(fleet.verdict(node)).isEqualTo("Released:");
  }

  @Test
  void aDamagedPublishedClassCostsAWarningAndTheFilesStandIn() {
    TestNode node = fleet.released("a", gpu);
    node.taints.clear();
    fleet.configMaps.put("gpu", Map.of("class.yaml", "taints: [}"));
    assertThat(fleet.verdict(node)).isEqualTo("Released:");
    assertThat(fleet.report().warnings()).singleElement().asString().contains("gpu is unreadable");

    fleet.give(Reading.document("gpu", SPEC));

    assertThat(fleet.verdict(node)).isEqualTo("Drifted: it lacks the taint gpu=yes:NoSchedule");
  }

  @Test
  void aLabelledNodeIsComparedWithWhatIsPublishedEvenIfTheFilesDiffer() {
    fleet.give(Reading.document("gpu", SPEC.replace("ml", "ai")));

    assertThat(fleet.verdict(fleet.released("a", gpu))).isEqualTo("Released:");
    assertThat(fleet.report().warnings()).singleElement().asString().contains("is not what is pub");
  }

  @Test
  void aCheckOfNoNodeFails() {
    assertThat(fleet.verdict(fleet.bare("control-plane"))).isEqualTo("Unmanaged:");
    assertThat(fleet.report().failure()).contains("there is no node of a class to check");
  }
}
