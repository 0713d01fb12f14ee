package io.nodeprime.admin.autoscaler;

import io.nodeprime.admin.scheduling.NodeTaint;
import io.nodeprime.document.Value;
import io.nodeprime.model.MachineClass;
import io.nodeprime.model.NodeTemplate;
import io.nodeprime.model.OwnerTemplate;
import io.nodeprime.model.Provenance;
import io.nodeprime.model.Provenance.Entry;
import io.nodeprime.model.PublishedClass;
import io.nodeprime.model.Taint;
import io.nodeprime.model.node.NodeView;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A Karpenter NodePool as the cluster has it. Karpenter judges a registered node by the Node's own
 * labels and taints, and launches another without end if they are not what the NodePool promised.
 */
public record LiveNodePool(
    String name, Map<String, String> labels, List<Taint> taints, List<Taint> startupTaints) {
  public static final String PATH = "/apis/karpenter.sh/v1/nodepools";

  /** What {@link #of} reads. */
  public static final List<String> FIELDS =
      List.of(
          "metadata/name",
          "spec/template/metadata/labels",
          "spec/template/spec/taints",
          "spec/template/spec/startupTaints");

  public static LiveNodePool of(Value pool) {
    Value template = pool.at("spec", "template");
    Function<String, List<Taint>> taints =
        key ->
            template.list("spec", key).stream().map(item -> Taint.ofFields(item::string)).toList();
    return new LiveNodePool(
        pool.string("metadata", "name"),
        template.stringMap("metadata", "labels"),
        taints.apply("taints"),
        taints.apply("startupTaints"));
  }

  /** The names of the NodePools that these nodes came from. */
  public static Set<String> namesOn(List<NodeView> nodes) {
    return nodes.stream()
        .flatMap(
            node -> Stream.ofNullable(node.labels().get(NodeTemplate.Owner.KARPENTER.poolLabel)))
        .collect(Collectors.toSet());
  }

  /** Whether it says that its nodes have this class, or else is named like it. */
  public boolean isOf(String className) {
    return labels.getOrDefault(MachineClass.CLASS_LABEL, name).equals(className);
  }

  /**
   * Where a revision and this NodePool say different things. The NodePool may have keys that the
   * class never had, and the class may have labels of its own.
   *
   * @param startup the revision's startup taints
   * @param former the keys that the class had before
   */
  public List<String> disagreements(
      PublishedClass published, List<Taint> startup, Set<Entry> former) {
    Map<Entry, String> theirs = Entry.all(labels, Map.of(), taints);
    Set<Entry> copied = published.extrasOrNone().owner().map(OwnerTemplate::keys).orElse(Set.of());
    Set<String> found = new TreeSet<>();
    Entry.all(published.allLabels(), Map.of(), published.taints())
        .forEach(
            (entry, value) -> {
              String other = theirs.get(entry);
              boolean mustKnow =
                  entry.kind() == Provenance.Kind.TAINT
                      ? keepsPodsOff(entry.asTaint(value))
                      : copied.contains(entry);
              if (other == null ? mustKnow : !other.equals(value)) {
                found.add(
                    (other == null
                            ? "lacks the "
                            : "has the " + entry.describe(other) + ", not the ")
                        + entry.describe(value));
              }
            });
    theirs.forEach(
        (entry, value) -> {
          if (former.contains(entry)
              && !published.keys().contains(entry)
              && !published.allLabels().containsKey(entry.key())) {
            found.add("still has the " + entry.describe(value));
          }
        });
    startup.stream()
        .filter(taint -> keepsPodsOff(taint) && !NodePool.knowsByPrefix(taint))
        .filter(taint -> !NewNode.hasSlot(startupTaints, taint))
        .forEach(taint -> found.add("lacks the startup taint " + taint));
    return List.copyOf(found);
  }

  private static boolean keepsPodsOff(Taint taint) {
    return NodeTaint.of(taint).keepsPodsOff();
  }
}
