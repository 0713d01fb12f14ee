package io.nodeprime.model;

import java.math.BigDecimal;
import java.time.Duration;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Durations as Kubernetes writes them: {@code 500ms}, {@code 90s}, {@code 1h30m}. */
public final class Durations {
  /** What Go's {@code time.ParseDuration} reads, and so the kubelet. */
  public static final String GO_SYNTAX =
      "[+-]?(0|(([0-9]+(\\.[0-9]*)?|\\.[0-9]+)(ns|us|µs|μs|ms|s|m|h)){1,8})";

  /** A class's own durations are never negative, or finer than a millisecond. */
  private static final String OUR_SYNTAX = "0|(\\d{1,9}(\\.\\d{1,9})?(ms|s|m|h)){1,8}";

  private static final Pattern PART = Pattern.compile("([\\d.]+)([^\\d.]+)");
  private static final int MAX_LENGTH = 100;

  private Durations() {}

  /** The duration to the millisecond, or empty if the text is none. Only 0 needs no unit. */
  public static Optional<Duration> parse(String text) {
    return text.matches(OUR_SYNTAX)
        ? Optional.of(Duration.ofMillis(sum(text).movePointLeft(6).longValue()))
        : Optional.empty();
  }

  /** The duration as Go reads it, or empty if Go would refuse the text. */
  public static Optional<BigDecimal> nanoseconds(String text) {
    if (text.length() > MAX_LENGTH || !text.matches(GO_SYNTAX)) {
      return Optional.empty();
    }
    BigDecimal sum = sum(text);
    return sum.toBigInteger().bitLength() < Long.SIZE
        ? Optional.of(text.startsWith("-") ? sum.negate() : sum)
        : Optional.empty();
  }

  private static BigDecimal sum(String text) {
    BigDecimal nanoseconds = BigDecimal.ZERO;
    Matcher part = PART.matcher(text);
    while (part.find()) {
      long unit =
          switch (part.group(2)) {
            case "h" -> 3_600_000_000_000L;
            case "m" -> 60_000_000_000L;
            case "s" -> 1_000_000_000L;
            case "ms" -> 1_000_000L;
            case "ns" -> 1L;
            default -> 1_000L;
          };
      nanoseconds =
          nanoseconds.add(new BigDecimal(part.group(1)).multiply(BigDecimal.valueOf(unit)));
    }
    return nanoseconds;
  }

  /** The shortest text that {@link #parse} reads back. */
  public static String format(Duration duration) {
    BigDecimal seconds = BigDecimal.valueOf(duration.toMillis() % 60_000, 3).stripTrailingZeros();
    String text =
        (duration.toHours() > 0 ? duration.toHours() + "h" : "")
            + (duration.toMinutesPart() > 0 ? duration.toMinutesPart() + "m" : "");
    return text + (text.isEmpty() || seconds.signum() > 0 ? seconds.toPlainString() + "s" : "");
  }
}
