package io.nodeprime.admin.cluster;

import io.nodeprime.admin.scheduling.LabelSelector;
import io.nodeprime.document.Value;
import java.util.List;

/**
 * A PodDisruptionBudget. Whether it has room is for the Eviction API to say.
 *
 * @param allowed the disruptions that it allowed when its controller last looked
 */
public record Budget(String namespace, String name, LabelSelector selector, long allowed) {
  static Budget of(Value budget) {
    return new Budget(
        budget.string("metadata", "namespace"),
        budget.string("metadata", "name"),
        LabelSelector.read(budget.at("spec", "selector")),
        budget.number("status", "disruptionsAllowed").orElse(0L));
  }

  /** Those of these that cover this pod. */
  public static List<Budget> over(LivePod pod, List<Budget> budgets) {
    return budgets.stream().filter(each -> each.covers(pod)).toList();
  }

  private boolean covers(LivePod pod) {
    return pod.namespace().equals(namespace) && selector.matches(pod.labels());
  }

  @Override
  public String toString() {
    return "PodDisruptionBudget " + namespace + "/" + name;
  }
}
