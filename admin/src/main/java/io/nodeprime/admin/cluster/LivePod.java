package io.nodeprime.admin.cluster;

import io.nodeprime.admin.scheduling.PodSpec;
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
  @Override
  public String toString() {
    return namespace + "/" + name;
  }
}
