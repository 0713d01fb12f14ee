package io.nodeprime.host;

import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.Semaphore;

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
}
