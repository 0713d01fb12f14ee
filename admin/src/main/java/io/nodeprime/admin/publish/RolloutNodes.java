package io.nodeprime.admin.publish;

import io.nodeprime.model.Names;
import io.nodeprime.model.node.NodeCondition;
import io.nodeprime.model.node.NodeView;
import io.nodeprime.source.published.Rollout;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** A class's Nodes, sorted by what a rollout in this state can expect of them. */
record RolloutNodes(List<NodeView> nodes, Publication publication, Rollout state, Pace pace) {
  /** Those that are to change sides, in the order in which they do. */
  List<NodeView> ahead() {
    Map<String, Long> order = new HashMap<>();
    nodes.forEach(
        node ->
            order.put(
                node.name(), Rollout.position(node.name()) * (publication.isForward() ? 1 : -1)));
    return nodes.stream()
        .filter(node -> takesWaves(node) && !isMoved(node))
        .sorted(Comparator.comparing(node -> order.getOrDefault(node.name(), 0L)))
        .toList();
  }

  /** The nodes still to change, in rollout order, stopping after {@code count} that are up. */
  List<NodeView> ahead(int count) {
    List<NodeView> first = new ArrayList<>();
    int left = count;
    for (NodeView node : ahead()) {
      if (left > 0) {
        first.add(node);
        left -= isUp(node) ? 1 : 0;
      }
    }
    return first;
  }

  /** Those that a first publication reaches with no wave, since they have no revision yet. */
  List<NodeView> allAtOnce() {
    return publication.isFirst() && publication.isFollowed() ? withoutRevision() : List.of();
  }

  /** An agent notes a revision only under {@code sync: Always}, and once there is one. */
  List<NodeView> withoutRevision() {
    return nodes.stream().filter(node -> !takesWaves(node)).toList();
  }

  List<NodeView> down() {
    return nodes.stream().filter(node -> !isUp(node)).toList();
  }

  /** Those that have been told to change, are up, and do not show it yet. */
  List<NodeView> behind() {
    Change change = publication.change();
    String id = publication.target().id();
    boolean told = state.next().isEmpty() && publication.isFirst() && publication.isFollowed();
    return nodes.stream()
        .filter(this::isUp)
        .filter(
            node ->
                takesWaves(node)
                    ? isMoved(node) && !node.annotation(Names.REVISION).equals(id)
                    : told && hasAgent(node) && !change.shows(node))
        .toList();
  }

  /** How many have been told to change, and are up or have done so. */
  int done() {
    return (int)
        nodes.stream()
            .filter(node -> isUp(node) || hasFollowed(node))
            .filter(
                node ->
                    takesWaves(node)
                        ? isMoved(node)
                        : state.next().isEmpty() && publication.isFirst())
            .count();
  }

  /**
   * The released nodes that have changed and whose kubelet says they are not Ready, or that are
   * unhealthy after a change to their gates, if they are most of those that have changed. A machine
   * that is off, whose Ready is Unknown, says nothing of the change.
   */
  List<NodeView> broken() {
    List<NodeView> changed =
        nodes.stream()
            .filter(
                node ->
                    hasFollowed(node)
                        && has(node, NodeCondition.READY, "True")
                        && !pace.skipped().contains(node.name()))
            .toList();
    boolean gatesChange = !publication.change().newlyWatched().isEmpty();
    List<NodeView> failing =
        changed.stream()
            .filter(
                node ->
                    has(node, "Ready", "False")
                        || (gatesChange && has(node, NodeCondition.HEALTHY, "False")))
            .toList();
    return failing.size() * 2 > changed.size() ? failing : List.of();
  }

  private boolean hasFollowed(NodeView node) {
    return node.annotation(Names.REVISION).equals(publication.target().id());
  }

  private static boolean has(NodeView node, String type, String status) {
    NodeCondition condition = node.conditions().get(type);
    return condition != null && condition.status().equals(status);
  }

  boolean isMoved(NodeView node) {
    return takesWaves(node) && state.forNode(node.name()).id().equals(publication.target().id());
  }

  boolean isUp(NodeView node) {
    return has(node, "Ready", "True") && !pace.skipped().contains(node.name());
  }

  /** Whether an agent has ever reported on it. */
  static boolean hasAgent(NodeView node) {
    return node.conditions().containsKey(NodeCondition.READY);
  }

  static boolean takesWaves(NodeView node) {
    return !node.annotation(Names.REVISION).isEmpty();
  }

  /** A few names, for a message. */
  static String names(List<NodeView> nodes) {
    return nodes.stream().limit(5).map(NodeView::name).collect(Collectors.joining(", "))
        + (nodes.size() > 5 ? " and " + (nodes.size() - 5) + " more" : "");
  }
}
