package io.nodeprime.admin.scheduling;

import io.nodeprime.model.Durations;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/**
 * The answer for one workload on one class.
 *
 * @param reasons sorted with the worst verdict first
 * @param evictedAfter how long a pod that is on such a node may stay; empty for ever
 */
public record Placement(String className, List<Reason> reasons, Optional<Duration> evictedAfter) {
  /** What becomes of a workload's pod on a class. If several apply, the last one listed wins. */
  public enum Verdict {
    LANDS,
    /** It lands, but the scheduler prefers any node without that PreferNoSchedule taint. */
    DISCOURAGED,
    /** It lands, and a NoExecute taint then removes it. */
    EVICTED,
    /** The answer rests on something known only at run time. */
    DEPENDS,
    BLOCKED;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /**
   * What one taint, selector or affinity rule says about a pod on a class.
   *
   * @param fix empty when there is nothing to do
   */
  public record Reason(Verdict verdict, String message, String fix) {}

  public Placement {
    reasons =
        reasons.stream()
            .distinct()
            .sorted(Comparator.comparing(Reason::verdict).reversed())
            .toList();
  }

  public Verdict verdict() {
    Verdict gravest = reasons.isEmpty() ? Verdict.LANDS : reasons.get(0).verdict();
    // A pod that is evicted as it arrives is evicted whatever else turns out to be true.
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
