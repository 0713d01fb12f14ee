package io.nodeprime.agent.sidecar.pacing;

import java.time.Duration;

/** Limits requests that succeed: a burst at once, then one for each interval. Times are uptimes. */
final class RateLimit {
  private final int burst;
  private final Duration interval;

  /** The time from which a whole burst is allowed again. */
  private Duration fullAt = Duration.ZERO;

  RateLimit(int burst, Duration interval) {
    this.burst = burst;
    this.interval = interval;
  }

  void spend(Duration now) {
    fullAt = Times.later(fullAt, now).plus(interval);
  }

  Duration notBefore() {
    return fullAt.minus(interval.multipliedBy(burst - 1));
  }
}
