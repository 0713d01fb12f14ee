package io.nodeprime.admin.scheduling;

import io.nodeprime.document.DocumentStream.TooLargeException;
import io.nodeprime.problem.Location;
import io.nodeprime.problem.Problem;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Keeps the little that is needed of each object as it streams past. */
final class InventoryBuilder {
  /** Twice the pods of the largest cluster that Kubernetes supports. */
  private static final int MAX_OBJECTS = 300_000;

  private final List<Workload> workloads = new ArrayList<>();
  private final Map<PodSpec, PodSpec> specs = new HashMap<>();
  private final Map<String, String> nodeClasses = new HashMap<>();
  private final Map<String, RuntimeClass> runtimeClasses = new HashMap<>();
  private final List<Problem> unchecked = new ArrayList<>();
  private final Set<ObjectName> ignored = new LinkedHashSet<>();
  private int idle;
  private int objects;

  void workload(Workload workload) {
    count(workload.location());
    workloads.add(workload.withSpec(specs.computeIfAbsent(workload.spec(), same -> same)));
  }

  void node(Location location, String name, String className) {
    count(location);
    nodeClasses.put(name, className);
  }

  void runtimeClass(Location location, RuntimeClass runtimeClass) {
    count(location);
    runtimeClasses.put(runtimeClass.name(), runtimeClass);
  }

  void unchecked(Problem warning) {
    count(warning.location());
    unchecked.add(warning);
  }

  void ignored(Location location, ObjectName object) {
    count(location);
    ignored.add(object);
  }

  void idle() {
    idle++;
  }

  /** An owner may come after what it owns, so what follows from owners is settled only here. */
  Inventory build() {
    boolean more = !ignored.isEmpty();
    while (more) {
      more =
          ignored.addAll(
              workloads.stream().filter(this::hasIgnoredOwner).map(Workload::id).toList());
    }
    workloads.removeIf(this::hasIgnoredOwner);
    Map<ObjectName, PodSpec> deployments = new HashMap<>();
    for (Workload one : workloads) {
      if (one.kind() == WorkloadKind.DEPLOYMENT) {
        deployments.put(one.id(), one.spec());
      }
    }
    // A Deployment's verdict is that of its current ReplicaSet too.
    workloads.removeIf(
        one ->
            one.kind().keepsReplicas()
                && one.owner().map(deployments::get).filter(one.spec()::equals).isPresent());
    return new Inventory(
        workloads,
        nodeClasses,
        runtimeClasses,
        new Inventory.LeftOut(unchecked, List.copyOf(ignored), idle));
  }

  private boolean hasIgnoredOwner(Workload workload) {
    return workload.owners().stream().anyMatch(ignored::contains);
  }

  private void count(Location location) {
    if (++objects > MAX_OBJECTS) {
      throw new TooLargeException(
          location,
          "there are more than %d workloads and Nodes; check some namespaces at a time"
              .formatted(MAX_OBJECTS));
    }
  }
}
