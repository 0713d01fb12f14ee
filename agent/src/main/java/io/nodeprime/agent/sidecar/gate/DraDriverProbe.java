package io.nodeprime.agent.sidecar.gate;

import io.nodeprime.agent.sidecar.client.WatchCache;
import io.nodeprime.agent.sidecar.view.SliceView;
import io.nodeprime.login.ApiException;
import io.nodeprime.model.Check;
import io.nodeprime.model.node.NodeView;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Counts a driver's devices as the scheduler does: in the newest generation of each pool. */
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
    List<SliceView> ours =
        seen.objects().stream()
            .filter(slice -> slice.driver().equalsIgnoreCase(wanted.name()))
            .toList();
    if (ours.isEmpty()) {
      return CheckResult.failing(
          "it has no ResourceSlice for this node; check that its kubelet plugin runs here and tolerates this node's taints");
    }
    Map<String, Long> newest = new HashMap<>();
    ours.forEach(slice -> newest.merge(slice.pool(), slice.generation(), Math::max));
    int devices =
        ours.stream()
            .filter(slice -> slice.generation() == newest.getOrDefault(slice.pool(), 0L))
            .mapToInt(SliceView::usable)
            .sum();
    return devices >= wanted.atLeast()
        ? CheckResult.PASSING
        : CheckResult.failing(
            "only " + devices + " of " + wanted.atLeast() + " devices are usable");
  }
}
