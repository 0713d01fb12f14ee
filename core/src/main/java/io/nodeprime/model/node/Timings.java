package io.nodeprime.model.node;

import io.nodeprime.document.Value;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * How long a node waited, from the agent's first sight of the Node.
 *
 * @param gates by name, for those that passed
 */
public record Timings(Duration release, Map<String, Duration> gates) {
  public static Timings of(Duration release, List<GateStatus> statuses) {
    Map<String, Duration> gates = new TreeMap<>();
    statuses.forEach(
        gate -> gate.passedAfter().ifPresent(time -> gates.put(gate.name(), millis(time))));
    return new Timings(millis(release), gates);
  }

  static Optional<Timings> read(Value json) {
    Map<String, Duration> gates = new TreeMap<>();
    json.map("gates")
        .forEach(
            (name, time) ->
                time.number().ifPresent(millis -> gates.put(name, Duration.ofMillis(millis))));
    return json.number("release").map(millis -> new Timings(Duration.ofMillis(millis), gates));
  }

  Value json() {
    Map<String, Long> millis = new TreeMap<>();
    gates.forEach((name, time) -> millis.put(name, time.toMillis()));
    return Value.object("release", release.toMillis()).and("gates", millis);
  }

  /** Cut as when it is stored, so that a record equals itself when it is read back. */
  private static Duration millis(Duration time) {
    return Duration.ofMillis(time.toMillis());
  }
}
