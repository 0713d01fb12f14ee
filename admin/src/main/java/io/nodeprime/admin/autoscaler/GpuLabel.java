package io.nodeprime.admin.autoscaler;

import io.nodeprime.model.MachineClass;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The label by which Cluster Autoscaler knows that a node should have a GPU. Without it, a node
 * that has lost its GPU is copied as its group's template, and the group stops growing. See
 * https://github.com/kubernetes/autoscaler/blob/1447925632ccb478466867887b5d9a8bdb40b010/cluster-autoscaler/processors/customresources/gpu_processor.go
 */
final class GpuLabel {
  static final String AWS = "k8s.amazonaws.com/accelerator";
  static final String CLUSTER_API = "cluster-api/accelerator";
  static final String NVIDIA = "nvidia.com/gpu";

  /** A release that does not know the resource takes a node with the label for never ready. */
  private static final List<String> KNOWN_TO_NEWER_RELEASES =
      List.of("amd.com/gpu", "gpu.intel.com/xe", "habana.ai/gaudi");

  private GpuLabel() {}

  /** Adds the provider's label to a template's labels, if the class has a GPU gate and lacks it. */
  static void add(
      String key,
      Map<String, String> labels,
      MachineClass machineClass,
      AutoscalerConfigBuilder config) {
    if (machineClass.allLabels().containsKey(key)) {
      return;
    }
    Set<String> resources = config.resources().keySet();
    String advice =
        "add %s: %s to the class's spec.labels. It must be on the real Node, or the group stops growing once a node has lost its GPU.";
    if (resources.contains(NVIDIA)) {
      labels.putIfAbsent(
          key,
          machineClass
              .provenance()
              .template()
              .map(told -> told.labels().get(key))
              .orElse("nvidia"));
      config.note("Also " + advice.formatted(key, labels.get(key)));
      return;
    }
    for (String resource : KNOWN_TO_NEWER_RELEASES) {
      if (resources.contains(resource)) {
        config.note(
            "If your release of Cluster Autoscaler counts %s as a GPU, %s An older one would take every such node for unready."
                .formatted(resource, advice.formatted(key, "gpu")));
      }
    }
  }
}
