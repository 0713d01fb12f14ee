package io.nodeprime.model.node;

import io.nodeprime.document.Value;
import io.nodeprime.model.MachineClass;
import io.nodeprime.model.Provenance;
import io.nodeprime.model.Provenance.Entry;
import io.nodeprime.model.Taint;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/**
 * The part of our annotation that says whose each key is.
 *
 * @param labels the ordinary labels that we set, and so may remove; likewise {@code annotations}
 * @param initial the initial labels and annotations that have had their one turn
 * @param leftovers the taints that the machine's files registered and no fresher source has. Absent
 *     until the agent has looked
 */
public record KeyRecord(
    Set<String> labels,
    Set<String> annotations,
    Set<Entry> initial,
    OwnersKeys owner,
    Optional<List<String>> leftovers) {
  /**
   * What the agent has noted of the owner on this Node.
   *
   * @param applied the agent has seen that the owner applied its template
   * @param keys those of the class that are the owner's. One that the owner then drops leaves no
   *     other trace, and must not be put back
   */
  public record OwnersKeys(boolean applied, Set<Entry> keys) {
    public static final OwnersKeys NOTHING = new OwnersKeys(false, Set.of());
  }

  static KeyRecord read(Value json) {
    return new KeyRecord(
        Set.copyOf(json.strings("labels")),
        Set.copyOf(json.strings("annotations")),
        entries(json.at("initial")),
        new OwnersKeys(json.string("ownerApplied").equals("true"), entries(json.at("theirs"))),
        json.has("leftovers") ? Optional.of(json.strings("leftovers")) : Optional.empty());
  }

  /** The labels that the kubelet set from our flags are ours before any annotation says so. */
  public static KeyRecord implied(MachineClass files, NodeView node) {
    Map<String, String> labels = files.allLabels();
    labels.entrySet().retainAll(node.labels().entrySet());
    return new KeyRecord(labels.keySet(), Set.of(), Set.of(), OwnersKeys.NOTHING, Optional.empty());
  }

  /** Those of {@link #leftovers} that the Node still has. */
  public List<Taint> leftoversOn(NodeView node) {
    return node.taints().stream()
        .filter(taint -> leftovers.orElse(List.of()).contains(taint.toString()))
        .toList();
  }

  Value.Mapping addTo(Value.Mapping record) {
    Value.Mapping json =
        record.and("labels", new TreeSet<>(labels)).and("annotations", new TreeSet<>(annotations));
    json =
        initial.isEmpty() ? json : json.and("initial", Entry.addKeys(initial, Value.Mapping.EMPTY));
    json =
        owner.keys().isEmpty()
            ? json
            : json.and("theirs", Entry.addKeys(owner.keys(), Value.Mapping.EMPTY));
    json = owner.applied() ? json.and("ownerApplied", true) : json;
    return leftovers.isEmpty() ? json : json.and("leftovers", leftovers.get());
  }

  private static Set<Entry> entries(Value json) {
    Set<Entry> entries = new HashSet<>();
    for (Provenance.Kind kind : Provenance.Kind.ON_NODE) {
      json.strings(kind.section()).forEach(key -> entries.add(new Entry(kind, key)));
    }
    return entries;
  }
}
