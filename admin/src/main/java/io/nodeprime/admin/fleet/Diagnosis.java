package io.nodeprime.admin.fleet;

import io.nodeprime.agent.sidecar.decision.Advice;
import io.nodeprime.model.Effect;
import io.nodeprime.model.MachineClass;
import io.nodeprime.model.NodeTemplate;
import io.nodeprime.model.Startup;
import io.nodeprime.model.Taint;
import io.nodeprime.model.WellKnown;
import io.nodeprime.model.node.NodeCondition;
import io.nodeprime.model.node.NodeView;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Works out one Node's state and its cause. */
final class Diagnosis {
  private static final String CHECK_AGENT = "run 'nodeprime status' on the machine";
  private static final String KUBELET_GONE = "its kubelet has stopped reporting";

  private final NodeView node;
  private final Membership membership;
  private final AgentMessages word;
  private final Optional<Expectation> expected;
  private final MissingKeys lacks;
  private final Optional<String> wantedRevision;

  static FleetNode of(NodeView node, Membership membership, Catalogue catalogue) {
    return new Diagnosis(node, membership, catalogue).make();
  }

  private Diagnosis(NodeView node, Membership membership, Catalogue catalogue) {
    this.node = node;
    this.membership = membership;
    word = new AgentMessages(node);
    expected = membership.className().flatMap(name -> catalogue.expectedOf(node, name, word));
    lacks = expected.map(found -> MissingKeys.of(found, node)).orElse(MissingKeys.NOTHING);
    // Where the agent notes no revision, only what the Node lacks can show that it is behind.
    wantedRevision =
        expected
            .map(found -> found.content().revision())
            .filter(id -> !id.isEmpty() && word.revision().isPresent());
  }

  private FleetNode make() {
    if (waits()) {
      return whileWaiting();
    }
    if (membership.className().isEmpty()) {
      return result(NodeState.UNMANAGED, whyUnmanaged());
    }
    if (!word.exists()) {
      return withoutAgent();
    }
    if (isKubeletGone()) {
      return result(NodeState.SILENT, List.of(KUBELET_GONE));
    }
    if (!word.isOfThisBoot()) {
      return result(NodeState.SILENT, List.of(silence(), "it has no startup taint"));
    }
    return afterRelease();
  }

  /** As in the agent's own status, a node that only ought to have the startup taint counts too. */
  private boolean waits() {
    Set<Taint.Slot> slots =
        Startup.slots(
            word.startupSlot(),
            expected.map(Expectation::startupTaints).orElse(List.of()),
            expected.map(found -> found.content().taints()).orElse(List.of()));

    boolean usesNoTaint = word.namesItsBoot() && word.startupSlot().isEmpty();
    return !node.taintsIn(slots).isEmpty()
        || word.isExposed()
        || (usesNoTaint && word.saysNotReleased() && membership.className().isPresent());
  }

  private FleetNode whileWaiting() {
    if (!word.isOfThisBoot()) {
      return result(NodeState.SILENT, List.of(isKubeletGone() ? KUBELET_GONE : silence()));
    }
    List<String> cause = new ArrayList<>();
    if (isKubeletGone()) {
      cause.add(KUBELET_GONE + ", so the rest may be stale");
    }
    if (word.saysReleased()) {
      cause.add("the startup taint is back, and the agent has not answered; " + CHECK_AGENT);
    } else if (word.details().isEmpty()) {
      cause.add("the agent names nothing that blocks it; if this lasts, " + CHECK_AGENT);
    } else {
      cause.addAll(word.detailsWorstFirst());
    }
    String nodePool = node.labels().get(NodeTemplate.Owner.KARPENTER.poolLabel);
    if (word.saysHeld()
        && nodePool != null
        && !node.labels().containsKey("karpenter.sh/initialized")) {
      cause.add(
          "while it is held, Karpenter neither consolidates NodePool %s nor replaces its drifted nodes; run: kubectl delete node %s, and see startup.onHeld"
              .formatted(nodePool, node.name()));
    }
    return result(word.saysHeld() ? NodeState.HELD : NodeState.WAITING, cause);
  }

  /** A Node that only the files put in a class is not expected to have an agent. */
  private FleetNode withoutAgent() {
    List<String> drift = lacks.inWords();
    boolean labelled = node.labels().containsKey(MachineClass.CLASS_LABEL);
    if (!drift.isEmpty()) {
      if (labelled) {
        drift.add(silence());
      }
      return result(NodeState.DRIFTED, drift);
    }
    if (isKubeletGone()) {
      return result(NodeState.SILENT, List.of(KUBELET_GONE));
    }
    return labelled
        ? result(NodeState.SILENT, List.of(silence(), "it has no startup taint"))
        : result(
            NodeState.RELEASED,
            Stream.concat(
                    Stream.of("it has no agent, and lacks nothing of its class"),
                    lacks.remarkOnOwner().stream())
                .toList());
  }

  private FleetNode afterRelease() {
    if (word.illness().isPresent() || node.taints().contains(Startup.UNHEALTHY_TAINT)) {
      return result(
          NodeState.UNHEALTHY,
          word.illness().orElse(List.of("it has the taint " + Startup.UNHEALTHY_TAINT.slot())));
    }
    List<String> cause = lacks.inWords();
    if (wantedRevision.isPresent() && !wantedRevision.equals(word.revision())) {
      cause.add(
          "it has revision %s, and should have %s"
              .formatted(word.revision().orElseThrow(), wantedRevision.get()));
    }
    boolean published = expected.filter(found -> !found.content().revision().isEmpty()).isPresent();
    if (!cause.isEmpty()
        && word.revision().isEmpty()
        && (published || expected.filter(Expectation::isKeptInSync).isEmpty())) {
      cause.add("under its machine's sync, no agent mends a released node");
    }
    for (Taint taint : word.leftovers()) {
      if (expected.filter(found -> found.content().lists(taint)).isEmpty()) {
        cause.add(Advice.leftoverTaint(taint));
      }
    }
    if (!cause.isEmpty()) {
      word.details().stream()
          .filter(detail -> cause.stream().noneMatch(detail::endsWith))
          .toList()
          .forEach(cause::add);
      return result(NodeState.DRIFTED, cause);
    }
    for (Taint taint : node.taints()) {
      if (closesIt(taint)) {
        cause.add(
            "nodeprime has released it, but the taint "
                + taint
                + " keeps pods off; check the component that removes it");
      }
    }
    if (!cause.isEmpty()) {
      return result(NodeState.WAITING, cause);
    }

    if (word.saysNotReleased()) {
      cause.add("the startup taint is gone, but the agent has not yet said so");
      cause.addAll(word.details());
    } else {
      cause.addAll(word.remarksOnRelease());
    }
    lacks.remarkOnOwner().ifPresent(cause::add);
    if (readiness().equals("False")) {
      cause.add("its kubelet is not Ready");
    }
    return result(NodeState.RELEASED, cause);
  }

  /** Whether it is an initial taint that is still to be removed by someone else. */
  private boolean closesIt(Taint taint) {
    boolean initial =
        expected.stream()
            .flatMap(found -> found.content().extrasOrNone().initialTaints().stream())
            .anyMatch(listed -> listed.slot().equals(taint.slot()));
    return taint.effect() != Effect.PREFER_NO_SCHEDULE
        && !WellKnown.isControllerTaint(taint.key())
        && (initial || WellKnown.isSelfRemovedTaint(taint.key()));
  }

  private List<String> whyUnmanaged() {
    List<String> cause = new ArrayList<>();
    if (word.exists()) {
      cause.add(
          "it has an agent but no class; run: kubectl label node %s %s=CLASS"
              .formatted(node.name(), MachineClass.CLASS_LABEL));
    }
    if (!membership.evidence().isEmpty()) {
      cause.add(membership.evidence());
    }
    return cause;
  }

  private String silence() {
    String what;
    if (!word.exists()) {
      what = "no agent has ever reported on it";
    } else if (word.namesItsBoot()) {
      what = "it has booted again, and no agent has reported since";
    } else {
      what = "the agent's record on it is missing or damaged";
    }
    return what + "; " + CHECK_AGENT;
  }

  /** The node controller sets Ready to Unknown, and leaves our conditions as they were. */
  private boolean isKubeletGone() {
    return readiness().equals("Unknown");
  }

  private String readiness() {
    return Optional.ofNullable(node.conditions().get("Ready"))
        .map(NodeCondition::status)
        .orElse("");
  }

  private FleetNode result(NodeState state, List<String> cause) {
    return new FleetNode(
        node.name(),
        membership,
        state,
        List.copyOf(cause),
        word,
        wantedRevision,
        expected.map(found -> found.taintsOn(node)).orElse(List.of()),
        lacks);
  }
}
