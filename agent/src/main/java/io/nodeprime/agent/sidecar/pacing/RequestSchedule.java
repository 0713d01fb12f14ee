package io.nodeprime.agent.sidecar.pacing;

import io.nodeprime.agent.sidecar.decision.Advice;
import io.nodeprime.agent.sidecar.decision.Diagnostics;
import io.nodeprime.agent.sidecar.decision.Observation;
import io.nodeprime.agent.sidecar.decision.Plan;
import io.nodeprime.agent.sidecar.decision.Step;
import io.nodeprime.agent.sidecar.decision.Step.Kind;
import io.nodeprime.agent.sidecar.view.Protection;
import io.nodeprime.model.node.NodeView;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Picks the most urgent request that is due, and backs off after failures. Times are uptimes. */
final class RequestSchedule {
  private final Map<Kind, StepBackoff> steps = new EnumMap<>(Kind.class);
  private final PolicyCheck policy = new PolicyCheck();
  private final Announcements announcements = new Announcements();
  private final Lane own = new Lane();
  private final Lane delegate = new Lane();
  private Duration sent = Duration.ZERO;
  private boolean sentMessageOnly;
  private boolean conflicted;
  private boolean contested;

  /** The last try to explain an outage failed as well. */
  private boolean explainingFailed;

  /**
   * The previous request only tried to explain an outage. The next must be a real step, so that
   * explaining cannot starve the release.
   */
  private boolean explainingSitsOut;

  /** Forgets refusals, for when the class or the Node is a new one. */
  void startOver() {
    steps.clear();
    contested = false;
    policy.forgetMissingGrant();
  }

  /** Why requests are failing without being refused. */
  List<String> outages() {
    return Stream.concat(own.trouble().stream(), delegate.trouble().stream()).toList();
  }

  Diagnostics diagnostics(
      Observation seen,
      Optional<String> lastingWatchFailure,
      List<String> classWarnings,
      Duration now) {
    Map<Kind, String> refusals = new EnumMap<>(Kind.class);
    steps.forEach(
        (kind, step) -> {
          step.refusal().ifPresent(text -> refusals.put(kind, text));
          if (!kind.isReport() && step.isSlowed(now) && seen.waits()) {
            refusals.put(kind, Advice.contested(kind));
          }
        });
    List<String> warnings = new ArrayList<>(classWarnings);
    if (policy.is(Protection.MISSING)) {
      warnings.add(0, Advice.policyMissing(seen.wanted()));
    } else if (policy.is(Protection.NO_GRANT) && refusals.isEmpty() && seen.waits()) {
      warnings.add(Advice.noGrant(seen.wanted()));
    }
    // Released nodes keep an outage to themselves, or a whole fleet would add to it.
    List<String> outages =
        Stream.of(lastingWatchFailure, own.lasting(), delegate.lasting())
            .flatMap(Optional::stream)
            .distinct()
            .toList();
    return new Diagnostics(refusals, seen.waits() ? outages : List.of(), warnings);
  }

  /** Whether the grant is missing, or the delegate could not be asked about it. */
  boolean mayLackGrant() {
    return policy.is(Protection.NO_GRANT) || policy.isUnanswered();
  }

  boolean wasContested() {
    return contested;
  }

  Action next(Plan plan, Observation seen, Duration now) {
    sent = now;
    List<Step> work = plan.steps().stream().filter(step -> step.kind() != Kind.EXPLAIN).toList();
    if ((work.isEmpty() && own.forget())
        || (work.stream().allMatch(step -> step.privileged().isEmpty()) && delegate.forget())) {
      return new Action.Wait(Optional.of(now));
    }
    if (!Times.reached(own.pausedUntil(), now)) {
      return new Action.Wait(Optional.of(own.pausedUntil()));
    }
    if (conflicted) {
      return new Action.ReadNode();
    }
    List<Kind> planned = plan.steps().stream().map(Step::kind).toList();
    steps.keySet().stream()
        .filter(kind -> !planned.contains(kind))
        .forEach(kind -> backoff(kind).forgive());
    Optional<Duration> event = announcements.eventDue();
    boolean eventIsDue = event.filter(due -> Times.reached(due, now)).isPresent();
    // A step that keeps failing is always due, and would never let the Event go.
    if (eventIsDue && !outages().isEmpty()) {
      return announcements.event();
    }
    Optional<Duration> check =
        policy.due(seen, plan.report()).map(due -> Times.later(due, delegate.pausedUntil()));
    boolean checkIsDue = check.filter(due -> Times.reached(due, now)).isPresent();
    List<Duration> later = new ArrayList<>(Stream.concat(check.stream(), event.stream()).toList());
    for (Step step : explainingSitsOut && !work.isEmpty() ? work : plan.steps()) {
      Duration due = due(step, seen.node());
      // A report waits for the first check of the policy, whose result it may have to carry.
      boolean early = step.kind() == Kind.REPORT && checkIsDue && !policy.wasTried();
      if (Times.reached(due, now) && !early) {
        sentMessageOnly = Announcements.isMessageOnly(step, seen.node());
        return new Action.Write(step, plan.report());
      }
      later.add(due);
    }
    if (eventIsDue && (!checkIsDue || policy.wasTried())) {
      return announcements.event();
    }
    return checkIsDue
        ? new Action.CheckPolicy()
        : new Action.Wait(later.stream().min(Duration::compareTo));
  }

  /** Whether all that can be written has been: what is left is refused, and the Node says so. */
  boolean hasNothingToTry(Plan plan, Duration now) {
    return !conflicted
        && plan.steps().stream()
            .map(Step::kind)
            .allMatch(
                kind ->
                    backoff(kind).refusal().isPresent()
                        || (!kind.isReport() && backoff(kind).isSlowed(now)));
  }

  /** Whether the Node names the outage, or cannot be made to. */
  boolean hasExplained(Plan plan) {
    return explainingFailed
        || backoff(Kind.EXPLAIN).refusal().isPresent()
        || plan.steps().stream().noneMatch(step -> step.kind() == Kind.EXPLAIN);
  }

  void record(Action action, Outcome outcome, Duration now) {
    boolean explains = action instanceof Action.Write write && write.step().kind() == Kind.EXPLAIN;
    conflicted = outcome instanceof Outcome.Conflict;
    if (action instanceof Action.Write) {
      explainingSitsOut = explains && (conflicted || outcome instanceof Outcome.Unavailable);
    }
    explainingFailed = explains ? explainingSitsOut : explainingFailed;
    if (action instanceof Action.RecordEvent event) {
      announcements.eventSent(event, now);
      own.pause(outcome instanceof Outcome.Unavailable busy ? now.plus(busy.retryAfter()) : now);
    } else if (outcome instanceof Outcome.Checked checked) {
      policy.answered(checked.protection(), now);
    } else if (action instanceof Action.CheckPolicy) {
      policy.failed(now);
      delegate.backOff(
          outcome instanceof Outcome.Unavailable busy ? busy.retryAfter() : Duration.ZERO, now);
    } else if (outcome instanceof Outcome.Unavailable failure) {
      own.failed(failure.reason(), failure.retryAfter(), sent, now);
    } else if (outcome instanceof Outcome.DelegateUnavailable failure) {
      own.answered();
      delegate.failed(failure.reason(), failure.retryAfter(), sent, now);
    } else if (conflicted) {
      own.conflicted(sent, now);
    } else if (action instanceof Action.Write write) {
      recordWrite(write, outcome, now);
    }
  }

  private void recordWrite(Action.Write write, Outcome outcome, Duration now) {
    Kind kind = write.step().kind();
    if (outcome instanceof Outcome.Reported) {
      announcements.written(write, now);
      return;
    }
    if (kind != Kind.EXPLAIN) {
      own.answered();
    }
    if (!write.step().privileged().isEmpty()) {
      delegate.answered();
    }
    if (outcome instanceof Outcome.Refused refused) {
      backoff(kind).refused(refused.advice(), now);
    } else if (sentMessageOnly) {
      backoff(kind).forgive();
    } else {
      backoff(kind).succeeded(now);
      contested |= !kind.isReport() && backoff(kind).isSlowed(now);
      if (!write.step().privileged().isEmpty()) {
        policy.forgetMissingGrant();
      }
    }
  }

  private Duration due(Step step, NodeView node) {
    Duration allowed = backoff(step.kind()).notBefore();
    if (!step.privileged().isEmpty()) {
      return Times.later(allowed, delegate.pausedUntil());
    }
    return Announcements.isMessageOnly(step, node)
        ? Times.later(allowed, announcements.nextMessage())
        : allowed;
  }

  private StepBackoff backoff(Kind kind) {
    return steps.computeIfAbsent(kind, unused -> new StepBackoff());
  }
}
