package io.nodeprime.e2e.bench;

import java.util.ArrayList;
import java.util.List;

/** Durations, in milliseconds. */
final class Samples {
  private final List<Double> millis = new ArrayList<>();

  void addNanos(long nanos) {
    millis.add(nanos / 1e6);
  }

  /** Adds the time that this takes. */
  void time(Runnable work) {
    long start = System.nanoTime();
    work.run();
    addNanos(System.nanoTime() - start);
  }

  double median() {
    return percentile(50);
  }

  /** By nearest rank. */
  double percentile(int percent) {
    List<Double> sorted = millis.stream().sorted().toList();
    return sorted.get((int) Math.ceil(percent / 100.0 * sorted.size()) - 1);
  }
}
