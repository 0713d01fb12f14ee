package io.nodeprime.e2e.scheduling;

import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A class and the Node that it describes, written out separately so that each checks the other. */
record Pool(String name, Map<String, String> labels, List<Map<String, String>> taints) {
  static Map<String, String> taint(String key, String value, String effect) {
    return Map.of("key", key, "value", value, "effect", effect);
  }

  Map<String, Object> machineClass() {
    return Map.of(
        "apiVersion",
        "nodeprime.io/v1",
        "kind",
        "MachineClass",
        "metadata",
        Map.of("name", name),
        "spec",
        Map.of("labels", labels, "taints", taints));
  }

  /** A released Node with room for pods. */
  Map<String, Object> node(String nodeName, Map<String, String> runtimeLabels) {
    Map<String, String> all = new HashMap<>(runtimeLabels);
    all.putAll(labels);
    all.put("nodeprime.io/class", name);
    all.put("kubernetes.io/hostname", nodeName);
    all.put("kubernetes.io/os", "linux");
    Map<String, String> room =
        Map.of("cpu", "640", "memory", "2Ti", "pods", "1000", "nvidia.com/gpu", "100");
    return Map.of(
        "apiVersion", "v1",
        "kind", "Node",
        "metadata", Map.of("name", nodeName, "labels", all),
        "spec", Map.of("taints", taints),
        "status", Map.of("capacity", room, "allocatable", room));
  }

  Map<String, Object> node() {
    return node(name, Map.of());
  }
}
