package io.nodeprime.host;

import java.io.IOException;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/**
 * The agent's time. It counts from the start of the boot, so it means the same to every process of
 * that boot, and NTP setting the time of day, as it does early in a boot, does not move it.
 */
public interface Clock {
  /** The kernel's boot ID, which the kubelet reports in its Node's status. */
  String bootId();

  Duration uptime();

  /** The time of day at which the boot began, by the machine's clock as it is set now. */
  Instant bootBegan();

  /** Sleeps until this uptime, or until it gets a permit, and returns whether it got one. */
  boolean await(Semaphore signal, Duration until) throws InterruptedException;

  /** The real clock. */
  final class SystemClock implements Clock {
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
}
