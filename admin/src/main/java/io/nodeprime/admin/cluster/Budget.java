package io.nodeprime.admin.cluster;

import io.fabric8.kubernetes.api.model.LabelSelector;
import io.fabric8.kubernetes.api.model.policy.v1.PodDisruptionBudget;
import io.fabric8.kubernetes.api.model.policy.v1.PodDisruptionBudgetStatus;
import java.util.List;
import java.util.Map;
import java.util.Objects;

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
  static Budget of(PodDisruptionBudget budget) {
    PodDisruptionBudgetStatus status = budget.getStatus();
    boolean counted =
        status != null
            && Objects.equals(status.getObservedGeneration(), budget.getMetadata().getGeneration());
    String namespace = budget.getMetadata().getNamespace();
    String name = budget.getMetadata().getName();
    LabelSelector selector = budget.getSpec().getSelector();
    return status == null || !counted
        ? new Budget(namespace, name, selector, false, 0, 0, 0)
        : new Budget(
            namespace,
            name,
            selector,
            true,
            status.getDesiredHealthy(),
            status.getDisruptionsAllowed(),
            Math.max(0, status.getExpectedPods() - status.getDesiredHealthy()));
  }

  public boolean covers(LivePod pod) {
    Map<String, String> labels = pod.labels();
    return pod.namespace().equals(namespace)
        && labels.entrySet().containsAll(selector.getMatchLabels().entrySet())
        && selector.getMatchExpressions().stream()
            .allMatch(
                rule -> {
                  String value = labels.get(rule.getKey());
                  boolean has =
                      value != null
                          && (rule.getValues().isEmpty() || rule.getValues().contains(value));
                  return has == List.of("In", "Exists").contains(rule.getOperator());
                });
  }

  @Override
  public String toString() {
    return "PodDisruptionBudget " + namespace + "/" + name;
  }
}
