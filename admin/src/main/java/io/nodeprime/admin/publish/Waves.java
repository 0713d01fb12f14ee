package io.nodeprime.admin.publish;

import io.nodeprime.admin.cluster.ClusterReader;
import io.nodeprime.admin.cluster.PodHarm;
import io.nodeprime.admin.scheduling.NodeChange;
import io.nodeprime.model.Durations;
import io.nodeprime.model.MachineClass;
import io.nodeprime.model.Names;
import io.nodeprime.model.node.NodeCondition;
import io.nodeprime.model.node.NodeView;
import io.nodeprime.problem.Wording;
import io.nodeprime.source.published.Revision;
import io.nodeprime.source.published.Rollout;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * Rolls one class out, wave by wave. All its state is in the ConfigMap and on the Nodes, so it can
 * be killed at any point and run again.
 */
final class Waves {
  /** With more nodes than this to look at, one list is cheaper than a read of each. */
  private static final int FEW = 20;

  private final ClusterReader cluster;
  private final RolloutStore store;
  private final PolicyInstaller installer;
  private final Publication publication;
  private final Pace pace;
  private final Progress progress;
  private Rollout state;
  private FormerHealth health;
  private RolloutNodes pool;

  Waves(
      ClusterReader cluster,
      RolloutStore store,
      PolicyInstaller installer,
      Publication publication,
      Pace pace,
      RolloutNodes previewed) {
    this.cluster = cluster;
    this.store = store;
    this.installer = installer;
    this.publication = publication;
    this.pace = pace;
    progress = installer.progress();
    state = publication.start();
    health = FormerHealth.resuming(publication, store.formerHealth());
    pool = previewed;
  }

  /** The nodes, as last seen. */
  RolloutNodes pool() {
    return pool;
  }

  /**
   * Throws an IOException if it has to halt.
   *
   * @param mayHarm someone has said yes to harming pods
   */
  void run(Drain drain, boolean mayHarm) throws IOException, InterruptedException {
    installer.makeNamespace();
    if (publication.isFirst()) {
      prepare(pool.followers(), state.current(), drain, mayHarm);
    }
    // Write the ConfigMap first: if two runs race, the loser stops here, before it touches the
    // policy.
    store.write(state, health);
    installer.install(state, store);
    if (publication.isNewToAgents()) {
      awaitFirstReports();
    }
    awaitWave(drain);
    for (boolean first = true; state.next().isPresent(); first = false) {
      watch(pause(first));
      List<NodeView> wave = pool.nextWave(health.canaryAt().isPresent());
      if (!wave.isEmpty()) {
        change(wave, drain, mayHarm);
      } else if (pool.finishes()) {
        state = publication.isForward() ? state.finished() : state.abandoned();
        store.write(state, health);
        installer.install(state, store);
        awaitWave(drain);
      } else {
        progress.line(summary() + "; run it again with a larger --to, or none, to go on");
        return;
      }
    }
    progress.line(summary());
  }

  private void change(List<NodeView> wave, Drain drain, boolean mayHarm)
      throws IOException, InterruptedException {
    boolean isCanary = health.canaryAt().isEmpty() && pool.canaryIn(wave).isPresent();
    FormerHealth before = health.noting(pool.nodes());
    if (prepare(wave, publication.target(), drain, mayHarm)) {
      // That may have taken minutes.
      listNodes();
      requireNoneWorse();
    }
    health = isCanary ? before.withCanaryAt(Instant.now()) : before;
    long last = Rollout.position(wave.get(wave.size() - 1).name());
    state = state.at(publication.isForward() ? last + 1 : last);
    store.write(state, health);
    awaitWave(drain);
    if (isCanary) {
      health = health.withCanaryAt(Instant.now());
    }
  }

  /** Readies these nodes for a revision, and returns whether that took an eviction. */
  private boolean prepare(List<NodeView> nodes, Revision revision, Drain drain, boolean mayHarm)
      throws IOException, InterruptedException {
    Function<NodeView, NodeEdit> edits = publication.editsFor(revision);
    Map<String, NodeChange> changes = new HashMap<>();
    nodes.forEach(node -> changes.put(node.name(), edits.apply(node).change()));
    List<PodHarm> unforeseen = mayHarm ? List.of() : PodHarm.of(cluster, changes);
    if (!unforeseen.isEmpty()) {
      throw halt(
          "the next wave would harm %s, which the preview did not show; the next preview will"
              .formatted(
                  Wording.some(
                      unforeseen.stream().map(harm -> harm.pod().toString()).toList(), 3)));
    }
    try {
      return drain.before(
          changes,
          pool::keepsBudgetFor,
          budget -> {
            progress.status(pool.changed().size(), pool.size(), "waiting for " + budget);
            store.requireUnchanged();
          });
    } catch (Drain.Blocked blocked) {
      throw halt(
          blocked.getMessage() + "; or pass that node over with --skip, which ignores the budget");
    }
  }

  /**
   * How long to wait before the next wave, or the end of the rollout. A run that goes on from a
   * canary waits what is left.
   */
  private Duration pause(boolean firstOfRun) {
    if (pace.pause().isPresent()) {
      return firstOfRun || pool.ahead().isEmpty() ? Duration.ZERO : pace.pause().get();
    }
    if (pool.ahead().isEmpty() && !pool.finishes()) {
      return Duration.ZERO;
    }

    Duration whole = publication.change().timeToSeeHarm();
    Duration passed =
        health.canaryAt().map(time -> Duration.between(time, Instant.now())).orElse(whole);
    // The time may be from another machine's clock.
    return passed.isNegative() ? whole : whole.minusSeconds(passed.toSeconds());
  }

  /** Waits for this long, and halts as soon as a changed node is worse. */
  private void watch(Duration time) throws IOException, InterruptedException {
    requireNoneWorse();
    if (time.compareTo(Duration.ZERO) <= 0) {
      return;
    }
    Countdown limit = new Countdown(time);
    progress.status(
        pool.changed().size(), pool.size(), "watching for harm for " + Durations.format(time));
    while (limit.tick()) {
      store.requireUnchanged();
      reread(pool.changed());
      requireNoneWorse();
    }
    listNodes();
    requireNoneWorse();
  }

  /**
   * The one rule for halting on health. What was bad already never halts, so a cure gets through.
   */
  private void requireNoneWorse() throws IOException {
    Map<String, List<NodeView>> worse =
        pool.changed().stream()
            .filter(node -> !pace.skips(node) && health.gotWorse(node, state.threshold()))
            .collect(Collectors.groupingBy(Waves::ailment, TreeMap::new, Collectors.toList()));
    if (!worse.isEmpty()) {
      throw halt(
          "changed nodes got worse (%s); see whether the change is the cause, or pass them over with --skip"
              .formatted(
                  worse.entrySet().stream()
                      .map(each -> each.getKey() + ": " + RolloutNodes.names(each.getValue()))
                      .collect(Collectors.joining("; "))));
    }
  }

  private static String ailment(NodeView node) {
    if (node.hasCondition("Ready", "True")) {
      return "unhealthy";
    }
    return node.hasCondition("Ready", "False") ? "not Ready" : "Ready is Unknown";
  }

  /** Waits until every node that has been told to change shows it, or is down, and opens them. */
  private void awaitWave(Drain drain) throws IOException, InterruptedException {
    Countdown limit = new Countdown(pace.timeout());
    listNodes();
    for (List<NodeView> lagging = pool.lagging(); !lagging.isEmpty(); lagging = pool.lagging()) {
      progress.status(
          pool.changed().size(),
          pool.size(),
          "waiting for " + Wording.count(lagging.size(), "node"));
      if (!limit.tick()) {
        String quote =
            lagging
                .get(0)
                .condition(NodeCondition.READY)
                .map(
                    said ->
                        " (its agent last said: " + Wording.printable(said.message(), 500) + ")")
                .orElse("");
        throw halt(
            "%s did not follow within %s%s; run 'nodeprime status' there, or pass it over with --skip"
                .formatted(RolloutNodes.names(lagging), Durations.format(pace.timeout()), quote));
      }
      store.requireUnchanged();
      reread(lagging);
    }
    drain.open();
  }

  /**
   * Gives the agents that have something to change the time to find the class. One that still
   * reports no revision after that does not follow it.
   */
  private void awaitFirstReports() throws InterruptedException {
    Function<NodeView, NodeEdit> edits = publication.editsFor(publication.target());
    Countdown limit = new Countdown(pace.timeout());
    listNodes();
    while (pool.nodes().stream()
            .filter(node -> RolloutNodes.hasAgent(node) && pool.isUp(node))
            .filter(node -> !isOfThisRollout(node.annotation(Names.REVISION)))
            .anyMatch(node -> RolloutNodes.reportsRevision(node) || !edits.apply(node).isEmpty())
        && limit.tick()) {
      progress.status(0, pool.nodes().size(), "waiting for the agents to find the class");
      listNodes();
    }
  }

  private boolean isOfThisRollout(String revision) {
    return state.inForce().stream().anyMatch(each -> each.id().equals(revision));
  }

  private void listNodes() {
    see(cluster.nodesOf(publication.className()));
  }

  private void reread(List<NodeView> some) {
    if (some.size() > FEW) {
      listNodes();
      return;
    }
    List<NodeView> nodes = new ArrayList<>(pool.nodes());
    nodes.removeAll(some);
    for (NodeView node : some) {
      cluster.node(node.name()).filter(this::isInClass).ifPresent(nodes::add);
    }
    see(nodes);
  }

  private void see(List<NodeView> nodes) {
    pool = new RolloutNodes(nodes, publication, state, pace, false);
  }

  private boolean isInClass(NodeView node) {
    return publication.className().equals(node.labels().get(MachineClass.CLASS_LABEL));
  }

  private String summary() {
    String head = "class " + publication.className() + ": ";
    String id = publication.target().id();
    String left =
        pool.others().isEmpty() ? "" : "; left as they are: " + RolloutNodes.names(pool.others());
    if (pool.size() == 0 && state.next().isEmpty()) {
      return head + "revision " + id + " is for new nodes" + left;
    }
    return "%s%s of %s on revision %s"
            .formatted(head, pool.changed().size(), Wording.count(pool.nodes().size(), "node"), id)
        + (pool.down().isEmpty() ? "" : "; down or skipped: " + RolloutNodes.names(pool.down()))
        + left;
  }

  private IOException halt(String why) {
    String back = ", or go back with: nodeprime publish --undo --class " + publication.className();
    return new IOException(
        "halted: %s. Then run publish again%s".formatted(why, publication.isUndo() ? "" : back));
  }
}
