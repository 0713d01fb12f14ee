package io.nodeprime.admin.manifests;

import io.nodeprime.model.Check;
import io.nodeprime.model.Gate;
import io.nodeprime.model.MachineClass;
import io.nodeprime.model.OwnerTemplate;
import io.nodeprime.model.Provenance.Entry;
import io.nodeprime.model.Provenance.Origin;
import io.nodeprime.model.Startup;
import io.nodeprime.model.Startup.OnTimeout;
import io.nodeprime.model.WellKnown;
import io.nodeprime.problem.Location;
import io.nodeprime.problem.Problem;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Gates that are well formed, but work against their class or its owner. These are checked before a
 * class leaves the laptop and never on a machine, which must boot with the class that it has.
 */
public final class GateRisks {
  private static final String INITIALIZED = "karpenter.sh/initialized";

  private GateRisks() {}

  public static List<Problem> of(List<MachineClass> classes) {
    List<Problem> found = new ArrayList<>();
    for (MachineClass each : classes) {
      for (Gate gate : each.startup().gates()) {
        if (gate.check() instanceof Check.Label label) {
          neverPasses(gate, label, each).ifPresent(found::add);
          if (label.key().equals(INITIALIZED)) {
            found.add(
                warning(
                    gate,
                    each,
                    "the gate %s can never pass, as Karpenter sets that label only after the release; remove the gate"
                        .formatted(label.title())));
          }
        } else if (gate.check().isDevice() && isUnderKarpenter(each)) {
          opensWithoutDevice(gate, each).ifPresent(found::add);
        }
      }
    }
    return found;
  }

  private static Optional<Problem> neverPasses(Gate gate, Check.Label label, MachineClass owner) {
    Entry entry = Entry.label(label.key());
    boolean namesClass = label.key().equals(MachineClass.CLASS_LABEL);
    String kept = namesClass ? owner.name() : owner.labels().get(label.key());
    if (kept == null
        || label.value().orElse(kept).equals(kept)
        || owner.provenance().isPerInstance(entry)
        || owner.provenance().isPerInstance(Entry.gate(gate))
        // The agent leaves such a label to whoever changes it after the pool's owner has set it.
        || owner.owner().filter(template -> template.keys().contains(entry)).isPresent()) {
      return Optional.empty();
    }
    String fix =
        namesClass
            ? "remove the gate"
            : "correct one of the two, or move the label to initialLabels if something else is to change it";
    return Optional.of(
        warning(
            gate,
            owner,
            "the gate %s can never pass, as class %s keeps %s=%s; %s"
                .formatted(label.title(), owner.name(), label.key(), kept, fix)));
  }

  /**
   * Karpenter counts a node as still starting until the devices that its pods asked for are there,
   * with no time limit. It expects the pods to land on such a node, and never consolidates it.
   */
  private static Optional<Problem> opensWithoutDevice(Gate gate, MachineClass owner) {
    Startup startup = owner.startup();
    String subject = gate.check().subject();
    // One gate may insist on the first device while another waits only a while for the rest.
    if (startup.allGates().stream()
        .anyMatch(
            each ->
                each.check().subject().equals(subject)
                    && startup.onTimeoutOf(each) == OnTimeout.HOLD)) {
      return Optional.empty();
    }
    boolean waits = startup.taint().isPresent();
    boolean taints = gate.afterRelease() == Gate.AfterRelease.TAINT;
    if (!waits && !taints) {
      return Optional.empty();
    }
    String harm =
        taints
            ? "afterRelease: Taint then closes it, so Karpenter launches another and removes neither, until the NodePool is at its limit"
            : "Karpenter waits for the device with no time limit and launches no other node, so the pod that needs it stays pending";
    Problem problem =
        warning(
            gate,
            owner,
            "%s, a node of class %s opens although the gate %s never passed; %s; %s, and onHeld to have such a machine replaced"
                .formatted(
                    waits ? "with onTimeout: Release" : "with startup disabled",
                    owner.name(),
                    subject,
                    harm,
                    waits ? "give the gate onTimeout: Hold" : "use a startup taint"));
    return Optional.of(waits && taints ? problem.asError() : problem);
  }

  private static boolean isUnderKarpenter(MachineClass machineClass) {
    String taint = WellKnown.KARPENTER_UNREGISTERED;
    return machineClass.owner().filter(by -> by.kind() == OwnerTemplate.Kind.KARPENTER).isPresent()
        || machineClass.initialTaints().stream().anyMatch(each -> each.key().equals(taint))
        || machineClass.startup().gates().stream()
            .anyMatch(gate -> gate.check().equals(new Check.TaintGone(taint)));
  }

  private static Problem warning(Gate gate, MachineClass owner, String message) {
    Optional<Origin> origin = owner.provenance().of(Entry.gate(gate));
    return Problem.warning(
        origin.map(Origin::location).orElse(Location.of(owner.name())),
        origin.map(Origin::field).orElse(""),
        message);
  }
}
