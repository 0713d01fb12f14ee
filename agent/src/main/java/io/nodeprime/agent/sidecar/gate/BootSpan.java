package io.nodeprime.agent.sidecar.gate;

import io.nodeprime.agent.sidecar.pacing.Times;
import io.nodeprime.host.Clock;
import io.nodeprime.host.ClockHistory;
import java.time.Duration;
import java.time.Instant;
import java.util.function.Supplier;

/**
 * Tells whether a time that a kubelet wrote is of this boot, although the machine's clock may be or
 * have been wrong.
 *
 * <p>A time is of this boot if it falls between the boot's start and now, by the API server's clock
 * or by any setting that the machine's clock has had. If that setting was slow, the boot's early
 * hours overlap those of the former boot. Then only times from shortly before the agent first saw
 * the Node count.
 *
 * @param began the start of the boot by the API server's clock
 * @param firstSeen the uptime at which this boot first saw the Node
 */
public record BootSpan(
    Clock clock, ClockHistory history, Supplier<Instant> began, Duration firstSeen) {
  /** The API cuts times to whole seconds. */
  private static final Duration ROUNDING = Duration.ofSeconds(1);

  /** How much sooner than the agent the kubelet may have reached the cluster. */
  private static final Duration HEAD_START = Duration.ofMinutes(1);

  private static final Duration DRIFT = Duration.ofSeconds(5);

  boolean covers(Instant time) {
    Duration from = Times.later(Duration.ZERO, firstSeen.minus(HEAD_START));
    ClockHistory.Seen seen = history.look();
    Instant server = began.get();
    boolean covered =
        !seen.formerBootTimes().contains(time)
            && (isWithin(time, server, Duration.ZERO)
                || seen.beginnings().stream()
                    .anyMatch(
                        local -> isWithin(time, local, isSlow(local) ? from : Duration.ZERO)));
    if (!covered) {
      history.noteAsFormerBoots(time);
    }
    return covered;
  }

  /**
   * Whether the machine's clock is or was slow, so that a time of this boot may be taken for the
   * former's.
   */
  boolean isInDoubt() {
    return history.look().beginnings().stream().anyMatch(this::isSlow);
  }

  private boolean isSlow(Instant localBeginning) {
    return localBeginning.plus(DRIFT).isBefore(began.get());
  }

  private boolean isWithin(Instant time, Instant start, Duration from) {
    return !time.plus(ROUNDING).isBefore(start.plus(from))
        && !time.isAfter(start.plus(clock.uptime()).plus(DRIFT));
  }
}
