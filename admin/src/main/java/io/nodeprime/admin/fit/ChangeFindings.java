package io.nodeprime.admin.fit;

import io.nodeprime.admin.fit.Finding.Kind;
import io.nodeprime.admin.fit.FitReport.TargetCluster;
import io.nodeprime.admin.scheduling.ClassNode;
import io.nodeprime.admin.scheduling.Inventory;
import io.nodeprime.admin.scheduling.NodeChange;
import io.nodeprime.admin.scheduling.Placement;
import io.nodeprime.admin.scheduling.Placement.Reason;
import io.nodeprime.admin.scheduling.Placement.Verdict;
import io.nodeprime.admin.scheduling.PodSpec;
import io.nodeprime.admin.scheduling.Scheduler;
import io.nodeprime.admin.scheduling.Truth;
import io.nodeprime.admin.scheduling.Workload;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * The findings of {@code fit --against} for the pods of one spec. Old and new classes pair up by
 * name.
 */
final class ChangeFindings {
  private static final Reason REMOVED =
      new Reason(Verdict.BLOCKED, "no new class has that name", "");

  /**
   * What the input says of where a workload runs.
   *
   * @param onNode it is a pod that is on a node
   * @param className that Node's class label, if the Node is in the input
   */
  record Site(boolean onNode, Optional<String> className) {
    static Site of(Workload workload, Inventory inventory) {
      return new Site(
          workload.runsOn().isPresent(), workload.runsOn().map(inventory.nodeClasses()::get));
    }
  }

  private record NewClass(ClassNode node, Placement placement) {}

  private final List<ClassNode> before;
  private final PodSpec pod;
  private final Map<String, NewClass> after = new HashMap<>();

  /** The new classes that the pod may land on. */
  private final Set<String> homes = new HashSet<>();

  /** Those of them where that does not rest on what admission might add. */
  private final Set<String> homesAtWorst = new HashSet<>();

  /** The placements are the pod's on each new class. */
  ChangeFindings(TargetCluster cluster, PodSpec pod, List<Placement> placements) {
    before = cluster.before();
    this.pod = pod;
    for (int i = 0; cluster.isChanging() && i < placements.size(); i++) {
      ClassNode node = cluster.nodes().get(i);
      after.put(node.name(), new NewClass(node, placements.get(i)));
      if (placements.get(i).fits() != Truth.NO) {
        homes.add(node.name());
        if (!pod.hasDoubts() || Scheduler.mayFit(pod.atWorst(), node)) {
          homesAtWorst.add(node.name());
        }
      }
    }
  }

  List<Finding> find(Site site) {
    List<Finding> findings = new ArrayList<>();
    for (ClassNode old : before) {
      if (!site.className().orElse(old.name()).equals(old.name())) {
        continue;
      }
      Placement was = Scheduler.place(pod, old);
      // If the pod's Node is in the input, its class label says where the pod really runs.
      Truth there =
          site.className().isPresent()
              ? Truth.YES
              : was.fits().and(site.onNode() ? Truth.MAYBE : Truth.YES);
      if (there != Truth.NO) {
        NewClass next = after.get(old.name());
        if (next != null) {
          NodeChange change = NodeChange.between(old, next.node().runningSince(old));
          eviction(change, there)
              .or(() -> site.onNode() ? failureAtRestart(change, there) : Optional.empty())
              .ifPresent(findings::add);
        }
        Placement now =
            next == null
                ? new Placement(old.name(), List.of(REMOVED), Optional.empty())
                : next.placement();
        loss(was, now, there.and(was.fits())).ifPresent(findings::add);
      }
    }
    return findings;
  }

  private Optional<Finding> eviction(NodeChange change, Truth there) {
    List<Reason> reasons = change.evictionReasons(pod);
    if (reasons.isEmpty()) {
      return Optional.empty();
    }
    String name = change.before().name();
    Optional<Duration> delay =
        change.evicts(pod) == Truth.YES ? change.evictedAfter(pod) : Optional.empty();
    String when = delay.map(time -> " " + Placement.when(time)).orElse("");
    String doubt = there == Truth.YES ? "" : ", if it runs there";
    String message = Finding.WORKLOAD + " leaves class " + name + when + doubt;
    boolean certain = there == Truth.YES && delay.isPresent();
    return Optional.of(new Finding(Kind.EVICTED, name, certain, delay, message, reasons));
  }

  private Optional<Finding> failureAtRestart(NodeChange change, Truth there) {
    Truth fails = change.failsAtRestart(pod).and(there);
    if (fails == Truth.NO) {
      return Optional.empty();
    }
    String name = change.before().name();
    String message = Finding.WORKLOAD + " leaves class " + name + " at its kubelet's next start";
    return Optional.of(
        Finding.of(
            Kind.EVICTED, name, fails == Truth.YES, message, change.deselectionReasons(pod)));
  }

  /** Also reports a workload that was sure to fit and now only may, as a possible loss. */
  private Optional<Finding> loss(Placement was, Placement now, Truth landed) {
    List<Reason> causes = new ArrayList<>(now.causes());
    causes.removeAll(was.reasons());
    if (landed == Truth.NO || now.fits() == Truth.YES || causes.isEmpty()) {
      return Optional.empty();
    }
    String name = was.className();
    boolean stranded = homesAtWorst.stream().allMatch(name::equals);
    String others = stranded ? ", nor on any other" : ", but has another";
    String message = Finding.WORKLOAD + " no longer lands on class " + name + others;
    boolean certain =
        landed == Truth.YES && now.fits() == Truth.NO && (!stranded || homes.isEmpty());
    return Optional.of(
        Finding.of(stranded ? Kind.STRANDED : Kind.DISPLACED, name, certain, message, causes));
  }
}
