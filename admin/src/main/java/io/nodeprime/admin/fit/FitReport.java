package io.nodeprime.admin.fit;

import io.nodeprime.admin.fit.Finding.Kind;
import io.nodeprime.admin.scheduling.ClassNode;
import io.nodeprime.admin.scheduling.Exclusions;
import io.nodeprime.admin.scheduling.Inventory;
import io.nodeprime.admin.scheduling.ObjectName;
import io.nodeprime.admin.scheduling.Placement;
import io.nodeprime.admin.scheduling.Scheduler;
import io.nodeprime.admin.scheduling.Truth;
import io.nodeprime.admin.scheduling.Workload;
import io.nodeprime.admin.scheduling.WorkloadKind;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Every answer of {@code fit}: placements, design faults, and the harm of a class change. */
public final class FitReport {
  /** A finding, and the workload that it is about. */
  record Found(Row row, Finding finding) {}

  private final TargetCluster cluster;
  private final Inventory.LeftOut leftOut;
  private final List<Row> rows;
  private final List<Found> deadlocks = new ArrayList<>();
  private final List<Found> keptOff = new ArrayList<>();
  private final List<UnknownGate> unknownGates;
  private final List<String> notes = new ArrayList<>();

  /** Works out every answer. */
  public FitReport(TargetCluster cluster, Inventory given, Exclusions exclusions) {
    this.cluster = cluster;
    leftOut = given.leftOut();
    rows = new Judge(cluster, given.admitted(cluster.admission())).rows();
    List<Row> daemonSets = daemonSets();
    for (ClassNode node : cluster.nodes()) {
      List<Deadlocks> pools =
          node.byPool().stream().map(pool -> new Deadlocks(pool, daemonSets)).toList();
      pools.stream().flatMap(pool -> pool.find().stream()).distinct().forEach(deadlocks::add);
      pools.stream().flatMap(pool -> pool.keptOff().stream()).distinct().forEach(keptOff::add);
      for (String gate :
          pools.stream().flatMap(pool -> pool.unchecked().stream()).distinct().toList()) {
        notes.add(
            "gate %s of class %s is not checked for a deadlock; add its DaemonSet to the manifests"
                .formatted(gate, node.name()));
      }
    }
    unknownGates = UnknownGate.find(cluster.nodes(), given, exclusions);
    notes.addAll(Assumptions.of(cluster, given));
  }

  /**
   * Whether the answer is yes. A change is judged by its own harm, so a workload that fitted no
   * class before it does not count against it.
   *
   * @param strict every workload must be checked and sure to fit, with no finding of any kind
   */
  public boolean passes(boolean strict) {
    Stream<Finding> findings =
        Stream.concat(
            deadlocks.stream().map(Found::finding),
            rows.stream().flatMap(row -> row.findings().stream()));
    if (strict) {
      return findings.findAny().isEmpty()
          && unknownGates.isEmpty()
          && leftOut.unchecked().isEmpty()
          && rows.stream().allMatch(row -> row.fits() == Truth.YES);
    }
    return findings.noneMatch(FitReport::isFatal)
        && (cluster.isChanging() || rows.stream().noneMatch(row -> row.fits() == Truth.NO));
  }

  /** The DaemonSets, and one pod in place of each that the manifests show only by its pods. */
  private List<Row> daemonSets() {
    List<Row> found = new ArrayList<>(rows);
    found.removeIf(row -> row.workload().kind() != WorkloadKind.DAEMONSET);
    Set<ObjectName> seen = new HashSet<>();
    found.forEach(row -> seen.add(row.workload().id()));
    for (Row row : rows) {
      Workload pod = row.workload();
      if (pod.kind() == WorkloadKind.POD
          && pod.daemon()
          && pod.owner().filter(seen::add).isPresent()) {
        found.add(row);
      }
    }
    return found;
  }

  List<Row> rows() {
    return rows;
  }

  /** The workload on each class. */
  List<Placement> placements(Workload workload) {
    return cluster.nodes().stream().map(node -> Scheduler.place(workload.spec(), node)).toList();
  }

  /** Faults of a class come class by class, and the others in the order of the input. */
  Stream<Found> findings(Kind kind) {
    return switch (kind) {
      case DEADLOCK -> deadlocks.stream();
      case KEPT_OFF -> keptOff.stream();
      case NOISY_NEIGHBOUR -> {
        Map<String, List<Found>> byClass =
            ofRows(kind).collect(Collectors.groupingBy(found -> found.finding().className()));
        yield cluster.nodes().stream()
            .flatMap(node -> byClass.getOrDefault(node.name(), List.of()).stream());
      }
      case NEVER_LAUNCHED, EVICTED, STRANDED, DISPLACED -> ofRows(kind);
    };
  }

  List<UnknownGate> unknownGates() {
    return unknownGates;
  }

  Inventory.LeftOut leftOut() {
    return leftOut;
  }

  /** What was left unchecked or inferred. */
  List<String> notes() {
    return notes;
  }

  /** The kinds of fault and harm that were looked for, with the gravest first. */
  List<Kind> kinds() {
    return cluster.isChanging()
        ? List.of(
            Kind.DEADLOCK,
            Kind.EVICTED,
            Kind.STRANDED,
            Kind.DISPLACED,
            Kind.NOISY_NEIGHBOUR,
            Kind.NEVER_LAUNCHED)
        : List.of(Kind.DEADLOCK, Kind.NOISY_NEIGHBOUR, Kind.NEVER_LAUNCHED);
  }

  private Stream<Found> ofRows(Kind kind) {
    return rows.stream()
        .mapMulti(
            (row, found) -> {
              for (Finding finding : row.findings()) {
                if (finding.kind() == kind) {
                  found.accept(new Found(row, finding));
                }
              }
            });
  }

  private static boolean isFatal(Finding finding) {
    return switch (finding.kind()) {
      case DEADLOCK -> finding.certain();
      case EVICTED, STRANDED -> true;
      case NOISY_NEIGHBOUR, NEVER_LAUNCHED, DISPLACED, KEPT_OFF -> false;
    };
  }
}
