package io.nodeprime.host;

import java.io.IOException;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** The real clock. */
public final class SystemClock implements Clock {
  private final String bootId;
  private final long originNanos;

  public SystemClock(Root root) throws IOException {
    bootId = root.kernelValue("/proc/sys/kernel/random/boot_id");
    String seconds = root.kernelValue("/proc/uptime").split(" ", -1)[0];
    originNanos = System.nanoTime() - new BigDecimal(seconds).movePointRight(9).longValue();
  }

  @Override
  public String bootId() {
    return bootId;
  }

  @Override
  public Duration uptime() {
    return Duration.ofNanos(System.nanoTime() - originNanos);
  }

  @Override
  public Instant bootBegan() {
    return Instant.now().minus(uptime());
  }

  @Override
  public boolean await(Semaphore signal, Duration until) throws InterruptedException {
    return signal.tryAcquire(until.minus(uptime()).toNanos(), TimeUnit.NANOSECONDS);
  }
}
