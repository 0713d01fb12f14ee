package io.nodeprime.agent.sidecar.decision;

import io.nodeprime.agent.sidecar.decision.Step.Kind;
import io.nodeprime.agent.sidecar.view.AgentVersion;
import io.nodeprime.agent.sidecar.view.Report;
import io.nodeprime.agent.sidecar.view.Report.ConditionReason;
import io.nodeprime.agent.sidecar.view.Report.Phase;
import io.nodeprime.model.Delegate;
import io.nodeprime.model.MachineClass;
import io.nodeprime.model.Names;
import io.nodeprime.model.Provenance;
import io.nodeprime.model.PublishedClass;
import io.nodeprime.model.Startup;
import io.nodeprime.model.Sync;
import io.nodeprime.model.Taint;
import io.nodeprime.model.node.AppliedAnnotation;
import io.nodeprime.model.node.AppliedAnnotation.ReleaseRecord;
import io.nodeprime.model.node.GateStatus;
import io.nodeprime.model.node.NodeCondition;
import io.nodeprime.model.node.NodePatch;
import io.nodeprime.model.node.NodeView;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * What to write next. It is a pure function of its inputs, and it releases only a version of the
 * Node that already has everything required, so no crash or lost write can release a node early.
 */
public final class Decision {
  /**
   * A decision.
   *
   * @param steps each valid for the version of the Node that was decided on. The loop takes the
   *     first that is not backing off, and decides again
   */
  public record Plan(List<Step> steps, Report report) {}

  /**
   * What has gone wrong outside the decision, in words for the user.
   *
   * @param refusals the steps that the API server keeps refusing
   * @param outages why requests keep failing without a refusal
   */
  public record Diagnostics(
      Map<Step.Kind, String> refusals, List<String> outages, List<String> warnings) {}

  private final Observation observation;
  private final NodeView node;
  private final MachineClass wanted;
  private final WaitState waitState;
  private final WantedNode goal;
  private final Deadlines deadlines;
  private final Diagnostics diagnostics;
  private final List<GateStatus> gates;
  private final List<String> obstacles = new ArrayList<>();
  private final Drift all;
  private final Drift required;
  private final boolean otherClass;
  private final boolean mayChange;
  private final boolean syncs;
  private final boolean ready;
  private final ReleaseRecord release;
  private final Health health;
  private final Map<Kind, PrivilegedChange> changes = new EnumMap<>(Kind.class);

  public static Plan decide(Observation observation, Deadlines deadlines, Diagnostics diagnostics) {
    return new Decision(observation, deadlines, diagnostics).plan();
  }

  private Decision(Observation observation, Deadlines deadlines, Diagnostics diagnostics) {
    this.observation = observation;
    this.deadlines = deadlines;
    this.diagnostics = diagnostics;
    node = observation.node();
    wanted = observation.wanted();
    waitState = WaitState.of(observation);
    goal = WantedNode.of(observation, waitState);
    gates = waitState.waits() ? gates() : List.of();

    String nodeClass = node.labels().getOrDefault(MachineClass.CLASS_LABEL, "");
    otherClass = !nodeClass.isEmpty() && !nodeClass.equals(wanted.name());
    mayChange = !otherClass && (!nodeClass.isEmpty() || !observation.delegated());
    if (!mayChange) {
      obstacles.add(Advice.wrongClass(node.name(), nodeClass, wanted.name()));
    }
    for (Taint taint : waitState.startupTaints()) {
      goal.owner()
          .restorerOf(taint)
          .ifPresent(owner -> obstacles.add(Advice.startupTaintInTemplate(owner, taint)));
    }

    if (waitState.waits() && !waitState.wasSynced()) {
      withoutValue().stream()
          .filter(
              entry -> entry.kind() == Provenance.Kind.TAINT && !node.entries().containsKey(entry))
          .forEach(entry -> obstacles.add(Advice.noLocalValue(entry.key())));
    }

    boolean handedOver = wanted.sync() != Sync.ALWAYS && waitState.wasSynced();
    syncs = observation.classKnown() && !otherClass && !handedOver;
    all = syncs ? drift(false) : Drift.none(waitState);
    required = syncs ? drift(true) : Drift.none(waitState);
    ready =
        observation.classKnown()
            && obstacles.isEmpty()
            && required.isEmpty()
            && gates.stream().noneMatch(GateStatus::blocks);
    release = waitState.nextRelease(observation, deadlines, ready);
    health =
        waitState.waits() || !observation.classKnown()
            ? Health.UNJUDGED
            : Health.of(deadlines.watched().gates(), node, wanted);
  }

  /** The class's gates, and once none of them blocks, the owner if it has yet to do its part. */
  private List<GateStatus> gates() {
    List<GateStatus> statuses = new ArrayList<>(deadlines.gates());
    if (statuses.stream().noneMatch(GateStatus::blocks)) {
      GateStatus.State state =
          deadlines.overallPassed() ? GateStatus.State.OVERDUE : GateStatus.State.WAITING;
      goal.owner().awaited(state, deadlines.timeout()).ifPresent(statuses::add);
    }
    return statuses;
  }

  private List<Provenance.Entry> withoutValue() {
    return observation
        .published()
        .map(published -> published.missingFrom(observation.local()))
        .orElse(List.of());
  }

  private Drift drift(boolean requiredOnly) {
    Drift drift = Drift.of(goal, observation, waitState, requiredOnly);
    return mayChange ? drift : drift.withoutPrivileged();
  }

  private Plan plan() {
    if (waitState.exposed()
        && !ready
        && (mayChange || otherClass || observation.registeredUnrendered())) {
      changes.put(Kind.RETAINT, PrivilegedChange.adding(taintsToPutBack()));
    }
    if (!all.isEmpty()) {
      changes.put(Kind.SYNC, all.privileged());
    }
    if (!required.isEmpty() && !required.equals(all)) {
      changes.put(Kind.SYNC_REQUIRED, required.privileged());
    }
    if (ready && !taintsToLift().isEmpty()) {
      changes.put(Kind.RELEASE, PrivilegedChange.removing(taintsToLift(), node));
    }
    if (mayChange && !health.change().isEmpty()) {
      changes.put(Kind.HEALTH, health.change());
    }
    Report report = report();
    List<Step> steps = new ArrayList<>();
    boolean hindered =
        !diagnostics.outages().isEmpty() || diagnostics.refusals().containsKey(Kind.REPORT);
    if (hindered && !newConditions(report).isEmpty()) {
      steps.add(
          new Step(
              Kind.EXPLAIN,
              new NodePatch(Map.of(), Map.of(), Optional.empty(), newConditions(report)),
              PrivilegedChange.NONE));
    }
    changes.forEach(
        (kind, change) -> steps.add(new Step(kind, asNode(kind, change, report), change)));
    NodePatch bookkeeping = asNode(Kind.REPORT, PrivilegedChange.NONE, report);
    // Skip the condition while other writes are pending: they would change it again straight away.
    // But they may never end, so it must not go on saying that a released node waits.
    boolean settled =
        diagnostics.refusals().keySet().containsAll(changes.keySet())
            || (report.phase() == Phase.RELEASED && saysItWaits());
    if (settled && observation.classKnown() && !bookkeeping.isEmpty()) {
      steps.add(new Step(Kind.REPORT, bookkeeping, PrivilegedChange.NONE));
    }
    return new Plan(steps, report);
  }

  /** The hold taint is ours only on a new node, and not under Gardener, where the host gives it. */
  private List<Taint> taintsToLift() {
    List<Taint> taints = new ArrayList<>(waitState.startupTaints());
    observation
        .local()
        .holdTaint()
        .filter(
            hold ->
                node.taints().contains(hold)
                    && !waitState.wasSynced()
                    && !goal.owner().decides(Provenance.Entry.taint(hold)))
        .ifPresent(taints::add);
    return taints;
  }

  private boolean saysItWaits() {
    NodeCondition said = node.conditions().get(NodeCondition.READY);
    return said != null && said.status().equals("False");
  }

  /**
   * Every policy allows the default startup taint. A Node that registered without our flags has no
   * class, so no sync can follow. The policy lets it add taints, and do nothing else.
   */
  private Set<Taint> taintsToPutBack() {
    Set<Taint> taints = new HashSet<>();
    taints.add(
        mayChange ? wanted.startup().taint().orElse(Startup.DEFAULT_TAINT) : Startup.DEFAULT_TAINT);
    if (!mayChange && !otherClass) {
      List<Taint.Slot> taken = node.taints().stream().map(Taint::slot).toList();
      wanted.taints().stream().filter(taint -> !taken.contains(taint.slot())).forEach(taints::add);
    }
    return taints;
  }

  /**
   * The part of a step that the kubelet's credential writes: ordinary labels and annotations, our
   * annotation that lists them, the request for the privileged change, and perhaps the condition.
   */
  private NodePatch asNode(Kind kind, PrivilegedChange change, Report report) {
    Drift drift;
    if (kind == Kind.SYNC_REQUIRED) {
      drift = required;
    } else {
      drift = kind == Kind.SYNC || !all.hasOwnEdits() ? all : Drift.none(waitState);
    }
    Map<String, Optional<String>> annotations = new HashMap<>(drift.annotations());
    AppliedAnnotation record = record(drift);
    if (!AppliedAnnotation.on(node).equals(Optional.of(record))) {
      annotations.put(AppliedAnnotation.KEY, Optional.of(record.text()));
    }
    boolean inLine =
        syncs
            && all.privileged().isEmpty()
            && drift.labels().equals(all.labels())
            && drift.annotations().equals(all.annotations());
    boolean follows = wanted.sync() == Sync.ALWAYS || (syncs && awaitsPublication());
    String revision =
        follows ? observation.published().map(PublishedClass::revision).orElse("") : "";

    // publish takes this for the node's word that it has the whole revision.
    if (inLine && !revision.equals(node.annotation(Names.REVISION))) {
      annotations.put(Names.REVISION, Optional.of(revision).filter(text -> !text.isEmpty()));
    }
    String pending = node.annotation(Delegate.REQUEST);
    if (!change.isEmpty() && observation.delegated()) {
      if (!pending.equals(change.request())) {
        annotations.put(Delegate.REQUEST, Optional.of(change.request()));
      }
    } else if (!pending.isEmpty()
        && changes.values().stream().noneMatch(other -> other.request().equals(pending))) {
      // Withdraw a request that is no longer wanted: any node could use the delegate to carry it
      // out.
      annotations.put(Delegate.REQUEST, Optional.empty());
    }
    boolean released = report.phase() == Phase.RELEASED;
    Optional<String> releasedBoot = released ? Optional.of(observation.bootId()) : Optional.empty();
    if (!releasedBoot.orElse("").equals(node.annotation(Names.RELEASED_BOOT))) {
      annotations.put(Names.RELEASED_BOOT, releasedBoot);
    }
    // To save a write, the condition of a waiting node goes with a patch that is sent anyway.
    boolean ridesAlong =
        (!released || saysItWaits()) && !(annotations.isEmpty() && drift.labels().isEmpty());
    // The condition is all that remembers why the unhealthy taint is there, so it goes first.
    boolean tells = kind == Kind.REPORT || kind == Kind.HEALTH || ridesAlong;
    return new NodePatch(
        drift.labels(), annotations, Optional.empty(), tells ? newConditions(report) : List.of());
  }

  /** The conditions for this report that the Node lacks. */
  private List<NodeCondition> newConditions(Report report) {
    List<NodeCondition> wantedConditions = new ArrayList<>();
    String status = report.phase() == Phase.RELEASED ? "True" : "False";
    wantedConditions.add(
        new NodeCondition(NodeCondition.READY, status, report.reason(), report.message()));
    // Controllers delete a machine for this. One without the taint may be serving, whatever it
    // lacks.
    if (report.phase() == Phase.HELD && !waitState.startupTaints().isEmpty()) {
      wantedConditions.add(
          new NodeCondition(NodeCondition.HELD, "True", report.reason(), report.message()));
    } else if (node.conditions().containsKey(NodeCondition.HELD)) {
      wantedConditions.add(
          new NodeCondition(NodeCondition.HELD, "False", "NotHeld", "the node is not held"));
    }
    if (report.phase() != Phase.HELD) {
      // An owner would replace a node for the condition of onHeld, even once it serves.
      node.conditions().values().stream()
          .filter(NodeCondition::isOfOnHeld)
          .forEach(
              old ->
                  wantedConditions.add(
                      new NodeCondition(old.type(), "True", "NotHeld", "the node is not held")));
    }
    health.condition().ifPresent(wantedConditions::add);
    wantedConditions.removeIf(
        condition -> condition.equals(node.conditions().get(condition.type())));
    return wantedConditions;
  }

  private AppliedAnnotation record(Drift drift) {
    AppliedAnnotation old = waitState.applied();
    // Name this boot only once the taint is back. Otherwise an agent that crashed in between would
    // find its own boot on an untainted Node, and take the Node for released.
    String boot = waitState.exposed() && !ready ? old.boot() : observation.bootId();
    Optional<Taint.Slot> slot =
        old.startupSlot()
            .filter(waitState.startupTaints().stream().map(Taint::slot).toList()::contains)
            .or(() -> wanted.startup().taint().map(Taint::slot));
    boolean finished = ready && all.isEmpty() && taintsToLift().isEmpty();
    boolean synced =
        waitState.wasSynced()
            || (finished && (wanted.sync() == Sync.ALWAYS || !awaitsPublication()));

    return new AppliedAnnotation(boot, slot, drift.keys(), synced, AgentVersion.CURRENT, release);
  }

  /** Whether the Node cannot be finished until its class is published again. */
  private boolean awaitsPublication() {
    return !goal.stuck().isEmpty()
        || observation.local().reservedLabels().keySet().stream()
            .anyMatch(
                key ->
                    wanted.startup().optional().contains(key) && !node.labels().containsKey(key));
  }

  private Report report() {
    List<String> problems = new ArrayList<>(obstacles);
    problems.addAll(diagnostics.outages());
    for (Map.Entry<Kind, String> refusal : diagnostics.refusals().entrySet()) {
      boolean current = changes.containsKey(refusal.getKey()) || refusal.getKey() == Kind.REPORT;
      if (current && !problems.contains(refusal.getValue())) {
        problems.add(refusal.getValue());
      }
    }
    boolean cannotRetaint =
        !changes.containsKey(Kind.RETAINT) || diagnostics.refusals().containsKey(Kind.RETAINT);
    if (waitState.exposed() && !ready && cannotRetaint) {
      problems.add(0, Advice.exposed(node.name()));
    }
    List<String> warnings = new ArrayList<>(diagnostics.warnings());
    if (observation.startedUnrendered()) {
      warnings.add(Advice.UNRENDERED);
    }
    if (syncs) {
      goal.skipped().entrySet().stream().map(Advice::skipped).sorted().forEach(warnings::add);
      withoutValue().stream()
          .map(entry -> Advice.noLocalValue(entry.key()))
          .filter(advice -> !obstacles.contains(advice))
          .forEach(warnings::add);
      goal.stuck().forEach(taint -> warnings.add(Advice.leftoverTaint(taint)));
    }

    ConditionReason reason = reason(!problems.isEmpty());
    String detail = reason == ConditionReason.of(release) ? release.unpassed() : "";
    return reason.report(detail, gates, health.gates(), problems, warnings);
  }

  private ConditionReason reason(boolean hasProblems) {
    boolean enabled = wanted.startup().taint().isPresent();
    if (waitState.startupTaints().isEmpty() && !enabled && (ready || waitState.wasSynced())) {
      return ConditionReason.APPLIED;
    }
    if (waitState.startupTaints().isEmpty() && enabled && (ready || !waitState.exposed())) {
      return ConditionReason.of(release);
    }
    boolean overdue = gates.stream().anyMatch(gate -> gate.state() == GateStatus.State.OVERDUE);
    return overdue || (hasProblems && deadlines.overallPassed())
        ? ConditionReason.HELD
        : ConditionReason.WAITING;
  }
}
