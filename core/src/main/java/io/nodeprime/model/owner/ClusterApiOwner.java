package io.nodeprime.model.owner;

import io.nodeprime.model.Effect;
import io.nodeprime.model.OwnerTemplate;
import io.nodeprime.model.Provenance.Entry;
import io.nodeprime.model.Provenance.Kind;
import io.nodeprime.model.Taint;
import io.nodeprime.model.WellKnown;
import io.nodeprime.model.node.NodeView;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Cluster API. Its record is one annotation for each kind of key, which lists them between commas.
 * That of taints is absent unless its feature gate MachineTaintPropagation is on. See
 * https://github.com/kubernetes-sigs/cluster-api/blob/09c6ea45fb3e205151c46a3359ea9dc3fe053493/docs/proposals/20250513-propogate-taints.md
 */
record ClusterApiOwner(Evidence seen) implements Owner {
  private static final Entry UNINITIALIZED =
      Entry.taint(new Taint(WellKnown.CLUSTER_API_UNINITIALIZED, "", Effect.NO_SCHEDULE));

  static Optional<Owner> of(Evidence seen) {
    ClusterApiOwner owner = new ClusterApiOwner(seen);
    boolean found =
        owner.hasApplied()
            || seen.flags().containsKey(UNINITIALIZED)
            || seen.classNames(OwnerTemplate.Kind.CLUSTER_API);
    return found ? Optional.of(owner) : Optional.empty();
  }

  static Set<Entry> recordedOn(NodeView node) {
    Set<Entry> keys = new HashSet<>();
    for (Kind kind : Kind.ON_NODE) {
      listed(node, kind).forEach(key -> keys.add(new Entry(kind, key)));
    }
    return keys;
  }

  @Override
  public String name() {
    return "Cluster API";
  }

  @Override
  public Set<Entry> recorded() {
    return recordedOn(seen.node());
  }

  @Override
  public boolean hasApplied() {
    return Kind.ON_NODE.stream().anyMatch(this::applies);
  }

  @Override
  public Set<Entry> unrecorded() {
    return Set.of(UNINITIALIZED);
  }

  /**
   * A key of our copy of the template that Cluster API did not set is no longer in the real one.
   */
  @Override
  public Set<Entry> decided(Set<Entry> standIns) {
    Set<Entry> present = seen.node().entries().keySet();
    return seen.template().stream()
        .filter(
            entry ->
                applies(entry.kind()) && (standIns.contains(entry) || !present.contains(entry)))
        .collect(Collectors.toSet());
  }

  /**
   * Adds to its record the keys that we set and that its real template lacks, so that Cluster API
   * removes them. We must not write the record before it has: it would then skip the Node's initial
   * taints.
   */
  @Override
  public Map<String, String> record(Map<Entry, String> copied, Set<Entry> standIns) {
    Map<String, String> annotations = new HashMap<>();
    for (Kind kind : Kind.ON_NODE) {
      Set<String> keys = new TreeSet<>(listed(seen.node(), kind));
      if (applies(kind) && keys.addAll(Entry.keysOf(standIns, kind))) {
        annotations.put(WellKnown.clusterApiRecord(kind), String.join(",", keys));
      }
    }
    return annotations;
  }

  private boolean applies(Kind kind) {
    return seen.node().annotations().containsKey(WellKnown.clusterApiRecord(kind));
  }

  private static List<String> listed(NodeView node, Kind kind) {
    return Stream.of(node.annotation(WellKnown.clusterApiRecord(kind)).split(","))
        .filter(key -> !key.isEmpty())
        .toList();
  }
}
