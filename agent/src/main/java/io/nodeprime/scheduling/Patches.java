package io.nodeprime.scheduling;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Merge patches that give a workload its needs, for {@code kubectl patch} and Kustomize. */
public final class Patches {
  private Patches() {}

  /**
   * A patch for a workload that is known only by name. It replaces the lists that it names.
   *
   * @param namespace may be empty
   */
  public static Map<String, Object> blind(
      Needs needs, WorkloadKind kind, String namespace, String name) {
    return patch(kind, namespace, name, needs.podSpec());
  }

  /** A patch for each workload, which keeps the tolerations and affinity that it has. */
  public static List<Map<String, Object>> keeping(Needs needs, Inventory inventory) {
    return inventory.workloads().stream()
        .map(one -> patch(one.kind(), one.namespace(), one.name(), needs.podSpec(one.rules())))
        .toList();
  }

  private static Map<String, Object> patch(
      WorkloadKind kind, String namespace, String name, Map<String, Object> podSpec) {
    Map<String, Object> metadata = new LinkedHashMap<>();
    metadata.put("name", name);
    if (!namespace.isEmpty()) {
      metadata.put("namespace", namespace);
    }
    Map<String, Object> nested = podSpec;
    List<String> path = kind.podSpecPath();
    for (int i = path.size() - 1; i >= 0; i--) {
      nested = Map.of(path.get(i), nested);
    }
    Map<String, Object> patch = new LinkedHashMap<>();
    patch.put("apiVersion", kind.apiVersion());
    patch.put("kind", kind.toString());
    patch.put("metadata", metadata);
    patch.putAll(nested);
    return patch;
  }
}
