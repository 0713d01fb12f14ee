package io.nodeprime.host;

import io.nodeprime.agent.sidecar.pacing.Times;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.Semaphore;

/** A clock that moves only when it is told to, or when someone sleeps on it. */
public class ManualClock implements Clock {
  public static final Instant BEGAN = Instant.parse("2030-01-01T00:00:00Z");
  public static final String BOOT = "this-boot";

  private Duration now = Duration.ZERO;

  public void advance(Duration time) {
    now = now.plus(time);
  }

  public void advanceTo(Duration uptime) {
    now = Times.later(now, uptime);
  }

  @Override
  public String bootId() {
    return BOOT;
  }

  @Override
  public Duration uptime() {
    return now;
  }

  @Override
  public Instant bootBegan() {
    return BEGAN;
  }

  @Override
  public boolean await(Semaphore signal, Duration until) throws InterruptedException {
    if (signal.tryAcquire()) {
      return true;
    }
    advanceTo(until);
    return false;
  }
}
