package io.nodeprime.admin.fit;

import io.nodeprime.admin.autoscaler.ScaleUp;
import io.nodeprime.admin.scheduling.ClassNode;
import io.nodeprime.admin.scheduling.Placement;
import io.nodeprime.admin.scheduling.Placement.Reason;
import io.nodeprime.admin.scheduling.PodRules;
import io.nodeprime.admin.scheduling.PodSpec;
import io.nodeprime.admin.scheduling.Scheduler;
import io.nodeprime.admin.scheduling.Truth;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Finds the workloads that would land on a node which no autoscaler ever launches for them. */
final class NeverLaunched {
  /** A released node of one pool, and the pool's autoscaler if its file shows one. */
  private record Pool(ClassNode node, Optional<ScaleUp> scaleUp) {}

  private final Map<String, List<Pool>> byClass = new HashMap<>();

  NeverLaunched(List<ClassNode> nodes) {
    for (ClassNode node : nodes) {
      byClass.put(
          node.name(),
          node.byPool().stream().map(pool -> new Pool(pool, ScaleUp.of(pool))).toList());
    }
  }

  /**
   * Only the classes that the workload fits best count, and one of them that can get a node is
   * enough. No autoscaler launches a node for a DaemonSet, or for a pod that names its node.
   */
  List<Finding> find(PodSpec pod, List<Placement> placements, Truth best) {
    if (best == Truth.NO || pod.daemon() || pod.rules().nodeName().isPresent()) {
      return List.of();
    }
    List<Finding> findings = new ArrayList<>();
    for (Placement placement : placements.stream().filter(one -> one.fits() == best).toList()) {
      List<Pool> pools = byClass.getOrDefault(placement.className(), List.of());
      for (Pool pool : pools) {
        if (pools.size() == 1 || Scheduler.place(pod, pool.node()).fits() == best) {
          Optional<Finding> finding =
              pool.scaleUp()
                  .flatMap(up -> check(up, pod.rulesAtBest(), placement.className(), best));
          if (finding.isEmpty()) {
            return List.of();
          }
          findings.add(finding.get());
        }
      }
    }
    return findings.stream().distinct().toList();
  }

  private static Optional<Finding> check(
      ScaleUp scaleUp, PodRules rules, String className, Truth fits) {
    List<Reason> reasons = new ArrayList<>(scaleUp.labelObstacles(rules));
    reasons.addAll(scaleUp.taintObstacles(rules));
    if (reasons.isEmpty()) {
      return Optional.empty();
    }
    String message =
        "%s %s the class %s, but %s"
            .formatted(
                Finding.WORKLOAD,
                fits == Truth.YES ? "fits" : "may fit",
                className,
                scaleUp.outcome());
    return Optional.of(Finding.of(Finding.Kind.NEVER_LAUNCHED, className, true, message, reasons));
  }
}
