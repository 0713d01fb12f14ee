package io.nodeprime.admin.fleet;

import io.nodeprime.admin.cluster.PodImpact;
import io.nodeprime.admin.fleet.FleetNode.NodeState;
import io.nodeprime.admin.fleet.FleetReport.ClassGroup;
import io.nodeprime.admin.fleet.ReleaseTimes.GateSpread;
import io.nodeprime.admin.fleet.ReleaseTimes.Spread;
import io.nodeprime.admin.scheduling.NodeTaint;
import io.nodeprime.admin.scheduling.Placement;
import io.nodeprime.model.Durations;
import io.nodeprime.problem.Table;
import io.nodeprime.problem.Wording;
import io.nodeprime.source.published.Rollout;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** One class's part of the text. */
final class ClassText {
  /**
   * An indent, a state with its count, and a cause. The widths are fixed, so all classes line up.
   */
  private static final Table CAUSES = new Table(0, 14);

  private static final int MOST_NAMES = 6;
  private static final int MOST_VERSIONS = 3;

  private final ClassGroup group;
  private final FleetReport report;

  /** In each state, the sets of nodes whose causes are alike, largest first. */
  private final Map<NodeState, List<List<FleetNode>>> alike = new EnumMap<>(NodeState.class);

  ClassText(ClassGroup group, FleetReport report) {
    this.group = group;
    this.report = report;
    Map<List<Object>, List<FleetNode>> byShape = new LinkedHashMap<>();
    for (FleetNode node : group.nodes()) {
      byShape
          .computeIfAbsent(
              List.of(node.state(), CauseShape.of(node.cause(), node.name())),
              unused -> new ArrayList<>())
          .add(node);
    }
    byShape.values().stream()
        .sorted(Comparator.comparing(nodes -> -nodes.size()))
        .forEach(
            nodes ->
                alike.computeIfAbsent(nodes.get(0).state(), none -> new ArrayList<>()).add(nodes));
  }

  /**
   * {@code detail} is roughly the most items that a list may have. More detail also allows longer
   * lines.
   */
  List<String> lines(int detail) {
    List<String> lines = new ArrayList<>();
    lines.add("");
    lines.add(title() + ": " + Wording.count(group.nodes().size(), "node"));
    alike.forEach((state, sets) -> lines.addAll(state(state, sets, detail)));
    lines.addAll(pods(detail));
    group.times().ifPresent(times -> lines.addAll(times(times, detail)));
    String rolling =
        group.rollout().flatMap(Rollout::next).map(next -> "; rolling out " + next.id()).orElse("");
    tally(node -> node.agent().revision(), FleetNode::isBehindOnRevision)
        .ifPresent(text -> lines.add("  revision " + text + rolling));
    tally(node -> node.agent().version(), report::isBehindOnAgent)
        .ifPresent(text -> lines.add("  agent " + text));
    int width = FleetText.COLUMNS * Math.min(detail, 4);
    return lines.stream().map(line -> Wording.printable(line, width)).toList();
  }

  /** All of it on one line. */
  String folded() {
    long behind =
        group.nodes().stream()
            .filter(node -> node.isBehindOnRevision() || report.isBehindOnAgent(node))
            .count();
    int pods = group.misplaced().size();
    return Wording.printable(
        title()
            + ": "
            + FleetReport.statesInWords(group.nodes())
            + (pods == 0 ? "" : "; " + Wording.count(pods, "misplaced pod"))
            + (behind == 0 ? "" : "; " + behind + " behind")
            + group.times().map(times -> "; release " + spread(times.release())).orElse("")
            + group
                .times()
                .flatMap(ReleaseTimes::dominant)
                .map(gate -> ", mostly " + gate.name())
                .orElse(""),
        FleetText.COLUMNS);
  }

  private String title() {
    return group.name().map(name -> "class " + name).orElse("no class");
  }

  private static List<String> state(NodeState state, List<List<FleetNode>> sets, int detail) {
    List<String> lines = new ArrayList<>();
    for (List<FleetNode> nodes : sets.subList(0, Math.min(sets.size(), detail))) {
      List<String> rows = cause(nodes, detail);
      lines.add(row(state, nodes.size(), rows.get(0)));
      rows.stream().skip(1).forEach(text -> lines.add(CAUSES.line(List.of("", "", text))));
    }
    List<FleetNode> rest = sets.stream().skip(detail).flatMap(List::stream).toList();
    if (!rest.isEmpty()) {
      String causes = Wording.count(sets.size() - detail, "other cause");
      lines.add(row(state, rest.size(), causes + ", on " + names(rest, 2)));
    }
    return lines;
  }

  /** The cause of a set of nodes, as the first of them words it. */
  private static List<String> cause(List<FleetNode> nodes, int detail) {
    List<String> cause = nodes.get(0).cause();
    List<String> rows = new ArrayList<>(cause.subList(0, Math.min(cause.size(), detail)));
    List<String> notes = new ArrayList<>();
    if (cause.size() > detail) {
      notes.add("and " + (cause.size() - detail) + " more");
    }
    boolean differ = nodes.stream().anyMatch(node -> !node.cause().equals(cause));
    String names = names(nodes, Math.min(detail + 1, MOST_NAMES));
    notes.add(cause.isEmpty() ? names : (differ ? "much the same on " : "on ") + names);
    rows.add(String.join(", ", notes));
    return rows;
  }

  private static String row(NodeState state, int count, String text) {
    return CAUSES.line(List.of("", "%-9s %4s".formatted(state, count), text));
  }

  private List<String> pods(int detail) {
    List<PodImpact> pods = group.misplaced();
    if (pods.isEmpty()) {
      boolean guarded = group.nodes().stream().anyMatch(node -> !node.classTaints().isEmpty());
      return report.hasSeenPods() && guarded ? List.of("  no misplaced pods") : List.of();
    }
    List<String> lines = new ArrayList<>();
    lines.add(
        "  %s, which the class's taints would have kept off%s:"
            .formatted(
                Wording.count(pods.size(), "misplaced pod"),
                pods.size() > detail ? "; the first " + detail : ""));
    pods.stream().limit(detail).forEach(pod -> lines.add("    " + pod(pod)));
    return lines;
  }

  private static String pod(PodImpact impact) {
    List<String> taints = impact.untolerated().stream().map(NodeTaint::toString).toList();
    return "%s on %s".formatted(impact.pod(), impact.pod().node())
        + (taints.isEmpty() ? "" : " does not tolerate " + String.join(", ", taints))
        + impact
            .evictedAfter()
            .map(delay -> "; adding the taints would evict it " + Placement.when(delay))
            .orElse("");
  }

  private static List<String> times(ReleaseTimes times, int detail) {
    List<String> lines = new ArrayList<>();
    int all = times.release().nodes();
    lines.add(
        "  time to release: %s, over %s"
                .formatted(spread(times.release()), Wording.count(all, "node"))
            + (times.dominant().isEmpty() ? "; most of it was not spent on gates" : ""));
    List<GateSpread> gates = times.gates().subList(0, Math.min(times.gates().size(), 2 * detail));
    for (GateSpread gate : gates) {
      lines.add(
          "    %s: %s".formatted(gate.name(), spread(gate.times()))
              + (times.dominant().equals(Optional.of(gate))
                  ? "; dominates, as the last to pass on " + gate.lastOn() + " of " + all
                  : ""));
    }
    if (gates.size() < times.gates().size()) {
      lines.add("    and " + Wording.count(times.gates().size() - gates.size(), "more gate"));
    }
    return lines;
  }

  /** {@code a on 40, b on 2; behind: x, y}. Empty if no node notes such a value. */
  private Optional<String> tally(
      Function<FleetNode, Optional<String>> value, Predicate<FleetNode> isBehind) {
    Map<String, Long> counts =
        group.nodes().stream()
            .flatMap(node -> value.apply(node).stream())
            .collect(Collectors.groupingBy(text -> text, TreeMap::new, Collectors.counting()));
    List<String> values =
        counts.entrySet().stream()
            .sorted(Map.Entry.comparingByValue(Comparator.reverseOrder()))
            .map(count -> count.getKey() + " on " + count.getValue())
            .toList();
    if (values.isEmpty()) {
      return Optional.empty();
    }
    List<FleetNode> behind = group.nodes().stream().filter(isBehind).toList();
    return Optional.of(
        Wording.some(values, MOST_VERSIONS)
            + (behind.isEmpty() ? "" : "; " + behind.size() + " behind: " + names(behind, 3)));
  }

  private static String names(List<FleetNode> nodes, int most) {
    return Wording.some(nodes.stream().map(FleetNode::name).toList(), most);
  }

  private static String spread(Spread times) {
    return "median " + rounded(times.median()) + ", p95 " + rounded(times.p95());
  }

  private static String rounded(Duration time) {
    long step = time.toMinutes() > 0 ? 1000 : 100;
    long millis = (time.toMillis() + step / 2) / step * step;
    return Durations.format(Duration.ofMillis(millis));
  }

  /** What is left of a cause without the words that differ from node to node. */
  private static final class CauseShape {
    private static final Pattern WORD = Pattern.compile("[\\w.-]*\\w");
    private static final Pattern ADDRESS = Pattern.compile("\\d{1,3}(\\.\\d{1,3}){3}");

    /** A number, or a generated name such as a pod's: it ends in Kubernetes' random suffix. */
    private static final Pattern VARYING = Pattern.compile("\\d|-[bcdfghj-np-tv-xz]{5}$");

    private CauseShape() {}

    /** Nodes whose causes have the same shape are shown together. */
    static List<String> of(List<String> cause, String nodeName) {
      return cause.stream().map(part -> of(part, nodeName)).toList();
    }

    /** A part is often "GATE: why". Numbers in the gate's name count, as they tell gates apart. */
    private static String of(String part, String nodeName) {
      int colon = part.indexOf(": ");
      int end = colon < 0 ? part.length() : colon;
      return blank(part.substring(0, end), nodeName, ADDRESS)
          + blank(part.substring(end), nodeName, VARYING);
    }

    private static String blank(String text, String nodeName, Pattern varying) {
      return WORD.matcher(text)
          .replaceAll(
              found -> {
                String word = found.group();
                boolean namesNode =
                    (nodeName + ".").startsWith(word + ".") || word.endsWith("-" + nodeName);
                return namesNode || varying.matcher(word).find()
                    ? "*"
                    : Matcher.quoteReplacement(word);
              });
    }
  }
}
