package io.nodeprime.agent.sidecar.pacing;

import java.time.Duration;

/** A token bucket: a burst at once, and then one for each interval. Times are uptimes. */
final class Allowance {
  private final int burst;
  private final Duration interval;

  /** The time at which the bucket is full again. */
  private Duration paidUntil = Duration.ZERO;

  Allowance(int burst, Duration interval) {
    this.burst = burst;
    this.interval = interval;
  }

  void spend(Duration now) {
    paidUntil = Times.later(paidUntil, now).plus(interval);
  }

  Duration notBefore() {
    return paidUntil.minus(interval.multipliedBy(burst - 1));
  }
}
