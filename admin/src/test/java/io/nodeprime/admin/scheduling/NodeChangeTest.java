package io.nodeprime.admin.scheduling;

import static org.assertj.core.api.Assertions.assertThat;

import io.nodeprime.document.Json;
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
  void aLostLabelEvictsADaemonSetsPodAndOnlyDisplacesAnother() {
    NodeChange change = NodeChange.between(node(ML), node(Map.of()));

    assertThat(change.evictedAfter(pod(SELECTS_ML, true))).contains(Duration.ZERO);
    assertThat(change.evictedAfter(pod(SELECTS_ML, false))).isEmpty();
    assertThat(change.displaces(pod(SELECTS_ML, false))).isTrue();
    assertThat(change.displaces(pod("{}", false))).isFalse();
  }

  @Test
  void aNoScheduleTaintDisplacesAndEvictsNothing() {
    NodeChange change =
        NodeChange.between(node(ML), node(ML, "a:NoSchedule", "b:PreferNoSchedule"));

    assertThat(change.evictedAfter(pod("{}", false))).isEmpty();
    assertThat(change.displaces(pod("{}", false))).isTrue();
    assertThat(change.untolerated(pod("{}", false))).map(NodeTaint::key).containsExactly("a");
  }

  @Test
  void aSecondNoExecuteTaintEvictsButNoSoonerThanTheFirst() {
    NodeChange change =
        NodeChange.between(node(ML, "a:NoExecute"), node(ML, "a:NoExecute", "b:NoExecute"));
    PodSpec pod = pod(STAYS_A_MINUTE, false);

    assertThat(change.evictedAfter(pod)).contains(Duration.ofMinutes(1));
    assertThat(change.evictsSooner(pod)).isFalse();
    assertThat(change.evictionReasons(pod)).isEmpty();
  }

  /** A budget must count such a pod as gone, although no further change evicts it. */
  @Test
  void aDaemonSetsPodIsLeavingANodeThatHasAlreadyLostItsLabel() {
    ClassNode changed = node(Map.of());

    assertThat(NodeChange.between(changed, changed).evictedAfter(pod(SELECTS_ML, true))).isEmpty();
    assertThat(NodeChange.isLeaving(pod(SELECTS_ML, true), changed)).isTrue();
    assertThat(NodeChange.isLeaving(pod(SELECTS_ML, false), changed)).isFalse();
  }

  private static ClassNode node(Map<String, String> labels, String... taints) {
    return ClassNode.live(labels, Stream.of(taints).map(Taint::parse).toList());
  }

  private static PodSpec pod(String json, boolean daemon) {
    return PodSpec.running(Json.read(json), daemon);
  }
}
