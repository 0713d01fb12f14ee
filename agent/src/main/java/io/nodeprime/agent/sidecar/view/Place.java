package io.nodeprime.agent.sidecar.view;

import io.nodeprime.document.Value;
import io.nodeprime.model.MachineClass;
import io.nodeprime.model.node.NodeView;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/**
 * One numbered place of a class's brake, which is a ConfigMap. templates/manifests/brake.yaml.ftl
 * has the rules for it.
 *
 * @param holder the UID of the Node, and for {@code onHeld} the boot too
 * @param time when {@code onHeld} fired; empty in a place for the taint
 * @param version "" for a place that has yet to be created; likewise {@code uid}
 */
public record Place(
    String className,
    String name,
    String node,
    String holder,
    Optional<Instant> time,
    String uid,
    String version) {
  /** What {@link #of} reads. */
  public static final List<String> FIELDS =
      List.of("metadata/uid", "data/node", "data/holder", "data/time");

  /** What a place allows. Each use has {@code maxUnhealthy} places. */
  public enum Use {
    TAINT,
    HELD;

    /** How the names of a class's places start. The number follows. */
    public String prefix(String className) {
      return className + "." + name().toLowerCase(Locale.ROOT) + "-";
    }
  }

  public static Place of(String className, Value map) {
    return new Place(
        className,
        map.string("metadata", "name"),
        map.string("data", "node"),
        map.string("data", "holder"),
        map.time("data", "time"),
        map.string("metadata", "uid"),
        map.string("metadata", "resourceVersion"));
  }

  public boolean isFor(Use use) {
    return name.startsWith(use.prefix(className));
  }

  /** Whether it is this Node's place for the taint. */
  public boolean letsTaint(NodeView other) {
    return isFor(Use.TAINT) && node.equals(other.name()) && holder.equals(other.uid());
  }

  /**
   * The ConfigMap. The garbage collector deletes a place for the taint along with its Node, while
   * one for {@code onHeld} outlives it.
   */
  public Value body() {
    Value.Mapping metadata =
        Value.object("name", name).and("labels", Map.of(MachineClass.CLASS_LABEL, className));
    Value.Mapping data = Value.object("node", node).and("holder", holder);
    if (time.isPresent()) {
      metadata = metadata.and("resourceVersion", version);
      data = data.and("time", time.get());
    } else {
      metadata =
          metadata.and(
              "ownerReferences",
              List.of(Map.of("apiVersion", "v1", "kind", "Node", "name", node, "uid", holder)));
    }
    return Value.object("metadata", metadata).and("data", data);
  }
}
