package io.nodeprime.admin.workload;

import io.nodeprime.admin.autoscaler.ScaleUp;
import io.nodeprime.admin.scheduling.ClassNode;
import io.nodeprime.admin.scheduling.Inventory;
import io.nodeprime.admin.scheduling.Placement.Reason;
import io.nodeprime.admin.scheduling.Placement.Verdict;
import io.nodeprime.admin.scheduling.PodRules;
import io.nodeprime.admin.scheduling.Scheduler;
import io.nodeprime.admin.scheduling.Workload;
import io.nodeprime.admin.scheduling.WorkloadKind;
import io.nodeprime.document.Value;
import io.nodeprime.document.Value.Mapping;
import io.nodeprime.model.MachineClass;
import io.nodeprime.problem.Problem;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Merge patches that give a workload its needs, for {@code kubectl patch} and Kustomize. */
public final class Patches {
  private Patches() {}

  /** A patch for each workload, which keeps the tolerations and affinity that it has. */
  public static List<Value> keeping(PodRequirements requirements, Inventory inventory) {
    List<Value> patches = new ArrayList<>();
    for (Workload one : inventory.workloads()) {
      String name = one.nameless() ? "" : one.name();
      patches.add(patch(one.kind(), one.namespace(), name, requirements.podSpec(one.rules())));
    }
    return patches;
  }

  /**
   * The workloads' own rules that keep them off the class, or from getting a new node, even with
   * their patch.
   */
  public static List<Problem> conflicts(
      PodRequirements requirements, MachineClass machineClass, Inventory inventory) {
    ClassNode node = ClassNode.released(machineClass, List.of());
    Optional<ScaleUp> scaleUp = ScaleUp.of(node);
    List<Problem> conflicts = new ArrayList<>();
    for (Workload one : inventory.workloads()) {
      PodRules own = one.rules();
      Map<String, String> selector = new HashMap<>(own.nodeSelector());
      if (requirements.selection() == PodRequirements.Selection.NODESELECTOR) {
        selector.remove(MachineClass.CLASS_LABEL);
        selector.remove(requirements.label().getKey());
      }
      PodRules kept =
          new PodRules(
              List.of(), selector, Set.of(), own.required(), List.of(), List.of(), own.nodeName());
      for (Reason reason : Scheduler.selection(kept, node)) {
        if (reason.verdict() == Verdict.BLOCKED) {
          String message =
              "%s stays off class %s even with its patch: %s; check it with 'nodeprime fit'"
                  .formatted(one, node.name(), reason.message());
          conflicts.add(Problem.warning(one.location(), "", message));
        }
      }
      if (scaleUp.isPresent() && !one.daemon()) {
        for (Reason reason : scaleUp.get().labelObstacles(kept)) {
          String message =
              "even when %s is patched, %s: %s; %s"
                  .formatted(one, scaleUp.get().outcome(), reason.message(), reason.fix());
          conflicts.add(Problem.warning(one.location(), "", message));
        }
      }
    }
    return conflicts;
  }

  /** A patch that sets these fields of the pod spec. An empty name or namespace is left out. */
  public static Value patch(
      WorkloadKind kind, String namespace, String name, Map<String, Object> podSpec) {
    Mapping metadata = name.isEmpty() ? Mapping.EMPTY : Value.object("name", name);
    Object nested = podSpec;
    List<String> path = kind.podSpecPath();
    for (int i = path.size() - 1; i > 0; i--) {
      nested = Map.of(path.get(i), nested);
    }
    return Value.object("apiVersion", kind.apiVersion())
        .and("kind", kind)
        .and("metadata", namespace.isEmpty() ? metadata : metadata.and("namespace", namespace))
        .and(path.get(0), nested);
  }
}
