package io.nodeprime.model.owner;

import io.nodeprime.model.Effect;
import io.nodeprime.model.NodeTemplate;
import io.nodeprime.model.OwnerTemplate;
import io.nodeprime.model.Provenance.Entry;
import io.nodeprime.model.Taint;
import io.nodeprime.model.WellKnown;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Karpenter. It keeps no record. It writes a Node once, to register it: it sets the NodePool's
 * labels and annotations, and adds each taint that is missing, unless it has given the kubelet
 * those. After that it judges the node by what is on it, and launches another machine if that is
 * not what it expected. See
 * https://github.com/kubernetes-sigs/karpenter/blob/007859a5f3c3774a9a2aac040a9f091d18491dea/pkg/controllers/nodeclaim/lifecycle/registration.go
 */
record KarpenterOwner(Evidence seen) implements Owner {
  private static final String REGISTERED = "karpenter.sh/registered";
  private static final String LEAVES_TAINTS = "karpenter.sh/do-not-sync-taints";
  private static final Taint UNREGISTERED =
      new Taint(WellKnown.KARPENTER_UNREGISTERED, "", Effect.NO_EXECUTE);

  static Optional<Owner> of(Evidence seen) {
    KarpenterOwner owner = new KarpenterOwner(seen);
    boolean found =
        seen.node().labels().containsKey(REGISTERED)
            || seen.node().labels().containsKey(NodeTemplate.Owner.KARPENTER.poolLabel)
            || owner.isTainted()
            || owner.registersTainted()
            || seen.classNames(OwnerTemplate.Kind.KARPENTER);
    return found ? Optional.of(owner) : Optional.empty();
  }

  @Override
  public String name() {
    return "Karpenter";
  }

  @Override
  public Set<Entry> recorded() {
    return Set.of();
  }

  /** Or someone has removed its taint by hand, and it is not to be waited for. */
  @Override
  public boolean hasApplied() {
    return isRegistered() || (registersTainted() && !isTainted());
  }

  /**
   * The release waits for it, so nothing has to stand in for its template, and a node that serves
   * keeps what it has until it is replaced. Only what old files registered is ours to mend.
   */
  @Override
  public Set<Entry> unrecorded() {
    Set<Entry> keys = new HashSet<>(Set.of(Entry.taint(UNREGISTERED)));
    if (hasApplied() && !isRegistered()) {
      return keys;
    }
    keys.addAll(seen.template());
    if (seen.serves()) {
      seen.files().owner().stream()
          .flatMap(template -> template.keys().stream())
          .filter(this::isDropped)
          .forEach(keys::add);
      seen.record().leftoversOn(seen.node()).forEach(taint -> keys.remove(Entry.taint(taint)));
      return keys;
    }
    Set<Entry> present = seen.node().entries().keySet();
    List<Taint> unlike = new ArrayList<>(seen.wanted().taints());
    unlike.removeIf(taint -> !seen.template().contains(Entry.taint(taint)));
    unlike.removeAll(seen.node().taints());
    if (setsTaints()
        && isRegistered()
        && !unlike.stream().map(Entry::taint).allMatch(present::contains)) {
      // It would have added that taint, so it made this node from another template than ours.
      seen.files().taints().stream().map(Entry::taint).filter(this::isDropped).forEach(keys::add);
      return keys;
    }
    unlike.stream()
        .map(Entry::taint)
        .filter(entry -> !setsTaints() || present.contains(entry))
        .forEach(keys::remove);
    return keys;
  }

  private boolean isDropped(Entry entry) {
    return !seen.wanted().entries().containsKey(entry);
  }

  private boolean setsTaints() {
    return !"true".equals(seen.node().labels().get(LEAVES_TAINTS))
        || seen.flags().containsKey(Entry.taint(UNREGISTERED));
  }

  /** A label with a value that neither of our sources has is one that it has overwritten. */
  @Override
  public Set<Entry> decided(Set<Entry> standIns) {
    Set<Entry> keys = new HashSet<>();
    seen.wanted()
        .labels()
        .forEach(
            (key, wanted) -> {
              String value = seen.node().labels().getOrDefault(key, wanted);
              if (!value.equals(wanted) && !value.equals(seen.files().labels().get(key))) {
                keys.add(Entry.label(key));
              }
            });
    return keys;
  }

  /** Registration puts back a startup taint that the NodePool lists. */
  @Override
  public Optional<String> awaited() {
    return hasApplied() ? Optional.empty() : Optional.of("label " + REGISTERED);
  }

  private boolean isRegistered() {
    return "true".equals(seen.node().labels().get(REGISTERED));
  }

  private boolean isTainted() {
    return seen.node().taints().stream().anyMatch(taint -> taint.key().equals(UNREGISTERED.key()));
  }

  private boolean registersTainted() {
    return seen.flags().containsKey(Entry.taint(UNREGISTERED))
        || seen.files().initialTaints().stream()
            .anyMatch(taint -> taint.key().equals(UNREGISTERED.key()));
  }
}
