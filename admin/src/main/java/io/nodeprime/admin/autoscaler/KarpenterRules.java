package io.nodeprime.admin.autoscaler;

import io.nodeprime.model.Effect;
import io.nodeprime.model.MachineClass;
import io.nodeprime.model.Names;
import io.nodeprime.model.Taint;
import io.nodeprime.model.WellKnown;
import java.util.List;
import java.util.Set;

/** What a NodePool may and must list. docs/autoscalers.md links to the source of each rule. */
final class KarpenterRules {
  static final int MAX_LABELS = 100;

  private static final Set<String> KNOWN_EPHEMERAL_TAINTS =
      Set.of(
          "node.kubernetes.io/not-ready",
          "node.kubernetes.io/unreachable",
          "node.cloudprovider.kubernetes.io/uninitialized");

  private KarpenterRules() {}

  /** The taints of a new node that go away, apart from those that Karpenter expects anyway. */
  static List<Taint> startupTaints(MachineClass machineClass) {
    return NewNode.temporaryTaints(machineClass).stream()
        .filter(taint -> !taint.key().equals(WellKnown.KARPENTER_UNREGISTERED))
        .filter(
            taint ->
                taint.effect() != Effect.NO_SCHEDULE
                    || !KNOWN_EPHEMERAL_TAINTS.contains(taint.key()))
        .toList();
  }

  /**
   * Whether Karpenter, since May 2026, knows by its key that this taint goes away. {@link
   * #startupTaints} still has it, for the sake of older releases.
   */
  static boolean knowsByPrefix(Taint taint) {
    return taint.key().startsWith("readiness.k8s.io/");
  }

  /**
   * Whether some release refuses a NodePool with this label. The newest ones allow kubernetes.io
   * and k8s.io, but a pool file does not say which release it is for.
   */
  static boolean refuses(String key) {
    if (Names.isUnder(key, "karpenter.sh")) {
      return !key.equals("karpenter.sh/capacity-type");
    }
    if (Names.isUnder(key, "karpenter.k8s.aws")) {
      return !key.startsWith("karpenter.k8s.aws/instance-");
    }
    if (Names.isNodeRestrictionLabel(key) || Names.isUnder(key, "kops.k8s.io")) {
      return false;
    }
    return Names.isReservedLabel(key)
        || Names.isUnder(key, "kubelet.kubernetes.io")
        || key.equals("kubernetes.io/hostname");
  }
}
