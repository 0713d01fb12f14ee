package io.nodeprime.machineclass;

import java.util.List;

/**
 * What a class asks of the kubelet besides labels and taints.
 *
 * @param flags whole arguments, in order
 */
public record KubeletSettings(List<String> flags) {
  public static final KubeletSettings NONE = new KubeletSettings(List.of());

  public KubeletSettings {
    flags = List.copyOf(flags);
  }
}
