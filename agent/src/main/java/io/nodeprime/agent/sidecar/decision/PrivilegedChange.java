package io.nodeprime.agent.sidecar.decision;

import io.nodeprime.model.Delegate;
import io.nodeprime.model.Taint;
import io.nodeprime.model.node.NodePatch;
import io.nodeprime.model.node.NodeView;
import io.nodeprime.model.node.OwnedEntry;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/**
 * A change to taints, reserved labels and the {@link OwnedEntry list of those that we own}.
 * NodeRestriction forbids these to the kubelet's credential, so they go through the delegate: see
 * https://kubernetes.io/docs/reference/access-authn-authz/admission-controllers/#noderestriction
 *
 * @param claim entries to add to that list; {@code disown} holds those to drop
 */
public record PrivilegedChange(
    Set<Taint> add,
    Set<Taint> remove,
    Map<String, Optional<String>> labels,
    Set<OwnedEntry> claim,
    Set<OwnedEntry> disown) {
  static final PrivilegedChange NONE =
      new PrivilegedChange(Set.of(), Set.of(), Map.of(), Set.of(), Set.of());

  static PrivilegedChange adding(Set<Taint> taints) {
    return new PrivilegedChange(taints, Set.of(), Map.of(), Set.of(), Set.of());
  }

  static PrivilegedChange removing(List<Taint> taints, NodeView node) {
    Set<OwnedEntry> disown = OwnedEntry.on(node);
    disown.retainAll(taints.stream().map(OwnedEntry::taint).toList());
    return new PrivilegedChange(Set.of(), Set.copyOf(taints), Map.of(), Set.of(), disown);
  }

  public boolean isEmpty() {
    return equals(NONE);
  }

  /** The words of the request. The policy derives the same from the patch and compares the two. */
  public String request() {
    Set<String> words = new TreeSet<>();
    add.forEach(taint -> words.add("+" + OwnedEntry.taint(taint)));
    remove.forEach(taint -> words.add("-" + OwnedEntry.taint(taint)));
    labels.forEach(
        (key, value) ->
            words.add(
                value
                    .map(text -> "+" + OwnedEntry.label(key) + "=" + text)
                    .orElse("-" + OwnedEntry.label(key))));
    claim.forEach(entry -> words.add("+own:" + entry));
    disown.forEach(entry -> words.add("-own:" + entry));
    return String.join(" ", words);
  }

  /** The write that makes this change to this version of the Node and clears the request. */
  public NodePatch patch(NodeView node) {
    List<Taint> taints = new ArrayList<>(node.taints());
    taints.removeAll(remove);
    taints.addAll(new TreeSet<>(add));
    Map<String, Optional<String>> annotations = new HashMap<>();
    annotations.put(Delegate.REQUEST, Optional.empty());
    if (!claim.isEmpty() || !disown.isEmpty()) {
      Set<OwnedEntry> owned = OwnedEntry.on(node);
      owned.removeAll(disown);
      owned.addAll(claim);
      annotations.put(
          Delegate.OWNED,
          owned.stream().map(OwnedEntry::text).sorted().reduce((a, b) -> a + " " + b));
    }
    return new NodePatch(
        labels,
        annotations,
        taints.equals(node.taints()) ? Optional.empty() : Optional.of(taints),
        List.of());
  }
}
