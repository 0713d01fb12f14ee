package io.nodeprime.admin.fleet;

import io.nodeprime.admin.cluster.LivePod;
import io.nodeprime.admin.scheduling.ClassNode;
import io.nodeprime.admin.scheduling.NodeTaint;
import io.nodeprime.admin.scheduling.TaintRules;
import io.nodeprime.admin.scheduling.Truth;
import io.nodeprime.model.Effect;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A pod that runs where its node's class does not want it. The Node may well have all its taints by
 * now: one that came late leaves the pods that got there first.
 *
 * @param untolerated the class's taints that would have kept it off
 * @param evictedAfter how long it would stay if the Node got the taints that it lacks
 */
record MisplacedPod(
    String namespace,
    String name,
    String node,
    List<NodeTaint> untolerated,
    Optional<Duration> evictedAfter) {
  static Optional<MisplacedPod> of(LivePod pod, FleetNode node) {
    List<NodeTaint> untolerated =
        node.classTaints().stream()
            .filter(MisplacedPod::keepsPodsOff)
            .filter(
                taint ->
                    pod.workload().rules().tolerations().stream()
                        .allMatch(own -> own.tolerates(taint) == Truth.NO))
            .toList();
    Optional<Duration> evictedAfter =
        new TaintRules(pod.workload())
            .evictedAfter(ClassNode.live(Map.of(), node.lacks().taints()));
    return untolerated.isEmpty() && evictedAfter.isEmpty()
        ? Optional.empty()
        : Optional.of(
            new MisplacedPod(pod.namespace(), pod.name(), pod.node(), untolerated, evictedAfter));
  }

  static boolean keepsPodsOff(NodeTaint taint) {
    return taint.effect() != Effect.PREFER_NO_SCHEDULE;
  }
}
