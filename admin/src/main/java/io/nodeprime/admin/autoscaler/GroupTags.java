package io.nodeprime.admin.autoscaler;

import io.nodeprime.admin.scheduling.NodeTaint;
import io.nodeprime.document.Value;
import io.nodeprime.model.Effect;
import io.nodeprime.model.MachineClass;
import io.nodeprime.model.Names;
import io.nodeprime.model.NodeTemplate;
import io.nodeprime.model.Provenance.Entry;
import io.nodeprime.model.Taint;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** A class as the tags that Cluster Autoscaler reads on an AWS Auto Scaling group. */
public final class GroupTags {
  static final String LABEL = NodeTemplate.TAG + "label/";
  static final String TAINT = NodeTemplate.TAG + "taint/";
  private static final String RESOURCE = NodeTemplate.TAG + "resources/";

  private static final int MAX_KEY = 128;
  private static final int MAX_TAGS = 50;
  private static final int MAX_TAGS_IN_A_CALL = 25;
  private static final String TOO_LONG =
      "its tag's key would be over AWS's " + MAX_KEY + " characters";

  /** Cluster Autoscaler has its own figure for these, and a tag would replace it by a minimum. */
  private static final Set<String> KNOWN_RESOURCES = Set.of("cpu", "memory", "pods");

  private final AutoscalerConfig.Builder config;
  private final Map<String, String> tags = new TreeMap<>();

  private GroupTags(MachineClass machineClass) {
    config = new AutoscalerConfig.Builder(machineClass);
    ClusterAutoscaler.noteTaintFlags(machineClass, config);
    Registration.note(machineClass, config);
    Map<String, String> labels = NewNode.releasedLabels(machineClass);
    ClusterAutoscaler.addGpuLabel(ClusterAutoscaler.AWS_GPU_LABEL, labels, machineClass, config);
    labels.forEach(this::label);
    // A key has one tag, so an effect that keeps pods off goes first.
    NewNode.permanentTaints(machineClass).stream()
        .sorted(Comparator.comparing(taint -> taint.effect() == Effect.PREFER_NO_SCHEDULE))
        .forEach(this::taint);
    config.resources().forEach(this::resource);
    for (String driver : config.draDevices().keySet()) {
      config.warn(
          "the DRA driver %s is left out, as no tag describes devices; keep the group's minimum size above 0"
              .formatted(driver));
    }
  }

  /**
   * The tags as a mapping of keys to values.
   *
   * @param group if present, they are instead the input of CreateOrUpdateTags for this group
   */
  public static AutoscalerConfig of(MachineClass machineClass, Optional<String> group) {
    return new GroupTags(machineClass).finish(group);
  }

  static String value(Taint taint) {
    return taint.value() + ":" + taint.effect();
  }

  private void label(String key, String value) {
    if ((LABEL + key).length() > MAX_KEY) {
      config.leaveOutLabel(key, TOO_LONG, "shorten the key to " + (MAX_KEY - LABEL.length()));
    } else {
      tags.put(LABEL + key, value);
    }
  }

  private void taint(Taint taint) {
    String key = TAINT + taint.key();
    String leftOut =
        "the taint %s is left out, as %s, so nodes may be launched for pods that it keeps off; %s";
    if (key.length() > MAX_KEY) {
      config.warn(
          Entry.taint(taint),
          leftOut.formatted(
              taint.slot(), TOO_LONG, "shorten the key to " + (MAX_KEY - TAINT.length())));
    } else if (tags.putIfAbsent(key, value(taint)) != null
        && taint.effect() != Effect.PREFER_NO_SCHEDULE) {
      config.warn(
          Entry.taint(taint),
          leftOut.formatted(
              taint.slot(),
              "a group has one tag for each key",
              "give each effect a key of its own"));
    }
  }

  private void resource(String name, BigDecimal least) {
    boolean counted = least.compareTo(BigDecimal.ONE) > 0;
    if (name.equals(ClusterAutoscaler.NVIDIA) && !counted) {
      config.note(
          "There is no tag for "
              + name
              + ": Cluster Autoscaler takes the count from the instance type.");
    } else if ((RESOURCE + name).length() > MAX_KEY) {
      config.warn(
          "the resource %s is left out, as %s; keep the group's minimum size above 0"
              .formatted(name, TOO_LONG));
    } else if (!KNOWN_RESOURCES.contains(name)) {
      config.amount(tags, RESOURCE + name, name, least);
    }
  }

  private AutoscalerConfig finish(Optional<String> group) {
    if (tags.size() > MAX_TAGS) {
      config.warn(
          "there are %d tags and a group takes %d in all; keep the taints, and the labels that pods select"
              .formatted(tags.size(), MAX_TAGS));
    } else if (group.isPresent() && tags.size() > MAX_TAGS_IN_A_CALL) {
      config.warn(
          "there are %d tags and AWS takes %d in one call; send the list in two parts"
              .formatted(tags.size(), MAX_TAGS_IN_A_CALL));
    }
    return config.finish(group.isEmpty() ? tags : Map.of("Tags", request(group.get())));
  }

  private List<Value.Mapping> request(String group) {
    return tags.entrySet().stream()
        .map(
            tag ->
                Value.object("ResourceId", group)
                    .and("ResourceType", "auto-scaling-group")
                    .and("Key", tag.getKey())
                    .and("Value", tag.getValue())
                    .and("PropagateAtLaunch", false))
        .toList();
  }

  /**
   * The taints in a group's tags whose key or value no Node can have. Cluster Autoscaler checks
   * only the effect, so it expects them all the same.
   */
  static List<NodeTaint> mistypedTaints(NodeTemplate template) {
    List<NodeTaint> found = new ArrayList<>();
    for (Map.Entry<String, String> tag : new TreeMap<>(template.hints()).entrySet()) {
      String[] parts = tag.getValue().split(":", 2);
      boolean placeholder = (tag.getKey() + tag.getValue()).matches(".*[${].*");
      if (tag.getKey().startsWith(TAINT) && parts.length == 2 && !placeholder) {
        String key = tag.getKey().substring(TAINT.length());
        if (Names.keyProblem(key).isPresent() || Names.valueProblem(parts[0]).isPresent()) {
          Effect.named(parts[1])
              .ifPresent(effect -> found.add(new NodeTaint(key, Optional.of(parts[0]), effect)));
        }
      }
    }
    return found;
  }
}
