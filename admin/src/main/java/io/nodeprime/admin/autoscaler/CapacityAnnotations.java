package io.nodeprime.admin.autoscaler;

import io.nodeprime.document.Value;
import io.nodeprime.model.MachineClass;
import io.nodeprime.model.Names;
import io.nodeprime.model.NodeTemplate;
import io.nodeprime.model.NodeTemplate.Owner;
import io.nodeprime.model.Taint;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * A class as the annotations that Cluster Autoscaler reads on a Cluster API MachineDeployment, and
 * its {@code minReadySeconds}, in the form of a merge patch.
 */
public final class CapacityAnnotations {
  static final String LABELS = NodeTemplate.CAPACITY + "labels";
  static final String TAINTS = NodeTemplate.CAPACITY + "taints";
  private static final String GPU_TYPE = NodeTemplate.CAPACITY + "gpu-type";
  private static final String DRA_DRIVER = NodeTemplate.CAPACITY + "dra-driver";
  private static final String GPU_COUNT = NodeTemplate.CAPACITY + "gpu-count";
  private static final String CPU = NodeTemplate.CAPACITY + "cpu";
  private static final String MEMORY = NodeTemplate.CAPACITY + "memory";

  private CapacityAnnotations() {}

  public static AutoscalerConfig of(MachineClass machineClass) {
    AutoscalerConfigBuilder config = new AutoscalerConfigBuilder(machineClass);
    TaintFlags.note(machineClass, config);
    if (config.hint(CPU).isEmpty() || config.hint(MEMORY).isEmpty()) {
      config.note(
          "Unless the machine template reports status.capacity, also set "
              + CPU
              + " and "
              + MEMORY
              + ".");
    }
    // Each annotation is replaced whole, so it repeats what the pool has beyond the class.
    Optional<NodeTemplate> given =
        machineClass
            .provenance()
            .template()
            .filter(template -> template.owner() == Owner.CLUSTER_API);
    Map<String, String> labels = new TreeMap<>(given.map(NodeTemplate::labels).orElse(Map.of()));
    labels.entrySet().removeIf(label -> Names.keyProblem(label.getKey()).isPresent());
    labels.putAll(NewNode.releasedLabels(machineClass));
    GpuLabel.add(GpuLabel.CLUSTER_API, labels, machineClass, config);
    List<Taint> taints = new ArrayList<>(given.map(NodeTemplate::taints).orElse(List.of()));
    taints.removeIf(
        taint ->
            NewNode.hasSlot(machineClass.registrationTaints(), taint)
                || NewNode.hasSlot(machineClass.retiredTaints(), taint));
    taints.addAll(NewNode.permanentTaints(machineClass));

    Map<String, String> annotations = new TreeMap<>();
    annotations.put(LABELS, labelList(labels));
    if (!taints.isEmpty() || config.hint(TAINTS).isPresent()) {
      annotations.put(
          TAINTS, taints.stream().sorted().map(Taint::toString).collect(Collectors.joining(",")));
    }
    addDevice(annotations, config);
    Value.Mapping patch = Value.object("metadata", Map.of("annotations", annotations));
    return config.finish(RollingUpdate.addedTo(patch, machineClass, config));
  }

  static String labelList(Map<String, String> labels) {
    return labels.entrySet().stream()
        .map(label -> label.getKey() + "=" + label.getValue())
        .collect(Collectors.joining(","));
  }

  /** The annotations have room for one extended resource or DRA driver, be it a GPU or not. */
  private static void addDevice(Map<String, String> annotations, AutoscalerConfigBuilder config) {
    Map<String, BigDecimal> drivers = config.draDevices();
    Map<String, BigDecimal> devices = config.resources();
    devices.keySet().removeIf(name -> !name.contains("/"));
    devices.putAll(drivers);
    Optional<String> chosen =
        config
            .hint(GPU_TYPE)
            .or(() -> config.hint(DRA_DRIVER))
            .or(
                () ->
                    devices.keySet().stream()
                        .min(Comparator.comparing(name -> !name.contains("gpu"))));
    devices.forEach(
        (name, least) -> {
          if (chosen.equals(Optional.of(name))) {
            annotations.put(drivers.containsKey(name) ? DRA_DRIVER : GPU_TYPE, name);
            config.amount(annotations, GPU_COUNT, name, least);
          } else {
            config.warn(
                "%s is left out, as the annotations hold one kind of device; if pods ask for it, keep the pool's minimum size above 0"
                    .formatted(name));
          }
        });
  }
}
