package io.nodeprime.admin.scheduling;

import io.nodeprime.model.Check;
import io.nodeprime.model.Gate;
import io.nodeprime.model.MachineClass;
import io.nodeprime.model.Provenance.Entry;
import io.nodeprime.model.Startup.OnTimeout;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** What the {@code label} gates of a class say of the labels of its nodes. */
public final class GateLabels {
  private final Map<String, NodeLabel> atRelease = new HashMap<>();

  public GateLabels(MachineClass machineClass) {
    for (Gate gate : machineClass.startup().allGates()) {
      if (gate.check() instanceof Check.Label label && isAwaited(label, machineClass)) {
        NodeLabel known;
        if (machineClass.startup().onTimeoutOf(gate) == OnTimeout.RELEASE) {
          known = beforeRelease(label.key(), machineClass);
        } else if (machineClass.provenance().isPerInstance(Entry.gate(gate))) {
          known = NodeLabel.ANY_VALUE;
        } else {
          known = label.value().map(NodeLabel::of).orElse(NodeLabel.ANY_VALUE);
        }
        atRelease.merge(label.key(), known, GateLabels::moreExact);
      }
    }
  }

  /** The labels that someone else sets or changes while the node waits. */
  public Set<String> keys() {
    return atRelease.keySet();
  }

  /** The value that every node has for one of these keys as it is released. */
  public Optional<String> value(String key) {
    return released(key).value();
  }

  NodeLabel released(String key) {
    return atRelease.getOrDefault(key, NodeLabel.UNKNOWN);
  }

  /** One of these labels on a node whose gate may or may not have passed. */
  static NodeLabel beforeRelease(String key, MachineClass machineClass) {
    return machineClass.initialLabels().containsKey(key) ? NodeLabel.ANY_VALUE : NodeLabel.UNKNOWN;
  }

  /** False if the class keeps the label itself, or starts the node with what the gate asks for. */
  private static boolean isAwaited(Check.Label label, MachineClass machineClass) {
    String initial = machineClass.initialLabels().get(label.key());
    return !machineClass.labels().containsKey(label.key())
        && !label.key().equals(MachineClass.CLASS_LABEL)
        && (initial == null || !label.value().orElse(initial).equals(initial));
  }

  private static NodeLabel moreExact(NodeLabel one, NodeLabel other) {
    return other.value().isPresent() || one.present() != Truth.YES ? other : one;
  }
}
