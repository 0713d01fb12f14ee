package io.nodeprime.admin.fleet;

import io.nodeprime.admin.scheduling.NodeTaint;
import io.nodeprime.model.MachineClass;
import io.nodeprime.model.Names;
import io.nodeprime.model.Provenance.Kind;
import io.nodeprime.model.PublishedClass;
import io.nodeprime.model.Sync;
import io.nodeprime.model.Taint;
import io.nodeprime.model.node.NodeView;
import io.nodeprime.source.published.MachinePart;
import io.nodeprime.source.published.Revision;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * What a Node should have: one revision of its published class, or its class as the files give it.
 *
 * @param content its revision is empty if it comes from the files
 * @param startupTaints those that its machines may have, besides the default one
 * @param isKeptInSync agents go on applying it after release
 */
record Expectation(PublishedClass content, List<Taint> startupTaints, boolean isKeptInSync) {
  static Expectation of(MachineClass file) {
    return new Expectation(
        PublishedClass.of(file), file.startupTaints(), file.sync() == Sync.ALWAYS);
  }

  /** Throws a BadInputException if the revision is unreadable. */
  static Expectation of(Revision revision) {
    Optional<MachinePart> machine = revision.machinePart();
    return new Expectation(
        revision.read(false),
        machine.map(MachinePart::startupTaints).orElse(List.of()),
        machine.map(MachinePart::sync).orElse(Sync.ALWAYS) == Sync.ALWAYS);
  }

  /** The permanent taints. One whose value is per instance has this Node's value, if it has one. */
  List<NodeTaint> taintsOn(NodeView node) {
    List<NodeTaint> taints = new ArrayList<>(content.taints().stream().map(NodeTaint::of).toList());
    for (String text : content.perInstance(Kind.TAINT)) {
      Taint.Slot.parse(text)
          .filter(slot -> Names.keyProblem(slot.key()).isEmpty())
          .map(
              slot ->
                  node.taints().stream()
                      .filter(taint -> taint.slot().equals(slot))
                      .map(NodeTaint::of)
                      .findFirst()
                      .orElse(new NodeTaint(slot.key(), Optional.empty(), slot.effect())))
          .ifPresent(taints::add);
    }
    return taints;
  }
}
