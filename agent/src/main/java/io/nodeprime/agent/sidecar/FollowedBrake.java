package io.nodeprime.agent.sidecar;

import io.nodeprime.agent.sidecar.client.Cluster;
import io.nodeprime.agent.sidecar.client.WatchCache;
import io.nodeprime.agent.sidecar.client.Watcher;
import io.nodeprime.agent.sidecar.decision.Brake;
import io.nodeprime.agent.sidecar.pacing.Outcome;
import io.nodeprime.agent.sidecar.report.Metrics.Fault;
import io.nodeprime.agent.sidecar.report.Reporter;
import io.nodeprime.agent.sidecar.view.Place;
import io.nodeprime.login.ApiException;
import io.nodeprime.model.node.NodeCondition;
import io.nodeprime.model.node.NodeView;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Reads and writes the places of a class's brake. It watches them only while the node wants one, or
 * may hold one.
 */
final class FollowedBrake implements AutoCloseable {
  private final Cluster cluster;
  private final Reporter reporter;
  private @Nullable Watcher<Place> watcher;
  private Optional<WatchCache.Snapshot<Place>> snapshot = Optional.empty();

  /** Why the last try to take a place was refused. */
  private Optional<String> refusal = Optional.empty();

  private String lastFailure = "";
  private boolean firstPass = true;

  /** The node has a place for the taint, or has not seen that it has none. */
  private boolean mayHold;

  FollowedBrake(Cluster cluster, Reporter reporter) {
    this.cluster = cluster;
    this.reporter = reporter;
  }

  /** Takes what has been heard, so that one pass goes by one state. */
  void refresh() {
    snapshot = Optional.ofNullable(watcher).map(open -> open.cache().snapshot());
  }

  /** {@code now} is by the API server's clock. */
  Brake current(Instant now) {
    if (snapshot.isEmpty() || outage().isPresent()) {
      return Brake.UNSEEN;
    }
    WatchCache.Snapshot<Place> seen = snapshot.get();
    if (seen.failure().isPresent()) {
      return new Brake(Optional.empty(), Optional.of("403"), now);
    }
    return seen.listed() ? new Brake(Optional.of(seen.objects()), refusal, now) : Brake.UNSEEN;
  }

  Optional<String> outage() {
    return snapshot
        .flatMap(WatchCache.Snapshot::outage)
        .map(why -> "cannot read the places of the brake: " + why);
  }

  /** Opens or closes the watch after a pass. */
  void follow(String className, NodeView node, boolean wanted) {
    if (firstPass) {
      // An earlier agent may have been killed with a place, but not before it wrote the condition.
      mayHold = node.condition(NodeCondition.HEALTHY).isPresent();
      firstPass = false;
    } else if (snapshot.filter(WatchCache.Snapshot::isSettled).isPresent() && outage().isEmpty()) {
      mayHold = snapshot.get().objects().stream().anyMatch(place -> place.letsTaint(node));
    }
    if (!wanted && !mayHold) {
      close();
      refusal = Optional.empty();
    } else if (watcher == null) {
      watcher = cluster.followPlaces(className);
    }
  }

  /** A place that is refused is no failure of the caller's: {@link #current} has the reason. */
  Outcome take(Place place) throws InterruptedException {
    mayHold |= place.isFor(Place.Use.TAINT);
    try {
      cluster.take(place, Objects.requireNonNull(watcher).cache());
      refusal = Optional.empty();
      reporter.journal().info("took the place " + place.name() + " of the brake");
      return new Outcome.Done();
    } catch (ApiException failure) {
      if (failure.isRefusal()) {
        refusal = Optional.of(failure.reason());
      } else if (!failure.isStale()) {
        // The write may have been made all the same, so only a new list will do.
        close();
      }
      return failed("take", failure);
    }
  }

  Outcome free(Place place) throws InterruptedException {
    // The cache would show the place for a moment longer, and the taint could go on without it.
    close();
    try {
      cluster.free(place);
      reporter.journal().info("gave back the place " + place.name() + " of the brake");
      return new Outcome.Done();
    } catch (ApiException failure) {
      return failed("give back", failure);
    }
  }

  @Override
  public void close() {
    if (watcher != null) {
      watcher.close();
    }
    watcher = null;
  }

  private Outcome failed(String verb, ApiException failure) {
    if (failure.isStale()) {
      return new Outcome.Conflict();
    }
    reporter.count(failure.isRefusal() ? Fault.REFUSED : Fault.API, 1);
    if (!failure.reason().equals(lastFailure)) {
      lastFailure = failure.reason();
      reporter.journal().warn("cannot " + verb + " a place of the brake: " + lastFailure);
    }
    return new Outcome.Unavailable(failure.reason(), failure.retryAfter());
  }
}
