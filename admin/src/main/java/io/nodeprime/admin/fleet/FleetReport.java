package io.nodeprime.admin.fleet;

import io.nodeprime.admin.cluster.PodImpact;
import io.nodeprime.admin.fleet.FleetNode.NodeState;
import io.nodeprime.problem.Wording;
import io.nodeprime.source.published.Rollout;
import java.lang.module.ModuleDescriptor.Version;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** All that {@code nodes} has found. */
public final class FleetReport {
  private final List<FleetNode> nodes;
  private final List<ClassGroup> groups;
  private final boolean hasSeenPods;
  private final Map<String, List<PodImpact>> misplacedByNode;
  private final List<OpenWaiver> waivers;
  private final List<String> warnings;
  private final List<String> faults;
  private final Optional<Version> newestAgent;

  /**
   * @param misplaced empty, rather than an empty list, if the pods were not looked at
   * @param faults the warnings that fail {@code --check}: what could not be seen, and what is wrong
   *     with the grant
   */
  FleetReport(
      List<FleetNode> nodes,
      Catalogue catalogue,
      Optional<List<PodImpact>> misplaced,
      List<OpenWaiver> waivers,
      List<String> warnings,
      List<String> faults) {
    this.nodes = nodes;
    this.waivers = waivers;
    this.faults = List.copyOf(faults);
    this.warnings = Stream.concat(faults.stream(), warnings.stream()).toList();
    hasSeenPods = misplaced.isPresent();
    misplacedByNode =
        misplaced.orElse(List.of()).stream()
            .collect(Collectors.groupingBy(impact -> impact.pod().node()));
    groups =
        nodes.stream()
            .collect(Collectors.groupingBy(node -> node.membership().className()))
            .entrySet()
            .stream()
            .map(members -> group(members.getKey(), members.getValue(), catalogue))
            .sorted(ClassGroup.WORST_FIRST)
            .toList();

    newestAgent =
        nodes.stream().flatMap(node -> version(node).stream()).max(Comparator.naturalOrder());
  }

  private ClassGroup group(Optional<String> name, List<FleetNode> members, Catalogue catalogue) {
    List<PodImpact> pods = members.stream().flatMap(node -> misplacedOn(node).stream()).toList();
    return new ClassGroup(
        name, members, name.flatMap(catalogue::rolloutOf), ReleaseTimes.of(members), pods);
  }

  /**
   * What is wrong with the grant, what could not be read, and other reasons why the report may be
   * incomplete.
   */
  public List<String> warnings() {
    return warnings;
  }

  /** Why {@code --check} fails, if it does. */
  public Optional<String> failure() {
    List<FleetNode> faulty = nodes.stream().filter(node -> node.state().isFault()).toList();
    if (!faulty.isEmpty()) {
      return Optional.of(
          Wording.count(faulty.size(), "node")
              + (faulty.size() == 1 ? " is" : " are")
              + " not Released: "
              + statesInWords(faulty));
    }
    if (!faults.isEmpty()) {
      return Optional.of("the check fails: " + faults.get(0));
    }
    return nodes.stream().anyMatch(node -> node.state() == NodeState.RELEASED)
        ? Optional.empty()
        : Optional.of("there is no node of a class to check");
  }

  List<OpenWaiver> waivers() {
    return waivers;
  }

  List<FleetNode> nodes() {
    return nodes;
  }

  /** Worst first. */
  List<ClassGroup> groups() {
    return groups;
  }

  boolean hasSeenPods() {
    return hasSeenPods;
  }

  List<PodImpact> misplacedOn(FleetNode node) {
    return misplacedByNode.getOrDefault(node.name(), List.of());
  }

  /** The latest version that any of these nodes runs. */
  Optional<String> newestAgent() {
    return newestAgent.map(Version::toString);
  }

  boolean isBehindOnAgent(FleetNode node) {
    return version(node).filter(own -> own.compareTo(newestAgent.orElse(own)) < 0).isPresent();
  }

  /** How many nodes are in each state that occurs, worst first. */
  static Map<NodeState, Integer> states(List<FleetNode> nodes) {
    Map<NodeState, Integer> counts = new EnumMap<>(NodeState.class);
    nodes.forEach(node -> counts.merge(node.state(), 1, Integer::sum));
    return counts;
  }

  /** {@code 2 Held, 40 Released}. */
  static String statesInWords(List<FleetNode> nodes) {
    return states(nodes).entrySet().stream()
        .map(count -> count.getValue() + " " + count.getKey())
        .collect(Collectors.joining(", "));
  }

  private static Optional<Version> version(FleetNode node) {
    try {
      return node.agent().version().map(Version::parse);
    } catch (IllegalArgumentException notAVersion) {
      return Optional.empty();
    }
  }

  /**
   * The nodes of one class, or those of none.
   *
   * @param rollout what is published, if that is known
   */
  record ClassGroup(
      Optional<String> name,
      List<FleetNode> nodes,
      Optional<Rollout> rollout,
      Optional<ReleaseTimes> times,
      List<PodImpact> misplaced) {
    static final Comparator<ClassGroup> WORST_FIRST =
        Comparator.comparing(ClassGroup::worst)
            .thenComparing(group -> -group.nodes.stream().filter(n -> n.state().isFault()).count())
            .thenComparing(group -> -group.misplaced.size())
            .thenComparing(group -> group.name.orElse(""));

    private NodeState worst() {
      return nodes.stream()
          .map(FleetNode::state)
          .min(Comparator.naturalOrder())
          .orElse(NodeState.UNMANAGED);
    }
  }
}
