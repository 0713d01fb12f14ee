package io.nodeprime.admin.publish;

import io.nodeprime.model.Names;
import io.nodeprime.model.node.NodeCondition;
import io.nodeprime.model.node.NodeView;
import io.nodeprime.problem.Wording;
import io.nodeprime.source.published.Rollout;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A class's Nodes, grouped by where each stands in a rollout that is in this state. */
record RolloutNodes(List<NodeView> nodes, Publication publication, Rollout state, Pace pace) {
  /** The nodes that no wave has reached yet, in rollout order. */
  List<NodeView> remaining() {
    Map<String, Long> position = new HashMap<>();
    nodes.forEach(node -> position.put(node.name(), Rollout.position(node.name())));
    Comparator<NodeView> order =
        Comparator.comparing(node -> position.getOrDefault(node.name(), 0L));
    return nodes.stream()
        .filter(node -> reportsRevision(node) && !isToldToChange(node))
        .sorted(publication.isForward() ? order : order.reversed())
        .toList();
  }

  /** The nodes still to change, in rollout order, stopping after {@code count} that are up. */
  List<NodeView> remaining(int count) {
    List<NodeView> first = new ArrayList<>();
    int left = count;
    for (NodeView node : remaining()) {
      if (left > 0) {
        first.add(node);
        left -= isUp(node) ? 1 : 0;
      }
    }
    return first;
  }

  /**
   * The nodes that report no revision, if this is a first publication. No wave can select them, so
   * they change together.
   */
  List<NodeView> allAtOnce() {
    return publication.isFirst() && publication.isFollowed() ? withoutRevision() : List.of();
  }

  /**
   * An agent reports a revision only under {@code sync: Always}, and only once the class is
   * published.
   */
  List<NodeView> withoutRevision() {
    return nodes.stream().filter(node -> !reportsRevision(node)).toList();
  }

  List<NodeView> down() {
    return nodes.stream().filter(node -> !isUp(node)).toList();
  }

  /** The nodes that are up and have been told to change, but have not changed yet. */
  List<NodeView> lagging() {
    Change change = publication.change();
    boolean told = state.next().isEmpty() && publication.isFirst() && publication.isFollowed();
    return nodes.stream()
        .filter(this::isUp)
        .filter(
            node ->
                reportsRevision(node)
                    ? isToldToChange(node) && !hasChanged(node)
                    : told && hasAgent(node) && !change.shows(node))
        .toList();
  }

  /** How many nodes have been told to change. One that is down counts only if it has changed. */
  int done() {
    boolean allTold = state.next().isEmpty() && publication.isFirst();
    return (int)
        nodes.stream()
            .filter(node -> isUp(node) || hasChanged(node))
            .filter(node -> reportsRevision(node) ? isToldToChange(node) : allTold)
            .count();
  }

  /**
   * The failing nodes, if they are most of the released nodes that have changed; otherwise none.
   *
   * <p>A node is failing if its kubelet says that it is not Ready, or if the change is to its gates
   * and it is unhealthy. A machine that is off has Ready=Unknown, which says nothing about the
   * change.
   */
  List<NodeView> unhealthy() {
    List<NodeView> changed =
        nodes.stream()
            .filter(node -> hasChanged(node) && node.hasCondition(NodeCondition.READY, "True"))
            .filter(node -> !pace.skipped().contains(node.name()))
            .toList();
    boolean gatesChange = !publication.change().newlyWatched().isEmpty();
    List<NodeView> failing =
        changed.stream()
            .filter(
                node ->
                    node.hasCondition("Ready", "False")
                        || (gatesChange && node.hasCondition(NodeCondition.HEALTHY, "False")))
            .toList();
    return failing.size() * 2 > changed.size() ? failing : List.of();
  }

  private boolean hasChanged(NodeView node) {
    return node.annotation(Names.REVISION).equals(publication.target().id());
  }

  boolean isToldToChange(NodeView node) {
    return reportsRevision(node)
        && state.forNode(node.name()).id().equals(publication.target().id());
  }

  boolean isUp(NodeView node) {
    return node.hasCondition("Ready", "True") && !pace.skipped().contains(node.name());
  }

  /** Whether an agent has ever reported on it. */
  static boolean hasAgent(NodeView node) {
    return node.conditions().containsKey(NodeCondition.READY);
  }

  static boolean reportsRevision(NodeView node) {
    return !node.annotation(Names.REVISION).isEmpty();
  }

  /** A few names, for a message. */
  static String names(List<NodeView> nodes) {
    return Wording.some(nodes.stream().map(NodeView::name).toList(), 5);
  }
}
