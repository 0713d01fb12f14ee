package io.nodeprime.model.node;

import java.util.List;

/** The types of our conditions on a Node. */
public final class Conditions {
  /** True once the node is released. Its message says what the node waits for. */
  public static final String READY = "NodeprimeReady";

  /** True while the node is held, for controllers that replace machines. Else False or absent. */
  public static final String HELD = "NodeprimeHeld";

  /** False while a gate fails after release. Absent unless a gate has been checked then. */
  public static final String HEALTHY = "NodeprimeHealthy";

  public static final List<String> ALL = List.of(READY, HELD, HEALTHY);

  /** What stands between the parts of a message. */
  public static final String SEPARATOR = " | ";

  /** The reason by which the condition of {@code onHeld} is known for ours, whatever its type. */
  private static final String ON_HELD_REASON = "NodeprimeHeld";

  private Conditions() {}

  public static NodeCondition ofOnHeld(String type, String message) {
    return new NodeCondition(type, "False", ON_HELD_REASON, message);
  }

  public static boolean isOfOnHeld(NodeCondition condition) {
    return condition.reason().equals(ON_HELD_REASON);
  }
}
