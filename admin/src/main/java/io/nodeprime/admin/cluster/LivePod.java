package io.nodeprime.admin.cluster;

import io.nodeprime.admin.scheduling.ClassNode;
import io.nodeprime.admin.scheduling.PodRules;
import io.nodeprime.admin.scheduling.PodSpec;
import io.nodeprime.admin.scheduling.Truth;
import io.nodeprime.document.Value;
import java.util.List;
import java.util.Map;

/**
 * What we keep of a pod that is not finished or terminating.
 *
 * @param node "" if it has none yet
 * @param bare no controller would make it again
 * @param spec its scheduling rules, which it shares with all pods that have the same, and the same
 *     volumes
 * @param volumes the node affinities of its volumes
 */
public record LivePod(
    String namespace,
    String name,
    String uid,
    String node,
    Map<String, String> labels,
    boolean ready,
    boolean bare,
    PodSpec spec,
    List<PodRules> volumes) {
  static LivePod of(Value pod, PodSpec spec, List<PodRules> volumes) {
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
        spec,
        volumes);
  }

  /** Whether its volumes can be used on this node. */
  Truth reachesVolumesFrom(ClassNode node) {
    return volumes.stream().map(volume -> volume.selects(node)).reduce(Truth.YES, Truth::and);
  }

  @Override
  public String toString() {
    return namespace + "/" + name;
  }
}
