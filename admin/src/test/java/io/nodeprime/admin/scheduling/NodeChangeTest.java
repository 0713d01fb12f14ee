package io.nodeprime.admin.scheduling;

import static org.assertj.core.api.Assertions.assertThat;

import io.nodeprime.document.Json;
import io.nodeprime.model.Provenance;
import io.nodeprime.model.Taint;
import java.time.Duration;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class NodeChangeTest {
  private static final Map<String, String> ML = Map.of("team", "ml");
  private static final String SELECTS_ML = "{\"nodeSelector\": {\"team\": \"ml\"}}";
  private static final String STAYS_A_MINUTE =
      "{\"tolerations\": [{\"operator\": \"Exists\", \"effect\": \"NoExecute\", \"tolerationSeconds\": 60}]}";

  @Test
  void aLostLabelEvictsADaemonSetsPodAndFailsAnotherAtTheKubeletsNextStart() {
    NodeChange change = NodeChange.between(node(ML), node(Map.of()));

    assertThat(change.evictedAfter(pod(SELECTS_ML, true))).contains(Duration.ZERO);
    assertThat(change.evictedAfter(pod(SELECTS_ML, false))).isEmpty();
    assertThat(change.displaces(pod(SELECTS_ML, false))).isEqualTo(Truth.YES);
    assertThat(change.displaces(pod("{}", false))).isEqualTo(Truth.NO);
    assertThat(change.failsAtRestart(pod(SELECTS_ML, false))).isEqualTo(Truth.YES);
    assertThat(change.failsAtRestart(pod("{}", false))).isEqualTo(Truth.NO);
  }

  @Test
  void aNoScheduleTaintDisplacesAndEvictsNothing() {
    NodeChange change =
        NodeChange.between(node(ML), node(ML, "a:NoSchedule", "b:PreferNoSchedule"));

    assertThat(change.evictedAfter(pod("{}", false))).isEmpty();
    assertThat(change.displaces(pod("{}", false))).isEqualTo(Truth.YES);
    assertThat(change.untolerated(pod("{}", false))).map(NodeTaint::key).containsExactly("a");
  }

  @Test
  void aSecondNoExecuteTaintEvictsButNoSoonerThanTheFirst() {
    NodeChange change =
        NodeChange.between(node(ML, "a:NoExecute"), node(ML, "a:NoExecute", "b:NoExecute"));
    PodSpec pod = pod(STAYS_A_MINUTE, false);

    assertThat(change.evictedAfter(pod)).contains(Duration.ofMinutes(1));
    assertThat(change.evicts(pod)).isEqualTo(Truth.NO);
    assertThat(change.evictionReasons(pod)).isEmpty();
  }

  @Test
  void aPodThatNoLongerMatchedItsNodeAnywayIsNotHarmed() {
    NodeChange change = NodeChange.between(node(Map.of("team", "web")), node(Map.of()));

    assertThat(change.evicts(pod(SELECTS_ML, true))).isEqualTo(Truth.NO);
    assertThat(change.failsAtRestart(pod(SELECTS_ML, false))).isEqualTo(Truth.NO);
    assertThat(change.displaces(pod(SELECTS_ML, false))).isEqualTo(Truth.NO);
  }

  @Test
  void aValueThatOnlyTheMachineKnowsMayHarmThePodsThatDependOnIt() {
    NodeChange label =
        NodeChange.between(node(ML), node(ML).withUnknown(Provenance.Entry.label("team")));
    NodeChange taint =
        NodeChange.between(
            node(ML), node(ML).withUnknown(Provenance.Entry.taint(Taint.parse("a:NoExecute"))));

    assertThat(label.evicts(pod(SELECTS_ML, true))).isEqualTo(Truth.MAYBE);
    assertThat(label.failsAtRestart(pod(SELECTS_ML, false))).isEqualTo(Truth.MAYBE);
    assertThat(label.displaces(pod(SELECTS_ML, false))).isEqualTo(Truth.MAYBE);
    assertThat(label.displaces(pod("{}", false))).isEqualTo(Truth.NO);
    assertThat(taint.evicts(pod("{}", false))).isEqualTo(Truth.YES);
    assertThat(taint.evicts(pod("{\"tolerations\": [{\"key\": \"a\", \"value\": \"1\"}]}", false)))
        .isEqualTo(Truth.MAYBE);
  }

  private static ClassNode node(Map<String, String> labels, String... taints) {
    return ClassNode.live(labels, Stream.of(taints).map(Taint::parse).toList());
  }

  private static PodSpec pod(String json, boolean daemon) {
    return PodSpec.running(Json.read(json), daemon);
  }
}
