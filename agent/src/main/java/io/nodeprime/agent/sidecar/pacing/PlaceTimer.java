package io.nodeprime.agent.sidecar.pacing;

import io.nodeprime.agent.sidecar.decision.Brake.Standing;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;

/**
 * When to write a place of the brake. Times are uptimes.
 *
 * <p>A whole fleet may be watching for one place to come free. So a node that has found the brake
 * full, or lost a race, first waits for a random time. Nearly all of them then see that the place
 * is gone again, and send nothing.
 */
final class PlaceTimer {
  private static final Duration SPREAD = Duration.ofSeconds(5);

  private final Backoff failures = Backoff.forRefusal();
  private boolean contested;
  private Optional<Duration> turn = Optional.empty();

  /** Call this on every pass. Returns when to take the free place, if there is one. */
  Optional<Duration> takeAt(boolean wanted, Standing standing, Duration now) {
    contested = wanted && (contested || (standing.stop().isPresent() && standing.free().isEmpty()));
    if (standing.free().isEmpty()) {
      turn = Optional.empty();
    } else if (turn.isEmpty()) {
      turn =
          Optional.of(
              now.plusNanos(
                  contested ? ThreadLocalRandom.current().nextLong(SPREAD.toNanos()) : 0));
    }
    return turn.map(time -> Times.later(time, notBefore()));
  }

  Duration notBefore() {
    return failures.notBefore();
  }

  void record(Outcome outcome, Duration now) {
    turn = Optional.empty();
    contested = outcome instanceof Outcome.Conflict;
    if (outcome instanceof Outcome.Done) {
      failures.reset();
    } else {
      failures.putOff(
          outcome instanceof Outcome.Unavailable busy ? busy.retryAfter() : Duration.ZERO, now);
    }
  }
}
