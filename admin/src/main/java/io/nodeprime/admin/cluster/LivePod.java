package io.nodeprime.admin.cluster;

import io.nodeprime.admin.scheduling.PodSpec;
import io.nodeprime.document.Value;
import java.util.Map;

/**
 * What we keep of a pod that runs on a node and is not terminating.
 *
 * @param spec its scheduling rules, which many pods share
 */
public record LivePod(
    String namespace,
    String name,
    String node,
    Map<String, String> labels,
    boolean ready,
    PodSpec spec) {
  static LivePod of(Value pod, PodSpec spec) {
    return new LivePod(
        pod.string("metadata", "namespace"),
        pod.string("metadata", "name"),
        pod.string("spec", "nodeName"),
        Map.copyOf(pod.stringMap("metadata", "labels")),
        pod.list("status", "conditions").stream()
            .filter(each -> each.string("type").equals("Ready"))
            .anyMatch(each -> each.string("status").equals("True")),
        spec);
  }

  @Override
  public String toString() {
    return namespace + "/" + name;
  }
}
