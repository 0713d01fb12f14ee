package io.nodeprime.admin.publish;

import io.nodeprime.admin.scheduling.ClassNode;
import io.nodeprime.admin.scheduling.NodeChange;
import io.nodeprime.admin.scheduling.NodeTaint;
import io.nodeprime.document.Json;
import io.nodeprime.model.Effect;
import io.nodeprime.model.Gate;
import io.nodeprime.model.MachineClass;
import io.nodeprime.model.Provenance.Entry;
import io.nodeprime.model.Provenance.Kind;
import io.nodeprime.model.PublishedClass;
import io.nodeprime.model.Taint;
import io.nodeprime.model.node.AppliedAnnotation;
import io.nodeprime.model.node.AppliedAnnotation.KeyRecord;
import io.nodeprime.model.node.NodeView;
import io.nodeprime.model.node.OwnedEntry;
import io.nodeprime.model.owner.Ownership;
import io.nodeprime.source.published.PublishedGates;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The difference between two revisions of a class, and what it comes to on one Node. */
record Change(PublishedClass from, PublishedClass to) {
  /** One line for each entry that comes, goes or gets another value. */
  List<String> differences() {
    List<String> lines = new ArrayList<>();
    Map<String, String> before = entries(from);
    Map<String, String> after = entries(to);
    Set<String> keys = new TreeSet<>(before.keySet());
    keys.addAll(after.keySet());
    for (String key : keys) {
      if (!Objects.equals(before.get(key), after.get(key))) {
        Optional.ofNullable(before.get(key)).ifPresent(text -> lines.add("- " + shortened(text)));
        Optional.ofNullable(after.get(key)).ifPresent(text -> lines.add("+ " + shortened(text)));
      }
    }
    return lines;
  }

  /**
   * The changes to taints that need {@code --yes}: dropping one lets pods land where they must not,
   * and adding a NoExecute one evicts.
   */
  List<String> dangers(List<NodeView> nodes) {
    List<String> dangers = new ArrayList<>();
    from.taintSlots().stream()
        .filter(slot -> !to.taintSlots().contains(slot))
        .forEach(slot -> dangers.add("drops the taint " + slot));
    to.retiredTaints().stream()
        .filter(
            taint ->
                !from.retiredTaints().contains(taint)
                    && !from.lists(taint)
                    && nodes.stream().anyMatch(node -> node.taints().contains(taint)))
        .forEach(taint -> dangers.add("drops the taint " + taint.slot()));
    evicting().forEach(taint -> dangers.add("adds the taint " + taint));

    return dangers;
  }

  /**
   * The gates that this drops, which need {@code --yes}. It is easy to forget the file that has the
   * gates, and waiting nodes would then be released at once.
   */
  List<String> lostGates() {
    if (to.gates().isEmpty()) {
      return List.of();
    }
    List<Gate> gates = to.gates().get();
    if (from.gates().isEmpty()) {
      return gates.stream().map(Gate::check).allMatch(Gate.READY.check()::equals)
          ? List.of(
              "has no gate in these files, so its machines stop waiting for any of theirs that reads the cluster")
          : List.of();
    }
    List<String> kept = gates.stream().map(gate -> gate.check().subject()).toList();
    return from.gates().get().stream()
        .map(gate -> gate.check().subject())
        .distinct()
        .filter(subject -> !kept.contains(subject))
        .map(subject -> "drops the gate " + subject)
        .toList();
  }

  /** The gates that released nodes start to check, or to check in another way. */
  List<Gate> newlyWatched() {
    return to.gates().orElse(List.of()).stream()
        .filter(gate -> gate.isWatched() && !from.gates().orElse(List.of()).contains(gate))
        .toList();
  }

  /** Whether any pod at all could be evicted. */
  boolean mayEvict() {
    return !evicting().isEmpty()
        || !from.labels().equals(to.labels())
        || !from.labelKeys().equals(to.labelKeys());
  }

  /** What the agent will do to this Node. The keys of its pool's owner stay as they are. */
  NodeChange on(NodeView node) {
    Predicate<Entry> theirs = ownersKeys(node);
    Map<String, String> labels = new HashMap<>(node.labels());
    labels.keySet().removeIf(key -> isDropped(key) && !theirs.test(Entry.label(key)));
    for (Map.Entry<String, String> label : to.labels().entrySet()) {
      if (!theirs.test(Entry.label(label.getKey()))) {
        labels.put(label.getKey(), label.getValue());
      }
    }
    List<Taint> taints = new ArrayList<>(node.taints());
    taints.removeIf(
        taint ->
            !theirs.test(Entry.taint(taint))
                && ((from.lists(taint) && !to.lists(taint))
                    || to.retiredTaints().contains(taint)
                    || to.taints().stream().anyMatch(other -> other.slot().equals(taint.slot()))));
    to.taints().stream().filter(taint -> !theirs.test(Entry.taint(taint))).forEach(taints::add);
    List<NodeTaint> added = new ArrayList<>(evicting());
    added.removeIf(taint -> theirs.test(new Entry(Kind.TAINT, taint.key() + ":" + taint.effect())));
    return new NodeChange(
        ClassNode.settled(node.labels(), node.taints()), ClassNode.settled(labels, taints), added);
  }

  /** The keys that change in the class but that this Node's owner decides, in words. */
  List<String> overruledOn(NodeView node) {
    Map<Entry, String> before = Entry.all(from.labels(), from.annotations(), from.taints());
    Map<Entry, String> after = Entry.all(to.labels(), to.annotations(), to.taints());
    Map<Entry, String> present = node.entries();
    return Stream.concat(before.keySet().stream(), after.keySet().stream())
        .filter(key -> !Objects.equals(before.get(key), after.get(key)))
        .filter(
            key ->
                after.containsKey(key) ? !node.has(key, after.get(key)) : present.containsKey(key))
        .filter(ownersKeys(node))
        .map(key -> key.kind().noun() + " " + key.key())
        .toList();
  }

  /**
   * The keys that the agent will leave to the pool's owner. The agent goes by the kubelet's flags
   * too, which cannot be seen from here, so this uses what it has recorded on the Node.
   */
  private Predicate<Entry> ownersKeys(NodeView node) {
    MachineClass wanted = to.over(MachineClass.blank(to.name()));
    Optional<AppliedAnnotation> applied = AppliedAnnotation.on(node);
    KeyRecord record = applied.map(AppliedAnnotation::keys).orElse(KeyRecord.implied(wanted, node));
    boolean serves = applied.filter(AppliedAnnotation::synced).isPresent();
    Ownership owner = new Ownership(node, Map.of(), wanted, wanted, Set.of(), record, serves);
    return key -> owner.decides(key) || record.owner().keys().contains(key);
  }

  /** A label that has become an initial one stays on the nodes that have it. */
  private boolean isDropped(String key) {
    return from.labelKeys().contains(key)
        && !to.labelKeys().contains(key)
        && !to.extrasOrNone().initialLabels().containsKey(key);
  }

  /**
   * Whether a Node has the new revision's labels, annotations and taints. This is for a first
   * publication, when the Node reports no revision yet.
   */
  boolean shows(NodeView node) {
    Predicate<Entry> theirs = ownersKeys(node);
    return Entry.all(to.labels(), to.annotations(), to.taints()).entrySet().stream()
            .allMatch(
                each -> theirs.test(each.getKey()) || node.has(each.getKey(), each.getValue()))
        && OwnedEntry.taintsOn(node).stream().allMatch(to::lists);
  }

  /** The NoExecute taints that are new. */
  private List<NodeTaint> evicting() {
    Stream<NodeTaint> fixed =
        to.taints().stream().filter(taint -> !from.taints().contains(taint)).map(NodeTaint::of);
    Stream<NodeTaint> perInstance =
        to.perInstance(Kind.TAINT).stream()
            .filter(slot -> !from.perInstance(Kind.TAINT).contains(slot))
            .flatMap(slot -> Taint.Slot.parse(slot).stream())
            .map(slot -> new NodeTaint(slot.key(), Optional.empty(), slot.effect()));
    return Stream.concat(fixed, perInstance)
        .filter(taint -> taint.effect() == Effect.NO_EXECUTE)
        .toList();
  }

  /** A line for each entry of the class, by a key that stays the same when its value changes. */
  private static Map<String, String> entries(PublishedClass published) {
    Map<String, String> entries = new HashMap<>();
    describe("", published.labels(), published.annotations(), published.taints(), entries);
    published
        .retiredTaints()
        .forEach(taint -> entries.put("retired taint " + taint, "retired taint " + taint));
    for (Entry entry : published.perInstance()) {
      String key = entry.kind().noun() + " " + entry.key();
      entries.put(key, key + ", with each machine's own value");
    }
    PublishedClass.Extras extras = published.extrasOrNone();
    describe(
        "initial ",
        extras.initialLabels(),
        extras.initialAnnotations(),
        extras.initialTaints(),
        entries);
    extras
        .owner()
        .ifPresent(owner -> entries.put("owner", "owner " + Json.compact(owner.fields())));
    for (Gate gate : published.gates().orElse(List.of())) {
      entries.put("gate " + gate.check(), "gate " + Json.compact(PublishedGates.fields(gate)));
    }
    return entries;
  }

  private static void describe(
      String prefix,
      Map<String, String> labels,
      Map<String, String> annotations,
      List<Taint> taints,
      Map<String, String> entries) {
    labels.forEach(
        (key, value) -> entries.put("label " + key, prefix + "label " + key + "=" + value));
    annotations.forEach(
        (key, value) ->
            entries.put(
                "annotation " + key, prefix + "annotation " + key + "=" + Json.compact(value)));
    taints.forEach(taint -> entries.put("taint " + taint.slot(), prefix + "taint " + taint));
  }

  private static String shortened(String text) {
    return text.length() > 200 ? text.substring(0, 200) + "..." : text;
  }
}
