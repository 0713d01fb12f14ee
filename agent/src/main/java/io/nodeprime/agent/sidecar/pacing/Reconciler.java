package io.nodeprime.agent.sidecar.pacing;

import io.nodeprime.agent.sidecar.decision.Brake.Standing;
import io.nodeprime.agent.sidecar.decision.Deadlines;
import io.nodeprime.agent.sidecar.decision.Decision;
import io.nodeprime.agent.sidecar.decision.Decision.Plan;
import io.nodeprime.agent.sidecar.decision.Observation;
import io.nodeprime.agent.sidecar.view.Place;
import io.nodeprime.agent.sidecar.view.Report;
import io.nodeprime.agent.sidecar.view.Report.ConditionReason;
import io.nodeprime.agent.sidecar.view.Report.Phase;
import io.nodeprime.agent.sidecar.view.Report.Withheld;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The agent's loop without its I/O: ask for the {@link #next} pass, carry out its action, {@link
 * #record} the outcome, and ask again.
 */
public final class Reconciler {
  /** A waiting node counts as held once every deadline has passed and an outage is this old. */
  private static final Duration LASTING = Duration.ofSeconds(30);

  private final RequestSchedule schedule = new RequestSchedule();
  private final HeldTimer onHeld = new HeldTimer();
  private final PlaceTimer placeTimer = new PlaceTimer();
  private boolean wantsPlace;

  /** Why the brake keeps {@code onHeld} from firing. It stays while the node waits for its turn. */
  private Optional<String> braked = Optional.empty();

  private List<Object> lastInputs = List.of();
  private Optional<Duration> outageSince = Optional.empty();

  /**
   * One turn of the loop.
   *
   * @param finished the node is released or held and nothing is left to try, so {@code --once} ends
   */
  public record Pass(Report report, Action action, boolean finished) {
    /** For when there is no Node to reconcile yet. */
    public static Pass starting(Report report, Optional<Duration> until) {
      return going(report, new Action.Wait(until));
    }

    static Pass going(Report report, Action action) {
      return new Pass(report, action, false);
    }

    static Pass settled(Report report, Action.Wait wait) {
      return new Pass(report, wait, true);
    }
  }

  /**
   * Decides.
   *
   * @param watchFailure why the observation may be out of date
   * @param warnings what is wrong with the class's files or its ConfigMap
   */
  public Pass next(
      Observation seen, Deadlines deadlines, Optional<String> watchFailure, List<String> warnings) {
    Duration now = deadlines.now();
    List<Object> inputs =
        List.of(seen.local(), seen.published(), seen.dropped(), seen.node().uid());
    if (!inputs.equals(lastInputs)) {
      lastInputs = inputs;
      schedule.startOver();
    }
    List<String> outages =
        Stream.concat(watchFailure.stream(), schedule.outages().stream()).distinct().toList();
    outageSince = outages.isEmpty() ? Optional.empty() : Optional.of(outageSince.orElse(now));
    Optional<Duration> notable = outageSince.map(since -> since.plus(RequestSchedule.NOTABLE));
    boolean isNotable = notable.filter(time -> Times.reached(time, now)).isPresent();
    List<String> allWarnings = new ArrayList<>(warnings);
    if (seen.waits()) {
      onHeld.failure().ifPresent(allWarnings::add);
      braked.ifPresent(why -> allWarnings.add("onHeld does not fire: " + why));
    }
    Plan plan =
        Decision.decide(
            seen,
            deadlines,
            schedule.diagnostics(
                seen, isNotable ? watchFailure : Optional.empty(), allWarnings, now));
    boolean givenUp =
        deadlines.allPassed()
            && outageSince.filter(since -> Times.reached(since.plus(LASTING), now)).isPresent();
    // The log and the status file name an outage at once. The Node's condition does only if it
    // lasts.
    Report report = plan.report();
    for (String outage : outages) {
      report = report.problems().contains(outage) ? report : report.withProblem(outage);
    }
    if (givenUp && report.phase() == Phase.WAITING) {
      report =
          ConditionReason.HELD.report(
              "", report.gates(), report.health(), report.problems(), report.warnings());
    }
    Optional<Duration> onHeldDue =
        onHeld.due(seen, deadlines, plan.report(), schedule.mayLackGrant());
    boolean fires = onHeldDue.filter(time -> Times.reached(time, now)).isPresent();
    wantsPlace = fires || plan.places().wanted() || (wantsPlace && onHeldDue.isPresent());
    Standing standing = fires ? deadlines.brake().forOnHeld(seen) : plan.places().standing();
    Optional<Duration> takeAt = placeTimer.takeAt(wantsPlace, standing, now);
    boolean takes = takeAt.filter(time -> Times.reached(time, now)).isPresent();
    Optional<String> wasBraked = braked;
    braked =
        onHeldDue.isEmpty()
            ? Optional.empty()
            : standing.stop().or(() -> takes ? Optional.empty() : wasBraked);
    if (braked.isPresent()) {
      report = report.withholding(braked.map(why -> new Withheld(Withheld.By.BRAKE, why)));
    }
    if (!braked.equals(wasBraked)) {
      // The report names it, so decide again.
      return Pass.going(report, new Action.Wait(Optional.of(now)));
    }

    Action action = schedule.next(plan, seen, now);
    if (!(action instanceof Action.Wait wait)) {
      return Pass.going(report, action);
    }
    if (takes) {
      Place place = standing.free().orElseThrow();
      return Pass.going(
          report,
          fires
              ? new Action.AskForReplacement(
                  seen.local().startup().onHeld().orElseThrow(), report, place)
              : new Action.TakePlace(place));
    }
    Optional<Duration> freeAt = plan.places().spare().map(place -> placeTimer.notBefore());
    if (freeAt.filter(time -> Times.reached(time, now)).isPresent()) {
      return Pass.going(report, new Action.FreePlace(plan.places().spare().orElseThrow()));
    }

    Optional<Duration> stayUntil = onHeld.stayUntil(now);
    boolean done =
        !outages.isEmpty()
            ? givenUp && schedule.hasExplained(plan)
            : seen.classKnown()
                && (deadlines.waivers().heard() || !deadlines.waivers().matterTo(report))
                && schedule.hasNothingToTry(plan, now);
    Optional<Duration> until =
        Stream.of(
                wait.until(),
                deadlines.next(),
                fires ? deadlines.brake().nextLapse().map(now::plus) : onHeldDue,
                takeAt,
                freeAt,
                stayUntil,
                !isNotable && watchFailure.isPresent() ? notable : Optional.<Duration>empty())
            .flatMap(Optional::stream)
            .min(Duration::compareTo);
    return done && stayUntil.isEmpty() && report.phase() != Phase.WAITING
        ? Pass.settled(report, new Action.Wait(until))
        : Pass.going(report, new Action.Wait(until));
  }

  public void record(Action action, Outcome outcome, Duration now) {
    if (action instanceof Action.AskForReplacement) {
      onHeld.record(outcome, now);
      placeTimer.record(outcome, now);
    } else if (action instanceof Action.TakePlace || action instanceof Action.FreePlace) {
      placeTimer.record(outcome, now);
    } else {
      schedule.record(action, outcome, now);
    }
  }

  /** Whether the last pass needed to know the places of the brake. */
  public boolean wantsPlace() {
    return wantsPlace;
  }

  /** Whether writes are slowed because another writer keeps undoing them. */
  public boolean isContested(Duration now) {
    return schedule.isContested(now);
  }
}
