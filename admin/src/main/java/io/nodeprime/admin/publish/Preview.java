package io.nodeprime.admin.publish;

import io.nodeprime.admin.cluster.Budget;
import io.nodeprime.admin.cluster.ClusterReader;
import io.nodeprime.admin.cluster.LivePod;
import io.nodeprime.admin.cluster.PodImpact;
import io.nodeprime.admin.scheduling.NodeChange;
import io.nodeprime.admin.scheduling.Placement;
import io.nodeprime.model.Durations;
import io.nodeprime.model.Gate;
import io.nodeprime.model.node.NodeView;
import io.nodeprime.problem.Wording;
import io.nodeprime.source.published.PublishedClasses;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** What a run would do to one class's Nodes and their pods, in words. */
final class Preview {
  private final ClusterReader cluster;
  private final RolloutNodes pool;
  private final Publication publication;
  private final Change change;
  private final List<String> lines = new ArrayList<>();
  private final Map<String, NodeView> changing = new LinkedHashMap<>();

  private Preview(ClusterReader cluster, RolloutNodes pool) {
    this.cluster = cluster;
    this.pool = pool;
    publication = pool.publication();
    change = publication.change();
  }

  static List<String> of(ClusterReader cluster, RolloutNodes pool) {
    Preview preview = new Preview(cluster, pool);
    preview.differences();
    preview.nodes();
    if (!preview.changing.isEmpty()) {
      preview.pods();
    }
    return preview.lines;
  }

  private void differences() {
    String head = "class " + publication.className() + ": ";
    String id = publication.target().id();
    if (publication.isFirst()) {
      lines.add(head + "new, as revision " + id);
      new Change(PublishedClasses.read(publication.className(), "format: 1"), change.to())
          .differences()
          .forEach(line -> lines.add("  " + line));
    } else if (publication.isPending()) {
      lines.add(head + "from revision " + publication.source().id() + " to " + id);
      change.differences().forEach(line -> lines.add("  " + line));
    } else {
      lines.add(head + "revision " + id + " is published already");
    }
  }

  private void nodes() {
    int all = pool.nodes().size();
    pool.remaining(pool.pace().room(all, pool.done()))
        .forEach(node -> changing.put(node.name(), node));
    pool.allAtOnce().forEach(node -> changing.put(node.name(), node));
    lines.add(
        "  it has " + Wording.count(all, "node") + ", and this run changes " + changing.size());
    if (publication.isFirst() && publication.isFollowed() && all > 0) {
      lines.add(
          "  with nothing published yet, only evictions and dropped taints go in waves; the rest reaches every node at once");
    }
    if (!pool.down().isEmpty()) {
      lines.add(
          "  not waited for, being down or skipped; each follows when it is back: "
              + RolloutNodes.names(pool.down()));
    }
    if (publication.isPending() && !publication.isFirst() && !pool.withoutRevision().isEmpty()) {
      lines.add(
          "  left as they are, since their machines' sync is not Always, or they have no agent yet: "
              + RolloutNodes.names(pool.withoutRevision()));
    }

    Set<String> overruled = new TreeSet<>();
    List<NodeView> keeping = new ArrayList<>();
    for (NodeView node : changing.values()) {
      List<String> keys = change.overruledOn(node);
      if (!keys.isEmpty()) {
        overruled.addAll(keys);
        keeping.add(node);
      }
    }
    if (!keeping.isEmpty()) {
      lines.add(
          "  left to the pool's owner or the kubelet's flags: the "
              + String.join(", ", overruled)
              + " on "
              + RolloutNodes.names(keeping));
    }
    if (!changing.isEmpty() && publication.isPending()) {
      taintingGates();
    }
  }

  private void taintingGates() {
    for (Gate gate : change.newlyWatched()) {
      if (gate.afterRelease() == Gate.AfterRelease.TAINT
          && pool.pace().pause().compareTo(gate.failFor()) <= 0) {
        lines.add(
            "  the gate %s taints each node on which it fails; to halt before all are, give a --pause over its failFor of %s"
                .formatted(gate.check().title(), Durations.format(gate.failFor())));
      }
    }
  }

  private void pods() {
    Map<String, NodeChange> changes = new HashMap<>();
    changing.forEach((name, node) -> changes.put(name, change.on(node)));
    List<PodImpact> harmed = PodImpact.ofChanges(cluster, changes);
    List<PodImpact> evicted = harmed.stream().filter(PodImpact::isEvicted).toList();
    List<PodImpact> stranded = harmed.stream().filter(impact -> !impact.isEvicted()).toList();
    lines.add(
        "  it evicts " + Wording.count(evicted.size(), "pod") + (evicted.isEmpty() ? "" : ":"));
    for (PodImpact impact : evicted) {
      LivePod pod = impact.pod();
      String when = Placement.when(impact.evictedAfter().orElseThrow());
      boolean lost = impact.stranded() && !pod.spec().daemon();
      lines.add(
          "    %s from %s, %s".formatted(pod, pod.node(), when)
              + (lost ? "; stranded, as no node would take it" : ""));
    }
    if (!stranded.isEmpty()) {
      lines.add(
          "  it strands %s, still running but with no node that would take a replacement:"
              .formatted(Wording.count(stranded.size(), "pod")));
      stranded.forEach(impact -> lines.add("    " + impact.pod()));
    }
    if (!evicted.isEmpty()) {
      budgets(evicted.stream().map(PodImpact::pod).toList());
    }
  }

  private void budgets(List<LivePod> evicted) {
    for (Budget budget : cluster.budgets()) {
      Map<String, Long> byNode =
          evicted.stream()
              .filter(pod -> pod.ready() && budget.covers(pod))
              .collect(Collectors.groupingBy(LivePod::node, TreeMap::new, Collectors.counting()));
      Optional<String> tooFull =
          byNode.entrySet().stream()
              .filter(node -> budget.counted() && node.getValue() > budget.capacity())
              .map(Map.Entry::getKey)
              .findFirst();
      if (!byNode.isEmpty()) {
        String outlook =
            tooFull.isEmpty()
                ? ", and waves keep within it"
                : "; " + tooFull.get() + " alone would break it, so the run will halt there";
        lines.add("  " + budget + " allows " + budget.allowed() + " now" + outlook);
      }
    }
  }
}
