package io.nodeprime.admin.publish;

import io.nodeprime.admin.manifests.ClassRisks;
import io.nodeprime.model.Effect;
import io.nodeprime.model.MachineClass;
import io.nodeprime.model.PublishedClass;
import io.nodeprime.model.Sync;
import io.nodeprime.model.Taint;
import io.nodeprime.model.node.NodeView;
import io.nodeprime.model.node.OwnedEntry;
import io.nodeprime.source.published.MachinePart;
import io.nodeprime.source.published.Revision;
import io.nodeprime.source.published.Rollout;
import java.io.IOException;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * What one run is to do for one class.
 *
 * @param start the state to write first. Writing it changes no node's revision
 * @param target the revision that nodes are to end on: the next one of {@code start}, or its
 *     current one
 * @param isFirst nothing readable is published
 */
record Publication(Rollout start, Revision target, boolean isFirst, List<String> notes) {
  /** Plans to publish this class over what the cluster has. */
  static Publication of(MachineClass wanted, Optional<Rollout> live, List<NodeView> nodes)
      throws IOException {
    Revision goal = Revision.of(wanted);
    MachinePart machine = MachinePart.of(wanted);
    if (live.isEmpty()) {
      Revision base =
          Revision.of(
              wanted.sync() == Sync.ALWAYS ? harmlessBase(goal.read(), nodes) : goal.read(),
              machine);
      return new Publication(
          base.meansTheSameAs(goal) ? Rollout.of(goal) : Rollout.of(base).staging(goal, false),
          goal,
          true,
          List.of());
    }
    return over(live.get(), goal, machine).withDroppedTaints(live.get());
  }

  private static Publication over(Rollout old, Revision goal, MachinePart machine)
      throws IOException {
    String name = goal.className();
    Optional<MachinePart> before = old.current().machinePart();
    Set<String> fields =
        new TreeSet<>(before.map(machine::changesFrom).orElse(machine.checksums().keySet()));
    if (old.current().read().gates().isEmpty() && goal.read().gates().isPresent()) {
      fields.removeIf(machine::leavesToCluster);
    }
    List<String> notes =
        fields.isEmpty() ? List.of() : List.of(ClassRisks.needsNewMachines(name, fields));
    // A ConfigMap without machine.yaml names no startup taint, yet the policy must allow it.
    Revision current = before.isPresent() ? old.current() : old.current().with(machine);
    if (current.meansTheSameAs(goal)) {
      Revision same = current.standingFor(goal);
      return new Publication(old.with(same, old.next()), same, false, notes);
    }
    Optional<Revision> resumed =
        old.next().filter(goal::meansTheSameAs).map(next -> next.standingFor(goal));
    if (resumed.isPresent()) {
      return new Publication(old.with(current, resumed), resumed.get(), false, notes);
    }
    if (old.next().isPresent() && old.threshold() > 0) {
      throw new IOException(
          "class %s is part way to another revision, %s; first run publish --undo --class %s, or publish that one to its end"
              .formatted(name, old.next().get().id(), name));
    }
    return new Publication(
        old.with(current, Optional.empty()).staging(goal, false), goal, false, notes);
  }

  /**
   * Plans an undo. If an earlier undo was interrupted, this finishes it rather than undoing the
   * undo.
   */
  static Publication undoing(String className, Optional<Rollout> live) throws IOException {
    if (live.isEmpty()) {
      throw new IOException(
          "class " + className + " is not published; check --class and --context");
    }
    Rollout old = live.get();
    if (old.undo()) {
      return new Publication(
          old,
          old.next().orElse(old.current()),
          false,
          old.next().isPresent()
              ? List.of()
              : List.of("class " + className + ": the last change is undone already"));
    }
    if (old.next().isPresent()) {
      Revision current = withStartupTaintsOf(old.next().get(), old.current());
      return new Publication(old.with(current, old.next()), current, false, List.of())
          .withDroppedTaints(old);
    }
    if (old.previous().isEmpty()) {
      throw new IOException(
          "the cluster has no earlier revision of class %s; publish its old file instead"
              .formatted(className));
    }
    Revision earlier = withStartupTaintsOf(old.current(), old.previous().get());
    return new Publication(old.staging(earlier, true), earlier, false, List.of())
        .withDroppedTaints(old);
  }

  /**
   * Records the taints that this drops, because machines with older class files will go on
   * registering with them.
   */
  private Publication withDroppedTaints(Rollout old) {
    return new Publication(start.remembering(old, target), target, isFirst, notes);
  }

  String className() {
    return target.className();
  }

  /** Whether nodes move to the next revision, rather than back from it. */
  boolean isForward() {
    return start.next().filter(next -> next.id().equals(target.id())).isPresent();
  }

  /** Whether any node has yet to move to the target. */
  boolean isPending() {
    return isForward() || (start.next().isPresent() && start.threshold() > 0);
  }

  /** The revision that nodes leave. */
  Revision source() {
    return isForward() ? start.current() : start.next().or(start::previous).orElse(target);
  }

  /** What this does that needs {@code --yes}, each as a clause. */
  List<String> dangers(List<NodeView> nodes) {
    Set<String> dangers = new LinkedHashSet<>(isPending() ? change().dangers(nodes) : List.of());
    if (isForward() && !start.undo()) {
      dangers.addAll(change().lostGates());
    }
    if (isFirst && isFollowed()) {
      PublishedClass goal = target.read();
      nodes.stream()
          .flatMap(node -> OwnedEntry.taintsOn(node).stream())
          .filter(taint -> !goal.taintSlots().contains(taint.slot().toString()))
          .forEach(taint -> dangers.add("drops the taint " + taint.slot()));
    }
    return List.copyOf(dangers);
  }

  Change change() {
    return new Change(source().read(), target.read());
  }

  /** Whether machines of this class follow it after their release. */
  boolean isFollowed() {
    return Stream.of(source(), target)
        .map(Revision::machinePart)
        .anyMatch(part -> part.isEmpty() || part.get().sync() == Sync.ALWAYS);
  }

  /**
   * The revision that a first publication starts from: the goal, but with the taints as the running
   * nodes have them. It adds no NoExecute taint and drops no taint, so that those steps can go in
   * waves.
   */
  private static PublishedClass harmlessBase(PublishedClass goal, List<NodeView> nodes)
      throws IOException {
    Map<Taint.Slot, Taint> taints = new HashMap<>();
    for (Taint taint : goal.taints()) {
      List<NodeView> lacking = lacking(taint, nodes);
      if (taint.effect() != Effect.NO_EXECUTE || lacking.isEmpty()) {
        taints.put(taint.slot(), taint);
      } else if (nodes.stream().anyMatch(node -> OwnedEntry.taintsOn(node).contains(taint))) {
        // Some nodes have the taint and some do not. A base without it would take it off the first,
        // and a base with it would evict pods from all the others at once.
        throw new IOException(
            "class %s is not published, and of its nodes only %s lack its taint %s; drain them, add it with kubectl taint, and publish again"
                .formatted(goal.name(), RolloutNodes.names(lacking), taint));
      }
    }
    nodes.stream()
        .flatMap(node -> OwnedEntry.taintsOn(node).stream())
        .distinct()
        .filter(taint -> !goal.lists(taint) && lacking(taint, nodes).isEmpty())
        .forEach(taint -> taints.putIfAbsent(taint.slot(), taint));
    return goal.withTaints(
        List.copyOf(taints.values()),
        goal.retiredTaints().stream()
            .filter(taint -> lacking(taint, nodes).size() == nodes.size())
            .toList());
  }

  private static List<NodeView> lacking(Taint taint, List<NodeView> nodes) {
    return nodes.stream().filter(node -> !node.taints().contains(taint)).toList();
  }

  /**
   * Adds the undone revision's startup taints to the restored one. Machines may have been made with
   * those, and their agents must still be allowed to remove them.
   */
  private static Revision withStartupTaintsOf(Revision undone, Revision restored) {
    Optional<MachinePart> theirs = undone.machinePart();
    if (theirs.isEmpty()) {
      return restored;
    }
    return restored.with(
        restored.machinePart().orElse(theirs.get()).withStartupTaintsOf(theirs.get()));
  }
}
