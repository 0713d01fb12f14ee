package io.nodeprime.admin.publish;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.nodeprime.admin.cluster.ClusterReader;
import io.nodeprime.model.MachineClass;
import io.nodeprime.model.node.NodeView;
import io.nodeprime.problem.BadInputException;
import io.nodeprime.source.published.Rollout;
import io.nodeprime.template.Templates;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** {@code publish}: plans each class and shows it, and only then changes the cluster. */
public final class Publisher {
  private final KubernetesClient client;
  private final ClusterReader cluster;
  private final PolicyInstaller installer;
  private final Pace pace;
  private final Progress progress;
  private final PrintWriter warnings;
  private final List<Waves> planned = new ArrayList<>();
  private final List<String> dangers = new ArrayList<>();
  private final Set<String> objects = new HashSet<>();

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
    installer = new PolicyInstaller(client, templates, progress);
  }

  /** Shows what publishing this class would do. */
  public void plan(MachineClass wanted) throws IOException {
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
    List<NodeView> nodes = cluster.nodesOf(wanted.name());
    show(store, Publication.of(wanted, live, nodes), nodes);
  }

  /** Shows what taking this class back to its former revision would do. */
  public void planUndo(String className) throws IOException {
    RolloutStore store = new RolloutStore(client, className);
    show(store, Publication.undoing(className, store.read()), cluster.nodesOf(className));
  }

  /** What {@link #run} would do that needs {@code --yes}. */
  public List<String> dangers() {
    return dangers;
  }

  /** Carries out the plans, one class after another. Throws an IOException if one has to halt. */
  public void run() throws IOException, InterruptedException {
    try {
      for (Waves waves : planned) {
        waves.run();
      }
    } finally {
      progress.clear();
    }
  }

  private void show(RolloutStore store, Publication publication, List<NodeView> nodes)
      throws IOException {
    Preview.of(cluster, new RolloutNodes(nodes, publication, publication.start(), pace))
        .forEach(progress::line);
    for (PolicyInstaller.Outdated each : installer.outdated(publication.start())) {
      if (objects.add(each.object().toString())) {
        progress.line(
            "  it " + (each.version().isPresent() ? "updates " : "creates ") + each.object());
      }
    }
    publication.notes().forEach(note -> warnings.println("note: " + note));
    publication
        .dangers(nodes)
        .forEach(danger -> dangers.add("class " + publication.className() + " " + danger));
    planned.add(new Waves(cluster, store, installer, publication, pace));
  }
}
