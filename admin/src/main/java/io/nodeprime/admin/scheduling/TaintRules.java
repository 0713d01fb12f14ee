package io.nodeprime.admin.scheduling;

import io.nodeprime.admin.scheduling.Placement.Reason;
import io.nodeprime.admin.scheduling.Placement.Verdict;
import io.nodeprime.admin.scheduling.PodSpec.Doubt;
import io.nodeprime.model.Effect;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What taints do to one workload's pods, in the scheduler and in the taint eviction controller:
 * https://github.com/kubernetes/kubernetes/blob/master/pkg/controller/tainteviction/taint_eviction.go
 */
final class TaintRules {
  private static final long NANOS_PER_SECOND = 1_000_000_000;

  private final List<Toleration> tolerations;
  private final List<Doubt> doubts;

  /** The spec is one that has been through {@link Admission}. */
  TaintRules(PodSpec pod) {
    tolerations = pod.rules().tolerations();
    doubts = pod.doubts();
  }

  /** For a pod that the scheduler has yet to place. */
  List<Reason> onScheduling(List<NodeTaint> taints) {
    List<Reason> reasons = new ArrayList<>();
    for (NodeTaint taint : taints) {
      Truth tolerated = tolerates(taint);
      if (tolerated == Truth.NO) {
        boolean soft = taint.effect() == Effect.PREFER_NO_SCHEDULE;
        reasons.add(untolerated(soft ? Verdict.DISCOURAGED : Verdict.BLOCKED, taint));
      } else if (taint.effect() == Effect.NO_EXECUTE) {
        eviction(taint).ifPresent(reasons::add);
      } else if (tolerated == Truth.MAYBE) {
        reasons.add(perInstance(taint));
      }
    }
    return reasons;
  }

  /** For a pod that is on the node already, where only NoExecute counts. */
  List<Reason> onRunning(List<NodeTaint> taints) {
    return noExecute(taints).flatMap(taint -> eviction(taint).stream()).toList();
  }

  /** The time after which a pod on a node with these taints is sure to be evicted. */
  Optional<Duration> evictedAfter(List<NodeTaint> taints) {
    return noExecute(taints)
        .filter(taint -> !isUncertain(taint))
        .flatMap(taint -> stay(taint).stream())
        .min(Comparator.naturalOrder());
  }

  private Truth tolerates(NodeTaint taint) {
    return tolerations.stream().map(own -> own.tolerates(taint)).reduce(Truth.NO, Truth::or);
  }

  private Optional<Reason> eviction(NodeTaint taint) {
    if (tolerates(taint) == Truth.NO) {
      return Optional.of(untolerated(Verdict.EVICTED, taint));
    }
    if (isUncertain(taint)) {
      return Optional.of(perInstance(taint));
    }
    return stay(taint)
        .map(
            delay ->
                new Reason(
                    Verdict.EVICTED,
                    "taint " + taint + " evicts it " + Placement.when(delay),
                    "to stay, remove tolerationSeconds from " + candidates(taint).get(0)));
  }

  /** Whether something unknown decides if the pod is tolerated, or for how long. */
  private boolean isUncertain(NodeTaint taint) {
    return tolerates(taint) == Truth.MAYBE
        || (tolerates(taint) == Truth.NO && doubt(taint).isPresent())
        || candidates(taint).stream().map(Toleration::seconds).distinct().count() > 1;
  }

  /** Eviction uses the first toleration that matches. These are the ones that could be first. */
  private List<Toleration> candidates(NodeTaint taint) {
    List<Toleration> candidates = new ArrayList<>();
    for (Toleration own : tolerations) {
      Truth match = own.tolerates(taint);
      if (match != Truth.NO) {
        candidates.add(own);
      }
      if (match == Truth.YES) {
        break;
      }
    }
    return candidates;
  }

  private Optional<Duration> stay(NodeTaint taint) {
    List<Toleration> candidates = candidates(taint);
    if (candidates.isEmpty()) {
      return Optional.of(Duration.ZERO);
    }
    // The controller counts in 64-bit nanoseconds, and takes an overflow below zero as for ever.
    long nanos = Math.max(candidates.get(0).seconds().orElse(Long.MAX_VALUE), 0) * NANOS_PER_SECOND;
    return nanos < 0 ? Optional.empty() : Optional.of(Duration.ofNanos(nanos));
  }

  private Optional<Doubt> doubt(NodeTaint taint) {
    return doubts.stream().filter(one -> one.toleration().tolerates(taint) != Truth.NO).findFirst();
  }

  private Reason untolerated(Verdict verdict, NodeTaint taint) {
    String fix = "add the toleration " + Toleration.of(taint);
    Optional<Doubt> doubt = doubt(taint);
    // A PreferNoSchedule taint lets the pod land either way.
    if (doubt.isPresent() && verdict != Verdict.DISCOURAGED) {
      return new Reason(
          Verdict.DEPENDS,
          "taint " + taint + " is tolerated only if " + doubt.get().condition(),
          fix + ", or " + doubt.get().fix());
    }
    String nearMiss =
        tolerations.stream()
            .filter(own -> own.key().equals(taint.key()))
            .min(Comparator.comparing(own -> !own.coversEffect(taint.effect())))
            .map(own -> ": its toleration for that key has " + miss(own, taint))
            .orElse("");
    return new Reason(verdict, "taint " + taint + " is not tolerated" + nearMiss, fix);
  }

  private static String miss(Toleration own, NodeTaint taint) {
    return own.coversEffect(taint.effect())
        ? (own.operator().compares() ? own.operator() + " " : "the value ")
            + "\""
            + own.value()
            + "\""
        : "the effect " + own.effect().orElseThrow();
  }

  private static Reason perInstance(NodeTaint taint) {
    return new Reason(
        Verdict.DEPENDS,
        "taint " + taint + " has a value known only at run time",
        "tolerate it with %s, or give the value with --taint %s=VALUE:%s"
            .formatted(Toleration.of(taint), taint.key(), taint.effect()));
  }

  private static Stream<NodeTaint> noExecute(List<NodeTaint> taints) {
    return taints.stream().filter(taint -> taint.effect() == Effect.NO_EXECUTE);
  }
}
