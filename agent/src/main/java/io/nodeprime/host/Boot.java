package io.nodeprime.host;

import java.io.IOException;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;

/**
 * This boot of the machine. Its uptime is the agent's clock: it means the same to every process of
 * the boot, and setting the time of day, as NTP does early in a boot, does not move it.
 */
public final class Boot {
  private final String id;
  private final long originNanos;
  private Instant began = Instant.MAX;

  public Boot(Root root) throws IOException {
    id = root.kernelValue("/proc/sys/kernel/random/boot_id");
    String seconds = root.kernelValue("/proc/uptime").split(" ", -1)[0];
    originNanos = System.nanoTime() - new BigDecimal(seconds).movePointRight(9).longValue();
  }

  /** The kernel's boot ID, which the kubelet reports in its Node's status. */
  public String id() {
    return id;
  }

  public Duration uptime() {
    return Duration.ofNanos(System.nanoTime() - originNanos);
  }

  /**
   * The time of day at which the boot began. The earliest answer is kept, so that what was stamped
   * before the clock was set forward still counts as from this boot.
   */
  public synchronized Instant began() {
    Instant now = Instant.now().minus(uptime());
    began = now.isBefore(began) ? now : began;
    return began;
  }
}
