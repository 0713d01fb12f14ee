package io.nodeprime.admin.fit;

import io.nodeprime.admin.scheduling.ClassNode;
import io.nodeprime.admin.scheduling.LabelSelector.Requirement;
import io.nodeprime.admin.scheduling.RuntimeLabels;
import io.nodeprime.admin.scheduling.Truth;
import io.nodeprime.admin.scheduling.Workload;
import java.util.List;
import java.util.regex.Pattern;

/**
 * Guesses which DaemonSets write the labels that another one selects, as hardware discovery does
 * for a GPU's device plugin. No manifest says so outright.
 */
final class LabelWriters {
  private static final Pattern NAME = Pattern.compile("nfd|gfd|feature-discovery|labell?er");

  private static final String MIG_STATE = "nvidia.com/mig.config.state";

  private LabelWriters() {}

  /** Whether the DaemonSet's name shows that it writes labels such as this one. */
  static boolean writes(Workload daemonSet, String key) {
    return key.equals(MIG_STATE)
        ? daemonSet.name().contains("mig-manager")
        : RuntimeLabels.isDiscovered(key) && NAME.matcher(daemonSet.name()).find();
  }

  /** The labels that a pod on the node must write before this DaemonSet can land. */
  static List<String> awaitedBy(Workload daemonSet, ClassNode node) {
    List<String> keys =
        daemonSet
            .rules()
            .bindingRequirements()
            .filter(Requirement::needsLabel)
            .map(Requirement::key)
            .filter(node::getsFromAPod)
            .distinct()
            .toList();
    return daemonSet.rules().selects(node.without(keys)) == Truth.NO ? keys : List.of();
  }

  /**
   * Those of the DaemonSets that may write these labels. Hardware discovery is known by its name,
   * but a label of the user's own could come from any.
   */
  static List<Row> of(List<String> labels, List<Row> daemonSets) {
    return labels.stream().allMatch(RuntimeLabels::isDiscovered)
        ? Deadlocks.preferring(daemonSets, one -> labels.stream().anyMatch(key -> writes(one, key)))
        : daemonSets;
  }
}
