package io.nodeprime.admin.fit;

import io.nodeprime.admin.scheduling.Admission;
import io.nodeprime.admin.scheduling.ClassNode;
import io.nodeprime.admin.scheduling.NodeFact;
import io.nodeprime.model.MachineClass;
import java.util.List;
import java.util.Set;

/**
 * What the workloads are judged against.
 *
 * @param nodes a released node of each class
 * @param before the same for the classes that these replace; empty when no change is in question
 * @param dedicated classes to treat as dedicated even without a taint or label that says so
 */
public record TargetCluster(
    List<ClassNode> nodes, List<ClassNode> before, Set<String> dedicated, Admission admission) {

  public static List<ClassNode> released(List<MachineClass> classes, List<NodeFact> facts) {
    return classes.stream().map(one -> ClassNode.released(one, facts)).toList();
  }

  boolean isChanging() {
    return !before.isEmpty();
  }
}
