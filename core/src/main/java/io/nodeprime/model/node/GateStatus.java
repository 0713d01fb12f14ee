package io.nodeprime.model.node;

import java.time.Duration;
import java.util.Locale;
import java.util.Optional;

/**
 * Where one gate stands. Times count from when this boot first saw the Node.
 *
 * @param name its title, numbered if another gate has the same
 * @param cause why it has not passed
 * @param passesAfter when it passed, or will have if its check keeps passing for {@code stableFor}
 * @param blind the check has not answered yet, or could not look
 */
public record GateStatus(
    String name,
    State state,
    String cause,
    Optional<Duration> passesAfter,
    Duration timeout,
    boolean blind) {
  /**
   * A gate past its deadline is overdue under {@code Hold} and waived under {@code Release}. One
   * that would block, but for an open {@link io.nodeprime.model.Waiver}, is excused.
   */
  public enum State {
    PASSED,
    WAITING,
    OVERDUE,
    WAIVED,
    EXCUSED;

    public String title() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** In a cause, this comes before a command's output, which stays on the machine. */
  public static final String OUTPUT = "; its output: ";

  /** A cause as the Node and its Events may have it. */
  public static String withoutOutput(String cause) {
    int start = cause.indexOf(OUTPUT);
    return start < 0 ? cause : cause.substring(0, start);
  }

  public boolean blocks() {
    return state == State.WAITING || state == State.OVERDUE;
  }

  public Optional<Duration> passedAfter() {
    return state == State.PASSED ? passesAfter : Optional.empty();
  }

  public GateStatus in(State other) {
    return new GateStatus(name, other, cause, passesAfter, timeout, blind);
  }

  public GateStatus havingPassedAfter(Duration time) {
    return new GateStatus(name, state, cause, Optional.of(time), timeout, blind);
  }
}
