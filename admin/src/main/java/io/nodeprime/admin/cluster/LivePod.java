package io.nodeprime.admin.cluster;

import io.nodeprime.admin.scheduling.PodSpec;
import io.nodeprime.document.Value;
import java.util.Map;

/**
 * What we keep of a pod that is not finished or terminating.
 *
 * @param node "" if it has none yet
 * @param bare no controller would make it again
 * @param spec its scheduling rules, which many pods share
 */
public record LivePod(
    String namespace,
    String name,
    String uid,
    String node,
    Map<String, String> labels,
    boolean ready,
    boolean bare,
    PodSpec spec) {
  static LivePod of(Value pod, PodSpec spec) {
    return new LivePod(
        pod.string("metadata", "namespace"),
        pod.string("metadata", "name"),
        pod.string("metadata", "uid"),
        pod.string("spec", "nodeName"),
        Map.copyOf(pod.stringMap("metadata", "labels")),
        pod.list("status", "conditions").stream()
            .filter(each -> each.string("type").equals("Ready"))
            .anyMatch(each -> each.string("status").equals("True")),
        pod.list("metadata", "ownerReferences").stream()
            .noneMatch(owner -> owner.string("controller").equals("true")),
        spec);
  }

  @Override
  public String toString() {
    return namespace + "/" + name;
  }
}
