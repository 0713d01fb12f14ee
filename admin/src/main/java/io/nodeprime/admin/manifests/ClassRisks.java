package io.nodeprime.admin.manifests;

import io.nodeprime.model.MachineClass;
import io.nodeprime.model.Names;
import io.nodeprime.model.Provenance;
import io.nodeprime.model.Provenance.Origin;
import io.nodeprime.model.Sync;
import io.nodeprime.problem.Location;
import io.nodeprime.problem.Problem;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What is wrong with publishing some classes, or worth knowing first. */
public final class ClassRisks {
  /** The policies compare lists item by item, and the API server limits what a rule may cost. */
  private static final int MOST_PRIVILEGED = 200;

  private ClassRisks() {}

  /** An error for each class that is too large for the policies to serve. */
  public static List<Problem> tooLarge(List<MachineClass> classes) {
    List<Problem> problems = new ArrayList<>();
    for (MachineClass each : classes) {
      List<Provenance.Entry> entries =
          Stream.concat(
                  each.taints().stream().map(Provenance.Entry::taint),
                  each.reservedLabels().keySet().stream().map(Provenance.Entry::label))
              .toList();
      if (entries.size() > MOST_PRIVILEGED) {
        Optional<Origin> origin = each.provenance().of(entries.get(MOST_PRIVILEGED));
        problems.add(
            Problem.error(
                origin.map(Origin::location).orElse(Location.of(each.name())),
                origin.map(Origin::field).orElse(""),
                "class %s has %d permanent taints and reserved labels, and the cluster's policies serve at most %d; use fewer, or ordinary labels"
                    .formatted(each.name(), entries.size(), MOST_PRIVILEGED)));
      }
    }
    return problems;
  }

  /** What publishing these classes would let a node claim, beyond what the class spells out. */
  public static List<Problem> claims(
      List<MachineClass> classes, boolean allowNodeRestrictionLabels) {
    List<Problem> risks = new ArrayList<>();
    for (MachineClass each : classes) {
      for (String key : each.reservedLabels().keySet()) {
        Optional<Origin> origin = each.provenance().of(Provenance.Entry.label(key));
        Location where = origin.map(Origin::location).orElse(Location.of(each.name()));
        String field = origin.map(Origin::field).orElse(key);
        String risk =
            "a node picks its own class, so any node credential could gain this label by registering as "
                + each.name();
        if (Names.isNodeRestrictionLabel(key)) {
          String fix =
              allowNodeRestrictionLabels
                  ? "do not rely on it to isolate workloads from a hostile node"
                  : "remove it, or accept that with --allow-node-restriction-labels";
          Problem problem = Problem.error(where, field, risk + "; " + fix);
          risks.add(allowNodeRestrictionLabels ? problem.asWarning() : problem);
        }
        if (origin.filter(Origin::perInstance).isPresent()) {
          risks.add(
              Problem.warning(
                  where,
                  field,
                  "the value differs by instance, so the policy lets a node choose any; write it out to prevent that"));
        }
      }
    }
    return risks;
  }

  /** A nameless document stays on the machines that have it, whatever is published later. */
  public static List<Problem> nameless(List<MachineClass> classes) {
    return classes.stream()
        .flatMap(each -> each.provenance().origins().entrySet().stream())
        .filter(origin -> origin.getKey().kind() != Provenance.Kind.GATE)
        .map(Map.Entry::getValue)
        .filter(Provenance.Origin::shared)
        .sorted(Comparator.comparingInt(origin -> origin.location().line()))
        .collect(
            Collectors.toMap(
                origin -> origin.location().file(),
                origin -> origin,
                (first, later) -> first,
                TreeMap::new))
        .values()
        .stream()
        .map(
            origin ->
                Problem.warning(
                    origin.location(),
                    origin.field(),
                    "a document with no name is being published, and machines that have it keep its entries even if you drop them here; give it a name and abstract: true, and list it under extends"))
        .toList();
  }

  /** That publishing will leave this class's running nodes as they are. */
  public static String untilReady(String className, Sync sync) {
    return "warning: class "
        + className
        + " has sync: "
        + sync.title
        + ", so only its new nodes follow what is published; replace the running ones";
  }

  public static String needsNewMachines(String className, Set<String> fields) {
    return "class "
        + className
        + ": a change to "
        + String.join(", ", fields)
        + " needs new machines, or new files on them, and does not reach nodes by publishing";
  }
}
