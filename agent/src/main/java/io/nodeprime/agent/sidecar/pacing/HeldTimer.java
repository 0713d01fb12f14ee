package io.nodeprime.agent.sidecar.pacing;

import io.nodeprime.agent.sidecar.decision.Deadlines;
import io.nodeprime.agent.sidecar.decision.Observation;
import io.nodeprime.agent.sidecar.view.Report;
import io.nodeprime.agent.sidecar.view.Report.GateHealth;
import io.nodeprime.model.node.GateStatus;
import io.nodeprime.model.node.NodeCondition;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * When to do what {@code onHeld} asks, which may well end the machine. Times are uptimes.
 *
 * <p>A gate can be overdue through no fault of the machine: it has only just begun to fail, its
 * DaemonSet is not scheduled during an outage, or that lacks a label which the missing grant would
 * allow. So the gate must have failed for its whole timeout, while nothing else was wrong.
 */
final class HeldTimer {
  private static final Duration RETRY = Duration.ofSeconds(30);
  private static final Duration AFTER_CONFLICT = Duration.ofSeconds(1);

  /**
   * How long after the deadline {@code --once} stays for the unit, whose clock starts a little
   * later.
   */
  private static final Duration GRACE = Duration.ofSeconds(30);

  private boolean troubled;
  private Duration troubleEnded = Duration.ZERO;
  private Optional<Duration> heldSince = Optional.empty();
  private Duration notBefore = Duration.ZERO;
  private Optional<String> failure = Optional.empty();
  private boolean started;

  /** Call this on every pass. Returns when {@code onHeld} is due, if nothing changes until then. */
  Optional<Duration> due(
      Observation seen, Deadlines deadlines, Report report, boolean mayLackGrant) {
    Duration now = deadlines.now();
    troubleEnded = troubled ? now : troubleEnded;
    troubled = mayLackGrant || !report.problems().isEmpty();

    // The Node must say why before the machine goes.
    boolean possible =
        seen.node().hasCondition(NodeCondition.HELD, "True")
            && report.phase() == Report.Phase.HELD
            && seen.classKnown()
            && !troubled
            && !started
            && !deadlines.watched().gates().isEmpty();
    heldSince = possible ? heldSince.or(() -> Optional.of(now)) : Optional.empty();
    List<String> failed =
        deadlines.watched().gates().stream()
            .filter(GateHealth::isUnhealthy)
            .map(GateHealth::name)
            .filter(deadlines.waivers()::leaveInForce)
            .toList();
    return report.gates().stream()
        .filter(gate -> possible && failed.contains(gate.name()))
        .map(GateStatus::timeout)
        .min(Duration::compareTo)
        .map(timeout -> Times.later(troubleEnded.plus(timeout), notBefore));
  }

  /** The time until which {@code --once} must keep running, if that is still ahead. */
  Optional<Duration> stayUntil(Duration now) {
    return heldSince
        .map(GRACE::plus)
        .filter(time -> failure.isEmpty() && !Times.reached(time, now));
  }

  void record(Outcome outcome, Duration now) {
    failure =
        outcome instanceof Outcome.Refused refused
            ? Optional.of(refused.advice())
            : Optional.empty();
    started = outcome instanceof Outcome.Done;
    notBefore = now.plus(outcome instanceof Outcome.Conflict ? AFTER_CONFLICT : RETRY);
  }

  /** Why the last try failed. */
  Optional<String> failure() {
    return failure;
  }
}
