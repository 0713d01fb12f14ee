package io.nodeprime.source.pool;

import io.nodeprime.document.Field;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** What to make of an object whose kind is not a {@link PoolKind}. */
final class OtherKinds {
  /**
   * The API groups in which pools are defined, each with its kinds that are known to define none.
   * Any other kind there may be a pool of an older or newer release.
   */
  private static final Map<String, Set<String>> NO_POOLS =
      Map.of(
          ClusterApi.GROUP,
          kinds("Cluster ClusterClass MachineHealthCheck MachineDrainRule"),
          BootstrapConfigs.GROUP,
          Set.of(),
          Mcm.GROUP,
          Set.of(),
          "karpenter.sh",
          kinds("NodeClaim NodeOverlay"),
          "kops.k8s.io",
          kinds("Cluster Keyset SSHCredential"),
          "kubeadm.k8s.io",
          kinds("ClusterConfiguration InitConfiguration ResetConfiguration UpgradeConfiguration"),
          "node.eks.aws",
          Set.of(),
          "eksctl.io",
          Set.of(),
          "core.gardener.cloud",
          kinds(
              "BackupBucket BackupEntry CloudProfile ControllerDeployment ControllerInstallation"
                  + " ControllerRegistration ExposureClass InternalSecret NamespacedCloudProfile"
                  + " Project Quota SecretBinding Seed ShootState"),
          "extensions.gardener.cloud",
          kinds(
              "BackupBucket BackupEntry Bastion Cluster ContainerRuntime ControlPlane DNSRecord"
                  + " Extension Infrastructure Network OperatingSystemConfig"));

  /** These often mention labels and taints, and give none to a new node. */
  private static final Set<String> NOT_FOR_NODES =
      kinds(
          "CustomResourceDefinition Pod Deployment DaemonSet StatefulSet ReplicaSet Job CronJob Seed"
              + " ValidatingAdmissionPolicy DeviceTaintRule ResourceSlice");

  private OtherKinds() {}

  /** Warns of the whole object if it may be a pool, and otherwise of its suspect fields. */
  static void review(PoolObject object, Field root) {
    Set<String> known = NO_POOLS.get(object.group());
    Optional<PoolKind> meant = PoolKind.near(object.group(), object.kind());
    boolean listed = known != null && known.contains(object.kind());
    if (!listed && meant.isPresent()) {
      root.get("kind")
          .warn(
              "this object is skipped; did you mean %s of %s?"
                  .formatted(meant.get().kind, meant.get().group));
    } else if (!listed && known != null) {
      root.get("kind")
          .warn(
              "%s is skipped, as this kind of %s is not understood, and it may give nodes labels or taints; %s"
                  .formatted(object, object.group(), Unread.FIX));
    } else if (!NOT_FOR_NODES.contains(object.kind())) {
      Unread.warn(object, root, value -> false);
    }
  }

  private static Set<String> kinds(String words) {
    return Set.of(words.split(" ", -1));
  }
}
