package io.nodeprime.admin.cluster;

import io.nodeprime.admin.scheduling.LabelSelector;
import io.nodeprime.document.Value;
import java.util.function.ToIntFunction;

/**
 * A PodDisruptionBudget.
 *
 * @param counted its controller has seen its present spec. Until then it allows nothing
 * @param allowed the disruptions that it allowed when its controller last looked
 * @param capacity what it allows when all its pods are healthy
 */
public record Budget(
    String namespace,
    String name,
    LabelSelector selector,
    boolean counted,
    int desired,
    int allowed,
    int capacity) {
  static Budget of(Value budget) {
    boolean counted =
        budget
            .number("status", "observedGeneration")
            .equals(budget.number("metadata", "generation"));
    ToIntFunction<String> status =
        field -> counted ? budget.number("status", field).orElse(0L).intValue() : 0;
    int desired = status.applyAsInt("desiredHealthy");
    return new Budget(
        budget.string("metadata", "namespace"),
        budget.string("metadata", "name"),
        LabelSelector.read(budget.at("spec", "selector")),
        counted,
        desired,
        status.applyAsInt("disruptionsAllowed"),
        Math.max(0, status.applyAsInt("expectedPods") - desired));
  }

  public boolean covers(LivePod pod) {
    return pod.namespace().equals(namespace) && selector.matches(pod.labels());
  }

  @Override
  public String toString() {
    return "PodDisruptionBudget " + namespace + "/" + name;
  }
}
