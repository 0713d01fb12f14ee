package io.nodeprime.admin.publish;

import io.nodeprime.admin.cluster.ClusterReader;
import io.nodeprime.model.Durations;
import io.nodeprime.model.MachineClass;
import io.nodeprime.model.node.Conditions;
import io.nodeprime.model.node.NodeCondition;
import io.nodeprime.model.node.NodeView;
import io.nodeprime.problem.Wording;
import io.nodeprime.source.published.Rollout;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Takes one class's nodes to their target. It remembers nothing that the ConfigMap and the Nodes do
 * not show, so it can be killed at any point.
 */
final class Waves {
  /** A budget looks too small for a moment between the loss of a pod and its replacement. */
  private static final Duration HOPELESS_AFTER = Duration.ofSeconds(5);

  /** With more nodes than this to wait for, one list is cheaper than a read of each. */
  private static final int FEW = 20;

  private final ClusterReader cluster;
  private final RolloutStore store;
  private final Installer installer;
  private final Publication publication;
  private final Pace pace;
  private final Progress progress;
  private Rollout state;

  Waves(
      ClusterReader cluster,
      RolloutStore store,
      Installer installer,
      Publication publication,
      Pace pace) {
    this.cluster = cluster;
    this.store = store;
    this.installer = installer;
    this.publication = publication;
    this.pace = pace;
    progress = installer.progress();
    state = publication.start();
  }

  /** Throws an IOException if it has to halt. */
  void run() throws IOException, InterruptedException {
    installer.makeNamespace();
    // This claims the class, so a rival run stops before it has touched the policy.
    store.write(state);
    installer.install(state, store);
    if (publication.isFirst() && publication.isForward()) {
      awaitFirstReports();
    }
    Census census = awaitFollowers();
    for (boolean first = true; state.next().isPresent(); first = false) {
      int all = census.nodes().size();
      if (!pace.finishes(all) && census.ahead(pace.room(all, census.done())).isEmpty()) {
        requireHealth(census);
        progress.line(summary(census) + "; run it again with a larger --to, or none, to go on");
        return;
      }
      if (!first
          && !pace.pause().isZero()
          && !(census.ahead().isEmpty() && census.allAtOnce().isEmpty())) {
        progress.status(census.done(), all, "pausing for " + Durations.format(pace.pause()));
        Thread.sleep(pace.pause().toMillis());
        census = awaitFollowers();
      }
      state = nextState(census);
      store.write(state);
      if (state.next().isEmpty()) {
        installer.install(state, store);
      }
      census = awaitFollowers();
    }
    progress.line(summary(census));
  }

  /** The state after the next wave, as large as the budgets allow. */
  private Rollout nextState(Census first) throws IOException, InterruptedException {
    Countdown recovery = new Countdown(pace.recovery());
    Optional<Countdown> hope = Optional.empty();
    for (Census census = first; ; census = count()) {
      requireHealth(census);
      Headroom headroom = new Headroom(cluster, census);
      List<NodeView> wave = census.ahead(pace.waveSize(census.nodes().size(), census.done()));
      if (wave.isEmpty() && !pace.finishes(census.nodes().size())) {
        return state;
      }
      List<NodeView> blocked =
          wave.isEmpty() && publication.isForward() ? census.allAtOnce() : List.of();
      Optional<Headroom.Shortfall> shortfall = headroom.take(blocked);
      Rollout next =
          wave.isEmpty() && shortfall.isEmpty()
              ? (publication.isForward() ? state.finished() : state.abandoned())
              : state;
      for (int i = 0; i < wave.size() && shortfall.isEmpty(); i++) {
        blocked = List.of(wave.get(i));
        shortfall = headroom.take(blocked);
        next =
            shortfall.isPresent()
                ? next
                : state.at(
                    Rollout.position(wave.get(i).name()) + (publication.isForward() ? 1 : 0));
      }
      if (!next.equals(state)) {
        return next;
      }
      Headroom.Shortfall lack = shortfall.orElseThrow();
      progress.status(census.done(), census.nodes().size(), "waiting for " + lack.budget());
      hope =
          lack.hopeless()
              ? hope.or(() -> Optional.of(new Countdown(HOPELESS_AFTER)))
              : Optional.empty();
      if (!hope.orElse(recovery).tick()) {
        throw halt(explain(lack, blocked, wave.isEmpty()));
      }
      store.requireUnchanged();
    }
  }

  /** An undo is the cure, so it goes on. */
  private void requireHealth(Census census) throws IOException {
    if (publication.isForward() && !state.undo() && !census.broken().isEmpty()) {
      throw halt(
          "most of the nodes that have changed are unhealthy or not Ready: "
              + Census.names(census.broken())
              + "; see whether the change is the cause, or pass them over with --skip");
    }
  }

  private String explain(Headroom.Shortfall lack, List<NodeView> nodes, boolean together) {
    String loss =
        "changing "
            + Census.names(nodes)
            + " would evict "
            + Wording.count((int) lack.pods(), "pod")
            + " of "
            + lack.budget();
    if (!lack.hopeless()) {
      return loss
          + ", which has had no room for "
          + Durations.format(pace.recovery())
          + "; see why its pods are not ready, or raise --recovery";
    }
    return loss
        + ", which allows "
        + lack.budget().capacity()
        + " at most; "
        + (together
            ? "these can only change together, so start their agents, or drain them"
            : "drain that node, or loosen the budget");
  }

  /** Waits until every node that has been told to change shows it, or is down. */
  private Census awaitFollowers() throws IOException, InterruptedException {
    Countdown limit = new Countdown(pace.timeout());
    Census census = count();
    for (List<NodeView> behind = census.behind(); !behind.isEmpty(); behind = census.behind()) {
      progress.status(
          census.done() - behind.size(),
          census.nodes().size(),
          "waiting for " + Wording.count(behind.size(), "node"));
      if (!limit.tick()) {
        NodeCondition said = behind.get(0).conditions().get(Conditions.READY);
        throw halt(
            Census.names(behind)
                + " did not follow within "
                + Durations.format(pace.timeout())
                + (said == null ? "" : " (its agent last said: " + said.message() + ")")
                + "; run 'nodeprime status' there, or pass it over with --skip");
      }
      store.requireUnchanged();
      census = behind.size() > FEW ? count() : reread(census, behind);
    }
    return census;
  }

  /**
   * Agents note a revision only once there is one. Without that note they would all change at the
   * end.
   */
  private void awaitFirstReports() throws InterruptedException {
    Countdown limit = new Countdown(pace.timeout());
    for (Census census = count();
        census.allAtOnce().stream().filter(Census::hasAgent).anyMatch(census::isUp) && limit.tick();
        census = count()) {
      progress.status(0, census.nodes().size(), "waiting for the agents to find the class");
    }
  }

  private Census count() {
    return new Census(cluster.nodesOf(publication.className()), publication, state, pace);
  }

  private Census reread(Census census, List<NodeView> some) {
    List<NodeView> nodes = new ArrayList<>(census.nodes());
    nodes.removeAll(some);
    some.forEach(
        node ->
            cluster
                .node(node.name())
                .filter(
                    found ->
                        publication
                            .className()
                            .equals(found.labels().get(MachineClass.CLASS_LABEL)))
                .ifPresent(nodes::add));
    return new Census(nodes, publication, state, pace);
  }

  private String summary(Census census) {
    String id = publication.target().id();
    if (!publication.isFollowed()) {
      return "class " + publication.className() + ": revision " + id + " is for new nodes";
    }
    return "class "
        + publication.className()
        + ": "
        + census.done()
        + " of "
        + Wording.count(census.nodes().size(), "node")
        + " on revision "
        + id
        + (census.down().isEmpty() ? "" : "; down or skipped: " + Census.names(census.down()));
  }

  private IOException halt(String why) {
    return new IOException(
        "halted: "
            + why
            + ". Then run publish again, or go back with: nodeprime publish --undo --class "
            + publication.className());
  }
}
