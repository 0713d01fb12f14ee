package io.nodeprime.admin.publish;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.nodeprime.admin.cluster.AdminLogin.Destination;
import io.nodeprime.admin.cluster.AgentDaemonSets;
import io.nodeprime.admin.cluster.ClusterObjects;
import io.nodeprime.admin.cluster.ClusterReader;
import io.nodeprime.admin.cluster.NodeWriter;
import io.nodeprime.admin.cluster.PodHarm;
import io.nodeprime.admin.manifests.Manifests;
import io.nodeprime.admin.manifests.Manifests.ManifestObject;
import io.nodeprime.admin.scheduling.NodeChange;
import io.nodeprime.model.AgentKind;
import io.nodeprime.model.Delegate;
import io.nodeprime.model.MachineClass;
import io.nodeprime.model.Names;
import io.nodeprime.model.PodAgent;
import io.nodeprime.model.Taint;
import io.nodeprime.model.Waiver;
import io.nodeprime.model.node.AppliedAnnotation;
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
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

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

  /** The order of deletion. Roles go before policies, which are all that limits them. */
  private enum Stage {
    /** First, so that no Node is tainted which nothing would release. */
    POD_MUTATIONS,
    /** Before the Nodes are cleaned, since the agents' pods still run and would undo that. */
    POD_ROLES,
    ROLES,
    POLICIES,
    NAMESPACES;

    static Stage of(ManifestObject object) {
      if (object.isPodMutation()) {
        return POD_MUTATIONS;
      }
      if (object.kind().contains("Role")) {
        return Stream.of(Manifests.POD_PREFIX, PodAgent.ACCOUNT).anyMatch(object.name()::startsWith)
            ? POD_ROLES
            : ROLES;
      }
      return object.kind().equals("Namespace") ? NAMESPACES : POLICIES;
    }
  }

  private final KubernetesClient client;
  private final ClusterReader cluster;
  private final NodeWriter writer;
  private final NodeCleaner cleaner;
  private final NodeRegistration registration;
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
    registration = new NodeRegistration(client, templates);
    Map<String, Map<String, String>> maps = cluster.classMaps();
    cleaner = NodeCleaner.of(writer, RolloutStore.readable(maps), dropTaints);
    nodes = marked();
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

  /** Someone may have deleted any one of a class's objects, or the whole namespace. */
  private Set<String> classNames(Map<String, Map<String, String>> maps) {
    Set<String> names = new TreeSet<>();
    maps.forEach(
        (name, data) ->
            (data.containsKey(PublishedClasses.KEY) ? Optional.of(name) : Waiver.classOf(name))
                .ifPresent(names::add));
    for (String path :
        Stream.concat(CLASS_COLLECTIONS.stream(), registration.collection().stream()).toList()) {
      for (String name :
          cluster.list(path, List.of("metadata/name"), item -> item.textAt("metadata", "name"))) {
        Stream.of(Manifests.CLASS_PREFIX, Manifests.POD_PREFIX)
            .filter(name::startsWith)
            .forEach(prefix -> names.add(name.substring(prefix.length())));
      }
    }

    names.removeIf(name -> Names.classNameProblem(name).isPresent());
    return names;
  }

  /** In the order of deletion. */
  private List<ManifestObject> installed(Templates templates, Set<String> names)
      throws IOException {
    Manifests manifests =
        new Manifests(
            templates,
            names.stream().map(name -> Rollout.of(new Revision(name, "format: 1"))).toList(),
            Set.of(AgentKind.values()));
    List<ManifestObject> all = new ArrayList<>();
    names.forEach(name -> all.addAll(new GateNamespaces(cluster).grants(name)));
    Optional<String> version = registration.version();
    String mutations =
        version.isEmpty()
            ? ""
            : manifests.podAdmission(version.get()) + manifests.admission(version.get());
    all.addAll(
        ManifestObject.split(
            manifests.grant()
                + manifests.lane()
                + mutations
                + manifests.policies()
                + manifests.publishedClasses()));
    return all.stream()
        .filter(object -> only.isEmpty() || !object.isShared())
        .filter(object -> new ClusterObjects(client).get(object.tree()).isPresent())
        .sorted(Comparator.comparing(Stage::of))
        .toList();
  }

  private List<ManifestObject> objectsOf(Stage stage) {
    return objects.stream().filter(object -> Stage.of(object) == stage).toList();
  }

  /** Deletes them, and gives every API server the time to notice if they granted something. */
  private void delete(Stage stage) throws InterruptedException {
    List<ManifestObject> due = objectsOf(stage);
    due.forEach(object -> new ClusterObjects(client).delete(object.tree()));
    if (!due.isEmpty() && stage.compareTo(Stage.POLICIES) < 0) {
      Thread.sleep(PolicyInstaller.SETTLE.toMillis());
    }
  }

  /** Of the classes that go. */
  private List<PodAgent> podAgents() {
    return cleaner.selectors().entrySet().stream()
        .filter(each -> only.orElse(each.getKey()).equals(each.getKey()))
        .flatMap(each -> each.getValue().stream())
        .toList();
  }

  /** Shows what {@link #run} would do, and returns what of that needs a yes. */
  public List<String> preview() {
    Preview preview = new Preview();
    preview.line("cluster: " + Destination.of(client));
    objects.forEach(object -> preview.line("it deletes " + object));
    if (only.isEmpty()) {
      new AgentDaemonSets(cluster)
          .names()
          .forEach(
              name ->
                  preview.line(
                      "the namespace takes the agent's DaemonSet %s with it, and any Helm release there"
                          .formatted(name)));
    }
    List<Taint> startup =
        podAgents().stream()
            .filter(registration::mayBeByPool)
            .flatMap(pod -> pod.startup().taint().stream())
            .distinct()
            .toList();
    startup.forEach(
        taint ->
            preview.line(
                "a pool's own definition may still register the startup taint %s; take it out there first"
                    .formatted(taint)));
    if (only.isEmpty()) {
      preview.danger("removes nodeprime from the whole cluster");
    }
    // A class with no pod has its agent on the machine, whose own files register the taint.
    if (!startup.isEmpty()
        || (only.isEmpty() && cleaner.selectors().values().stream().anyMatch(List::isEmpty))) {
      preview.danger("leaves new nodes with nothing to release them");
    }
    if (only.isPresent() && !nodes.isEmpty()) {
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
    registration.remove(objectsOf(Stage.POD_MUTATIONS), podAgents());
    Set<String> cleaned = new HashSet<>();
    try (Drain drain = new Drain(client, nodes, RECOVERY)) {
      drain.before(
          changes(),
          pod -> true,
          budget -> progress.status(0, nodes.size(), "waiting for " + budget));
      delete(Stage.POD_ROLES);
      // The ConfigMaps name the startup taints, so they stay until the Nodes are clean.
      cleaned.addAll(clean());
    }
    for (Stage stage : List.of(Stage.ROLES, Stage.POLICIES, Stage.NAMESPACES)) {
      delete(stage);
    }

    only.ifPresent(this::deleteWaiversAndPlaces);
    // Nothing else would ever release a node that has registered since the preview.
    cleaned.addAll(clean());
    progress.line(
        "removed %s, and cleaned %s"
            .formatted(
                Wording.count(objects.size(), "object"), Wording.count(cleaned.size(), "node")));
  }

  /** Cleans the Nodes as they are now, and returns their names. */
  private List<String> clean() {
    List<NodeView> found = marked();
    found.forEach(cleaner::clean);
    return found.stream().map(NodeView::name).toList();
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
    for (NodeView node : nodes.stream().filter(Unpublisher::hasHostAgent).toList()) {
      writer.callRoll(node.name(), true);
      probed.add(node.name());
    }
    if (probed.isEmpty()) {
      return;
    }
    Thread.sleep(WATCH_FOR_AGENTS.toMillis());
    Map<Boolean, List<NodeView>> unanswered =
        marked().stream()
            .filter(node -> probed.contains(node.name()) && hasHostAgent(node))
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

  private static boolean hasHostAgent(NodeView node) {
    return RolloutNodes.hasAgent(node)
        && !AppliedAnnotation.writerOf(node).equals(Optional.of(AgentKind.POD));
  }

  private List<NodeView> marked() {
    if (only.isEmpty()) {
      return cluster.nodes("").stream().filter(cleaner::isMarked).toList();
    }
    List<NodeView> unclaimed =
        podAgents().stream()
            .flatMap(pod -> cluster.nodesOf(pod).stream())
            .filter(node -> cleaner.isUnclaimed(node, only.get()))
            .toList();
    return Adoption.plus(cluster.nodesOf(only.get()), unclaimed);
  }
}
