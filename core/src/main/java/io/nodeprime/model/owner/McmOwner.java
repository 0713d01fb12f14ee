package io.nodeprime.model.owner;

import io.nodeprime.document.Json;
import io.nodeprime.document.Value;
import io.nodeprime.model.OwnerTemplate;
import io.nodeprime.model.Provenance;
import io.nodeprime.model.Provenance.Entry;
import io.nodeprime.model.Taint;
import io.nodeprime.model.WellKnown;
import io.nodeprime.model.node.NodeView;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * Gardener's machine-controller-manager (MCM). Its record is its whole template, as JSON. See
 * syncMachineNodeTemplates in
 * https://github.com/gardener/machine-controller-manager/blob/0109547470899510a73943e77c309712c73bb542/pkg/util/provider/machinecontroller/machine_util.go
 *
 * <p>MCM writes the record only when it has had to change the Node, which it never has on a Node
 * that we set up. A key that the template later drops would then stay for ever. So we write the
 * first record, with a mark that MCM's own will lack.
 */
record McmOwner(Evidence seen, Value json) implements Owner {
  private static final String MARK = "writtenBy";

  static Optional<Owner> of(Evidence seen) {
    boolean found =
        seen.node().annotations().containsKey(WellKnown.MCM_RECORD)
            || seen.classNames(OwnerTemplate.Kind.MCM)
            || seen.classNames(OwnerTemplate.Kind.GARDENER);
    return found ? Optional.of(new McmOwner(seen, ownRecord(seen.node()))) : Optional.empty();
  }

  static Set<Entry> recordedOn(NodeView node) {
    return keysOf(ownRecord(node));
  }

  @Override
  public String name() {
    return "machine-controller-manager";
  }

  @Override
  public Set<Entry> recorded() {
    return keysOf(json);
  }

  @Override
  public boolean hasApplied() {
    return !json.isNull();
  }

  /** MCM has removed each key that the record we wrote listed, and that its real template lacks. */
  @Override
  public Set<Entry> decided(Set<Entry> standIns) {
    Set<Entry> absent = new HashSet<>(seen.template());
    absent.removeAll(seen.node().entries().keySet());
    return absent;
  }

  @Override
  public Map<String, String> record(Map<Entry, String> copied, Set<Entry> standIns) {
    if (hasApplied() || copied.isEmpty()) {
      return Map.of();
    }
    Map<String, String> labels = new TreeMap<>();
    Map<String, String> annotations = new TreeMap<>();
    Set<Taint> taints = new TreeSet<>();
    copied.forEach(
        (entry, value) -> {
          switch (entry.kind()) {
            case LABEL -> labels.put(entry.key(), value);
            case ANNOTATION -> annotations.put(entry.key(), value);
            default -> taints.add(entry.asTaint(value));
          }
        });
    List<Map<String, String>> listed = taints.stream().map(Taint::fields).toList();
    // As Go does, leave out an empty value.
    listed.forEach(fields -> fields.remove("value", ""));
    return Map.of(
        WellKnown.MCM_RECORD,
        Json.compact(
            Value.object("metadata", Value.object("labels", labels).and("annotations", annotations))
                .and("spec", Map.of("taints", listed))
                .and(MARK, "nodeprime")));
  }

  /** The record, if MCM wrote it. */
  private static Value ownRecord(NodeView node) {
    Value json = Json.read(node.annotation(WellKnown.MCM_RECORD));
    return json.has(MARK) ? Value.Scalar.NULL : json;
  }

  private static Set<Entry> keysOf(Value json) {
    Set<Entry> keys =
        new HashSet<>(
            Entry.all(
                    json.stringMap("metadata", "labels"),
                    json.stringMap("metadata", "annotations"),
                    List.of())
                .keySet());
    for (Value taint : json.list("spec", "taints")) {
      keys.add(
          new Entry(Provenance.Kind.TAINT, taint.string("key") + ":" + taint.string("effect")));
    }
    return keys;
  }
}
