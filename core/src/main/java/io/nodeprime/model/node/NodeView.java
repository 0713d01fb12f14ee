package io.nodeprime.model.node;

import io.nodeprime.document.Value;
import io.nodeprime.model.Names;
import io.nodeprime.model.Provenance;
import io.nodeprime.model.Taint;
import io.nodeprime.model.WellKnown;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.zip.CRC32C;

/**
 * One version of a Node.
 *
 * @param annotations as {@link #kept}
 * @param taints in the Node's own order
 * @param taintTimes the timeAdded of the taints that have one, which a write must hand back
 * @param bootId the boot that the kubelet's last status came from; empty before the first
 */
public record NodeView(
    String name,
    String uid,
    String resourceVersion,
    Instant created,
    Map<String, String> labels,
    Map<String, String> annotations,
    List<Taint> taints,
    Map<Taint, String> taintTimes,
    Map<String, NodeCondition> conditions,
    Map<String, String> allocatable,
    String bootId) {

  /** What {@link #of} reads. */
  public static final List<String> FIELDS =
      List.of(
          "metadata/uid",
          "metadata/creationTimestamp",
          "metadata/labels",
          "metadata/annotations",
          "spec/taints",
          "status/conditions",
          "status/allocatable",
          "status/nodeInfo/bootID");

  private static final int LONGEST_KEPT = 1024;

  public static NodeView of(Value node) {
    Map<String, String> annotations = node.stringMap("metadata", "annotations");
    annotations.replaceAll(NodeView::kept);
    List<Taint> taints = new ArrayList<>();
    Map<Taint, String> times = new HashMap<>();
    for (Value item : node.list("spec", "taints")) {
      Taint taint = Taint.ofFields(item::string);
      taints.add(taint);
      item.textAt("timeAdded").ifPresent(time -> times.put(taint, time));
    }
    Map<String, NodeCondition> conditions = new HashMap<>();
    for (Value item : node.list("status", "conditions")) {
      conditions.put(
          item.string("type"),
          new NodeCondition(
              item.string("type"),
              item.string("status"),
              item.string("reason"),
              item.string("message")));
    }
    return new NodeView(
        node.string("metadata", "name"),
        node.string("metadata", "uid"),
        node.string("metadata", "resourceVersion"),
        node.time("metadata", "creationTimestamp").orElse(Instant.EPOCH),
        node.stringMap("metadata", "labels"),
        annotations,
        taints,
        times,
        conditions,
        node.stringMap("status", "allocatable"),
        node.string("status", "nodeInfo", "bootID"));
  }

  /** As it would be with other labels and taints. */
  public NodeView with(Map<String, String> otherLabels, List<Taint> otherTaints) {
    return new NodeView(
        name,
        uid,
        resourceVersion,
        created,
        otherLabels,
        annotations,
        otherTaints,
        taintTimes,
        conditions,
        allocatable,
        bootId);
  }

  /** Its labels, annotations and taints, in a new map. */
  public Map<Provenance.Entry, String> entries() {
    return Provenance.Entry.all(labels, annotations, taints);
  }

  /** Whether it has this label, annotation or taint with this value. */
  public boolean has(Provenance.Entry entry, String value) {
    return switch (entry.kind()) {
      case LABEL -> value.equals(labels.get(entry.key()));
      case ANNOTATION ->
          value.equals(annotations.get(entry.key()))
              || kept(entry.key(), value).equals(annotations.get(entry.key()));
      default -> taints.contains(entry.asTaint(value));
    };
  }

  public List<Taint> taintsIn(Set<Taint.Slot> slots) {
    return taints.stream().filter(taint -> slots.contains(taint.slot())).toList();
  }

  public Optional<NodeCondition> condition(String type) {
    return Optional.ofNullable(conditions.get(type));
  }

  /** Whether it has this condition with this status. */
  public boolean hasCondition(String type, String status) {
    return condition(type).filter(found -> found.status().equals(status)).isPresent();
  }

  /** An annotation's value, or the empty text. */
  public String annotation(String key) {
    return annotations.getOrDefault(key, "");
  }

  /**
   * What a view keeps of an annotation: only a checksum, if it is long and we do no more than
   * compare it.
   */
  public static String kept(String key, String value) {
    if (value.length() <= LONGEST_KEPT
        || key.startsWith(Names.OWN_PREFIX)
        || WellKnown.isOwnersRecord(key)) {
      return value;
    }
    CRC32C sum = new CRC32C();
    sum.update(value.getBytes(StandardCharsets.UTF_8));
    return value.length() + " characters, " + value.hashCode() + " " + sum.getValue();
  }

  /** Whether {@link #kept} has put this in place of a value. */
  public static boolean isChecksum(String value) {
    return value.matches("\\d+ characters, -?\\d+ \\d+");
  }
}
