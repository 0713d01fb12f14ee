package io.nodeprime.admin.cluster;

import io.nodeprime.admin.scheduling.ClassNode;
import io.nodeprime.admin.scheduling.NodeChange;
import io.nodeprime.admin.scheduling.NodeTaint;
import io.nodeprime.admin.scheduling.PodSpec;
import io.nodeprime.admin.scheduling.Scheduler;
import io.nodeprime.admin.scheduling.Truth;
import io.nodeprime.model.Startup;
import io.nodeprime.model.node.NodeView;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * What changes to some Nodes do to one pod. An answer is {@link Truth#MAYBE} if it rests on a value
 * that only the machine knows.
 *
 * @param node the changed node that it runs on, or else one that could have taken it
 * @param evictedAfter how soon it is deleted, if it is sure to be
 * @param failsAtRestart it runs on, but its kubelet will not admit it again
 * @param stranded no node of the cluster would take it or its replacement
 */
public record PodHarm(
    LivePod pod,
    String node,
    Truth evicted,
    Optional<Duration> evictedAfter,
    Truth failsAtRestart,
    Truth stranded) {
  /** The pods that these changes, by node name, would harm when made together, sorted by name. */
  public static List<PodHarm> of(ClusterReader cluster, Map<String, NodeChange> all) {
    Map<String, NodeChange> changes = new TreeMap<>(all);
    changes.values().removeIf(NodeChange::isEmpty);
    if (changes.isEmpty()) {
      return List.of();
    }
    Homes homes = new Homes(cluster.nodes(""), changes);
    List<PodHarm> harms = new ArrayList<>(cluster.pods(pod -> of(pod, changes, homes)));
    harms.sort(Comparator.comparing(harm -> harm.pod.toString()));
    return harms;
  }

  private static Optional<PodHarm> of(LivePod pod, Map<String, NodeChange> changes, Homes homes) {
    PodSpec spec = pod.spec();
    NodeChange own = changes.get(pod.node());
    Optional<String> lost = homes.lastLost(pod);
    Truth stranded = lost.map(node -> homes.displaces(node, pod)).orElse(Truth.NO);
    if (own == null) {
      return lost.map(
          node -> new PodHarm(pod, node, Truth.NO, Optional.empty(), Truth.NO, stranded));
    }
    Truth evicted = own.evicts(spec);
    Truth fails = evicted == Truth.YES ? Truth.NO : own.failsAtRestart(spec);
    Optional<Duration> after = evicted == Truth.YES ? own.evictedAfter(spec) : Optional.empty();
    return evicted.or(fails).or(stranded) == Truth.NO
        ? Optional.empty()
        : Optional.of(new PodHarm(pod, pod.node(), evicted, after, fails, stranded));
  }

  /** Where pods could be scheduled after the changes. */
  private static final class Homes {
    /**
     * @param passing the Node's taints that come and go, as when it is cordoned or down
     */
    private record Home(NodeChange change, List<NodeTaint> passing) {
      boolean takes(LivePod pod) {
        return pod.reachesVolumesFrom(change.after()) != Truth.NO
            && passing.stream().noneMatch(pod.spec().rules()::isKeptOffBy)
            && Scheduler.mayFit(pod.spec(), change.after())
            && change.displaces(pod.spec()) == Truth.NO;
      }
    }

    private final Map<String, NodeChange> changes;
    private final Map<String, Home> homes = new HashMap<>();
    private final IdentityHashMap<PodSpec, Optional<String>> answers = new IdentityHashMap<>();

    Homes(List<NodeView> nodes, Map<String, NodeChange> changes) {
      this.changes = changes;
      for (NodeView node : nodes) {
        ClassNode same = ClassNode.settled(node.labels(), node.taints());
        List<NodeTaint> passing =
            node.taints().stream()
                .filter(taint -> !taint.equals(Startup.CHANGING_TAINT))
                .map(NodeTaint::of)
                .filter(taint -> !same.taints().contains(taint))
                .toList();
        homes.put(
            node.name(),
            new Home(changes.getOrDefault(node.name(), NodeChange.between(same, same)), passing));
      }
    }

    /** A changed node that would have taken this pod or its replacement, if now no node would. */
    Optional<String> lastLost(LivePod pod) {
      PodSpec spec = pod.spec();
      if (spec.daemon()) {
        // It belongs to its own node.
        return Optional.of(pod.node()).filter(node -> displaces(node, pod) != Truth.NO);
      }
      Home own = homes.get(pod.node());
      if (own != null && own.takes(pod)) {
        return Optional.empty();
      }
      return answers.computeIfAbsent(
          spec,
          unused ->
              homes.values().stream().anyMatch(home -> home.takes(pod))
                  ? Optional.empty()
                  : changes.keySet().stream()
                      .filter(node -> displaces(node, pod) != Truth.NO)
                      .findFirst());
    }

    Truth displaces(String node, LivePod pod) {
      NodeChange change = changes.get(node);
      if (change == null || pod.reachesVolumesFrom(change.before()) == Truth.NO) {
        return Truth.NO;
      }
      return pod.reachesVolumesFrom(change.after()) == Truth.NO
              && Scheduler.mayFit(pod.spec(), change.before())
          ? Truth.YES
          : change.displaces(pod.spec());
    }
  }
}
