package io.nodeprime.admin.publish;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.nodeprime.admin.cluster.AdminLogin.Destination;
import io.nodeprime.admin.cluster.AgentDaemonSets;
import io.nodeprime.admin.cluster.ClusterReader;
import io.nodeprime.admin.cluster.GateObjects;
import io.nodeprime.admin.cluster.PodHarm;
import io.nodeprime.admin.scheduling.NodeChange;
import io.nodeprime.document.Value;
import io.nodeprime.model.MachineClass;
import io.nodeprime.model.PodAgent;
import io.nodeprime.model.PublishedClass;
import io.nodeprime.model.Startup;
import io.nodeprime.model.Taint;
import io.nodeprime.model.node.NodeView;
import io.nodeprime.problem.BadInputException;
import io.nodeprime.source.published.Rollout;
import io.nodeprime.template.Templates;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** {@code publish}: plans every class and shows the plans, and only then changes the cluster. */
public final class Publisher {
  private record Plan(Publication publication, ClassPreview preview, Waves waves) {}

  private final KubernetesClient client;
  private final ClusterReader cluster;
  private final NodeRegistration registration;
  private final PolicyInstaller installer;
  private final Rivals rivals;
  private final Pace pace;
  private final Progress progress;
  private final PrintWriter warnings;
  private final List<Plan> plans = new ArrayList<>();

  private final Set<String> objects = new LinkedHashSet<>();

  public Publisher(
      KubernetesClient client,
      Templates templates,
      Pace pace,
      Progress progress,
      PrintWriter warnings) {
    this.client = client;
    this.pace = pace;
    this.progress = progress;
    this.warnings = warnings;
    cluster = new ClusterReader(client);
    registration = new NodeRegistration(client, templates);
    installer = new PolicyInstaller(client, templates, registration, progress);
    rivals = new Rivals(cluster, warnings);
  }

  /** Plans to publish this class. */
  public void plan(MachineClass wanted) throws IOException {
    // This comes first, since it says in plain words if the server is no API server.
    List<NodeView> nodes = cluster.nodesOf(wanted.name());
    RolloutStore store = new RolloutStore(client, wanted.name());
    Optional<Rollout> live;
    try {
      live = store.read();
    } catch (BadInputException unreadable) {
      warnings.println(
          "warning: what is published cannot be read, and will be replaced: "
              + unreadable.firstError());
      live = Optional.empty();
    }
    add(store, Publication.of(wanted, live, nodes), wanted, nodes);
  }

  /** Plans to take this class back to its former revision. */
  public void planUndo(String className) throws IOException {
    List<NodeView> nodes = cluster.nodesOf(className);
    RolloutStore store = new RolloutStore(client, className);
    Publication publication = Publication.undoing(className, store.read());
    PublishedClass earlier = publication.target().read();
    add(
        store,
        publication,
        earlier.inPod(earlier.pod().map(PodAgent::startup).orElse(Startup.DEFAULT), List.of()),
        nodes);
  }

  private void add(
      RolloutStore store, Publication planned, MachineClass wanted, List<NodeView> members) {
    Adoption adoption = new Adoption(planned);
    List<NodeView> selected = adoption.selected(cluster);
    if (wanted.runsAsPod()) {
      rivals.requireNone(wanted, selected);
      new GateNamespaces(cluster).require(wanted);
    }
    List<NodeView> candidates = adoption.candidates(selected);
    Publication publication = candidates.isEmpty() ? planned : planned.adopting();
    RolloutNodes pool =
        new RolloutNodes(
            Adoption.plus(members, candidates),
            publication,
            publication.start(),
            pace,
            publication.isNewToAgents());
    rivals.plan(end(publication, pool));

    plans.add(
        new Plan(
            publication,
            new ClassPreview(cluster, publication, pool, selected, pace),
            new Waves(cluster, store, installer, publication, pace, pool)));
  }

  /** The revisions that are in force once the run is done. */
  private static Rollout end(Publication publication, RolloutNodes pool) {
    return pool.finishes() ? Rollout.of(publication.target()) : publication.start();
  }

  /** Shows what {@link #run} would do, and returns what of that needs a yes. */
  public List<String> preview() throws IOException {
    progress.line("cluster: " + Destination.of(client));
    Map<String, NodeChange> changes = new HashMap<>();
    plans.forEach(plan -> changes.putAll(plan.preview.changes()));
    List<PodHarm> harms = PodHarm.of(cluster, changes);
    GateObjects gateObjects = new GateObjects(cluster);
    NewNodesPreview newNodes = new NewNodesPreview(registration, new AgentDaemonSets(cluster));
    List<String> dangers = new ArrayList<>();
    for (Plan plan : plans) {
      String name = plan.publication.className();
      Preview preview = plan.preview.with(harms, gateObjects, newNodes);

      preview.lines().forEach(progress::line);
      for (PolicyInstaller.Outdated each : installer.outdated(plan.publication.start())) {
        if (objects.add(each.object().toString())) {
          progress.line(
              "  it " + (each.version().isPresent() ? "updates " : "creates ") + each.object());
        }
      }
      installer
          .obsolete(end(plan.publication, plan.waves.pool()))
          .forEach(object -> progress.line("  it deletes " + object));
      plan.publication.notes().forEach(note -> warnings.println("note: " + note));
      preview.dangers().forEach(danger -> dangers.add("class " + name + " " + danger));
    }
    return dangers;
  }

  /**
   * Carries out the plans, one class after another. Throws an IOException if one has to halt.
   *
   * @param mayHarm someone has said yes. If not, it halts before it would harm a pod
   */
  public void run(boolean mayHarm) throws IOException, InterruptedException {
    List<NodeView> nodes =
        plans.stream().flatMap(plan -> plan.waves.pool().nodes().stream()).toList();
    try (Drain drain = new Drain(client, nodes, pace.recovery())) {
      for (Plan plan : plans) {
        plan.waves.run(drain, mayHarm);
      }
    } finally {
      progress.clear();
    }
  }

  /** The previews, and how far the run has come, as {@code -o json} gives them. */
  public Value.Mapping fields() {
    Destination destination = Destination.of(client);
    List<Value> classes = new ArrayList<>();
    for (Plan plan : plans) {
      Value.Mapping fields =
          plan.preview.fields().and("onRevision", plan.waves.pool().changed().size());
      Optional<PodAgent> pod = plan.publication.target().read().pod();
      if (pod.isPresent()) {
        fields =
            fields
                .and("registration", registration.isByAdmission() ? "admission" : "pool")
                .and("startupTaint", pod.get().startup().taint().map(Taint::toString).orElse(null));
      }
      classes.add(fields);
    }
    return Value.object("server", destination.server())
        .and("context", destination.context().isEmpty() ? null : destination.context())
        .and("classes", classes)
        .and("objects", objects);
  }
}
