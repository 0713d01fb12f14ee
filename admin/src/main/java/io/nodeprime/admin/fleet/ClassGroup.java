package io.nodeprime.admin.fleet;

import io.nodeprime.admin.cluster.PodImpact;
import io.nodeprime.source.published.Rollout;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * The nodes of one class, or those of none.
 *
 * @param rollout what is published, if that is known
 */
record ClassGroup(
    Optional<String> name,
    List<FleetNode> nodes,
    Optional<Rollout> rollout,
    Optional<ReleaseTimes> times,
    List<PodImpact> misplaced) {
  static final Comparator<ClassGroup> WORST_FIRST =
      Comparator.comparing(ClassGroup::worst)
          .thenComparing(group -> -group.nodes.stream().filter(n -> n.state().isFault()).count())
          .thenComparing(group -> -group.misplaced.size())
          .thenComparing(group -> group.name.orElse(""));

  private NodeState worst() {
    return nodes.stream()
        .map(FleetNode::state)
        .min(Comparator.naturalOrder())
        .orElse(NodeState.UNMANAGED);
  }
}
