package io.nodeprime.admin.publish;

import io.fabric8.kubernetes.client.KubernetesClientException;
import io.nodeprime.admin.autoscaler.LiveNodePool;
import io.nodeprime.admin.cluster.ClusterReader;
import io.nodeprime.admin.cluster.GateObjects;
import io.nodeprime.admin.cluster.PodHarm;
import io.nodeprime.admin.scheduling.NodeChange;
import io.nodeprime.document.Value;
import io.nodeprime.model.Durations;
import io.nodeprime.model.Effect;
import io.nodeprime.model.MachineClass;
import io.nodeprime.model.PodAgent;
import io.nodeprime.model.Provenance.Entry;
import io.nodeprime.model.Provenance.Kind;
import io.nodeprime.model.Startup;
import io.nodeprime.model.Taint;
import io.nodeprime.model.node.NodeCondition;
import io.nodeprime.model.node.NodeView;
import io.nodeprime.problem.Wording;
import io.nodeprime.source.published.MachinePart;
import io.nodeprime.source.published.Revision;
import io.nodeprime.source.published.Rollout;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;

/**
 * What a run would do to one class's Nodes, and the one rule for what of that needs a yes. It goes
 * by what the Nodes carry and do, and not by what a file or a ConfigMap says of them.
 */
final class ClassPreview {
  private final ClusterReader cluster;
  private final Publication publication;
  private final RolloutNodes pool;
  private final List<NodeView> selected;
  private final Pace pace;
  private final Change change;
  private final Preview preview = new Preview();

  /** For each node that this run changes. */
  private final Map<String, NodeEdit> edits = new TreeMap<>();

  ClassPreview(
      ClusterReader cluster,
      Publication publication,
      RolloutNodes pool,
      List<NodeView> selected,
      Pace pace) {
    this.cluster = cluster;
    this.publication = publication;
    this.pool = pool;
    this.selected = selected;
    this.pace = pace;
    change = publication.change();
    if (publication.isFirst()) {
      pool.members().stream()
          .map(publication.editsFor(publication.start().current()))
          .filter(edit -> !edit.isEmpty())
          .forEach(edit -> edits.put(edit.node().name(), edit));
    }
    pool.ahead().stream()
        .map(publication.editsFor(publication.target()))
        .forEach(edit -> edits.put(edit.node().name(), edit));
  }

  /** What pods would see, by node name. */
  Map<String, NodeChange> changes() {
    Map<String, NodeChange> changes = new HashMap<>();
    edits.forEach((name, edit) -> changes.put(name, edit.change()));
    return changes;
  }

  /** {@code harms} are those of the whole run, since a pod may lose two pools at once. */
  Preview with(List<PodHarm> harms, GateObjects objects, NewNodesPreview newNodes)
      throws IOException {
    differences();
    nodes();
    newNodes.add(publication, pool, preview);
    keys();
    boolean revises = publication.isPending() || publication.isFirst();
    if (revises || !pool.toAdopt().isEmpty()) {
      gates(objects);
    }
    if (revises) {
      brake();
      nodePools();
    }
    if (!edits.isEmpty()) {
      PodPreview.add(
          harms.stream().filter(harm -> edits.containsKey(harm.node())).toList(),
          cluster::budgets,
          pool::keepsBudgetFor,
          preview);
    }
    return preview;
  }

  /** What {@link #with} has found, for programs. */
  Value.Mapping fields() {
    return preview.fields();
  }

  private void differences() {
    String name = publication.className();
    String from = publication.source().id();
    String to = publication.target().id();
    List<String> lines = change.differences();
    String what = "from revision " + from + " to " + to;
    if (publication.isFirst()) {
      what = "new, as revision " + to;
      lines = publication.fromNothing().differences();
    } else if (!publication.isPending()) {
      what = "revision " + to + " is published already";
      lines = List.of();
    } else if (from.equals(to)) {
      what = "revision " + to + " stays; what changes is in the machines' files";
    }
    preview.line("class " + name + ": " + what);
    lines.forEach(line -> preview.line("  " + line));
    preview.field("name", name);
    preview.field("from", publication.isFirst() ? null : from);
    preview.field("to", to);
    preview.field("differences", lines);
    preview.field("nodes", pool.nodes().size());
    preview.field("changing", edits.keySet());
    preview.field("adopting", pool.toAdopt().stream().map(NodeView::name).sorted().toList());
    List.of("pods", "gates", "released").forEach(field -> preview.field(field, List.of()));
  }

  private void nodes() {
    preview.line(
        "  it has %s, and this run changes %s"
            .formatted(Wording.count(pool.nodes().size(), "node"), edits.size()));
    group("it adopts, with no startup taint", pool.toAdopt());
    change.to().pod().ifPresent(this::selection);
    int atOnce = edits.size() - pool.ahead().size();
    if (publication.isFirst() && !pool.members().isEmpty()) {
      preview.line(
          "  with nothing published, its gates and what no wave can hold back reach every node at once");
    }
    if (atOnce > 0 && !pool.finishes()) {
      preview.danger("changes %s more than --to asks".formatted(Wording.count(atOnce, "node")));
    }
    group(
        "not waited for, being down or skipped; each follows when it can, whatever the budgets allow",
        pool.down());
    Set<String> unknown = new TreeSet<>(pace.skipped());
    pool.nodes().forEach(node -> unknown.remove(node.name()));
    if (!unknown.isEmpty()) {
      preview.line(
          "  not among its nodes, though --skip names it: "
              + Wording.printable(Wording.some(unknown, 5), 300));
    }
    if (publication.isPending()) {
      group(
          "left as they are, since their machines' sync is not Always, or they have no agent",
          pool.others());
    }
    group(
        "closed by another run; this one opens them if it goes ahead",
        Drain.closedAmong(pool.nodes()));
    Duration wait = publication.timeToSeeHarm();
    boolean goesOn =
        (pool.finishes() && publication.isPending())
            || pool.ahead().size() > pool.nextWave(false).size();
    if (goesOn && pool.canaryIn(pool.ahead()).isPresent() && !wait.isZero()) {
      if (pace.pause().isEmpty()) {
        preview.line(
            "  after the canary it watches for harm for %s; --pause sets another wait"
                .formatted(Durations.format(wait)));
      } else if (pace.pause().get().compareTo(wait) < 0) {
        preview.line(
            "  harm may take %s to show, which is longer than --pause"
                .formatted(Durations.format(wait)));
      }
    }
  }

  /** A selector gives a Node its class once, and never takes it away. */
  private void selection(PodAgent pod) {
    String how = " until you relabel them with " + MachineClass.CLASS_LABEL;
    group(
        "not selected, but they keep this class" + how,
        pool.nodes().stream().filter(node -> !pod.selects(node.labels())).toList());
    group(
        "selected, but they keep another class" + how,
        selected.stream()
            .filter(
                node ->
                    !node.labels()
                        .getOrDefault(MachineClass.CLASS_LABEL, publication.className())
                        .equals(publication.className()))
            .toList());
    if (selected.isEmpty()) {
      preview.line(
          "  no Node has the labels of its nodeSelector now; unless the pool is empty, check their spelling");
    }
  }

  private void keys() {
    // These also reach the nodes that have yet to boot.
    if (publication.isPending()) {
      change.droppedTaints().forEach(slot -> preview.danger("drops the taint " + slot));
      change.evictingTaints().forEach(taint -> preview.danger("adds the taint " + taint));
    }
    Map<String, List<NodeView>> remarks = new TreeMap<>();
    for (NodeEdit edit : edits.values()) {
      Map<Entry, String> present = edit.node().entries();
      Consumer<String> remark =
          text -> remarks.computeIfAbsent(text, unused -> new ArrayList<>()).add(edit.node());
      edit.removed().stream()
          .filter(entry -> entry.kind() == Kind.TAINT)
          .forEach(entry -> preview.danger("drops the taint " + entry.key()));
      edit.set()
          .forEach(
              (entry, value) -> {
                if (entry.kind() == Kind.TAINT
                    && entry.asTaint(value).effect() == Effect.NO_EXECUTE) {
                  preview.danger("adds the taint " + entry.asTaint(value));
                }
              });
      for (Entry entry : edit.taken()) {
        if (edit.overwrites(entry)) {
          preview.danger("overwrites the %s, which someone else set".formatted(entry.describe()));
          // An annotation may hold anything, so its value is not shown.
          String old =
              entry.kind() == Kind.ANNOTATION
                  ? entry.describe()
                  : entry.describe(present.getOrDefault(entry, ""));
          remark.accept(
              "it overwrites the %s, which someone else set and no undo brings back, on"
                  .formatted(old));
        } else if (!publication.isFirst()) {
          remark.accept(
              "it takes over the %s, which someone else set and an undo would remove, on"
                  .formatted(entry.describe()));
        }
      }
      edit.overruled()
          .forEach(
              entry ->
                  remark.accept(
                      "left to the pool's owner or the kubelet's flags: the "
                          + entry.describe()
                          + " on"));
    }
    remarks.forEach((text, nodes) -> preview.line("  " + text + " " + RolloutNodes.names(nodes)));
  }

  private void gates(GateObjects objects) {
    boolean first = publication.isFirst();
    GatePreview gates =
        new GatePreview(
            first ? Optional.empty() : change.from().gates(),
            change.to().gates(),
            pool,
            publication.editsFor(publication.target()),
            objects,
            preview);
    gates.tryGates(
        key -> !Objects.equals(change.from().labels().get(key), change.to().labels().get(key)),
        first);
    gates.findDeadlocks(
        change, startupTaints(publication.source()), startupTaints(publication.target()));
    gates.findReleased(first ? pool.followers() : pool.ahead());
    gates.findLost();
  }

  /** A higher limit lets the nodes that fail now be tainted. */
  private void brake() {
    List<NodeView> spared =
        pool.nodes().stream()
            .filter(
                node ->
                    node.hasCondition(NodeCondition.HEALTHY, "False")
                        && !node.taints().contains(Startup.UNHEALTHY_TAINT))
            .toList();
    if (change.to().extrasOrNone().maxUnhealthy() > change.from().extrasOrNone().maxUnhealthy()
        && !spared.isEmpty()) {
      String clause =
          "raises maxUnhealthy, which may close " + Wording.count(spared.size(), "unhealthy node");
      preview.line("  it " + clause + ": " + RolloutNodes.names(spared));
      preview.danger(clause);
    }
  }

  /** A disagreement that is there already needs no yes, so that it blocks no other change. */
  private void nodePools() {
    Set<String> named = LiveNodePool.namesOn(pool.nodes());
    List<LiveNodePool> all;
    try {
      all =
          cluster.list(
              LiveNodePool.PATH, LiveNodePool.FIELDS, item -> Optional.of(LiveNodePool.of(item)));
    } catch (KubernetesClientException failure) {
      if (failure.getCode() == HttpURLConnection.HTTP_FORBIDDEN) {
        if (!named.isEmpty()
            && (publication.isFirst() || !change.from().entries().equals(change.to().entries()))) {
          preview.line(
              "  you may not list Karpenter's NodePools, so it is not compared with its own");
          preview.danger("could not be compared with its NodePool");
        }
      } else if (failure.getCode() != HttpURLConnection.HTTP_NOT_FOUND) {
        throw failure;
      }
      return;
    }
    for (LiveNodePool nodePool : all) {
      if (named.contains(nodePool.name()) || nodePool.isOf(publication.className())) {
        List<String> standing =
            publication.isFirst()
                ? List.of()
                : nodePool.disagreements(
                    change.from(), startupTaints(publication.source()), Set.of());
        for (String text :
            nodePool.disagreements(
                change.to(), startupTaints(publication.target()), change.from().keys())) {
          preview.line(
              "  NodePool %s %s; edit it first, or Karpenter may launch the wrong machines"
                  .formatted(nodePool.name(), text));
          if (!standing.contains(text)) {
            preview.danger("disagrees with NodePool " + nodePool.name());
          }
        }
      }
    }
  }

  private static List<Taint> startupTaints(Revision revision) {
    List<Taint> own = Rollout.of(revision).startupTaints();
    boolean usual = revision.machinePart().filter(MachinePart::hasUsualStartupTaint).isPresent();
    return usual ? List.of(Startup.DEFAULT_TAINT) : own;
  }

  private void group(String what, List<NodeView> nodes) {
    if (!nodes.isEmpty()) {
      preview.line("  " + what + ": " + RolloutNodes.names(nodes));
    }
  }
}
