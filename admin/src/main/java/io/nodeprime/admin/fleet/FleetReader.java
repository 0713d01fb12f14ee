package io.nodeprime.admin.fleet;

import io.fabric8.kubernetes.client.KubernetesClientException;
import io.nodeprime.admin.cluster.ClusterReader;
import io.nodeprime.admin.cluster.PodImpact;
import io.nodeprime.admin.fleet.PoolMatcher.Membership;
import io.nodeprime.admin.scheduling.NodeChange;
import io.nodeprime.admin.scheduling.NodeTaint;
import io.nodeprime.model.Delegate;
import io.nodeprime.model.MachineClass;
import io.nodeprime.model.Names;
import io.nodeprime.model.node.NodeView;
import io.nodeprime.problem.BadInputException;
import io.nodeprime.problem.Location;
import io.nodeprime.problem.Spelling;
import io.nodeprime.problem.Wording;
import io.nodeprime.source.published.PublishedClasses;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/**
 * Reads what a report needs. It fails only if it may not read the Nodes. Any other refusal is a
 * warning.
 */
public final class FleetReader {
  private static final int FORBIDDEN = 403;
  private static final int MOST_NAMED = 5;

  private final ClusterReader cluster;
  private final List<MachineClass> files;
  private final Optional<String> only;
  private final List<String> warnings = new ArrayList<>();

  /** The classes of which it is not known whether they are published. */
  private final Set<String> refused = new TreeSet<>();

  /**
   * Throws a BadInputException if neither the cluster nor the files know the class {@code only}.
   */
  public static FleetReport read(
      ClusterReader cluster, List<MachineClass> files, Optional<String> only) {
    return new FleetReader(cluster, files, only).report();
  }

  private FleetReader(ClusterReader cluster, List<MachineClass> files, Optional<String> only) {
    this.cluster = cluster;
    this.files = files;
    this.only = only;
  }

  private FleetReport report() {
    List<NodeView> views = views();
    PoolMatcher matcher = new PoolMatcher(files, views);
    List<Membership> memberships = views.stream().map(matcher::match).toList();
    Set<String> inUse = new TreeSet<>();
    memberships.forEach(found -> found.className().ifPresent(inUse::add));
    Set<String> shown = only.map(Set::of).orElse(inUse);

    Map<String, Map<String, String>> published = published(shown);
    warnOfGaps(shown, inUse, published);
    published.keySet().retainAll(shown);
    Catalogue catalogue = new Catalogue(files, published);
    warnings.addAll(catalogue.warnings());

    List<FleetNode> nodes = new ArrayList<>();
    for (int i = 0; i < views.size(); i++) {
      if (only.isEmpty() || only.equals(memberships.get(i).className())) {
        nodes.add(Diagnosis.of(views.get(i), memberships.get(i), catalogue));
      }
    }
    Optional<List<PodImpact>> pods = files.isEmpty() ? Optional.empty() : misplaced(nodes);
    return new FleetReport(nodes, catalogue, pods, warnings);
  }

  /** If the class has no node, the other Nodes may show what a misspelt name was meant to be. */
  private List<NodeView> views() {
    List<NodeView> found =
        only.isPresent() && files.isEmpty() ? cluster.nodesOf(only.get()) : List.of();
    return found.isEmpty() ? cluster.nodes("") : found;
  }

  /** A role may allow only the ConfigMaps that it names, and then they cannot be listed. */
  private Map<String, Map<String, String>> published(Set<String> names) {
    try {
      return cluster.classMaps();
    } catch (KubernetesClientException failure) {
      requireForbidden(failure);
    }
    Map<String, Map<String, String>> maps = new HashMap<>();
    for (String name : names) {
      try {
        if (Names.classNameProblem(name).isEmpty()) {
          cluster.classMap(name).ifPresent(data -> maps.put(name, data));
        }
      } catch (KubernetesClientException failure) {
        requireForbidden(failure);
        refused.add(name);
      }
    }
    return maps;
  }

  private void warnOfGaps(
      Set<String> shown, Set<String> inUse, Map<String, Map<String, String>> published) {
    List<String> inFiles = files.stream().map(MachineClass::name).toList();
    Set<String> known = new TreeSet<>(inUse);
    known.addAll(inFiles);
    published.forEach(
        (name, data) -> {
          if (data.containsKey(PublishedClasses.KEY)) {
            known.add(name);
          }
        });
    if (only.isPresent() && !known.contains(only.get())) {
      throw new BadInputException(
          Location.of("--class"),
          "",
          "no Node has the class %s, and %s; %s"
              .formatted(
                  Wording.quote(only.get()),
                  refused.isEmpty() ? "it is not published" : "you may not see if it is published",
                  Spelling.fix(only.get(), known)));
    }
    warn(
        "you may not read ConfigMaps in the namespace "
            + Delegate.NAMESPACE
            + ", so nodes are not compared with the published class",
        refused);
    warn(
        "a class that is neither published nor given with -c cannot be compared with its nodes",
        shown.stream()
            .filter(name -> !published.containsKey(name) && !refused.contains(name))
            .filter(name -> !inFiles.contains(name))
            .toList());
    warn(
        "no Node was found for",
        only.map(List::of).orElse(inFiles).stream().filter(name -> !inUse.contains(name)).toList());
  }

  private void warn(String what, Collection<String> classNames) {
    if (!classNames.isEmpty()) {
      warnings.add(what + ": " + Wording.some(classNames, MOST_NAMED));
    }
  }

  private Optional<List<PodImpact>> misplaced(List<FleetNode> nodes) {
    Map<String, NodeChange> changes = new HashMap<>();
    for (FleetNode node : nodes) {
      if (node.classTaints().stream().anyMatch(NodeTaint::keepsPodsOff)) {
        changes.put(node.name(), NodeChange.ofTaints(node.classTaints(), node.missing().taints()));
      }
    }
    try {
      return Optional.of(changes.isEmpty() ? List.of() : PodImpact.misplaced(cluster, changes));
    } catch (KubernetesClientException failure) {
      requireForbidden(failure);
      warnings.add("you may not list the pods of all namespaces, so misplaced pods are not shown");
      return Optional.empty();
    }
  }

  private static void requireForbidden(KubernetesClientException failure) {
    if (failure.getCode() != FORBIDDEN) {
      throw failure;
    }
  }
}
