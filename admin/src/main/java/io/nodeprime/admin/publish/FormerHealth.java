package io.nodeprime.admin.publish;

import io.nodeprime.document.Json;
import io.nodeprime.document.Value;
import io.nodeprime.model.Names;
import io.nodeprime.model.node.NodeCondition;
import io.nodeprime.model.node.NodeView;
import io.nodeprime.source.published.Rollout;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * How the nodes were before the last wave, so that one which got worse can be told from one that
 * was bad already. It is kept on the class's ConfigMap, since a later run must halt too.
 *
 * @param heading the revision that nodes move to, and in which direction
 * @param origin the threshold at which they began to
 * @param newest when the newest Node was created. Later ones have no former health
 * @param unwell by the node's {@link Rollout#position}, which is shorter than its name
 * @param canaryAt when the first node that was up was told to change
 */
record FormerHealth(
    String heading,
    long origin,
    Instant newest,
    Map<Long, Level> unwell,
    Optional<Instant> canaryAt) {
  static final String ANNOTATION = Names.OWN_PREFIX + "former-health";

  /** An autoscaler puts these on a node that it is about to switch off. */
  private static final Set<String> LEAVING =
      Set.of("karpenter.sh/disrupted", "ToBeDeletedByClusterAutoscaler");

  /** From good to bad. */
  enum Level {
    WELL,
    UNHEALTHY,
    DOWN;

    static Level of(NodeView node) {
      if (!node.hasCondition("Ready", "True")) {
        return DOWN;
      }
      return node.hasCondition(NodeCondition.HEALTHY, "False") ? UNHEALTHY : WELL;
    }
  }

  /** What an earlier run stored, if it moved nodes the same way. Otherwise, no node has moved. */
  static FormerHealth resuming(Publication publication, String stored) {
    String heading = (publication.isForward() ? "on to " : "back to ") + publication.target().id();
    long threshold = publication.start().threshold();
    Value json = Json.read(stored);
    if (threshold == 0 || Json.isOfAnotherFormat(json) || !json.string("heading").equals(heading)) {
      return new FormerHealth(heading, threshold, Instant.EPOCH, Map.of(), Optional.empty());
    }
    Map<Long, Level> unwell = new HashMap<>();
    Map.of("unhealthy", Level.UNHEALTHY, "down", Level.DOWN)
        .forEach(
            (key, level) ->
                json.list(key)
                    .forEach(item -> item.number().ifPresent(at -> unwell.put(at, level))));
    return new FormerHealth(
        heading,
        json.number("origin").orElse(threshold),
        json.time("newest").orElse(Instant.EPOCH),
        unwell,
        json.time("canaryAt"));
  }

  /** As the nodes are now, just before a wave. */
  FormerHealth noting(List<NodeView> nodes) {
    Map<Long, Level> levels = new HashMap<>();
    nodes.forEach(node -> levels.put(Rollout.position(node.name()), Level.of(node)));
    levels.values().removeIf(Level.WELL::equals);
    Instant last =
        nodes.stream().map(NodeView::created).max(Comparator.naturalOrder()).orElse(newest);
    return new FormerHealth(heading, origin, last, levels, canaryAt);
  }

  FormerHealth withCanaryAt(Instant time) {
    return new FormerHealth(heading, origin, newest, unwell, Optional.of(time));
  }

  /** Whether the waves up to this threshold have moved this node, and it is worse than it was. */
  boolean gotWorse(NodeView node, long threshold) {
    long position = Rollout.position(node.name());
    return position >= Math.min(origin, threshold)
        && position < Math.max(origin, threshold)
        && !node.created().isAfter(newest)
        && !node.hasCondition(NodeCondition.READY, "False")
        && node.taints().stream().noneMatch(taint -> LEAVING.contains(taint.key()))
        && Level.of(node).compareTo(unwell.getOrDefault(position, Level.WELL)) > 0;
  }

  String text() {
    return Json.compact(
        Value.object("format", 1)
            .and("heading", heading)
            .and("origin", origin)
            .and("newest", newest)
            .and("canaryAt", canaryAt.orElse(null))
            .and("unhealthy", at(Level.UNHEALTHY))
            .and("down", at(Level.DOWN)));
  }

  private List<Long> at(Level level) {
    return unwell.keySet().stream().filter(key -> unwell.get(key) == level).sorted().toList();
  }
}
