package io.nodeprime.admin.scheduling;

import io.nodeprime.model.Durations;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * The answer for one workload on one class.
 *
 * @param reasons sorted with the worst verdict first
 * @param evictedAfter how long a pod that is on such a node may stay; empty for ever
 */
public record Placement(String className, List<Reason> reasons, Optional<Duration> evictedAfter) {
  public Placement {
    reasons =
        reasons.stream()
            .distinct()
            .sorted(Comparator.comparing(Reason::verdict).reversed())
            .toList();
  }

  public Verdict verdict() {
    Verdict gravest = reasons.isEmpty() ? Verdict.LANDS : reasons.get(0).verdict();
    // No run-time fact can save a pod that is evicted as it arrives.
    return gravest == Verdict.DEPENDS && isEvictedAtOnce() ? Verdict.EVICTED : gravest;
  }

  /** Whether the pod gets to run there, for a time at least. */
  public Truth fits() {
    if (verdict() == Verdict.BLOCKED || isEvictedAtOnce()) {
      return Truth.NO;
    }
    return verdict() == Verdict.DEPENDS ? Truth.MAYBE : Truth.YES;
  }

  /** The reasons that made the verdict. */
  public List<Reason> causes() {
    return reasons.stream().filter(reason -> reason.verdict() == verdict()).toList();
  }

  public static String when(Duration delay) {
    return delay.isZero() ? "at once" : "after " + Durations.format(delay);
  }

  private boolean isEvictedAtOnce() {
    return evictedAfter.filter(Duration::isZero).isPresent();
  }
}
