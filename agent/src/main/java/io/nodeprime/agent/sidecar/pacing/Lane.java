package io.nodeprime.agent.sidecar.pacing;

import java.time.Duration;
import java.util.Optional;

/**
 * How the requests of one sender are faring: the node's own, or the delegate's. The API server
 * queues and admits the two apart, so one may fail while the other works. Times are uptimes.
 */
final class Lane {
  /** Trouble that is over sooner is not worth a write to the Node. */
  static final Duration NOTABLE = Duration.ofSeconds(5);

  private static final String CONFLICTS =
      "each write finds the Node changed (409); look for a controller that writes it without pause, or for a slow webhook on Nodes";

  private final Backoff outages = Backoff.forOutage();
  private final Backoff conflicts = new Backoff(Duration.ofMillis(2), Duration.ofSeconds(5));
  private Duration pausedUntil = Duration.ZERO;
  private Duration since = Duration.ZERO;
  private Optional<String> trouble = Optional.empty();

  Duration pausedUntil() {
    return pausedUntil;
  }

  /** Why the last request failed. A conflict is ordinary, and counts only once it has lasted. */
  Optional<String> trouble() {
    return trouble.filter(why -> !why.equals(CONFLICTS)).or(this::lasting);
  }

  /** The same, if it has lasted or will have by the next try. */
  Optional<String> lasting() {
    return Times.reached(since.plus(NOTABLE), pausedUntil) ? trouble : Optional.empty();
  }

  void failed(String why, Duration retryAfter, Duration sent, Duration now) {
    note(why, sent);
    backOff(retryAfter, now);
  }

  /**
   * The pause comes before the Node is read again, so that the next write follows the read at once.
   */
  void conflicted(Duration sent, Duration now) {
    note(CONFLICTS, sent);
    pausedUntil = now.plus(conflicts.next(Duration.ZERO));
  }

  /** For a request whose failure blocks nothing. */
  void backOff(Duration retryAfter, Duration now) {
    pausedUntil = now.plus(outages.next(retryAfter));
  }

  void pause(Duration until) {
    pausedUntil = Times.later(pausedUntil, until);
  }

  void answered() {
    trouble = Optional.empty();
    outages.reset();
    conflicts.reset();
  }

  /** For when nothing is left to send. Returns whether there was trouble to report. */
  boolean forget() {
    boolean had = trouble().isPresent();
    trouble = Optional.empty();
    return had;
  }

  private void note(String why, Duration sent) {
    since = trouble.isPresent() ? since : sent;
    trouble = Optional.of(why);
  }
}
