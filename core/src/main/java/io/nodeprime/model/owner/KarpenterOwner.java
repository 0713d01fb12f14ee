package io.nodeprime.model.owner;

import io.nodeprime.model.Effect;
import io.nodeprime.model.NodeTemplate;
import io.nodeprime.model.OwnerTemplate;
import io.nodeprime.model.Provenance.Entry;
import io.nodeprime.model.Taint;
import io.nodeprime.model.WellKnown;
import java.util.Collection;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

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

  /** Also true if someone has removed Karpenter's taint by hand, so that the node stops waiting. */
  @Override
  public boolean hasApplied() {
    return isRegistered() || (registersTainted() && !isTainted());
  }

  /**
   * Its own taint, and the keys of its template. The release waits until Karpenter has applied
   * those, so the agent need not set them. A node that serves keeps what it has until it is
   * replaced. The agent repairs only the taints that outdated files gave a new node.
   */
  @Override
  public Set<Entry> unrecorded() {
    Set<Entry> keys = new HashSet<>();
    boolean bypassed = hasApplied() && !isRegistered();
    if (!bypassed) {
      keys.addAll(seen.template());
      if (seen.serves()) {
        keys.addAll(notInClass(seen.files().owner().map(OwnerTemplate::keys).orElse(Set.of())));
        seen.record().leftoversOn(seen.node()).forEach(taint -> keys.remove(Entry.taint(taint)));
      } else if (usedAnotherTemplate()) {
        keys.addAll(notInClass(seen.files().taints().stream().map(Entry::taint).toList()));
      } else {
        keys.removeAll(taintsToRepair());
      }
    }
    keys.add(Entry.taint(UNREGISTERED));
    return keys;
  }

  /**
   * Whether the registered Node lacks a taint that Karpenter would have added from our template.
   */
  private boolean usedAnotherTemplate() {
    return setsTaints()
        && isRegistered()
        && !seen.node().entries().keySet().containsAll(differingTaints());
  }

  /** Karpenter at most adds a missing taint. It never corrects the value of one. */
  private Set<Entry> taintsToRepair() {
    Set<Entry> taints = differingTaints();
    if (setsTaints()) {
      taints.retainAll(seen.node().entries().keySet());
    }
    return taints;
  }

  /** The template's taints that the Node lacks, or has with another value. */
  private Set<Entry> differingTaints() {
    return seen.wanted().taints().stream()
        .filter(taint -> !seen.node().taints().contains(taint))
        .map(Entry::taint)
        .filter(seen.template()::contains)
        .collect(Collectors.toCollection(HashSet::new));
  }

  private Set<Entry> notInClass(Collection<Entry> entries) {
    Set<Entry> others = new HashSet<>(entries);
    others.removeAll(seen.wanted().entries().keySet());
    return others;
  }

  private boolean setsTaints() {
    return !"true".equals(seen.node().labels().get(LEAVES_TAINTS))
        || seen.flags().containsKey(Entry.taint(UNREGISTERED));
  }

  /**
   * Karpenter has overwritten a label if its value is in neither the published class nor the files.
   */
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

  /**
   * The release waits for registration, which would put back a startup taint that the NodePool
   * lists.
   */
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
