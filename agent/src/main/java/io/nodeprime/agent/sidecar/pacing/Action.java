package io.nodeprime.agent.sidecar.pacing;

import io.nodeprime.agent.sidecar.decision.Step;
import io.nodeprime.agent.sidecar.view.Place;
import io.nodeprime.agent.sidecar.view.Report;
import io.nodeprime.model.Startup;
import java.time.Duration;
import java.util.Optional;

/** What the agent does next. Each but {@link Wait} is carried out and has an {@link Outcome}. */
public sealed interface Action {
  /**
   * Takes one step, whose patch may carry this report.
   *
   * @param messageOnly it changes nothing but the messages of conditions
   */
  record Write(Step step, Report report, boolean messageOnly) implements Action {}

  /** Reads the Node, since a conflict has shown that the watch is behind. */
  record ReadNode() implements Action {}

  /** Finds out by a dry run whether the policy guards the delegate. */
  record CheckPolicy() implements Action {}

  record RecordEvent(boolean warning, String reason, String message) implements Action {}

  record TakePlace(Place place) implements Action {}

  record FreePlace(Place place) implements Action {}

  /**
   * Takes the place, and then does what {@code onHeld} asks, for the cause that this report gives.
   */
  record AskForReplacement(Startup.OnHeld how, Report report, Place place) implements Action {}

  /** Does nothing until there is news, or until this uptime. */
  record Wait(Optional<Duration> until) implements Action {}
}
