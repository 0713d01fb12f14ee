package io.nodeprime.admin.fit;

import io.nodeprime.admin.fit.Finding.Kind;
import io.nodeprime.admin.scheduling.ClassNode;
import io.nodeprime.admin.scheduling.LabelSelector.Requirement;
import io.nodeprime.admin.scheduling.NodeLabel;
import io.nodeprime.admin.scheduling.NodeTaint;
import io.nodeprime.admin.scheduling.Placement;
import io.nodeprime.admin.scheduling.Placement.Reason;
import io.nodeprime.admin.scheduling.Placement.Verdict;
import io.nodeprime.admin.scheduling.PodRules;
import io.nodeprime.admin.scheduling.PodSpec;
import io.nodeprime.admin.scheduling.Scheduler;
import io.nodeprime.admin.scheduling.Truth;
import io.nodeprime.model.Effect;
import io.nodeprime.model.MachineClass;
import io.nodeprime.model.Provenance;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Finds the workloads that can land on a dedicated class without having asked for it. */
final class NoisyNeighbours {
  private final ClassNode node;
  private final MachineClass machineClass;

  /** Without the taints of documents that have no metadata.name, since every class has those. */
  private final List<NodeTaint> ownTaints;

  private final boolean dedicated;

  /** The declared classes are those that the user calls dedicated, whatever they look like. */
  NoisyNeighbours(ClassNode node, Set<String> declared) {
    this.node = node;
    machineClass = node.machineClass();
    ownTaints =
        machineClass.taints().stream()
            .filter(taint -> !machineClass.provenance().isShared(Provenance.Entry.taint(taint)))
            .map(taint -> NodeTaint.of(taint, machineClass))
            .toList();
    dedicated =
        declared.contains(node.name())
            || !ownTaints.isEmpty()
            || machineClass.allLabels().keySet().stream()
                .anyMatch(key -> key.equals("dedicated") || key.endsWith("/dedicated"));
  }

  /**
   * DaemonSets are left out, since they are meant for every node. So is a pod that can land only
   * with a toleration from admission: it asked for the resource or runtime that brings it.
   */
  Optional<Finding> find(PodSpec pod, Placement placement) {
    if (!dedicated || pod.daemon() || placement.fits() == Truth.NO || asks(pod.rules())) {
      return Optional.empty();
    }
    return check((pod.hasDoubts() ? Scheduler.place(pod.atWorst(), node) : placement).fits());
  }

  private boolean asks(PodRules rules) {
    return rules.nodeName().isPresent()
        || rules.allRequirements().anyMatch(this::namesThePool)
        || rules.tolerations().stream()
            .filter(own -> !own.key().isEmpty())
            .anyMatch(own -> ownTaints.stream().anyMatch(one -> own.tolerates(one) != Truth.NO));
  }

  private boolean namesThePool(Requirement requirement) {
    return requirement.needsLabel()
        && !NodeLabel.isGeneric(requirement.key())
        && !machineClass.provenance().isShared(Provenance.Entry.label(requirement.key()))
        && node.meets(requirement) != Truth.NO;
  }

  private Optional<Finding> check(Truth fits) {
    if (fits == Truth.NO) {
      return Optional.empty();
    }
    boolean fenced = ownTaints.stream().anyMatch(one -> one.effect() != Effect.PREFER_NO_SCHEDULE);
    String weak = ownTaints.isEmpty() ? "the class has no taint, and a label" : "PreferNoSchedule";
    Reason cause =
        fenced
            ? new Reason(
                Verdict.LANDS,
                "it has a toleration with no key, which covers the class's taints",
                "name the taints that it needs to tolerate")
            : new Reason(
                Verdict.LANDS, weak + " keeps no pod out", "give the class a NoSchedule taint");
    String message =
        Finding.WORKLOAD
            + " can land on the dedicated class "
            + node.name()
            + " and never asked for it";
    return Optional.of(
        Finding.of(Kind.NOISY_NEIGHBOUR, node.name(), fits == Truth.YES, message, List.of(cause)));
  }
}
