package io.nodeprime.admin.fleet;

import io.nodeprime.admin.cluster.PodImpact;
import io.nodeprime.document.Value;
import io.nodeprime.source.published.Revision;
import io.nodeprime.source.published.Rollout;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A report as {@code -o json} gives it: every node, with nothing left out. */
public final class FleetFields {
  private FleetFields() {}

  public static Value of(FleetReport report) {
    Map<String, List<PodImpact>> pods =
        report.groups().stream()
            .flatMap(group -> group.misplaced().stream())
            .collect(Collectors.groupingBy(impact -> impact.pod().node()));
    return Value.object("states", states(report.nodes()))
        .and("newestAgentVersion", report.newestAgent().orElse(null))
        .and(
            "classes",
            report.groups().stream()
                .filter(group -> group.name().isPresent())
                .map(FleetFields::group)
                .toList())
        .and(
            "nodes",
            report.nodes().stream()
                .map(
                    node ->
                        node(
                            node,
                            report.hasSeenPods()
                                ? pods.getOrDefault(node.name(), List.of())
                                : null))
                .toList())
        .and("warnings", report.warnings());
  }

  private static Value group(ClassGroup group) {
    return Value.object("name", group.name().orElseThrow())
        .and("states", states(group.nodes()))
        .and("revision", group.rollout().map(found -> found.current().id()).orElse(null))
        .and("nextRevision", group.rollout().flatMap(Rollout::next).map(Revision::id).orElse(null))
        .and(
            "timeToRelease",
            group.times().map(times -> spread(Value.Mapping.EMPTY, times.release())).orElse(null))
        .and(
            "dominantGate",
            group.times().flatMap(ReleaseTimes::dominant).map(gate -> gate.name()).orElse(null))
        .and(
            "gates",
            group.times().map(ReleaseTimes::gates).orElse(List.of()).stream()
                .map(
                    gate ->
                        spread(Value.object("name", gate.name()), gate.times())
                            .and("lastOn", gate.lastOn()))
                .toList());
  }

  private static Value node(FleetNode node, @Nullable List<PodImpact> pods) {
    Membership membership = node.membership();
    Map<String, BigDecimal> gates = new TreeMap<>();
    node.agent().gateTimes().forEach((gate, time) -> gates.put(gate, seconds(time)));
    return Value.object("name", node.name())
        .and("class", membership.className().orElse(null))
        .and("state", node.state())
        .and("cause", String.join(" | ", node.cause()))
        .and("revision", node.agent().revision().orElse(null))
        .and("wantedRevision", node.wantedRevision().orElse(null))
        .and("agentVersion", node.agent().version().orElse(null))
        .and("matchedBy", membership.className().isPresent() ? membership.evidence() : null)
        .and("releaseSeconds", node.agent().timeToRelease().map(FleetFields::seconds).orElse(null))
        .and("gateSeconds", gates)
        .and(
            "lacks",
            Value.object("taints", node.lacks().taints())
                .and("labels", node.lacks().labels())
                .and("annotations", node.lacks().annotations()))
        .and("misplacedPods", pods == null ? null : pods.stream().map(FleetFields::pod).toList());
  }

  private static Value pod(PodImpact impact) {
    return Value.object("namespace", impact.pod().namespace())
        .and("name", impact.pod().name())
        .and("untolerated", impact.untolerated())
        .and("evictedAfterSeconds", impact.evictedAfter().map(Duration::toSeconds).orElse(null));
  }

  private static Map<NodeState, Integer> states(List<FleetNode> nodes) {
    Map<NodeState, Integer> counts = new EnumMap<>(FleetReport.states(nodes));
    for (NodeState state : NodeState.values()) {
      counts.putIfAbsent(state, 0);
    }
    return counts;
  }

  private static Value.Mapping spread(Value.Mapping head, Spread times) {
    return head.and("nodes", times.nodes())
        .and("medianSeconds", seconds(times.median()))
        .and("p95Seconds", seconds(times.p95()));
  }

  private static BigDecimal seconds(Duration time) {
    return BigDecimal.valueOf(time.toMillis(), 3).stripTrailingZeros();
  }
}
