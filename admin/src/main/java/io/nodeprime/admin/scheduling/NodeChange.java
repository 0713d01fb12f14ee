package io.nodeprime.admin.scheduling;

import io.nodeprime.admin.scheduling.Placement.Reason;
import io.nodeprime.admin.scheduling.Placement.Verdict;
import io.nodeprime.model.Effect;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * A change to a node's labels and taints, and what it does to the pods there. {@code fit --against}
 * makes one from two classes; {@code publish} and {@code nodes} make one for each real Node.
 *
 * <p>A change can harm a pod in three ways. It <em>evicts</em> the pod if Kubernetes then deletes
 * it. The pod <em>fails at a restart</em> if its kubelet would no longer admit it. The change
 * <em>displaces</em> the pod if the scheduler would no longer put such a pod on the node.
 *
 * @param addedTaints the taints that the change brings, of which only NoExecute ones count
 */
public record NodeChange(ClassNode before, ClassNode after, List<NodeTaint> addedTaints) {
  public static NodeChange between(ClassNode before, ClassNode after) {
    return new NodeChange(
        before,
        after,
        after.taints().stream().filter(taint -> !before.taints().contains(taint)).toList());
  }

  /**
   * A node of which only the taints matter gets the missing ones among those that it should have.
   */
  public static NodeChange ofTaints(List<NodeTaint> wanted, List<NodeTaint> missing) {
    List<NodeTaint> present = wanted.stream().filter(taint -> !missing.contains(taint)).toList();
    return new NodeChange(ClassNode.withOnly(present), ClassNode.withOnly(wanted), missing);
  }

  /** Whether no pod can tell the difference. */
  public boolean isEmpty() {
    return before.labels().equals(after.labels())
        && Set.copyOf(before.taints()).equals(Set.copyOf(after.taints()));
  }

  public boolean addsNoExecuteTaint() {
    return addedTaints.stream().anyMatch(taint -> taint.effect() == Effect.NO_EXECUTE);
  }

  /** How soon after the change the pod is deleted, if it is sure to be. */
  public Optional<Duration> evictedAfter(PodSpec pod) {
    return deselects(pod)
        ? Optional.of(Duration.ZERO)
        : new TaintRules(pod).evictedAfter(addedTaints);
  }

  /** Whether the pod is deleted sooner than it would be without the change. */
  public Truth evicts(PodSpec pod) {
    if (deselects(pod) || taintsEvictSooner(new TaintRules(pod))) {
      return Truth.YES;
    }
    return evictionReasons(pod).isEmpty() ? Truth.NO : Truth.MAYBE;
  }

  /** Why the pod is, or may be, deleted sooner than it would be without the change. */
  public List<Reason> evictionReasons(PodSpec pod) {
    TaintRules taints = new TaintRules(pod);
    List<Reason> reasons = new ArrayList<>(taints.onRunning(addedTaints));
    if (!taintsEvictSooner(taints)) {
      reasons.removeIf(reason -> reason.verdict() != Verdict.DEPENDS);
    }
    if (pod.daemon()) {
      reasons.addAll(deselectionReasons(pod));
    }
    return reasons;
  }

  /**
   * A kubelet that starts admits its pods again, and fails those whose selector or affinity no
   * longer matches: https://github.com/kubernetes/kubernetes/issues/124586
   */
  public Truth failsAtRestart(PodSpec pod) {
    return pod.daemon() || deselectionReasons(pod).isEmpty()
        ? Truth.NO
        : pod.rules().selects(after).not();
  }

  /** Why the pod's selector or affinity no longer matches the node, or may not. */
  public List<Reason> deselectionReasons(PodSpec pod) {
    if (pod.rules().selects(before) == Truth.NO) {
      return List.of();
    }
    List<Reason> reasons = new ArrayList<>(Scheduler.selection(pod.rules(), after));
    reasons.removeAll(Scheduler.selection(pod.rules(), before));
    return reasons;
  }

  /** Whether such a pod could be scheduled on the node before the change, and cannot after it. */
  public Truth displaces(PodSpec pod) {
    Placement now = Scheduler.place(pod, after);
    if (now.fits() == Truth.YES) {
      return Truth.NO;
    }
    Placement was = Scheduler.place(pod, before);
    return was.fits() == Truth.NO || was.reasons().containsAll(now.causes())
        ? Truth.NO
        : now.fits().not();
  }

  /** The taints of the changed node that would keep such a pod off it. */
  public List<NodeTaint> untolerated(PodSpec pod) {
    return after.taints().stream().filter(pod.rules()::isKeptOffBy).toList();
  }

  private boolean taintsEvictSooner(TaintRules taints) {
    Optional<Duration> delay = taints.evictedAfter(addedTaints);
    Optional<Duration> anyway = taints.evictedAfter(before.taints());
    return delay.isPresent() && (anyway.isEmpty() || delay.get().compareTo(anyway.get()) < 0);
  }

  private boolean deselects(PodSpec pod) {
    return isDeselected(pod, after) && !isDeselected(pod, before);
  }

  /** When a selector stops matching, most pods keep running, but a DaemonSet's pod is deleted. */
  private static boolean isDeselected(PodSpec pod, ClassNode node) {
    return pod.daemon() && pod.rules().selects(node) == Truth.NO;
  }
}
