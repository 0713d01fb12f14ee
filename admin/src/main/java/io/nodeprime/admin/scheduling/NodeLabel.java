package io.nodeprime.admin.scheduling;

import io.nodeprime.model.Names;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/**
 * What is known of one label on the nodes of a class.
 *
 * @param value empty when the label is absent or its value is known only at run time
 */
public record NodeLabel(Truth present, Optional<String> value) {
  static final NodeLabel ABSENT = new NodeLabel(Truth.NO, Optional.empty());
  static final NodeLabel ANY_VALUE = new NodeLabel(Truth.YES, Optional.empty());
  static final NodeLabel UNKNOWN = new NodeLabel(Truth.MAYBE, Optional.empty());

  private static final String OS = "kubernetes.io/os";
  private static final Set<String> ON_EVERY_NODE =
      Set.of("kubernetes.io/hostname", "kubernetes.io/arch");

  /** The kubelet gives both names one value. */
  private static final Map<String, String> BETA_NAMES =
      Map.of("beta.kubernetes.io/os", OS, "beta.kubernetes.io/arch", "kubernetes.io/arch");

  /** Cloud providers, provisioners and hardware discovery write under these domains. */
  private static final List<String> DOMAINS =
      List.of(
          "beta.kubernetes.io",
          "node.kubernetes.io",
          "topology.kubernetes.io",
          "amazonaws.com",
          "k8s.aws",
          "eksctl.io",
          "cloud.google.com",
          "gke.io",
          "azure.com",
          "karpenter.sh",
          "kops.k8s.io",
          "cluster.x-k8s.io",
          "gardener.cloud");

  /** GPU discovery writes nvidia.com/gpu.product and the like; CSI drivers write topology keys. */
  private static final List<String> PREFIXES =
      List.of(
          "nvidia.com/gpu.",
          "nvidia.com/mig.",
          "nvidia.com/cuda.",
          "amd.com/gpu.",
          "k8s.io/cloud-provider-",
          "topology.");

  /** Pods on the node write these, once they have looked at its hardware. */
  private static final List<String> DISCOVERY_DOMAINS =
      List.of("feature.node.kubernetes.io", "nvidia.com", "amd.com");

  static NodeLabel of(String value) {
    return new NodeLabel(Truth.YES, Optional.of(value));
  }

  /** Whether the label is there with a value that passes the test. */
  Truth has(Predicate<String> test) {
    return present.and(value.map(text -> Truth.of(test.test(text))).orElse(Truth.MAYBE));
  }

  /** Whether hardware discovery, which runs as a DaemonSet, is known to write this label. */
  public static boolean isDiscovered(String key) {
    return DISCOVERY_DOMAINS.stream().anyMatch(domain -> Names.isUnder(key, domain));
  }

  /** What is known of a label that the class does not list: a node may still get it at run time. */
  static NodeLabel unlisted(String key) {
    String name = currentName(key);
    if (name.equals(OS)) {
      // The agent runs nowhere else.
      return of("linux");
    }
    if (ON_EVERY_NODE.contains(name)) {
      return ANY_VALUE;
    }
    return DOMAINS.stream().anyMatch(domain -> Names.isUnder(key, domain))
            || PREFIXES.stream().anyMatch(key::startsWith)
        ? UNKNOWN
        : ABSENT;
  }

  /** The current name of a deprecated beta label, or else the key itself. */
  static String currentName(String key) {
    return BETA_NAMES.getOrDefault(key, key);
  }

  /** Whether the label tells of platform or place, so that selecting it asks for no one pool. */
  public static boolean isGeneric(String key) {
    String name = currentName(key);
    return name.equals(OS)
        || ON_EVERY_NODE.contains(name)
        || Names.isUnder(key, "topology.kubernetes.io");
  }
}
