package io.nodeprime.agent.sidecar.gate;

import io.nodeprime.agent.sidecar.client.WatchCache;
import io.nodeprime.agent.sidecar.view.PodView;
import io.nodeprime.agent.sidecar.view.SliceView;
import io.nodeprime.login.ApiException;
import io.nodeprime.model.Check;
import io.nodeprime.model.Effect;
import io.nodeprime.model.node.NodeView;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;

/** The checks that read a watch of this node's pods or ResourceSlices. */
final class WatchProbes {
  private WatchProbes() {}

  /** Looks at the node's pods, since a node may not read DaemonSets. */
  record DaemonSetProbe(Check.DaemonSet wanted, WatchCache<PodView> pods, BootSpan boot)
      implements Probe {

    @Override
    public CheckResult result(NodeView node) {
      WatchCache.Snapshot<PodView> seen = pods.snapshot();
      Optional<String> failure = seen.failure().map(ApiException::reason);
      if (failure.isPresent()) {
        return CheckResult.blind("cannot follow this node's pods: " + failure.get());
      }
      if (!seen.listed()) {
        return CheckResult.UNCHECKED;
      }
      return among(seen.objects(), wanted, node, this::ofThisBoot);
    }

    /** {@code ifReady} judges a pod that says that it is ready. */
    static CheckResult among(
        List<PodView> pods,
        Check.DaemonSet wanted,
        NodeView node,
        Function<PodView, CheckResult> ifReady) {
      return pods.stream()
          .filter(pod -> pod.namespace().equals(wanted.namespace()))
          .filter(pod -> pod.daemonSet().equals(wanted.name()))
          .map(pod -> result(pod, ifReady))
          .min(Comparator.comparing(CheckResult::state).thenComparing(CheckResult::cause))
          .orElseGet(() -> noPod(node));
    }

    private static CheckResult result(PodView pod, Function<PodView, CheckResult> ifReady) {
      String lead = "its pod " + pod.name();
      if (pod.terminating()) {
        return CheckResult.failing(lead + " is terminating");
      }
      if (!pod.ready()) {
        return CheckResult.failing(
            lead + " is not ready" + (pod.state().isEmpty() ? "" : " (" + pod.state() + ")"));
      }
      return ifReady.apply(pod);
    }

    private CheckResult ofThisBoot(PodView pod) {
      if (pod.since().filter(since -> !boot.covers(since)).isEmpty()) {
        return CheckResult.PASSING;
      }
      String cause = "its pod " + pod.name() + " was last seen running on an earlier boot";
      return boot.isInDoubt()
          ? CheckResult.blind(
              cause + "; this machine's clock is or was slow, so if the pod does run, delete it")
          : CheckResult.failing(cause);
    }

    private static CheckResult noPod(NodeView node) {
      // DaemonSet pods are given tolerations for the node.kubernetes.io taints that matter.
      String taints =
          node.taints().stream()
              .filter(taint -> taint.effect() != Effect.PREFER_NO_SCHEDULE)
              .filter(taint -> !taint.key().startsWith("node.kubernetes.io/"))
              .map(taint -> taint.slot().toString())
              .sorted()
              .collect(Collectors.joining(", "));
      return CheckResult.failing(
          "it has no pod on this node; "
              + (taints.isEmpty() ? "" : "likely it does not tolerate " + taints + "; else ")
              + "check that it exists and selects this node");
    }
  }

  /**
   * Counts a driver's devices as the scheduler does: in the newest generation of each pool, once
   * all its slices are there.
   */
  record DraDriverProbe(Check.DraDriver wanted, WatchCache<SliceView> slices) implements Probe {
    @Override
    public CheckResult result(NodeView node) {
      WatchCache.Snapshot<SliceView> seen = slices.snapshot();
      if (seen.failure().isPresent()) {
        ApiException failure = seen.failure().get();
        return CheckResult.blind(
            failure.isNotFound()
                ? "the cluster serves no ResourceSlices; DRA needs Kubernetes 1.34, or 1.32 with its feature gate and API turned on"
                : "cannot follow this node's ResourceSlices: " + failure.reason());
      }
      if (!seen.listed()) {
        return CheckResult.UNCHECKED;
      }
      return among(seen.objects(), wanted);
    }

    static CheckResult among(List<SliceView> slices, Check.DraDriver wanted) {
      List<SliceView> ours =
          slices.stream().filter(slice -> slice.driver().equalsIgnoreCase(wanted.name())).toList();
      if (ours.isEmpty()) {
        return CheckResult.failing(
            "it has no ResourceSlice for this node; check that its kubelet plugin runs here and tolerates this node's taints");
      }
      Map<String, Long> newest = new HashMap<>();
      ours.forEach(slice -> newest.merge(slice.pool(), slice.generation(), Math::max));
      Map<String, List<SliceView>> pools =
          ours.stream()
              .filter(slice -> slice.generation() == newest.getOrDefault(slice.pool(), 0L))
              .collect(Collectors.groupingBy(SliceView::pool, TreeMap::new, Collectors.toList()));
      int devices = 0;
      String incomplete = "";
      for (List<SliceView> pool : pools.values()) {
        SliceView first = pool.get(0);
        if (pool.size() >= first.expected()) {
          devices += pool.stream().mapToInt(SliceView::usable).sum();
        } else {
          incomplete =
              "; the pool "
                  + first.pool()
                  + " has "
                  + pool.size()
                  + " of its "
                  + first.expected()
                  + " slices";
        }
      }
      return devices >= wanted.atLeast()
          ? CheckResult.PASSING
          : CheckResult.failing(
              "only " + devices + " of " + wanted.atLeast() + " devices are usable" + incomplete);
    }
  }
}
