package io.nodeprime.admin.autoscaler;

import io.nodeprime.model.MachineClass;
import io.nodeprime.model.Startup;
import io.nodeprime.model.Taint;
import java.util.ArrayList;
import java.util.List;

/**
 * The flags that tell Cluster Autoscaler which taints come and go. Such a taint must stay out of a
 * group's template, or no node would be launched for a pod that does not tolerate it.
 */
final class TaintFlags {
  private static final List<String> KNOWN_WITHOUT_FLAG =
      List.of(
          "startup-taint.cluster-autoscaler.kubernetes.io/",
          "ignore-taint.cluster-autoscaler.kubernetes.io/",
          "node.cloudprovider.kubernetes.io/uninitialized",
          "node.kubernetes.io/not-ready");

  private TaintFlags() {}

  static void note(MachineClass machineClass, AutoscalerConfigBuilder config) {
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
