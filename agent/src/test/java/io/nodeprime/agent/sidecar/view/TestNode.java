package io.nodeprime.agent.sidecar.view;

import io.nodeprime.agent.sidecar.decision.Step;
import io.nodeprime.host.ManualClock;
import io.nodeprime.model.MachineClass;
import io.nodeprime.model.Taint;
import io.nodeprime.model.node.NodeCondition;
import io.nodeprime.model.node.NodePatch;
import io.nodeprime.model.node.NodeView;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A Node held in memory, which takes the agent's patches as the API server would. */
public class TestNode {
  public String name = "n";
  public final Map<String, String> labels = new TreeMap<>();
  public final Map<String, String> annotations = new TreeMap<>();
  public final List<Taint> taints = new ArrayList<>();
  public final Map<String, NodeCondition> conditions = new HashMap<>();
  public final Map<String, String> allocatable = new HashMap<>();
  public Instant created = ManualClock.BEGAN;
  public String reportedBoot = "";

  /** The Node that a kubelet with this class's flags creates. */
  public static TestNode registeredAs(MachineClass machineClass) {
    TestNode node = new TestNode();
    node.labels.putAll(machineClass.registrationLabels());
    node.taints.addAll(machineClass.registrationTaints());
    return node;
  }

  public NodeView view() {
    return new NodeView(
        name,
        "uid",
        "1",
        created,
        Map.copyOf(labels),
        Map.copyOf(annotations),
        List.copyOf(taints),
        Map.of(),
        Map.copyOf(conditions),
        Map.copyOf(allocatable),
        reportedBoot);
  }

  public void apply(NodePatch patch) {
    patch.labels().forEach((key, value) -> labels.compute(key, (same, old) -> value.orElse(null)));
    patch
        .annotations()
        .forEach((key, value) -> annotations.compute(key, (same, old) -> value.orElse(null)));
    patch.conditions().forEach(condition -> conditions.put(condition.type(), condition));
    if (patch.taints().isPresent()) {
      taints.clear();
      taints.addAll(patch.taints().get());
    }
  }

  /** Makes both writes of a step. */
  public void take(Step step) {
    apply(step.asNode());
    if (!step.privileged().isEmpty()) {
      apply(step.privileged().patch(view()));
    }
  }
}
