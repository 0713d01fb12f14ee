package io.nodeprime.admin.fit;

import io.nodeprime.admin.scheduling.Placement.Reason;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * A fault in the design, or a harm that a class change does. It names no workload, so that all
 * those which it affects can share it.
 *
 * @param certain false when it rests on something that the input does not show
 * @param after the delay of an eviction
 * @param sentence the message, with {@link #WORKLOAD} in place of a name
 */
record Finding(
    Kind kind,
    String className,
    boolean certain,
    Optional<Duration> after,
    String sentence,
    List<Reason> reasons) {
  static final String WORKLOAD = "<workload>";

  enum Kind {
    DEADLOCK("deadlock", "deadlocks"),
    NOISY_NEIGHBOUR("noisy neighbour", "noisyNeighbours"),
    /** It fits a class, but the class's autoscaler does not know that. */
    NEVER_LAUNCHED("never launched", "neverLaunched"),
    EVICTED("evicted", "evicted"),
    /** It had a class to land on, and now has none. */
    STRANDED("stranded", "stranded"),
    /** It loses one class and still has another. */
    DISPLACED("displaced", "displaced"),
    /** A DaemonSet that lands only once the node is released. That is no fault by itself. */
    KEPT_OFF("kept off", "keptOffWaitingNodes");

    final String title;
    final String jsonName;

    Kind(String title, String jsonName) {
      this.title = title;
      this.jsonName = jsonName;
    }
  }

  static Finding of(
      Kind kind, String className, boolean certain, String sentence, List<Reason> reasons) {
    return new Finding(kind, className, certain, Optional.empty(), sentence, reasons);
  }

  String message(String workload) {
    return sentence.replace(WORKLOAD, workload);
  }
}
