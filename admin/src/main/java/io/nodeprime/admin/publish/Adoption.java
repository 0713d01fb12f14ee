package io.nodeprime.admin.publish;

import io.nodeprime.admin.cluster.ClusterReader;
import io.nodeprime.agent.sidecar.decision.PodDuty;
import io.nodeprime.model.Delegate;
import io.nodeprime.model.MachineClass;
import io.nodeprime.model.PodAgent;
import io.nodeprime.model.Provenance.Entry;
import io.nodeprime.model.PublishedClass;
import io.nodeprime.model.Startup;
import io.nodeprime.model.Taint;
import io.nodeprime.model.node.NodePatch;
import io.nodeprime.model.node.NodeView;
import io.nodeprime.model.node.OwnedEntry;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Which Nodes a run is about, and how it gives a running one its class. A class with {@code agent:
 * Pod} adopts the Nodes that it selects and that have no class, and those of its own that no pod
 * has served and that lack a NoExecute taint. One that waits with the startup taint is a new node,
 * which its pod claims.
 */
final class Adoption {
  private final String className;
  private final PublishedClass target;
  private final Set<Taint.Slot> startupSlots;

  Adoption(Publication publication) {
    target = publication.target().read();
    className = publication.className();
    startupSlots =
        Startup.slots(Optional.empty(), publication.start().startupTaints(), target.taints());
  }

  static boolean hasClass(NodeView node) {
    return node.labels().containsKey(MachineClass.CLASS_LABEL);
  }

  /** Whether one of {@link #nodes} has yet to be adopted. */
  static boolean isDue(NodeView node, PublishedClass target) {
    return target
        .pod()
        .filter(pod -> !hasClass(node) || lacksConsent(node, pod, target))
        .isPresent();
  }

  private static boolean lacksConsent(NodeView node, PodAgent pod, PublishedClass target) {
    return PodDuty.needsConsent(node, target)
        && node.taintsIn(
                Startup.slots(pod.startup().taint().map(Taint::slot), List.of(), List.of()))
            .isEmpty();
  }

  /** The class's Nodes, and those that it has yet to adopt. */
  List<NodeView> nodes(ClusterReader cluster) {
    // In this order, a Node that gets its label between the two lists is not missed.
    List<NodeView> others = candidates(selected(cluster));
    return plus(cluster.nodesOf(className), others);
  }

  /** The Nodes that the class's nodeSelector matches, whatever their class. */
  List<NodeView> selected(ClusterReader cluster) {
    return target.pod().map(cluster::nodesOf).orElse(List.of());
  }

  List<NodeView> candidates(List<NodeView> selected) {
    return selected.stream().filter(this::takes).toList();
  }

  /** The class's Nodes, and then the candidates that are not among them. */
  static List<NodeView> plus(List<NodeView> members, List<NodeView> candidates) {
    Map<String, NodeView> all = new LinkedHashMap<>();
    Stream.concat(members.stream(), candidates.stream())
        .forEach(node -> all.putIfAbsent(node.name(), node));
    return List.copyOf(all.values());
  }

  /** Whether it is one of {@link #nodes}. */
  boolean covers(NodeView node) {
    return className.equals(node.labels().get(MachineClass.CLASS_LABEL)) || takes(node);
  }

  private boolean takes(NodeView node) {
    return !hasClass(node)
        && target.pod().filter(agent -> agent.selects(node.labels())).isPresent()
        && node.taintsIn(startupSlots).isEmpty();
  }

  /**
   * Gives the Node the class's label and permanent taints, and leaves the rest to its pod. The
   * taints are recorded as ours, so that they can go even if the class drops them before a pod
   * runs.
   */
  NodePatch patch(NodeEdit edit) {
    NodeView node = edit.node();
    if (!covers(node) || !isDue(node, target)) {
      return new NodePatch(Map.of(), Map.of(), Optional.empty(), List.of());
    }
    List<Taint> added = Entry.taintsOf(edit.set());
    List<Taint> taints = new ArrayList<>(node.taints());
    Set<OwnedEntry> owned = OwnedEntry.on(node);
    for (Taint taint : added) {
      taints.removeIf(other -> other.slot().equals(taint.slot()));
      taints.add(taint);
      owned.add(OwnedEntry.taint(taint));
    }
    String record = owned.stream().map(OwnedEntry::text).sorted().collect(Collectors.joining(" "));
    return new NodePatch(
        Map.of(MachineClass.CLASS_LABEL, Optional.of(className)),
        added.isEmpty() ? Map.of() : Map.of(Delegate.OWNED, Optional.of(record)),
        Optional.of(taints),
        List.of());
  }
}
