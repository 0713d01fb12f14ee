package io.nodeprime.admin.publish;

import io.nodeprime.admin.cluster.ClusterReader;
import io.nodeprime.model.Durations;
import io.nodeprime.model.MachineClass;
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
    RolloutNodes rolloutNodes = awaitFollowers();
    for (boolean first = true; state.next().isPresent(); first = false) {
      int all = rolloutNodes.nodes().size();
      if (!pace.finishes(all)
          && rolloutNodes.ahead(pace.room(all, rolloutNodes.done())).isEmpty()) {
        requireHealth(rolloutNodes);
        progress.line(
            summary(rolloutNodes) + "; run it again with a larger --to, or none, to go on");
        return;
      }
      if (!first
          && !pace.pause().isZero()
          && !(rolloutNodes.ahead().isEmpty() && rolloutNodes.allAtOnce().isEmpty())) {
        progress.status(rolloutNodes.done(), all, "pausing for " + Durations.format(pace.pause()));
        Thread.sleep(pace.pause().toMillis());
        rolloutNodes = awaitFollowers();
      }
      state = nextState(rolloutNodes);
      store.write(state);
      if (state.next().isEmpty()) {
        installer.install(state, store);
      }
      rolloutNodes = awaitFollowers();
    }
    progress.line(summary(rolloutNodes));
  }

  /** The state after the next wave, as large as the budgets allow. */
  private Rollout nextState(RolloutNodes first) throws IOException, InterruptedException {
    Countdown recovery = new Countdown(pace.recovery());
    Optional<Countdown> hope = Optional.empty();
    for (RolloutNodes rolloutNodes = first; ; rolloutNodes = count()) {
      requireHealth(rolloutNodes);
      EvictionAllowance allowance = new EvictionAllowance(cluster, rolloutNodes);
      List<NodeView> wave =
          rolloutNodes.ahead(pace.waveSize(rolloutNodes.nodes().size(), rolloutNodes.done()));
      if (wave.isEmpty() && !pace.finishes(rolloutNodes.nodes().size())) {
        return state;
      }
      List<NodeView> blocked =
          wave.isEmpty() && publication.isForward() ? rolloutNodes.allAtOnce() : List.of();
      Optional<EvictionAllowance.Shortfall> shortfall = allowance.take(blocked);
      Rollout next =
          wave.isEmpty() && shortfall.isEmpty()
              ? (publication.isForward() ? state.finished() : state.abandoned())
              : state;
      for (int i = 0; i < wave.size() && shortfall.isEmpty(); i++) {
        blocked = List.of(wave.get(i));
        shortfall = allowance.take(blocked);
        next =
            shortfall.isPresent()
                ? next
                : state.at(
                    Rollout.position(wave.get(i).name()) + (publication.isForward() ? 1 : 0));
      }
      if (!next.equals(state)) {
        return next;
      }
      EvictionAllowance.Shortfall lack = shortfall.orElseThrow();
      progress.status(
          rolloutNodes.done(), rolloutNodes.nodes().size(), "waiting for " + lack.budget());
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
  private void requireHealth(RolloutNodes rolloutNodes) throws IOException {
    if (publication.isForward() && !state.undo() && !rolloutNodes.broken().isEmpty()) {
      throw halt(
          "most of the nodes that have changed are unhealthy or not Ready: "
              + RolloutNodes.names(rolloutNodes.broken())
              + "; see whether the change is the cause, or pass them over with --skip");
    }
  }

  private String explain(EvictionAllowance.Shortfall lack, List<NodeView> nodes, boolean together) {
    String loss =
        "changing "
            + RolloutNodes.names(nodes)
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
  private RolloutNodes awaitFollowers() throws IOException, InterruptedException {
    Countdown limit = new Countdown(pace.timeout());
    RolloutNodes rolloutNodes = count();
    for (List<NodeView> behind = rolloutNodes.behind();
        !behind.isEmpty();
        behind = rolloutNodes.behind()) {
      progress.status(
          rolloutNodes.done() - behind.size(),
          rolloutNodes.nodes().size(),
          "waiting for " + Wording.count(behind.size(), "node"));
      if (!limit.tick()) {
        NodeCondition said = behind.get(0).conditions().get(NodeCondition.READY);
        throw halt(
            RolloutNodes.names(behind)
                + " did not follow within "
                + Durations.format(pace.timeout())
                + (said == null ? "" : " (its agent last said: " + said.message() + ")")
                + "; run 'nodeprime status' there, or pass it over with --skip");
      }
      store.requireUnchanged();
      rolloutNodes = behind.size() > FEW ? count() : reread(rolloutNodes, behind);
    }
    return rolloutNodes;
  }

  /**
   * Agents note a revision only once there is one. Without that note they would all change at the
   * end.
   */
  private void awaitFirstReports() throws InterruptedException {
    Countdown limit = new Countdown(pace.timeout());
    for (RolloutNodes rolloutNodes = count();
        rolloutNodes.allAtOnce().stream()
                .filter(RolloutNodes::hasAgent)
                .anyMatch(rolloutNodes::isUp)
            && limit.tick();
        rolloutNodes = count()) {
      progress.status(0, rolloutNodes.nodes().size(), "waiting for the agents to find the class");
    }
  }

  private RolloutNodes count() {
    return new RolloutNodes(cluster.nodesOf(publication.className()), publication, state, pace);
  }

  private RolloutNodes reread(RolloutNodes rolloutNodes, List<NodeView> some) {
    List<NodeView> nodes = new ArrayList<>(rolloutNodes.nodes());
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
    return new RolloutNodes(nodes, publication, state, pace);
  }

  private String summary(RolloutNodes rolloutNodes) {
    String id = publication.target().id();
    if (!publication.isFollowed()) {
      return "class " + publication.className() + ": revision " + id + " is for new nodes";
    }
    return "class "
        + publication.className()
        + ": "
        + rolloutNodes.done()
        + " of "
        + Wording.count(rolloutNodes.nodes().size(), "node")
        + " on revision "
        + id
        + (rolloutNodes.down().isEmpty()
            ? ""
            : "; down or skipped: " + RolloutNodes.names(rolloutNodes.down()));
  }

  private IOException halt(String why) {
    return new IOException(
        "halted: "
            + why
            + ". Then run publish again, or go back with: nodeprime publish --undo --class "
            + publication.className());
  }
}
