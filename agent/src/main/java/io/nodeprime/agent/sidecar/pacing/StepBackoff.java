package io.nodeprime.agent.sidecar.pacing;

import java.time.Duration;
import java.util.Optional;

/** When one kind of step may next be tried. All times are uptimes. */
final class StepBackoff {
  /** A policy takes effect a second or so after it is applied; a refusal meanwhile is no news. */
  private static final Duration GRACE = Duration.ofSeconds(2);

  private final Backoff backoff = Backoff.forRefusal();
  private Duration notBefore = Duration.ZERO;

  /** After so many writes in quick succession, another writer is undoing ours, so we slow down. */
  private final Allowance writes = new Allowance(20, Duration.ofSeconds(10));

  private Optional<Duration> refusedSince = Optional.empty();
  private Optional<String> refusal = Optional.empty();

  Duration notBefore() {
    return notBefore;
  }

  /** The refusal, once it has lasted. */
  Optional<String> refusal() {
    return refusal;
  }

  void refused(String advice, Duration now) {
    Duration since = refusedSince.orElse(now);
    refusedSince = Optional.of(since);
    notBefore = now.plus(backoff.next(Duration.ZERO));
    if (now.minus(since).compareTo(GRACE) >= 0) {
      refusal = Optional.of(advice);
    } else {
      notBefore = Times.earlier(notBefore, since.plus(GRACE));
    }
  }

  /** Whether it must wait because so many of its writes have gone through. */
  boolean isSlowed(Duration now) {
    return refusedSince.isEmpty() && notBefore.compareTo(now) > 0;
  }

  void succeeded(Duration now) {
    forgive();
    writes.spend(now);
    notBefore = writes.notBefore();
  }

  /** Forgets a refusal of something that is no longer wanted. */
  void forgive() {
    if (refusedSince.isPresent()) {
      backoff.reset();
      notBefore = Duration.ZERO;
      refusedSince = Optional.empty();
      refusal = Optional.empty();
    }
  }
}
