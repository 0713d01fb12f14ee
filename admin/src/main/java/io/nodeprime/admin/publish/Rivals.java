package io.nodeprime.admin.publish;

import io.nodeprime.admin.cluster.ClusterReader;
import io.nodeprime.admin.manifests.Selectors;
import io.nodeprime.model.MachineClass;
import io.nodeprime.model.PodAgent;
import io.nodeprime.model.node.NodeView;
import io.nodeprime.problem.Problem;
import io.nodeprime.problem.Problems;
import io.nodeprime.source.published.Rollout;
import java.io.PrintWriter;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a class with {@code agent: Pod} from selecting a Node that another class of the cluster
 * does.
 */
final class Rivals {
  private final ClusterReader cluster;
  private final PrintWriter warnings;

  /**
   * The selectors of the classes that this run publishes first, which replace the published ones.
   */
  private final Map<String, List<PodAgent>> planned = new HashMap<>();

  private @Nullable Map<String, List<PodAgent>> published;

  Rivals(ClusterReader cluster, PrintWriter warnings) {
    this.cluster = cluster;
    this.warnings = warnings;
  }

  /** Notes what a class's ConfigMap will hold when the next class's turn comes. */
  void plan(Rollout rollout) {
    planned.put(rollout.className(), rollout.podAgents());
  }

  /**
   * Throws a BadInputException if it has a rival. An overlap that is there already is only shown,
   * so that it blocks no cure, unless a Node in it has no class yet.
   */
  void requireNone(MachineClass wanted, List<NodeView> selected) {
    Map<String, List<PodAgent>> others = new TreeMap<>(published());
    others.putAll(planned);
    others.remove(wanted.name());
    Problems problems = new Problems();
    others.forEach(
        (name, pods) -> {
          for (PodAgent other : pods) {
            List<NodeView> both =
                selected.stream().filter(node -> other.selects(node.labels())).toList();
            if (!both.isEmpty() || Selectors.mayMeet(wanted.nodeSelector(), other.nodeSelector())) {
              Problem overlap =
                  Selectors.overlap(
                      wanted,
                      name,
                      both.isEmpty() ? Optional.empty() : Optional.of(RolloutNodes.names(both)));
              boolean standing =
                  isPublished(wanted.name(), wanted.nodeSelector())
                      && isPublished(name, other.nodeSelector())
                      && both.stream().allMatch(Adoption::hasClass);
              problems.addAll(List.of(standing ? overlap.asWarning() : overlap));
            }
          }
        });
    problems.report(warnings);
  }

  private boolean isPublished(String className, Map<String, String> selector) {
    return published().getOrDefault(className, List.of()).stream()
        .anyMatch(pod -> pod.nodeSelector().equals(selector));
  }

  private Map<String, List<PodAgent>> published() {
    if (published == null) {
      Map<String, List<PodAgent>> found = new HashMap<>();
      RolloutStore.readable(cluster.classMaps())
          .forEach((name, rollout) -> found.put(name, rollout.podAgents()));
      published = found;
    }
    return published;
  }
}
