package io.nodeprime.model;

import io.nodeprime.document.Value.Mapping;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * What a class asks of the kubelet besides labels and taints.
 *
 * @param flags whole arguments, in order
 * @param config KubeletConfiguration fields that we know
 * @param uncheckedConfig fields newer than we know, merged over {@code config}
 */
public record KubeletSettings(
    List<String> flags,
    Mapping config,
    Mapping uncheckedConfig,
    Reserved reserved,
    Optional<String> providerId,
    Optional<String> nodeIp,
    Optional<String> hostnameOverride,
    TaintsVia taintsVia) {
  public static final KubeletSettings NONE =
      new KubeletSettings(
          List.of(),
          Mapping.EMPTY,
          Mapping.EMPTY,
          Reserved.NONE,
          Optional.empty(),
          Optional.empty(),
          Optional.empty(),
          TaintsVia.FLAG);

  /** Whether kubeReserved is worked out from the machine's size. */
  public enum Reserved {
    NONE,
    AUTO
  }

  /** How the taints reach the kubelet. */
  public enum TaintsVia {
    /** {@code --register-with-taints}, which is deprecated but which nothing overrides. */
    FLAG,
    /** {@code registerWithTaints} in the drop-in. */
    CONFIG
  }

  public KubeletSettings {
    flags = List.copyOf(flags);
  }

  /** Whether there is a flag or a field that a kubelet could refuse. */
  public boolean hasFlagsOrFields() {
    return !flags.isEmpty() || !config.entries().isEmpty() || !uncheckedConfig.entries().isEmpty();
  }

  /** The flags, then those that give the node its identity. */
  public List<String> arguments() {
    List<String> all = new ArrayList<>(flags);
    if (hostnameOverride.isPresent()) {
      all.add("--hostname-override=" + hostnameOverride.get());
    }
    if (nodeIp.isPresent()) {
      all.add("--node-ip=" + nodeIp.get());
    }
    if (providerId.isPresent()) {
      all.add("--provider-id=" + providerId.get());
    }
    return all;
  }
}
