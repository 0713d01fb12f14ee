package io.nodeprime.admin.scheduling;

import io.nodeprime.admin.scheduling.LabelSelector.Requirement;
import io.nodeprime.model.MachineClass;
import io.nodeprime.model.NodeTemplate;
import io.nodeprime.model.Provenance;
import io.nodeprime.model.SharingPool;
import io.nodeprime.model.Startup;
import io.nodeprime.model.Taint;
import io.nodeprime.model.WellKnown;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Any node of one class, as the scheduler sees it.
 *
 * @param complete it has no labels but these, as it is one real Node
 * @param pools if NodePools share the class, a released node of each. This node then has only what
 *     is true of them all
 */
public record ClassNode(
    MachineClass machineClass,
    Map<String, NodeLabel> labels,
    List<NodeTaint> taints,
    boolean complete,
    List<ClassNode> pools) {
  private static final MachineClass BLANK = MachineClass.blank("");

  /** One real Node. */
  public static ClassNode live(Map<String, String> labels, List<NodeTaint> taints) {
    Map<String, NodeLabel> known = new HashMap<>();
    labels.forEach((key, value) -> known.put(key, NodeLabel.of(value)));
    return new ClassNode(BLANK, known, taints, true, List.of());
  }

  /**
   * One real Node without the taints that come and go, which say nothing of where a pod can live.
   */
  public static ClassNode settled(Map<String, String> labels, List<Taint> taints) {
    return live(
        labels,
        taints.stream()
            .filter(
                taint ->
                    !WellKnown.isTemporaryTaint(taint.key())
                        && !taint.equals(Startup.DEFAULT_TAINT)
                        && !taint.equals(Startup.UNHEALTHY_TAINT))
            .map(NodeTaint::of)
            .toList());
  }

  /** A released node. A --label or --taint for one class overrides one given for all classes. */
  public static ClassNode released(MachineClass machineClass, List<NodeFact> facts) {
    if (machineClass.provenance().sharingPools().isEmpty()) {
      return ofPool(machineClass, facts);
    }
    List<ClassNode> pools =
        SharingPool.byPool(machineClass).stream().map(pool -> ofPool(pool, facts)).toList();
    Map<String, NodeLabel> labels = new HashMap<>();
    List<NodeTaint> taints = new ArrayList<>(pools.get(0).taints);
    for (ClassNode pool : pools) {
      taints.retainAll(pool.taints);
      pool.labels.forEach(
          (key, label) -> {
            boolean common = pools.stream().allMatch(other -> other.label(key).equals(label));
            labels.put(key, common ? label : NodeLabel.UNKNOWN);
          });
    }
    return new ClassNode(machineClass, labels, taints, false, pools);
  }

  private static ClassNode ofPool(MachineClass machineClass, List<NodeFact> facts) {
    Map<String, NodeLabel> labels = new HashMap<>();
    Provenance provenance = machineClass.provenance();
    for (Map.Entry<String, Optional<String>> label : provenance.ownerLabels().entrySet()) {
      if (label.getValue().isPresent() || RuntimeLabels.of(label.getKey()).present() == Truth.NO) {
        labels.put(label.getKey(), label.getValue().map(NodeLabel::of).orElse(NodeLabel.UNKNOWN));
      }
    }
    for (Map.Entry<String, String> label : machineClass.allLabels().entrySet()) {
      boolean varies = provenance.isPerInstance(Provenance.Entry.label(label.getKey()));
      labels.put(label.getKey(), varies ? NodeLabel.ANY_VALUE : NodeLabel.of(label.getValue()));
    }
    GateLabels awaited = new GateLabels(machineClass);
    for (String key : awaited.keys()) {
      // A gate that takes any value says nothing new of a label whose value the pool fixes.
      if (awaited.value(key).isPresent() || !isFixedByOwner(key, machineClass)) {
        labels.put(key, awaited.released(key));
      }
    }
    labels.put(MachineClass.CLASS_LABEL, NodeLabel.of(machineClass.name()));
    ClassNode node =
        new ClassNode(machineClass, labels, List.of(), false, List.of())
            .with(machineClass.taints())
            .with(provenance.template().map(NodeTemplate::ownerTaints).orElse(List.of()));
    for (NodeFact fact :
        facts.stream().sorted(Comparator.comparing(f -> f.className().isPresent())).toList()) {
      node = fact.applyTo(node);
    }
    return node;
  }

  public String name() {
    return machineClass.name();
  }

  /** A released node of each pool that has this class. */
  public List<ClassNode> byPool() {
    return pools.isEmpty() ? List.of(this) : pools;
  }

  /**
   * This released node while it waited, when a label that a gate waits for may have been missing.
   */
  public ClassNode waiting() {
    ClassNode node = with(machineClass.startupTaints());
    for (String key : new GateLabels(machineClass).keys()) {
      if (!isFixedByOwner(key, machineClass)) {
        node = node.withLabel(key, GateLabels.beforeRelease(key, machineClass));
      }
    }
    return node;
  }

  /**
   * A node that was released as {@code old} and now has this class. Initial labels and those that
   * gates wait for belong to a node's start, so on this one they are as they were.
   */
  public ClassNode runningSince(ClassNode old) {
    Set<String> keys = new HashSet<>();
    for (MachineClass each : List.of(machineClass, old.machineClass)) {
      keys.addAll(each.initialLabels().keySet());
      keys.addAll(new GateLabels(each).keys());
    }
    keys.removeAll(machineClass.labels().keySet());
    ClassNode node = this;
    for (String key : keys) {
      node = node.withLabel(key, old.label(key));
    }
    return node;
  }

  private static boolean isFixedByOwner(String key, MachineClass machineClass) {
    return machineClass.provenance().ownerLabels().getOrDefault(key, Optional.empty()).isPresent();
  }

  NodeLabel label(String key) {
    NodeLabel known = labels.getOrDefault(key, labels.get(RuntimeLabels.currentName(key)));
    return known != null ? known : complete ? NodeLabel.ABSENT : RuntimeLabels.of(key);
  }

  public Truth meets(Requirement requirement) {
    return requirement.matches(label(requirement.key()));
  }

  /**
   * Whether it may take a pod on the node to give it this label. So it is for a label of hardware
   * discovery, and for one that the user says may be there and whose source we do not know.
   */
  public boolean getsFromAPod(String key) {
    if (machineClass.allLabels().containsKey(key)
        || machineClass.provenance().ownerLabels().containsKey(key)) {
      return false;
    }
    return RuntimeLabels.isDiscovered(key)
        || (label(key).present() == Truth.MAYBE && RuntimeLabels.of(key).present() == Truth.NO);
  }

  /** This node before it has got these labels. */
  public ClassNode without(List<String> keys) {
    ClassNode node = this;
    for (String key : keys) {
      node = node.withLabel(key, NodeLabel.ABSENT);
    }
    return node;
  }

  /** This node with more of its class's taints. */
  public ClassNode with(List<Taint> more) {
    ClassNode node = this;
    for (Taint taint : more) {
      node = node.withTaint(NodeTaint.of(taint, machineClass));
    }
    return node;
  }

  ClassNode withValuesAsRead() {
    ClassNode node = this;
    Map<String, String> read = machineClass.allLabels();
    read.keySet().removeAll(new GateLabels(machineClass).keys());
    for (Map.Entry<String, String> label : read.entrySet()) {
      node = node.withLabel(label.getKey(), NodeLabel.of(label.getValue()));
    }
    for (Taint taint : machineClass.taints()) {
      node = node.withTaint(NodeTaint.of(taint));
    }
    return node;
  }

  /** Cannot override a value that the class sets, or --label could hide a change to the class. */
  ClassNode withLabel(String key, NodeLabel label) {
    if (key.equals(MachineClass.CLASS_LABEL)
        || (machineClass.labels().containsKey(key)
            && !machineClass.provenance().isPerInstance(Provenance.Entry.label(key)))) {
      return this;
    }
    Map<String, NodeLabel> all = new HashMap<>(labels);
    all.put(key, label);
    return new ClassNode(machineClass, all, taints, complete, List.of());
  }

  /** As with labels, a value that the class fixes stays. */
  public ClassNode withTaint(NodeTaint taint) {
    NodeTaint kept =
        machineClass.taints().stream()
            .map(own -> NodeTaint.of(own, machineClass))
            .filter(own -> own.sharesSlotWith(taint) && own.value().isPresent())
            .findFirst()
            .orElse(taint);
    List<NodeTaint> all = new ArrayList<>(taints);
    all.removeIf(taint::sharesSlotWith);
    all.add(kept);
    return new ClassNode(machineClass, labels, all, complete, List.of());
  }
}
