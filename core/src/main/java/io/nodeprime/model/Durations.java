package io.nodeprime.model;

import java.math.BigDecimal;
import java.time.Duration;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Durations as Kubernetes writes them: {@code 500ms}, {@code 90s}, {@code 1h30m}. */
public final class Durations {
  private static final Pattern PART = Pattern.compile("\\G(\\d{1,9}(?:\\.\\d{1,9})?)(ms|s|m|h)");
  private static final int MAX_LENGTH = 64;

  private Durations() {}

  /** The duration to the millisecond, or empty if the text is none. Only 0 needs no unit. */
  public static Optional<Duration> parse(String text) {
    if (text.equals("0")) {
      return Optional.of(Duration.ZERO);
    }
    Matcher part = PART.matcher(text);
    long millis = 0;
    int end = 0;
    while (end < MAX_LENGTH && part.find()) {
      long unit =
          switch (part.group(2)) {
            case "h" -> 3_600_000;
            case "m" -> 60_000;
            case "s" -> 1000;
            default -> 1;
          };
      millis += new BigDecimal(part.group(1)).multiply(BigDecimal.valueOf(unit)).longValue();
      end = part.end();
    }
    return end > 0 && end == text.length()
        ? Optional.of(Duration.ofMillis(millis))
        : Optional.empty();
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
