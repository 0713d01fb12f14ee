package io.nodeprime.admin.fleet;

import io.nodeprime.admin.fleet.Catalogue.Expectation;
import io.nodeprime.admin.scheduling.NodeTaint;
import io.nodeprime.model.Names;
import io.nodeprime.model.Provenance.Entry;
import io.nodeprime.model.Provenance.Kind;
import io.nodeprime.model.PublishedClass;
import io.nodeprime.model.node.NodeView;
import io.nodeprime.model.owner.Ownership;
import io.nodeprime.problem.Wording;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * What a class has and a Node does not. An entry with another value is lacking too, unless the
 * class leaves the value to each machine.
 *
 * @param labels as {@code key=value}, or the key alone if each machine has its own value
 * @param annotations their keys
 * @param owners the keys that differ too, but that the pool's owner decides
 */
public record MissingKeys(
    List<NodeTaint> taints, List<String> labels, List<String> annotations, List<String> owners) {
  static final MissingKeys NOTHING = new MissingKeys(List.of(), List.of(), List.of(), List.of());

  private static final int MOST_NAMED = 5;
  private static final int LONGEST_KEY = 317;

  public static MissingKeys of(Expectation expected, NodeView node) {
    PublishedClass wanted = expected.content();
    Set<Entry> present = node.entries().keySet();
    Set<Entry> recorded = Ownership.recordedOn(node);
    Set<Entry> theirs = Ownership.keysOn(node);
    // A key that the owner's record lists and the Node lacks is missing, whoever decides it.
    theirs.removeIf(entry -> recorded.contains(entry) && !present.contains(entry));
    Map<Entry, String> values = Entry.all(wanted.labels(), wanted.annotations(), wanted.taints());
    Set<Entry> lacking = new HashSet<>(wanted.perInstance());
    lacking.removeAll(present);
    values.forEach(
        (entry, value) -> {
          if (!node.has(entry, value)) {
            lacking.add(entry);
          }
        });
    // The agent leaves these to the kubelet.
    Names.LABELS_SET_BY_KUBELET.forEach(key -> lacking.remove(Entry.label(key)));
    List<String> owners =
        lacking.stream()
            .filter(theirs::contains)
            .map(entry -> entry.kind().noun() + " " + printable(entry.key()))
            .sorted()
            .toList();
    lacking.removeAll(theirs);
    return new MissingKeys(
        expected.taintsOn(node).stream()
            .filter(
                taint ->
                    lacking.contains(new Entry(Kind.TAINT, taint.key() + ":" + taint.effect())))
            .toList(),
        Entry.keysOf(lacking, Kind.LABEL).stream()
            .map(
                key ->
                    wanted.labels().containsKey(key)
                        ? key + "=" + wanted.labels().get(key)
                        : printable(key))
            .toList(),
        Entry.keysOf(lacking, Kind.ANNOTATION).stream().map(MissingKeys::printable).toList(),
        owners);
  }

  private static String printable(String key) {
    return Wording.printable(key, LONGEST_KEY);
  }

  /**
   * An owner that overrules the class is no fault, but it may mean that the class is out of date.
   */
  Optional<String> remarkOnOwner() {
    return owners.isEmpty()
        ? Optional.empty()
        : Optional.of(
            "its pool's owner or its kubelet's flags overrule the class on the "
                + Wording.some(owners, MOST_NAMED));
  }

  /** As parts of a cause; none if it lacks nothing. */
  List<String> inWords() {
    List<String> parts = new ArrayList<>();
    add(parts, "taint", taints.stream().map(NodeTaint::toString).toList());
    add(parts, "label", labels);
    add(parts, "annotation", annotations);
    return parts;
  }

  private static void add(List<String> parts, String noun, List<String> items) {
    if (!items.isEmpty()) {
      parts.add(
          "it lacks the "
              + noun
              + (items.size() > 1 ? "s " : " ")
              + Wording.some(items, MOST_NAMED));
    }
  }
}
