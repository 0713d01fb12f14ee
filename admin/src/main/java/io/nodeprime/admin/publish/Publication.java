package io.nodeprime.admin.publish;

import io.nodeprime.admin.manifests.ClassRisks;
import io.nodeprime.model.MachineClass;
import io.nodeprime.model.Names;
import io.nodeprime.model.PublishedClass;
import io.nodeprime.model.node.NodeView;
import io.nodeprime.source.published.MachinePart;
import io.nodeprime.source.published.PublishedClasses;
import io.nodeprime.source.published.Revision;
import io.nodeprime.source.published.Rollout;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;

/**
 * What one run is to do for one class.
 *
 * @param start the state to write first. Unless this is a first publication, writing it changes no
 *     node's revision
 * @param target the revision that nodes are to end on: the next one of {@code start}, or its
 *     current one
 * @param isFirst nothing readable is published
 */
record Publication(Rollout start, Revision target, boolean isFirst, List<String> notes) {
  /** Plans to publish this class over what the cluster has. */
  static Publication of(MachineClass wanted, Optional<Rollout> live, List<NodeView> nodes)
      throws IOException {
    Revision goal = Revision.of(wanted);
    if (live.isPresent()) {
      return over(live.get(), goal, MachinePart.of(wanted)).withDroppedTaints(live.get());
    }
    Rollout start =
        FirstRevision.before(goal, nodes)
            .map(base -> Rollout.of(base).staging(goal, false))
            .orElse(Rollout.of(goal));
    return new Publication(start, goal, true, List.of()).withDroppedTaints(start);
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
    if (old.current().read().pod().isPresent()) {
      fields.add("agent");
    }
    List<String> notes =
        fields.isEmpty() || goal.read().pod().isPresent()
            ? List.of()
            : List.of(ClassRisks.needsNewMachines(name, fields));
    // A ConfigMap without machine.yaml names no startup taint, yet the policy must allow it.
    Revision current = before.isPresent() ? old.current() : old.current().with(machine);
    boolean partWay = old.next().isPresent() && old.threshold() > 0;
    Revision target = goal;
    if (current.meansTheSameAs(goal)) {
      target = current.standingFor(goal);
      // A change that only machines' files can bring is staged too, so that an undo takes back that
      // change and not the one before it.
      if (partWay || current.machinePart().equals(Optional.of(machine))) {
        return new Publication(old.with(target, old.next()), target, false, notes);
      }
    }
    Optional<Revision> resumed =
        old.next().filter(goal::meansTheSameAs).map(next -> next.standingFor(goal));
    if (resumed.isPresent()) {
      return new Publication(old.with(current, resumed), resumed.get(), false, notes);
    }
    if (partWay) {
      throw new IOException(
          "class %s is part way to another revision, %s; first run publish --undo --class %s, or publish that one to its end with the files and the release that began it"
              .formatted(name, old.next().orElseThrow().id(), name));
    }
    return new Publication(
        old.with(current, Optional.empty()).staging(target, false), target, false, notes);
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

  /** With running Nodes to adopt, which no pod may take before their wave. */
  Publication adopting() {
    return new Publication(start.withAdopting(true), target, isFirst, notes);
  }

  String className() {
    return target.className();
  }

  /** Whether nodes move to the next revision, rather than back from it. */
  boolean isForward() {
    return start.next().equals(Optional.of(target));
  }

  /** Whether this takes back an earlier change. */
  boolean isUndo() {
    return start.undo() == isForward();
  }

  /** Whether any node has yet to move to the target. */
  boolean isPending() {
    return isForward() || (start.next().isPresent() && start.threshold() > 0);
  }

  /**
   * Whether the agents may not have found the class yet. Until they have, they report no revision,
   * and so do not show whether they will follow it.
   */
  boolean isNewToAgents() {
    return isFirst || (FirstRevision.is(start.current()) && isForward() && start.threshold() == 0);
  }

  /** The revision that nodes leave. */
  Revision source() {
    return isForward() ? start.current() : start.next().orElse(target);
  }

  Change change() {
    return new Change(source().read(), target.read());
  }

  /** The change for a Node that had nothing of the class. */
  Change fromNothing() {
    return new Change(PublishedClasses.read(className(), "format: 1"), target.read());
  }

  /** How long after the canary any harm to it will have shown. */
  Duration timeToSeeHarm() {
    Duration adopted = start.adopting() ? fromNothing().timeToSeeHarm() : Duration.ZERO;
    return Collections.max(List.of(adopted, change().timeToSeeHarm()));
  }

  /** Gives what this revision would do to a Node. */
  Function<NodeView, NodeEdit> editsFor(Revision revision) {
    PublishedClass to = revision.read();
    Map<String, PublishedClass> byId = new HashMap<>();
    start.inForce().forEach(each -> byId.put(each.id(), each.read()));
    Optional<PublishedClass> usual =
        isNewToAgents() ? Optional.empty() : Optional.of(source().read());
    return node -> {
      String id = node.annotation(Names.REVISION);
      Optional<PublishedClass> from = id.isEmpty() ? usual : Optional.ofNullable(byId.get(id));
      boolean adopted = Adoption.isDue(node, to);
      return NodeEdit.of(node, adopted ? Optional.empty() : from, to, start.dropped());
    };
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
