package io.nodeprime.admin.cluster;

import io.nodeprime.admin.scheduling.NodeChange;
import io.nodeprime.admin.scheduling.NodeTaint;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/**
 * A pod that runs where its class's taints say that it must not.
 *
 * @param evictedAfter how soon the missing taints would delete it; empty if it would keep running
 * @param untolerated the taints that would have kept it off
 */
public record PodImpact(LivePod pod, Optional<Duration> evictedAfter, List<NodeTaint> untolerated) {
  /**
   * The pods that the taints of these changes, by node name, would evict or would have kept off. A
   * Node may well have all its taints by now: one that came late leaves the pods that got there
   * first.
   */
  public static List<PodImpact> misplaced(ClusterReader cluster, Map<String, NodeChange> changes) {
    return cluster.tolerationsOn(
        changes.keySet(),
        pod -> {
          NodeChange change = Objects.requireNonNull(changes.get(pod.node()));
          return Optional.of(
                  new PodImpact(
                      pod, change.evictedAfter(pod.spec()), change.untolerated(pod.spec())))
              .filter(impact -> impact.isEvicted() || !impact.untolerated.isEmpty());
        });
  }

  public boolean isEvicted() {
    return evictedAfter.isPresent();
  }
}
