package io.nodeprime.agent.sidecar.decision;

import io.nodeprime.model.Provenance;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;

/**
 * How the kubelet was started on this boot.
 *
 * @param flags the labels and taints that the host gave it
 * @param adoptedAt when nodeprime was installed, if this machine was a node by then
 */
public record HostState(
    Render render, Map<Provenance.Entry, String> flags, Optional<Instant> adoptedAt) {
  public static final HostState RENDERED = new HostState(Render.DONE, Map.of(), Optional.empty());

  public enum Render {
    DONE,
    /** It let the kubelet of a joined node start, perhaps without our flags. */
    TROUBLED,
    /** None has run, which is a fault once the kubelet has. */
    NONE
  }
}
