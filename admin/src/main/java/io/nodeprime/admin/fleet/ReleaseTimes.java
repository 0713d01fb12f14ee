package io.nodeprime.admin.fleet;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * How long some nodes took to be released. Gates run side by side, so it is the last to pass that
 * decides a node's time, and the gate that is most often last dominates.
 *
 * @param gates the one that is most often last comes first
 */
record ReleaseTimes(Spread release, List<GateSpread> gates) {
  /** More than the writes of a release take, even on a busy cluster. */
  private static final Duration USUAL_REST = Duration.ofSeconds(10);

  /** The median and the 95th percentile of one duration across several nodes. */
  record Spread(int nodes, Duration median, Duration p95) {
    /** By nearest rank, so each figure is one that a node had. There must be at least one time. */
    static Spread of(List<Duration> times) {
      List<Duration> sorted = times.stream().sorted().toList();
      return new Spread(sorted.size(), rank(sorted, 50), rank(sorted, 95));
    }

    private static Duration rank(List<Duration> sorted, int percent) {
      return sorted.get((sorted.size() * percent + 99) / 100 - 1);
    }
  }

  /** One gate's times, and on how many nodes it was the last to pass. */
  record GateSpread(String name, Spread times, int lastOn) {}

  /** Empty if no node has noted its times. */
  static Optional<ReleaseTimes> of(List<FleetNode> nodes) {
    List<Duration> releases = new ArrayList<>();
    Map<String, List<Duration>> times = new TreeMap<>();
    Map<String, Integer> last = new HashMap<>();
    for (FleetNode node : nodes) {
      node.agent().timeToRelease().ifPresent(releases::add);
      Map<String, Duration> own = node.agent().gateTimes();
      Duration longest = own.values().stream().max(Comparator.naturalOrder()).orElse(Duration.ZERO);
      own.forEach(
          (gate, time) -> {
            times.computeIfAbsent(gate, unused -> new ArrayList<>()).add(time);
            last.merge(gate, time.equals(longest) ? 1 : 0, Integer::sum);
          });
    }
    List<GateSpread> gates = new ArrayList<>();
    times.forEach(
        (gate, all) -> gates.add(new GateSpread(gate, Spread.of(all), last.getOrDefault(gate, 0))));
    gates.sort(
        Comparator.comparing(GateSpread::lastOn)
            .thenComparing(gate -> gate.times().median())
            .reversed());
    return releases.isEmpty()
        ? Optional.empty()
        : Optional.of(new ReleaseTimes(Spread.of(releases), gates));
  }

  /** Empty if nodes spent most of their time on something else, such as a missing grant. */
  Optional<GateSpread> dominant() {
    Duration slowest =
        gates.stream()
            .map(gate -> gate.times().median())
            .max(Comparator.naturalOrder())
            .orElse(Duration.ZERO);
    Duration rest = release.median().minus(slowest);
    boolean gatesExplainIt = rest.compareTo(slowest) <= 0 || rest.compareTo(USUAL_REST) <= 0;
    return gatesExplainIt ? gates.stream().findFirst() : Optional.empty();
  }
}
