package io.nodeprime.admin.publish;

import io.nodeprime.admin.cluster.ClusterReader;
import io.nodeprime.admin.publish.EvictionAllowance.Shortfall;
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
 * Rolls one class out, wave by wave. All its state is in the ConfigMap and on the Nodes, so it can
 * be killed at any point and run again.
 */
final class Waves {
  /** A budget looks too small for a moment between the loss of a pod and its replacement. */
  private static final Duration TOO_SMALL_GRACE = Duration.ofSeconds(5);

  /** With more nodes than this to wait for, one list is cheaper than a read of each. */
  private static final int FEW = 20;

  private final ClusterReader cluster;
  private final RolloutStore store;
  private final PolicyInstaller installer;
  private final Publication publication;
  private final Pace pace;
  private final Progress progress;
  private Rollout state;

  Waves(
      ClusterReader cluster,
      RolloutStore store,
      PolicyInstaller installer,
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
    // Write the ConfigMap first: if two runs race, the loser stops here, before it touches the
    // policy.
    store.write(state);
    installer.install(state, store);
    if (publication.isFirst() && publication.isForward()) {
      awaitFirstReports();
    }
    RolloutNodes pool = awaitWave();
    for (boolean first = true; state.next().isPresent(); first = false) {
      int all = pool.nodes().size();
      if (!pace.finishes(all) && pool.remaining(pace.room(all, pool.done())).isEmpty()) {
        requireHealth(pool);
        progress.line(summary(pool) + "; run it again with a larger --to, or none, to go on");
        return;
      }
      if (!first
          && !pace.pause().isZero()
          && !(pool.remaining().isEmpty() && pool.allAtOnce().isEmpty())) {
        progress.status(pool.done(), all, "pausing for " + Durations.format(pace.pause()));
        Thread.sleep(pace.pause().toMillis());
        pool = awaitWave();
      }
      state = nextState(pool);
      store.write(state);
      if (state.next().isEmpty()) {
        installer.install(state, store);
      }
      pool = awaitWave();
    }
    progress.line(summary(pool));
  }

  /** The state after the next wave. Waits until the budgets have room for at least one node. */
  private Rollout nextState(RolloutNodes first) throws IOException, InterruptedException {
    Countdown recovery = new Countdown(pace.recovery());
    Optional<Countdown> grace = Optional.empty();
    for (RolloutNodes pool = first; ; pool = listNodes()) {
      requireHealth(pool);
      EvictionAllowance allowance = new EvictionAllowance(cluster, pool);
      List<NodeView> wave = pool.remaining(pace.waveSize(pool.nodes().size(), pool.done()));
      if (wave.isEmpty() && !pace.finishes(pool.nodes().size())) {
        return state;
      }
      // The last step, which ends the rollout, also changes the nodes that no wave can select.
      boolean last = wave.isEmpty();
      List<NodeView> rest = publication.isForward() ? pool.allAtOnce() : List.of();
      List<NodeView> step = last ? rest : wave.subList(0, 1);
      Optional<Shortfall> shortfall = allowance.take(step);
      if (shortfall.isEmpty()) {
        return last ? ended() : afterWave(wave, allowance);
      }
      progress.status(pool.done(), pool.nodes().size(), "waiting for " + shortfall.get().budget());
      grace =
          shortfall.get().budgetTooSmall()
              ? grace.or(() -> Optional.of(new Countdown(TOO_SMALL_GRACE)))
              : Optional.empty();
      if (!grace.orElse(recovery).tick()) {
        throw halt(explain(shortfall.get(), step, last));
      }
      store.requireUnchanged();
    }
  }

  private Rollout ended() {
    return publication.isForward() ? state.finished() : state.abandoned();
  }

  /** Moves the threshold past the wave's first node, and as many more as the budgets allow. */
  private Rollout afterWave(List<NodeView> wave, EvictionAllowance allowance) {
    int size = 1;
    while (size < wave.size() && allowance.take(List.of(wave.get(size))).isEmpty()) {
      size++;
    }
    return state.at(
        Rollout.position(wave.get(size - 1).name()) + (publication.isForward() ? 1 : 0));
  }

  /**
   * Halts if most changed nodes are unhealthy. An undo goes on, since it is the way to mend them.
   */
  private void requireHealth(RolloutNodes pool) throws IOException {
    if (publication.isForward() && !state.undo() && !pool.unhealthy().isEmpty()) {
      throw halt(
          "most of the nodes that have changed are unhealthy or not Ready: "
              + RolloutNodes.names(pool.unhealthy())
              + "; see whether the change is the cause, or pass them over with --skip");
    }
  }

  private String explain(Shortfall shortfall, List<NodeView> nodes, boolean together) {
    String loss =
        "changing %s would evict %s of %s"
            .formatted(
                RolloutNodes.names(nodes),
                Wording.count((int) shortfall.pods(), "pod"),
                shortfall.budget());
    if (!shortfall.budgetTooSmall()) {
      return "%s, which has had no room for %s; see why its pods are not ready, or raise --recovery"
          .formatted(loss, Durations.format(pace.recovery()));
    }
    String fix =
        together
            ? "these can only change together, so start their agents, or drain them"
            : "drain that node, or loosen the budget";
    return "%s, which allows %s at most; %s".formatted(loss, shortfall.budget().capacity(), fix);
  }

  /** Waits until every node that has been told to change shows it, or is down. */
  private RolloutNodes awaitWave() throws IOException, InterruptedException {
    Countdown limit = new Countdown(pace.timeout());
    RolloutNodes pool = listNodes();
    for (List<NodeView> lagging = pool.lagging(); !lagging.isEmpty(); lagging = pool.lagging()) {
      progress.status(
          pool.done() - lagging.size(),
          pool.nodes().size(),
          "waiting for " + Wording.count(lagging.size(), "node"));
      if (!limit.tick()) {
        NodeCondition said = lagging.get(0).conditions().get(NodeCondition.READY);
        String quote = said == null ? "" : " (its agent last said: " + said.message() + ")";
        throw halt(
            "%s did not follow within %s%s; run 'nodeprime status' there, or pass it over with --skip"
                .formatted(RolloutNodes.names(lagging), Durations.format(pace.timeout()), quote));
      }
      store.requireUnchanged();
      pool = lagging.size() > FEW ? listNodes() : reread(pool, lagging);
    }
    return pool;
  }

  /**
   * Waits, on a first publication, for the agents to report a revision. They do so only once the
   * class is published, and a node that reports none cannot be put in a wave: it would change with
   * all the others at the end.
   */
  private void awaitFirstReports() throws InterruptedException {
    Countdown limit = new Countdown(pace.timeout());
    for (RolloutNodes pool = listNodes();
        pool.allAtOnce().stream().filter(RolloutNodes::hasAgent).anyMatch(pool::isUp)
            && limit.tick();
        pool = listNodes()) {
      progress.status(0, pool.nodes().size(), "waiting for the agents to find the class");
    }
  }

  private RolloutNodes listNodes() {
    return new RolloutNodes(cluster.nodesOf(publication.className()), publication, state, pace);
  }

  private RolloutNodes reread(RolloutNodes pool, List<NodeView> some) {
    List<NodeView> nodes = new ArrayList<>(pool.nodes());
    nodes.removeAll(some);
    for (NodeView node : some) {
      cluster.node(node.name()).filter(this::isInClass).ifPresent(nodes::add);
    }
    return new RolloutNodes(nodes, publication, state, pace);
  }

  private boolean isInClass(NodeView node) {
    return publication.className().equals(node.labels().get(MachineClass.CLASS_LABEL));
  }

  private String summary(RolloutNodes pool) {
    String name = publication.className();
    String id = publication.target().id();
    if (!publication.isFollowed()) {
      return "class " + name + ": revision " + id + " is for new nodes";
    }
    return "class %s: %s of %s on revision %s"
            .formatted(name, pool.done(), Wording.count(pool.nodes().size(), "node"), id)
        + (pool.down().isEmpty() ? "" : "; down or skipped: " + RolloutNodes.names(pool.down()));
  }

  private IOException halt(String why) {
    return new IOException(
        "halted: %s. Then run publish again, or go back with: nodeprime publish --undo --class %s"
            .formatted(why, publication.className()));
  }
}
