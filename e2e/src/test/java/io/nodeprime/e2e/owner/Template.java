package io.nodeprime.e2e.owner;

import io.fabric8.kubernetes.api.model.Node;
import io.nodeprime.e2e.harness.Documents;
import io.nodeprime.e2e.harness.TestMachine;
import io.nodeprime.model.Taint;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** A pool's labels and taints. */
record Template(Map<String, String> labels, Set<Taint> taints) {
  /** Cluster API copies only some domains to the Node, and this is one. */
  static final String DOMAIN = "node.cluster.x-k8s.io/";

  /** From words such as {@code team=a} and {@code dedicated=a:NoSchedule}. */
  static Template of(String words) {
    Template template = new Template(new TreeMap<>(), new TreeSet<>());
    for (String word : words.split(" +", -1)) {
      if (word.contains(":")) {
        template.taints.add(Taint.parse(word));
      } else {
        String[] pair = word.split("=", 2);
        template.labels.put((pair[0].contains("/") ? "" : DOMAIN) + pair[0], pair[1]);
      }
    }
    return template;
  }

  /** What the Node has of a pool's keys: all but those that Kubernetes, an owner or we add. */
  static Template on(Node node) {
    Map<String, String> labels = new TreeMap<>(node.getMetadata().getLabels());
    labels.keySet().removeIf(key -> !key.startsWith(DOMAIN) && !key.startsWith("node-role."));
    Set<Taint> taints = new TreeSet<>(taintsOf(node));
    taints.removeIf(taint -> taint.key().contains("/"));
    return new Template(labels, taints);
  }

  static List<Taint> taintsOf(Node node) {
    return TestMachine.taints(node).stream().map(Taint::parse).toList();
  }

  /** Whether a pod that selects these labels and tolerates these taints may land on the Node. */
  boolean admitsItsPod(Node node) {
    return node.getMetadata().getLabels().entrySet().containsAll(labels.entrySet())
        && taints.containsAll(taintsOf(node));
  }

  /** Such a pod, for this one node. */
  String pod(String name, String nodeName) {
    Map<String, String> selector = new TreeMap<>(labels);
    selector.put("kubernetes.io/hostname", nodeName);
    return """
        {apiVersion: v1, kind: Pod, metadata: {name: %s, namespace: default},
         spec: {containers: [{name: main, image: unused}], nodeSelector: %s, tolerations: %s}}
        """
        .formatted(name, Documents.toJson(selector), taintsJson(Map.of()));
  }

  String labelsJson() {
    return Documents.toJson(labels);
  }

  /** Each taint as a mapping, with these fields too. */
  String taintsJson(Map<String, String> more) {
    List<Map<String, String>> all = taints.stream().map(Taint::fields).toList();
    all.forEach(fields -> fields.putAll(more));
    return Documents.toJson(all);
  }
}
