package io.nodeprime.admin.workload;

import io.nodeprime.admin.scheduling.LabelSelector;
import io.nodeprime.admin.scheduling.WorkloadKind;
import io.nodeprime.admin.workload.PodRequirements.Selection;
import io.nodeprime.model.MachineClass;
import io.nodeprime.template.Cel;
import io.nodeprime.template.Templates;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * An admission policy that adds a class's needs to the workloads that a selector matches. It only
 * adds: what a workload has, it keeps.
 *
 * @param requirements without required affinity, which cannot be had by adding to a list
 * @param namespaces empty for all
 */
public record WorkloadPolicy(
    String name,
    PodRequirements requirements,
    LabelSelector selector,
    List<WorkloadKind> kinds,
    List<String> namespaces) {
  /** A Deployment would not recognise a ReplicaSet that was changed behind it, and make another. */
  public static final List<WorkloadKind> USUAL_KINDS =
      Arrays.stream(WorkloadKind.values()).filter(kind -> !kind.keepsReplicas()).toList();

  /** A MutatingAdmissionPolicy and its binding. */
  public String forApiServer(Templates templates, String apiVersion) throws IOException {
    Map<String, Object> model = model();
    model.put("version", apiVersion);
    return templates.fill("workload/admission-policy.yaml.ftl", model);
  }

  /** A Kyverno ClusterPolicy. */
  public String forKyverno(Templates templates) throws IOException {
    return templates.fill("workload/kyverno.yaml.ftl", model());
  }

  private Map<String, Object> model() {
    Map<String, Object> model = new HashMap<>();
    model.put("name", name);
    model.put("className", requirements.className());
    model.put("classLabel", MachineClass.CLASS_LABEL);
    model.put("selectedLabel", requirements.label().getKey());
    model.put("selectedValue", requirements.label().getValue());
    model.put("selector", selector.fields());
    model.put("namespaces", namespaces);
    model.put("kinds", kinds.stream().distinct().map(WorkloadPolicy::kind).toList());
    model.put(
        "tolerations",
        requirements.tolerations().stream().map(one -> withCel(one.fields())).toList());
    model.put("nodeSelector", requirements.selection() == Selection.NODESELECTOR);
    model.put(
        "preferences",
        requirements.selection() == Selection.PREFERRED
            ? List.of(withCel(requirements.preference().fields()))
            : List.of());
    return model;
  }

  private static Map<String, Object> kind(WorkloadKind kind) {
    return Map.of(
        "name", kind.toString(),
        "group", kind.group(),
        "apiVersion", kind.apiVersion(),
        "resource", kind.resource(),
        "operations", kind.operations(),
        "path", kind.podSpecPath());
  }

  private static Map<String, Object> withCel(Map<String, Object> fields) {
    return Map.of("fields", fields, "cel", cel(fields));
  }

  /** Kubernetes' CEL refuses a map literal with values of two types unless they are dyn. */
  private static String cel(Object value) {
    if (value instanceof Map<?, ?> map) {
      boolean mixed = !map.values().stream().allMatch(String.class::isInstance);
      return map.entrySet().stream()
          .map(
              entry ->
                  cel(entry.getKey())
                      + ": "
                      + (mixed ? "dyn(" + cel(entry.getValue()) + ")" : cel(entry.getValue())))
          .collect(Collectors.joining(", ", "{", "}"));
    }
    if (value instanceof List<?> list) {
      return list.stream().map(WorkloadPolicy::cel).collect(Collectors.joining(", ", "[", "]"));
    }
    return value instanceof String text ? Cel.quote(text) : value.toString();
  }
}
