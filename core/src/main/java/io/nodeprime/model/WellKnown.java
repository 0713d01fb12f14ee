package io.nodeprime.model;

import java.util.List;
import java.util.Set;

/** Keys that some other part of a cluster looks after. */
public final class WellKnown {
  public static final String KARPENTER_UNREGISTERED = "karpenter.sh/unregistered";
  public static final String CLUSTER_API_UNINITIALIZED = "node.cluster.x-k8s.io/uninitialized";

  /** Gardener's machine-controller-manager keeps a Machine Pending while its Node has this. */
  public static final Taint MCM_HOLD =
      new Taint("node.gardener.cloud/critical-components-not-ready", "", Effect.NO_SCHEDULE);

  /** The annotation in which Gardener's machine-controller-manager lists what it put on a Node. */
  public static final String MCM_RECORD =
      "node.machine.sapcloud.io/last-applied-anno-labels-taints";

  private static final Set<String> CONTROLLER_TAINTS =
      Set.of(
          "node.kubernetes.io/not-ready",
          "node.kubernetes.io/unreachable",
          "node.kubernetes.io/unschedulable",
          "node.kubernetes.io/memory-pressure",
          "node.kubernetes.io/disk-pressure",
          "node.kubernetes.io/pid-pressure",
          "node.kubernetes.io/network-unavailable",
          "node.kubernetes.io/out-of-service",
          "node.cloudprovider.kubernetes.io/shutdown",
          "karpenter.sh/disrupted",
          "ToBeDeletedByClusterAutoscaler",
          "DeletionCandidateOfClusterAutoscaler");

  private static final Set<String> SELF_REMOVED_TAINTS =
      Set.of(
          "node.cloudprovider.kubernetes.io/uninitialized",
          "node.machine.sapcloud.io/instance-not-ready",
          "cni.istio.io/not-ready",
          KARPENTER_UNREGISTERED,
          CLUSTER_API_UNINITIALIZED,
          MCM_HOLD.key());

  /**
   * How the keys start that are set aside for taints which go away: by Cluster Autoscaler, by
   * node-readiness-controller, Nidhogg and NVIDIA's Skyhook, and by the tools that replace or
   * reboot nodes.
   */
  private static final List<String> TEMPORARY_PREFIXES =
      List.of(
          "startup-taint.cluster-autoscaler.kubernetes.io/",
          "ignore-taint.cluster-autoscaler.kubernetes.io/",
          "status-taint.cluster-autoscaler.kubernetes.io/",
          "readiness.k8s.io/",
          "nidhogg.uswitch.com/",
          "skyhook.nvidia.com",
          "nodewright.nvidia.com",
          "node.cluster.x-k8s.io/outdated-revision",
          "deployment.machine.sapcloud.io/prefer-no-schedule",
          "karpenter.sh/disruption",
          "kops.k8s.io/scheduled-for-update",
          "weave.works/kured-node-reboot");

  private WellKnown() {}

  /** The annotation in which Cluster API lists the keys of this kind that it put on a Node. */
  public static String clusterApiRecord(Provenance.Kind kind) {
    return "cluster.x-k8s.io/" + kind.section() + "-from-machine";
  }

  /** Whether a pool's owner lists its keys in this annotation. */
  public static boolean isOwnersRecord(String key) {
    return key.equals(MCM_RECORD)
        || Provenance.Kind.ON_NODE.stream().map(WellKnown::clusterApiRecord).anyMatch(key::equals);
  }

  /** Whether a controller adds and removes this taint as the node's state changes. */
  public static boolean isControllerTaint(String key) {
    return CONTROLLER_TAINTS.contains(key);
  }

  /** Whether a component removes this taint once it has started on the node. */
  public static boolean isSelfRemovedTaint(String key) {
    return key.endsWith("/agent-not-ready") || SELF_REMOVED_TAINTS.contains(key);
  }

  /**
   * Whether this taint is meant to go away, so that it must never be put back. Unlike the two kinds
   * above, a key that is merely set aside for such taints may serve as the startup taint.
   */
  public static boolean isTemporaryTaint(String key) {
    for (String prefix : TEMPORARY_PREFIXES) {
      if (key.startsWith(prefix)) {
        return true;
      }
    }
    return isControllerTaint(key) || isSelfRemovedTaint(key) || key.endsWith("-agent-not-ready");
  }

  /** Whether the label states a platform in the kubelet's own words, which a pool may well fix. */
  public static boolean isPlatform(String key, String value) {
    return key.equals("kubernetes.io/arch")
        ? Set.of("amd64", "arm64", "arm", "ppc64le", "s390x", "riscv64").contains(value)
        : key.equals("kubernetes.io/os") && value.equals("linux");
  }
}
