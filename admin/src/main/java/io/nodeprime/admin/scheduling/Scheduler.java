package io.nodeprime.admin.scheduling;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** The filters of kube-scheduler that a class decides: taints, selectors and topology keys. */
public final class Scheduler {
  private static final Comparator<Placement> BEST_FIRST =
      Comparator.comparing(Placement::fits)
          .reversed()
          .thenComparing(Placement::verdict)
          .thenComparing(placement -> placement.reasons().size());

  private Scheduler() {}

  /**
   * Whether the pod gets to run on the node, or may, depending on what is known only at run time.
   */
  public static boolean mayFit(PodSpec pod, ClassNode node) {
    return place(pod, node).fits() != Truth.NO;
  }

  /**
   * The spec is one that has been through {@link Admission}. Of the NodePools that share a class,
   * the one that suits the pod best gives the answer.
   */
  public static Placement place(PodSpec pod, ClassNode node) {
    return node.pools().isEmpty()
        ? placeOnPool(pod, node)
        : node.pools().stream().map(pool -> placeOnPool(pod, pool)).min(BEST_FIRST).orElseThrow();
  }

  private static Placement placeOnPool(PodSpec pod, ClassNode node) {
    PodRules rules = pod.rules();
    TaintRules taints = new TaintRules(pod);
    List<Reason> reasons = new ArrayList<>();
    pod.refusal().ifPresent(reasons::add);
    Optional<String> nodeName = rules.nodeName();
    // A named node skips the scheduler, and its kubelet checks only selectors and NoExecute.
    // The DaemonSet controller checks every taint itself.
    boolean scheduled = nodeName.isEmpty() || pod.role() == PodSpec.Role.DAEMONSET;
    reasons.addAll(
        scheduled ? taints.onScheduling(node.taints()) : taints.onRunning(node.taints()));
    reasons.addAll(LabelRules.selection(rules, node));
    if (nodeName.isPresent()) {
      reasons.add(
          new Reason(
              Verdict.DEPENDS, "nodeName needs " + nodeName.get() + " to be of this class", ""));
    } else {
      rules.topology().forEach(rule -> reasons.add(LabelRules.topology(rule, node)));
    }
    return new Placement(node.name(), reasons, taints.evictedAfter(node.taints()));
  }
}
