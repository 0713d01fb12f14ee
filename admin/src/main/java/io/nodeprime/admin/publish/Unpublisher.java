package io.nodeprime.admin.publish;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.nodeprime.admin.cluster.AdminLogin.Destination;
import io.nodeprime.admin.cluster.ClusterObjects;
import io.nodeprime.admin.cluster.ClusterReader;
import io.nodeprime.admin.cluster.NodeWriter;
import io.nodeprime.admin.cluster.PodHarm;
import io.nodeprime.admin.manifests.Manifests;
import io.nodeprime.admin.manifests.Manifests.ManifestObject;
import io.nodeprime.admin.scheduling.NodeChange;
import io.nodeprime.model.Delegate;
import io.nodeprime.model.MachineClass;
import io.nodeprime.model.Names;
import io.nodeprime.model.Waiver;
import io.nodeprime.model.node.NodeView;
import io.nodeprime.problem.BadInputException;
import io.nodeprime.problem.Location;
import io.nodeprime.problem.Spelling;
import io.nodeprime.problem.Wording;
import io.nodeprime.source.published.PublishedClasses;
import io.nodeprime.source.published.Revision;
import io.nodeprime.source.published.Rollout;
import io.nodeprime.template.Templates;
import java.io.IOException;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** {@code unpublish}: takes one class, or all of nodeprime, out of a cluster and off its Nodes. */
public final class Unpublisher {
  /** Long enough for an agent that still runs to have answered. */
  private static final Duration WATCH_FOR_AGENTS = Duration.ofSeconds(3);

  /**
   * Only DaemonSets' pods are evicted here, and they get no replacement that is worth a long wait.
   */
  private static final Duration RECOVERY = Duration.ofSeconds(15);

  /** The kinds of which a class has an object named after it, besides its ConfigMap. */
  private static final List<String> CLASS_COLLECTIONS =
      List.of(
          "/apis/rbac.authorization.k8s.io/v1/clusterroles",
          "/apis/rbac.authorization.k8s.io/v1/clusterrolebindings",
          "/apis/admissionregistration.k8s.io/v1/validatingadmissionpolicies",
          "/apis/admissionregistration.k8s.io/v1/validatingadmissionpolicybindings");

  private final KubernetesClient client;
  private final ClusterReader cluster;
  private final NodeWriter writer;
  private final NodeCleaner cleaner;
  private final Progress progress;
  private final Optional<String> only;
  private final List<ManifestObject> objects;
  private final List<NodeView> nodes;

  /**
   * Plans. {@code only} is empty for everything. Throws a BadInputException if the cluster has no
   * trace of that class.
   */
  public Unpublisher(
      KubernetesClient client,
      Templates templates,
      Optional<String> only,
      boolean dropTaints,
      Progress progress)
      throws IOException {
    this.client = client;
    this.only = only;
    this.progress = progress;
    cluster = new ClusterReader(client);
    writer = new NodeWriter(client);
    nodes = marked();
    Map<String, Map<String, String>> maps = cluster.classMaps();
    cleaner = new NodeCleaner(writer, readable(maps), dropTaints);
    Set<String> known = classNames(maps);
    if (only.isPresent() && nodes.isEmpty() && !known.contains(only.get())) {
      throw new BadInputException(
          Location.of("--class"),
          "",
          "%s has no class %s, and no Node of it; %s"
              .formatted(
                  Destination.of(client),
                  Wording.quote(only.get()),
                  Spelling.fix(only.get(), known)));
    }
    objects = installed(templates, only.map(Set::of).orElse(known));
  }

  /** A damaged class can be removed too, and blocks the removal of no other. */
  private static Map<String, Rollout> readable(Map<String, Map<String, String>> maps) {
    Map<String, Rollout> rollouts = new HashMap<>();
    maps.forEach(
        (name, data) -> {
          try {
            rollouts.put(name, RolloutStore.read(name, data));
          } catch (BadInputException damaged) {
            // Its Nodes' own records still name their taints.
          }
        });
    return rollouts;
  }

  /** Someone may have deleted any one of a class's objects, or the whole namespace. */
  private Set<String> classNames(Map<String, Map<String, String>> maps) {
    Set<String> names = new TreeSet<>();
    maps.forEach(
        (name, data) ->
            (data.containsKey(PublishedClasses.KEY) ? Optional.of(name) : Waiver.classOf(name))
                .ifPresent(names::add));
    for (String path : CLASS_COLLECTIONS) {
      cluster
          .list(
              path, List.of("metadata/name"), item -> Optional.of(item.string("metadata", "name")))
          .stream()
          .filter(name -> name.startsWith(Manifests.CLASS_PREFIX))
          .forEach(name -> names.add(name.substring(Manifests.CLASS_PREFIX.length())));
    }
    names.removeIf(name -> Names.classNameProblem(name).isPresent());
    return names;
  }

  /** In the order of deletion. The roles go first, since the policies are all that limits them. */
  private List<ManifestObject> installed(Templates templates, Set<String> names)
      throws IOException {
    Manifests manifests =
        new Manifests(
            templates,
            names.stream().map(name -> Rollout.of(new Revision(name, "format: 1"))).toList());
    String yaml =
        manifests.grant()
            + manifests.lane()
            + manifests.admission("v1")
            + manifests.admission("v1beta1")
            + manifests.policies()
            + manifests.publishedClasses();
    return ManifestObject.split(yaml).stream()
        .filter(object -> only.isEmpty() || !object.isShared())
        .filter(object -> new ClusterObjects(client).get(object.tree()).isPresent())
        .sorted(
            Comparator.comparing(
                object -> isGrant(object) ? 0 : object.kind().equals("Namespace") ? 2 : 1))
        .toList();
  }

  private static boolean isGrant(ManifestObject object) {
    return object.kind().contains("Role");
  }

  /** Shows what {@link #run} would do, and returns what of that needs a yes. */
  public List<String> preview() {
    Preview preview = new Preview();
    preview.line("cluster: " + Destination.of(client));
    objects.forEach(object -> preview.line("it deletes " + object));
    if (only.isEmpty()) {
      preview.danger("leaves new nodes with nothing to release them");
    } else if (!nodes.isEmpty()) {
      preview.danger("removes class " + only.get() + ", which still has nodes");
    }
    if (!nodes.isEmpty()) {
      preview.line(
          "it takes nodeprime's label, annotations, conditions and %s off %s"
              .formatted(
                  cleaner.dropTaints() ? "taints" : "temporary taints", RolloutNodes.names(nodes)));
      List<NodeView> waiting =
          nodes.stream().filter(node -> !cleaner.startupTaints(node).isEmpty()).toList();
      if (!waiting.isEmpty()) {
        String clause = "releases " + Wording.count(waiting.size(), "waiting node");
        preview.line(
            "  it %s with the gates unchecked: %s".formatted(clause, RolloutNodes.names(waiting)));
        preview.danger(clause);
      }
      nodes.stream()
          .flatMap(node -> cleaner.permanentTaints(node).stream())
          .forEach(taint -> preview.danger("drops the taint " + taint.slot()));
      PodPreview.add(PodHarm.of(cluster, changes()), cluster::budgets, pod -> true, preview);
    }
    preview.lines().forEach(progress::line);
    return preview.dangers().stream().map("unpublish "::concat).toList();
  }

  public void run() throws IOException, InterruptedException {
    requireAgentsStopped();
    try (Drain drain = new Drain(client, nodes, RECOVERY)) {
      drain.before(
          changes(),
          pod -> true,
          budget -> progress.status(0, nodes.size(), "waiting for " + budget));
      // The ConfigMaps name the startup taints, so they stay until the Nodes are clean.
      nodes.forEach(cleaner::clean);
    }
    boolean granted = true;
    for (ManifestObject object : objects) {
      if (granted && !isGrant(object)) {
        // Every API server must have dropped the roles before the policies go.
        Thread.sleep(PolicyInstaller.SETTLE.toMillis());
        granted = false;
      }
      new ClusterObjects(client).delete(object.tree());
    }
    only.ifPresent(this::deleteWaiversAndPlaces);
    // Nothing else would ever release a node that has registered since the preview.
    List<NodeView> late = marked();
    late.forEach(cleaner::clean);
    progress.line(
        "removed %s, and cleaned %s"
            .formatted(
                Wording.count(objects.size(), "object"),
                Wording.count(nodes.size() + late.size(), "node")));
  }

  private void deleteWaiversAndPlaces(String className) {
    for (String namespace : List.of(Delegate.NAMESPACE, Delegate.BRAKE)) {
      client
          .configMaps()
          .inNamespace(namespace)
          .withLabel(MachineClass.CLASS_LABEL, className)
          .delete();
    }
  }

  private Map<String, NodeChange> changes() {
    return nodes.stream().collect(Collectors.toMap(NodeView::name, cleaner::change));
  }

  private void requireAgentsStopped() throws IOException, InterruptedException {
    Set<String> probed = new HashSet<>();
    for (NodeView node : nodes.stream().filter(RolloutNodes::hasAgent).toList()) {
      writer.callRoll(node.name(), true);
      probed.add(node.name());
    }
    if (probed.isEmpty()) {
      return;
    }
    Thread.sleep(WATCH_FOR_AGENTS.toMillis());
    Map<Boolean, List<NodeView>> unanswered =
        marked().stream()
            .filter(node -> probed.contains(node.name()))
            .collect(Collectors.partitioningBy(NodeWriter::isUnanswered));
    List<NodeView> running = unanswered.getOrDefault(false, List.of());
    if (!running.isEmpty()) {
      unanswered.getOrDefault(true, List.of()).forEach(node -> writer.callRoll(node.name(), false));
      throw new IOException(
          "the agent still runs on "
              + RolloutNodes.names(running)
              + ", so nothing was removed; remove it there, and run this again");
    }
  }

  private List<NodeView> marked() {
    return only.map(cluster::nodesOf)
        .orElseGet(() -> cluster.nodes("").stream().filter(NodeCleaner::isMarked).toList());
  }
}
