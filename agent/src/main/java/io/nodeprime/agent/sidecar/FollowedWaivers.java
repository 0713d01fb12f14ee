package io.nodeprime.agent.sidecar;

import io.nodeprime.agent.sidecar.client.Cluster;
import io.nodeprime.agent.sidecar.client.WatchCache;
import io.nodeprime.agent.sidecar.client.Watcher;
import io.nodeprime.agent.sidecar.decision.Deadlines;
import io.nodeprime.agent.sidecar.decision.Waivers;
import io.nodeprime.agent.sidecar.pacing.Times;
import io.nodeprime.agent.sidecar.view.Report;
import io.nodeprime.document.Json;
import io.nodeprime.document.Value;
import io.nodeprime.model.Gate;
import io.nodeprime.model.Waiver;
import io.nodeprime.model.node.NodeView;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The waivers of a class. They are watched only while one could matter, so a healthy node pays
 * nothing for them.
 */
final class FollowedWaivers implements AutoCloseable {
  /**
   * A node whose gates pass sooner than this never asks, so its release has the processor to
   * itself.
   */
  private static final Duration PATIENCE = Duration.ofSeconds(1);

  private final Cluster cluster;
  private final Runnable wake;
  private @Nullable Watcher<String> watcher;
  private String className = "";
  private Optional<WatchCache.Snapshot<String>> snapshot = Optional.empty();

  FollowedWaivers(Cluster cluster, Runnable wake) {
    this.cluster = cluster;
    this.wake = wake;
  }

  /** Takes what has been heard, so that one pass goes by one state. */
  void refresh() {
    snapshot = Optional.ofNullable(watcher).map(open -> open.cache().snapshot());
  }

  /**
   * @param bootBegan by the API server's clock
   * @param firstSeen the uptime at which this boot first saw the Node
   */
  Waivers current(
      NodeView node, Map<String, Gate> gates, Instant bootBegan, Duration firstSeen, Duration now) {
    List<Waiver> open = new ArrayList<>(Waiver.on(node.annotations()));
    text().map(Waiver::read).ifPresent(open::addAll);
    open.removeIf(waiver -> !waiver.isOpenAt(bootBegan.plus(now)));
    Set<String> waivable = new HashSet<>(gates.keySet());
    waivable.removeAll(
        gates.entrySet().stream()
            .filter(gate -> !gate.getValue().waivable())
            .map(Map.Entry::getKey)
            .toList());
    Optional<Duration> next =
        Stream.concat(
                open.stream().map(waiver -> Duration.between(bootBegan, waiver.until())),
                Stream.of(firstSeen.plus(PATIENCE)))
            .filter(time -> !Times.reached(time, now))
            .min(Duration::compareTo);
    boolean heard =
        snapshot.filter(WatchCache.Snapshot::isSettled).isPresent() && outage().isEmpty();
    return new Waivers(heard, open, waivable, next);
  }

  /** Opens or closes the watch after a pass. A node that waits keeps it, however its gates flap. */
  void follow(String itsClass, Deadlines deadlines, Report report) {
    className = itsClass;
    boolean matters = deadlines.waivers().matterTo(report);
    if (watcher == null) {
      if (matters && Times.reached(deadlines.firstSeen().plus(PATIENCE), deadlines.now())) {
        watcher = cluster.followWaivers(className);
      }
    } else if (!matters && report.phase() == Report.Phase.RELEASED) {
      close();
      // The report may hold a warning about them.
      wake.run();
    }
  }

  Optional<String> outage() {
    return snapshot
        .flatMap(WatchCache.Snapshot::outage)
        .map(why -> "cannot read the class's waivers: " + why);
  }

  List<String> warnings(NodeView node) {
    List<String> warnings = new ArrayList<>();
    String damaged = " is damaged, and waives nothing; write it anew with: nodeprime waive ";
    if (text().filter(FollowedWaivers::isDamaged).isPresent()) {
      warnings.add("a waiver of the class" + damaged + "--class " + className + " --for DURATION");
    }
    String own = node.annotation(Waiver.ANNOTATION);
    if (snapshot.isPresent() && !own.isEmpty() && isDamaged(own)) {
      warnings.add("a waiver of this Node" + damaged + "--node " + node.name());
    }
    return warnings;
  }

  @Override
  public void close() {
    if (watcher != null) {
      watcher.close();
    }
    watcher = null;
  }

  private Optional<String> text() {
    return snapshot.flatMap(WatchCache.Snapshot::only);
  }

  private static boolean isDamaged(String text) {
    return !(Json.read(text).at("waivers") instanceof Value.Sequence listed)
        || listed.items().size() != Waiver.read(text).size();
  }
}
