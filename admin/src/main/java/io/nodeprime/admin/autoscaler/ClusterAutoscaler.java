package io.nodeprime.admin.autoscaler;

import io.nodeprime.model.MachineClass;
import io.nodeprime.model.NodeTemplate;
import io.nodeprime.model.Startup;
import io.nodeprime.model.Taint;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** What Cluster Autoscaler needs beside a template, whichever provider it runs with. */
final class ClusterAutoscaler {
  static final String AWS_GPU_LABEL = "k8s.amazonaws.com/accelerator";
  static final String CLUSTER_API_GPU_LABEL = "cluster-api/accelerator";
  static final String NVIDIA = "nvidia.com/gpu";

  /** An older release never sees such a GPU arrive, and so counts a labelled node as not ready. */
  private static final List<String> KNOWN_TO_NEWER_RELEASES =
      List.of("amd.com/gpu", "gpu.intel.com/xe", "habana.ai/gaudi");

  private static final List<String> KNOWN_WITHOUT_FLAG =
      List.of(
          "startup-taint.cluster-autoscaler.kubernetes.io/",
          "ignore-taint.cluster-autoscaler.kubernetes.io/",
          "node.cloudprovider.kubernetes.io/uninitialized",
          "node.kubernetes.io/not-ready");

  private ClusterAutoscaler() {}

  /**
   * Adds the provider's GPU label to a template's labels, if the class has a GPU gate and lacks it.
   * The label tells Cluster Autoscaler that a node should have a GPU. Without it, a node that has
   * lost its GPU is copied as its group's template, and the group stops growing. See
   * https://github.com/kubernetes/autoscaler/blob/1447925632ccb478466867887b5d9a8bdb40b010/cluster-autoscaler/processors/customresources/gpu_processor.go
   */
  static void addGpuLabel(
      String key,
      Map<String, String> labels,
      MachineClass machineClass,
      AutoscalerConfig.Builder config) {
    if (machineClass.allLabels().containsKey(key)) {
      return;
    }
    Set<String> resources = config.resources().keySet();
    String advice =
        "add %s: %s to the class's spec.labels. It must be on the real Node, or the group stops growing once a node has lost its GPU.";
    if (resources.contains(NVIDIA)) {
      Optional<NodeTemplate> template = machineClass.provenance().template();
      labels.putIfAbsent(key, template.map(told -> told.labels().get(key)).orElse("nvidia"));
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

  /**
   * Notes the flags that say which taints come and go. Such a taint must stay out of a group's
   * template, or no node would be launched for a pod that does not tolerate it.
   */
  static void noteTaintFlags(MachineClass machineClass, AutoscalerConfig.Builder config) {
    List<String> flags = new ArrayList<>();
    NewNode.temporaryTaints(machineClass).stream()
        .map(Taint::key)
        .distinct()
        .filter(key -> KNOWN_WITHOUT_FLAG.stream().noneMatch(key::startsWith))
        .forEach(key -> flags.add("--startup-taint=" + key));
    if (machineClass.startup().taintsAfterRelease()) {
      // Without this, a template that is copied from an unhealthy node would have the taint.
      flags.add("--status-taint=" + Startup.UNHEALTHY_TAINT.key());
    }
    if (!flags.isEmpty()) {
      config.note("Run Cluster Autoscaler with " + String.join(" ", flags));
    }
  }
}
