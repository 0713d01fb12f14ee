package io.nodeprime.admin.cluster;

import io.nodeprime.admin.scheduling.ClassNode;
import io.nodeprime.admin.scheduling.NodeChange;
import io.nodeprime.admin.scheduling.NodeTaint;
import io.nodeprime.admin.scheduling.PodSpec;
import io.nodeprime.admin.scheduling.Scheduler;
import io.nodeprime.model.node.NodeView;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/**
 * What a {@link NodeChange} does to one running pod.
 *
 * @param evictedAfter how soon after the change it is deleted; empty if it keeps running
 * @param untolerated the taints of the changed Node that would have kept it off
 * @param stranded its Node would no longer take a replacement for it, and nor would any other
 */
public record PodImpact(
    LivePod pod, Optional<Duration> evictedAfter, List<NodeTaint> untolerated, boolean stranded) {
  /** The pods that these changes, by node name, would evict or strand, sorted by name. */
  public static List<PodImpact> ofChanges(ClusterReader cluster, Map<String, NodeChange> changes) {
    Replacements replacements = new Replacements(cluster, changes);
    List<PodImpact> harmed = new ArrayList<>();
    cluster.podsOn(
        changes.keySet(),
        pod -> {
          NodeChange change = Objects.requireNonNull(changes.get(pod.node()));
          boolean stranded = change.displaces(pod.spec()) && !replacements.fitSomewhere(pod.spec());
          PodImpact impact = of(pod, change, stranded);
          if (impact.isEvicted() || impact.stranded) {
            harmed.add(impact);
          }
        });
    harmed.sort(Comparator.comparing(impact -> impact.pod.toString()));
    return harmed;
  }

  /**
   * The pods that the taints of these changes, by node name, would evict or would have kept off. A
   * Node may well have all its taints by now: one that came late leaves the pods that got there
   * first.
   */
  public static List<PodImpact> misplaced(ClusterReader cluster, Map<String, NodeChange> changes) {
    List<PodImpact> misplaced = new ArrayList<>();
    cluster.tolerationsOn(
        changes.keySet(),
        pod -> {
          PodImpact impact = of(pod, Objects.requireNonNull(changes.get(pod.node())), false);
          if (impact.isEvicted() || !impact.untolerated.isEmpty()) {
            misplaced.add(impact);
          }
        });
    return misplaced;
  }

  public boolean isEvicted() {
    return evictedAfter.isPresent();
  }

  private static PodImpact of(LivePod pod, NodeChange change, boolean stranded) {
    return new PodImpact(
        pod, change.evictedAfter(pod.spec()), change.untolerated(pod.spec()), stranded);
  }

  /**
   * Where a displaced pod's replacement could run. Lists the cluster's Nodes only once it is asked.
   */
  private static final class Replacements {
    private final ClusterReader cluster;
    private final Map<String, NodeChange> changes;
    private final IdentityHashMap<PodSpec, Boolean> answers = new IdentityHashMap<>();
    private final List<ClassNode> nodesAfter = new ArrayList<>();

    Replacements(ClusterReader cluster, Map<String, NodeChange> changes) {
      this.cluster = cluster;
      this.changes = changes;
    }

    boolean fitSomewhere(PodSpec pod) {
      if (pod.daemon()) {
        // It belongs to its own node.
        return false;
      }
      if (nodesAfter.isEmpty()) {
        for (NodeView node : cluster.nodes("")) {
          NodeChange change = changes.get(node.name());
          nodesAfter.add(
              change == null ? ClassNode.settled(node.labels(), node.taints()) : change.after());
        }
      }
      return answers.computeIfAbsent(
          pod, unused -> nodesAfter.stream().anyMatch(node -> Scheduler.mayFit(pod, node)));
    }
  }
}
