package io.nodeprime.admin.autoscaler;

import io.nodeprime.document.Json;
import io.nodeprime.document.Value;
import io.nodeprime.document.Value.Mapping;
import io.nodeprime.model.Check;
import io.nodeprime.model.MachineClass;
import io.nodeprime.model.NodeTemplate;
import io.nodeprime.model.SharingPool;
import io.nodeprime.model.Taint;
import io.nodeprime.model.WellKnown;
import io.nodeprime.problem.BadInputException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A class as the fields of a Karpenter NodePool, which are also a merge patch for one. */
public final class NodePoolFields {
  private NodePoolFields() {}

  /**
   * A patch replaces whole lists, so one serves several NodePools only if theirs come out alike.
   */
  public static AutoscalerConfig of(MachineClass machineClass) {
    List<MachineClass> pools = SharingPool.byPool(machineClass);
    AutoscalerConfig first = ofPool(pools.get(0));
    for (MachineClass other : pools.subList(1, pools.size())) {
      if (!Json.compact(ofPool(other).fields()).equals(Json.compact(first.fields()))) {
        throw new BadInputException(
            other.provenance().template().orElseThrow().location(),
            "spec.template",
            "the NodePools of class %s need different patches; give -c one NodePool at a time"
                .formatted(machineClass.name()));
      }
    }
    return first;
  }

  private static AutoscalerConfig ofPool(MachineClass machineClass) {
    AutoscalerConfigBuilder config = new AutoscalerConfigBuilder(machineClass);
    config.note("Karpenter replaces a pool's nodes when its template changes.");
    Optional<NodeTemplate> given =
        Autoscaler.certain(machineClass).filter(Autoscaler::isKarpenter).map(Autoscaler::template);
    Check registered = new Check.TaintGone(WellKnown.KARPENTER_UNREGISTERED);
    if (given.isEmpty()
        && machineClass.startup().taint().isPresent()
        && machineClass.startup().gates().stream()
            .noneMatch(gate -> gate.check().equals(registered))) {
      config.note(
          "For Karpenter v1, also give the class the initial taint %s:NoExecute and a taintGone gate for it."
              .formatted(WellKnown.KARPENTER_UNREGISTERED));
    }
    Map<String, String> labels =
        labels(machineClass, given.map(NodeTemplate::labels).orElse(Map.of()), config);
    Map<String, List<Map<String, String>>> spec = new LinkedHashMap<>();
    spec.put("taints", list(NewNode.permanentTaints(machineClass)));
    spec.put("startupTaints", list(KarpenterRules.startupTaints(machineClass)));
    // As a patch, an empty list removes what the class no longer has, but also what we never saw.
    if (given.isEmpty()) {
      spec.values().removeIf(List::isEmpty);
      config.note(
          "As a patch, each list replaces the NodePool's own. To keep its entries, give its file to -c too.");
    }
    Mapping template = Value.object("metadata", Map.of("labels", labels)).and("spec", spec);
    return config.finish(Map.of("spec", Map.of("template", template)));
  }

  /** A restricted label that the NodePool has already stays, since its Karpenter must allow it. */
  private static Map<String, String> labels(
      MachineClass machineClass, Map<String, String> declared, AutoscalerConfigBuilder config) {
    Map<String, String> labels = NewNode.labels(machineClass);
    for (String key : List.copyOf(labels.keySet())) {
      if (KarpenterRules.refuses(key) && !declared.containsKey(key)) {
        labels.remove(key);
        config.leaveOutLabel(
            key, "Karpenter may refuse a NodePool with that prefix", "use a prefix of your own");
      }
    }
    if (labels.size() > KarpenterRules.MAX_LABELS) {
      config.warn(
          "there are %d labels and a NodePool takes %d; keep those that pods select"
              .formatted(labels.size(), KarpenterRules.MAX_LABELS));
    }
    return labels;
  }

  static Map<String, String> fields(Taint taint) {
    Map<String, String> fields = taint.fields();
    fields.remove("value", "");
    return fields;
  }

  private static List<Map<String, String>> list(List<Taint> taints) {
    return taints.stream().map(NodePoolFields::fields).toList();
  }
}
