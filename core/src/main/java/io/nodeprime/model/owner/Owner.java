package io.nodeprime.model.owner;

import io.nodeprime.model.MachineClass;
import io.nodeprime.model.OwnerTemplate;
import io.nodeprime.model.Provenance.Entry;
import io.nodeprime.model.node.AppliedAnnotation.KeyRecord;
import io.nodeprime.model.node.NodeView;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** How one system, such as Karpenter, applies its template to one Node. */
interface Owner {
  /**
   * What shows whether a Node has this owner, and what the owner has done.
   *
   * @param flags the labels and taints that the host gave this boot's kubelet
   * @param files the machine's own class
   * @param wanted the published class over that
   * @param record what the agent has noted on the Node
   * @param serves the Node has been released with its whole class
   */
  record Evidence(
      NodeView node,
      Map<Entry, String> flags,
      MachineClass files,
      MachineClass wanted,
      KeyRecord record,
      boolean serves) {
    /** The keys of the class that are a copy of the owner's template. */
    Set<Entry> template() {
      return wanted.owner().map(OwnerTemplate::keys).orElse(Set.of());
    }

    boolean classNames(OwnerTemplate.Kind kind) {
      return wanted.owner().map(OwnerTemplate::kind).equals(Optional.of(kind));
    }
  }

  /** Its name, for messages. */
  String name();

  /** The keys in its record on the Node. It puts them back if anyone changes them. */
  Set<Entry> recorded();

  /** Whether it has applied its template to this Node. */
  boolean hasApplied();

  /** The keys that are its own although neither its record nor the kubelet's flags list them. */
  default Set<Entry> unrecorded() {
    return Set.of();
  }

  /**
   * The keys that it has decided by applying its template. This is asked once, when the agent first
   * finds that it has.
   *
   * @param standIns the template's keys that only the agent has put on the Node
   */
  Set<Entry> decided(Set<Entry> standIns);

  /**
   * The annotations to write so that its record lists the keys that the agent set for it. It
   * removes only keys that are in its record.
   *
   * @param copied the template's entries that the Node has, or is about to get
   * @param standIns as for {@link #decided}, and empty after that has been asked
   */
  default Map<String, String> record(Map<Entry, String> copied, Set<Entry> standIns) {
    return Map.of();
  }

  /** What it has yet to do before the node may be released. */
  default Optional<String> awaited() {
    return Optional.empty();
  }
}
