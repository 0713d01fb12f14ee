package io.nodeprime.agent.sidecar.pacing;

import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;

/** Waits that double up to a limit, each cut by up to half so that nodes do not retry in step. */
public final class Backoff {
  private final Duration first;
  private final Duration limit;
  private Duration ceiling;

  public Backoff(Duration first, Duration limit) {
    this.first = first;
    this.limit = limit;
    ceiling = first;
  }

  /** For an API server that is away or busy. */
  public static Backoff forOutage() {
    return new Backoff(Duration.ofMillis(200), Duration.ofSeconds(15));
  }

  /** For a refusal, which usually lasts until someone applies a manifest. */
  public static Backoff forRefusal() {
    return new Backoff(Duration.ofMillis(500), Duration.ofSeconds(30));
  }

  /** The next wait, on top of what the server asked for. */
  public Duration next(Duration retryAfter) {
    long most = ceiling.toNanos();
    ceiling = Duration.ofNanos(Math.min(2 * most, limit.toNanos()));
    return retryAfter.plusNanos(ThreadLocalRandom.current().nextLong(most / 2, most + 1));
  }

  public void reset() {
    ceiling = first;
  }
}
