package io.nodeprime.admin.scheduling;

import io.nodeprime.problem.Problem;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;

/**
 * What was found in some manifests. Workloads with equal specs share one {@link PodSpec} object.
 *
 * @param nodeClasses each Node's class label, or empty text where it has none
 */
public record Inventory(
    List<Workload> workloads,
    Map<String, String> nodeClasses,
    Map<String, RuntimeClass> runtimeClasses,
    LeftOut leftOut) {
  /**
   * What gets no verdict.
   *
   * @param unchecked a warning for each thing that may make pods and could not be read
   * @param ignored what the user has said is meant for elsewhere
   * @param idle how many workloads need no node: finished, static or replaced ones
   */
  public record LeftOut(List<Problem> unchecked, List<ObjectName> ignored, int idle) {}

  /** The same workloads, with their pods as the scheduler gets them. */
  public Inventory admitted(Admission admission) {
    IdentityHashMap<PodSpec, PodSpec> bySource = new IdentityHashMap<>();
    Map<PodSpec, PodSpec> shared = new HashMap<>();
    for (Workload workload : workloads) {
      bySource.computeIfAbsent(
          workload.spec(),
          spec -> shared.computeIfAbsent(admission.admit(spec, runtimeClasses), same -> same));
    }
    List<Workload> admitted =
        workloads.stream()
            .map(one -> one.withSpec(bySource.getOrDefault(one.spec(), one.spec())))
            .toList();
    return new Inventory(admitted, nodeClasses, runtimeClasses, leftOut);
  }

  /** Whether some pod runs on a Node that the manifests leave out. */
  public boolean lacksNodes() {
    return workloads.stream()
        .flatMap(workload -> workload.runsOn().stream())
        .anyMatch(name -> !nodeClasses.containsKey(name));
  }
}
