package io.nodeprime.admin.publish;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.nodeprime.admin.cluster.ClusterObjects;
import io.nodeprime.admin.cluster.ClusterReader;
import io.nodeprime.admin.manifests.Manifests;
import io.nodeprime.admin.manifests.Manifests.ManifestObject;
import io.nodeprime.document.Json;
import io.nodeprime.document.Value;
import io.nodeprime.model.Delegate;
import io.nodeprime.model.MachineClass;
import io.nodeprime.model.Names;
import io.nodeprime.model.Startup;
import io.nodeprime.model.Taint;
import io.nodeprime.model.node.AppliedAnnotation;
import io.nodeprime.model.node.NodeCondition;
import io.nodeprime.model.node.NodePatch;
import io.nodeprime.model.node.NodeView;
import io.nodeprime.model.node.OwnedEntry;
import io.nodeprime.problem.Wording;
import io.nodeprime.source.published.Revision;
import io.nodeprime.source.published.Rollout;
import io.nodeprime.template.Templates;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** {@code unpublish}: takes one class, or all of nodeprime, out of a cluster and off its Nodes. */
public final class Unpublisher {
  /** Long enough for an agent that still runs to have put its condition back. */
  private static final Duration WATCH_FOR_AGENTS = Duration.ofSeconds(3);

  private static final PatchContext MERGE = PatchContext.of(PatchType.STRATEGIC_MERGE);

  private final KubernetesClient client;
  private final ClusterReader cluster;
  private final Progress progress;
  private final Optional<String> only;
  private final boolean dropTaints;
  private final Map<String, List<Revision>> published = new TreeMap<>();
  private final List<ManifestObject> objects = new ArrayList<>();
  private final List<NodeView> nodes;

  /** Plans, and shows the plan. {@code only} is empty for everything. */
  public Unpublisher(
      KubernetesClient client,
      Templates templates,
      Optional<String> only,
      boolean dropTaints,
      Progress progress)
      throws IOException {
    this.client = client;
    this.only = only;
    this.dropTaints = dropTaints;
    this.progress = progress;
    cluster = new ClusterReader(client);
    nodes = marked();
    var maps = client.configMaps().inNamespace(Delegate.NAMESPACE);
    for (ConfigMap map :
        maps.withLabel("app.kubernetes.io/managed-by", "nodeprime").list().getItems()) {
      String name = map.getMetadata().getName();
      published.put(name, Rollout.read(name, map.getData()).inForce());
    }
    Set<String> names = only.map(Set::of).orElse(published.keySet());
    Manifests manifests =
        new Manifests(
            templates,
            names.stream().map(name -> Rollout.of(new Revision(name, "format: 1"))).toList());
    // The roles go first, since the policies are all that limits them.
    String yaml =
        manifests.grant()
            + manifests.lane()
            + manifests.admission("v1")
            + manifests.admission("v1beta1")
            + manifests.policies();
    List<ManifestObject> last = new ArrayList<>(ManifestObject.split(manifests.publishedClasses()));
    Collections.reverse(last);
    for (ManifestObject object :
        Stream.concat(ManifestObject.split(yaml).stream(), last.stream()).toList()) {
      if ((only.isEmpty() || !object.isShared())
          && new ClusterObjects(client).get(object.tree()).isPresent()) {
        objects.add(object);
        progress.line("it deletes " + object);
      }
    }
    if (!nodes.isEmpty()) {
      progress.line(
          "it takes nodeprime's label, annotations, conditions and "
              + (dropTaints ? "taints" : "temporary taints")
              + " off "
              + RolloutNodes.names(nodes));
    }
  }

  /** What {@link #run} would do that needs {@code --yes}. */
  public List<String> dangers() {
    return nodes.isEmpty() && only.isPresent()
        ? List.of()
        : List.of(
            only.map(name -> "class " + name + " still has nodes")
                    .orElse("new nodes will never be released")
                + ", and any that wait now are released unchecked");
  }

  public void run() throws IOException, InterruptedException {
    requireAgentsStopped();
    // The ConfigMaps name the startup taints, so they stay until the Nodes are clean.
    for (NodeView node : nodes) {
      List<String> types =
          node.conditions().values().stream()
              .filter(NodeCondition::isOurs)
              .map(NodeCondition::type)
              .toList();
      if (!types.isEmpty()) {
        deleteConditions(node.name(), types);
      }

      clean(node.name());
    }
    boolean granted = true;
    for (ManifestObject object : objects) {
      if (granted && !object.kind().startsWith("ClusterRole")) {
        // Every API server must have dropped the roles before the policies go.
        Thread.sleep(PolicyInstaller.SETTLE.toMillis());
        granted = false;
      }
      new ClusterObjects(client).delete(object.tree());
    }
    progress.line(
        "removed %s, and cleaned %s"
            .formatted(
                Wording.count(objects.size(), "object"), Wording.count(nodes.size(), "node")));
  }

  /**
   * Finds running agents by deleting the NodeprimeReady condition. That does no harm, and an agent
   * that runs puts it back.
   */
  private void requireAgentsStopped() throws IOException, InterruptedException {
    List<NodeView> reporting = nodes.stream().filter(RolloutNodes::hasAgent).toList();
    if (reporting.isEmpty()) {
      return;
    }
    reporting.forEach(node -> deleteConditions(node.name(), List.of(NodeCondition.READY)));
    Thread.sleep(WATCH_FOR_AGENTS.toMillis());
    List<NodeView> back = marked().stream().filter(RolloutNodes::hasAgent).toList();
    if (!back.isEmpty()) {
      throw new IOException(
          "the agent still runs on "
              + RolloutNodes.names(back)
              + ", so no object, taint or label was removed; remove it there, and run this again");
    }
  }

  private void deleteConditions(String name, List<String> types) {
    List<Value.Mapping> deletions =
        types.stream().map(type -> Value.object("type", type).and("$patch", "delete")).toList();
    String patch = Json.compact(Map.of("status", Map.of("conditions", deletions)));
    try {
      client.nodes().withName(name).subresource("status").patch(MERGE, patch);
    } catch (KubernetesClientException failure) {
      if (failure.getCode() != 404) {
        throw failure;
      }
    }
  }

  private List<NodeView> marked() {
    return only.map(cluster::nodesOf)
        .orElseGet(() -> cluster.nodes("").stream().filter(Unpublisher::isMarked).toList());
  }

  private static boolean isMarked(NodeView node) {
    return node.labels().containsKey(MachineClass.CLASS_LABEL)
        || RolloutNodes.hasAgent(node)
        || node.taints().contains(Startup.DEFAULT_TAINT)
        || node.annotations().keySet().stream().anyMatch(key -> key.startsWith(Names.OWN_PREFIX));
  }

  private void clean(String name) {
    for (Optional<NodeView> found = cluster.node(name);
        found.isPresent();
        found = cluster.node(name)) {
      NodeView node = found.get();
      Map<String, Optional<String>> annotations = new HashMap<>();
      node.annotations().keySet().stream()
          .filter(key -> key.startsWith(Names.OWN_PREFIX))
          .forEach(key -> annotations.put(key, Optional.empty()));
      NodePatch patch =
          new NodePatch(
              Map.of(MachineClass.CLASS_LABEL, Optional.empty()),
              annotations,
              Optional.of(node.taints().stream().filter(taint -> !isOurs(taint, node)).toList()),
              List.of());
      try {
        client.nodes().withName(name).patch(MERGE, Json.compact(patch.body(node, Instant.now())));
        return;
      } catch (KubernetesClientException failure) {
        if (failure.getCode() != 409 && failure.getCode() != 404) {
          throw failure;
        }
      }
    }
  }

  private boolean isOurs(Taint taint, NodeView node) {
    List<Revision> revisions =
        published.getOrDefault(node.labels().getOrDefault(MachineClass.CLASS_LABEL, ""), List.of());
    List<Taint> startup =
        revisions.stream()
            .flatMap(each -> each.machinePart().stream())
            .flatMap(part -> part.startupTaints().stream())
            .toList();
    Optional<Taint.Slot> recorded =
        AppliedAnnotation.on(node).flatMap(AppliedAnnotation::startupSlot);
    // The class's other taints are not read here, so that a damaged class can still be removed.
    return Startup.slots(recorded, startup, List.of()).contains(taint.slot())
        || taint.equals(Startup.UNHEALTHY_TAINT)
        || (dropTaints
            && (OwnedEntry.taintsOn(node).contains(taint)
                || revisions.stream().anyMatch(each -> each.read().lists(taint))));
  }
}
