package io.nodeprime.source.spec;

import io.nodeprime.document.Field;
import io.nodeprime.document.Value.Scalar;
import io.nodeprime.model.Check;
import io.nodeprime.model.Durations;
import io.nodeprime.model.Gate;
import io.nodeprime.model.Gate.AfterRelease;
import io.nodeprime.model.Startup.OnTimeout;
import io.nodeprime.problem.Wording;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** Reads one item of {@code spec.startup.gates}: a check and its timing. */
public final class GateReader {
  static final List<String> FIELDS =
      Stream.concat(
              CheckReader.KINDS.stream(),
              Stream.of(
                  "stableFor", "checkTimeout", "timeout", "onTimeout", "afterRelease", "failFor"))
          .toList();

  private GateReader() {}

  public static Optional<Gate> read(Field gate) {
    if (gate.node() instanceof Scalar) {
      gate.error("this is not a gate; write its kind and target, as in \"file: /run/ready\"");
      return Optional.empty();
    }
    gate.only(FIELDS);
    Duration stableFor = duration(gate.get("stableFor")).orElse(Duration.ZERO);
    Duration checkTimeout = timeout(gate.get("checkTimeout")).orElse(Gate.DEFAULT_CHECK_TIMEOUT);
    Optional<Duration> timeout = timeout(gate.get("timeout"));
    Optional<OnTimeout> onTimeout = onTimeout(gate.get("onTimeout"));
    AfterRelease after = afterRelease(gate.get("afterRelease"));
    Duration failFor = failFor(gate.get("failFor"), after);
    return check(gate)
        .map(check -> new Gate(check, stableFor, checkTimeout, timeout, onTimeout, after, failFor));
  }

  private static AfterRelease afterRelease(Field field) {
    return AfterRelease.valueOf(
        field.oneOf("Ignore", "Report", "Taint").orElse("Ignore").toUpperCase(Locale.ROOT));
  }

  private static Duration failFor(Field field, AfterRelease after) {
    Optional<Duration> given = duration(field);
    if (given.isPresent() && after == AfterRelease.IGNORE) {
      field.warn(
          "the gate is not checked after release, so this does nothing; add afterRelease: Report or Taint");
      return Gate.DEFAULT_FAIL_FOR;
    }
    return given.orElse(Gate.DEFAULT_FAIL_FOR);
  }

  static Optional<Duration> timeout(Field field) {
    Optional<Duration> timeout = duration(field);
    if (timeout.filter(Duration::isZero).isPresent()) {
      field.error("a timeout of zero has passed before anything is checked; use one such as 10m");
      return Optional.empty();
    }
    return timeout;
  }

  static Optional<OnTimeout> onTimeout(Field field) {
    return field
        .oneOf("Hold", "Release")
        .map(word -> word.equals("Hold") ? OnTimeout.HOLD : OnTimeout.RELEASE);
  }

  private static Optional<Check> check(Field gate) {
    List<String> kinds = new ArrayList<>(gate.entries().keySet());
    boolean allKnown = FIELDS.containsAll(kinds);
    kinds.retainAll(CheckReader.KINDS);
    if (kinds.size() == 1) {
      return CheckReader.read(kinds.get(0), gate.get(kinds.get(0)));
    }
    if (!kinds.isEmpty()) {
      gate.error(
          "one gate has " + String.join(" and ", kinds) + "; start each with its own \"- \"");
    } else if (allKnown) {
      gate.error("the gate checks nothing; add " + Wording.either(CheckReader.KINDS));
    }
    return Optional.empty();
  }

  private static Optional<Duration> duration(Field field) {
    return field.parse(
        field.constant(), Durations::parse, "a duration; write it as in 30s, 10m or 1h30m");
  }
}
