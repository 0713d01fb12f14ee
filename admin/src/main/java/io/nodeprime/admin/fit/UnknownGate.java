package io.nodeprime.admin.fit;

import io.nodeprime.admin.scheduling.ClassNode;
import io.nodeprime.admin.scheduling.Exclusions;
import io.nodeprime.admin.scheduling.Inventory;
import io.nodeprime.admin.scheduling.Workload.ObjectName;
import io.nodeprime.admin.scheduling.WorkloadKind;
import io.nodeprime.model.Check;
import io.nodeprime.model.Gate;
import io.nodeprime.problem.Spelling;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A gate that matches no DaemonSet in the manifests. If it is misspelt, it never opens.
 *
 * @param namespace empty for a driver
 * @param name that of the DaemonSet or driver which the gate waits for
 */
record UnknownGate(String className, Check gate, String namespace, String name, String fix) {
  private static final Pattern PLUGIN_DIRECTORY = Pattern.compile("/plugins/([^/]+)");

  /** Manifests with no DaemonSet at all, such as an application's, say nothing about a gate. */
  static List<UnknownGate> find(List<ClassNode> nodes, Inventory inventory, Exclusions exclusions) {
    List<ObjectName> known =
        Stream.concat(
                inventory.workloads().stream()
                    .flatMap(one -> Stream.concat(Stream.of(one.id()), one.owners().stream())),
                inventory.leftOut().ignored().stream())
            .filter(name -> name.is(WorkloadKind.DAEMONSET))
            .distinct()
            .toList();
    List<String> drivers =
        inventory.workloads().stream()
            .flatMap(one -> one.spec().hostPaths().stream())
            .flatMap(path -> PLUGIN_DIRECTORY.matcher(path).results())
            .map(found -> found.group(1))
            .distinct()
            .toList();
    List<UnknownGate> unknown = new ArrayList<>();
    for (ClassNode node : nodes) {
      for (Gate gate : node.machineClass().startup().allGates()) {
        Check check = gate.check();
        if (check instanceof Check.DaemonSet named
            && !known.isEmpty()
            && known.stream().noneMatch(name -> names(named, name))) {
          unknown.add(
              new UnknownGate(
                  node.name(), check, named.namespace(), named.name(), fix(named, known)));
        } else if (check instanceof Check.CsiDriver driver) {
          ofDriver(node, check, driver.name(), drivers).ifPresent(unknown::add);
        } else if (check instanceof Check.DraDriver driver) {
          ofDriver(node, check, driver.name(), drivers).ifPresent(unknown::add);
        }
      }
    }
    unknown.removeIf(
        gate ->
            exclusions.namesInFull(
                new ObjectName(WorkloadKind.DAEMONSET.toString(), gate.namespace, gate.name)));
    return unknown;
  }

  /** Many drivers come with the cluster, so only a name that is nearly another's is suspect. */
  private static Optional<UnknownGate> ofDriver(
      ClassNode node, Check gate, String name, List<String> drivers) {
    if (drivers.contains(name)) {
      return Optional.empty();
    }
    return Spelling.closest(name, drivers)
        .map("did you mean %s? If not, add the driver's DaemonSet, or pass --ignore "::formatted)
        .map(fix -> new UnknownGate(node.name(), gate, "", name, fix + name));
  }

  /** A manifest with no namespace may be installed into any. */
  static boolean names(Check.DaemonSet gate, ObjectName daemonSet) {
    return daemonSet.name().equals(gate.name())
        && (daemonSet.namespace().isEmpty() || daemonSet.namespace().equals(gate.namespace()));
  }

  String message() {
    return "gate %s of class %s names no DaemonSet in the manifests"
        .formatted(gate.title(), className);
  }

  private static String fix(Check.DaemonSet gate, List<ObjectName> known) {
    Optional<String> close =
        Spelling.closest(gate.name(), known.stream().map(ObjectName::name).toList());
    String guess =
        known.stream()
            .filter(one -> close.equals(Optional.of(one.name())))
            .findFirst()
            .map(one -> "did you mean " + one + "? If not, ")
            .orElse("check the spelling, ");
    return guess
        + "add the DaemonSet, or pass --ignore DaemonSet/%s/%s"
            .formatted(gate.namespace(), gate.name());
  }
}
