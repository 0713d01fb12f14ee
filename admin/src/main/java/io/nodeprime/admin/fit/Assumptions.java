package io.nodeprime.admin.fit;

import io.nodeprime.admin.scheduling.ClassNode;
import io.nodeprime.admin.scheduling.Inventory;
import io.nodeprime.admin.scheduling.Workload;
import java.util.ArrayList;
import java.util.List;

/** Notes on what a report takes for granted, because its input does not say. */
final class Assumptions {
  private Assumptions() {}

  /** The inventory is as it was read, before admission. */
  static List<String> of(TargetCluster cluster, Inventory inventory) {
    List<String> notes = new ArrayList<>();
    for (ClassNode old : cluster.before()) {
      if (cluster.nodes().stream().noneMatch(node -> node.name().equals(old.name()))) {
        notes.add("no new class is named " + old.name() + ", so it counts as removed");
      }
    }
    if (cluster.isChanging() && inventory.lacksNodes()) {
      notes.add(
          "the manifests lack some pods' Nodes, so their class is inferred;"
              + " for an exact answer use: kubectl get nodes,pods -A -o yaml");
    }
    inventory.workloads().stream()
        .flatMap(workload -> cluster.admission().runtimeClassOf(workload.spec()).stream())
        .filter(name -> !inventory.runtimeClasses().containsKey(name))
        .distinct()
        .map(
            "RuntimeClass %s is not in the manifests, so its nodeSelector and tolerations are not checked; add it"
                ::formatted)
        .forEach(notes::add);
    inventory.workloads().stream()
        .filter(Assumptions::needsComparisons)
        .findFirst()
        .map(
            "%s has a Gt or Lt toleration; the API server refuses those unless the feature gate TaintTolerationComparisonOperators is on"
                ::formatted)
        .ifPresent(notes::add);
    return notes;
  }

  private static boolean needsComparisons(Workload workload) {
    return workload.runsOn().isEmpty()
        && workload.rules().tolerations().stream().anyMatch(own -> own.operator().compares());
  }
}
