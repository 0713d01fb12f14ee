package io.nodeprime.admin.fleet;

import java.time.Duration;
import java.util.List;

/** One time across several nodes. */
record Spread(int nodes, Duration median, Duration p95) {
  /** By nearest rank, so each figure is one that a node had. There must be at least one time. */
  static Spread of(List<Duration> times) {
    List<Duration> sorted = times.stream().sorted().toList();
    return new Spread(sorted.size(), rank(sorted, 50), rank(sorted, 95));
  }

  private static Duration rank(List<Duration> sorted, int percent) {
    return sorted.get((sorted.size() * percent + 99) / 100 - 1);
  }
}
