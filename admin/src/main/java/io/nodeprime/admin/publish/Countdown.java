package io.nodeprime.admin.publish;

import java.time.Duration;

/** Polls until a time limit, with pauses that grow from 50 ms to 2 s. */
final class Countdown {
  private static final long SHORTEST_MILLIS = 50;
  private static final long LONGEST_MILLIS = 2000;

  private final long started = System.nanoTime();
  private final Duration limit;

  Countdown(Duration limit) {
    this.limit = limit;
  }

  /** Pauses, unless the time is up. Returns whether to look again. */
  boolean tick() throws InterruptedException {
    Duration passed = Duration.ofNanos(System.nanoTime() - started);
    if (passed.compareTo(limit) >= 0) {
      return false;
    }
    Thread.sleep(Math.min(LONGEST_MILLIS, SHORTEST_MILLIS + passed.toMillis() / 4));
    return true;
  }
}
