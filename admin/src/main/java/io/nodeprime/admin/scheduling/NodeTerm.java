package io.nodeprime.admin.scheduling;

import io.nodeprime.admin.scheduling.LabelSelector.Requirement;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * One term of node affinity. All its requirements must hold, and an empty term matches no node.
 *
 * @param labels matchExpressions
 * @param names matchFields, which can only test the node's name
 */
public record NodeTerm(LabelSelector labels, List<Requirement> names) {
  public static final String REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution";
  public static final String PREFERRED = "preferredDuringSchedulingIgnoredDuringExecution";

  /** A term of preferred node affinity. */
  public record Preferred(long weight, NodeTerm term) {
    public static final int TOP_WEIGHT = 100;

    public Map<String, Object> fields() {
      Map<String, Object> fields = new LinkedHashMap<>();
      fields.put("weight", weight);
      fields.put("preference", term.fields());
      return fields;
    }
  }

  public NodeTerm {

    names = List.copyOf(names);
  }

  public static NodeTerm of(Requirement requirement) {
    return new NodeTerm(new LabelSelector(List.of(requirement)), List.of());
  }

  boolean isEmpty() {
    return labels.requirements().isEmpty() && names.isEmpty();
  }

  public Truth matches(ClassNode node) {
    return labels.matches(node::label).and(names.isEmpty() ? Truth.of(!isEmpty()) : Truth.MAYBE);
  }

  /** This term, matching no node that fails the requirement. */
  public NodeTerm narrowedBy(Requirement requirement) {
    if (isEmpty() || labels.requirements().contains(requirement)) {
      return this;
    }
    List<Requirement> all = new ArrayList<>(labels.requirements());
    all.add(requirement);
    return new NodeTerm(new LabelSelector(all), names);
  }

  public Map<String, Object> fields() {
    Map<String, Object> fields = new LinkedHashMap<>();
    if (!labels.requirements().isEmpty()) {
      fields.put("matchExpressions", labels.fields());
    }
    if (!names.isEmpty()) {
      fields.put("matchFields", names.stream().map(Requirement::fields).toList());
    }
    return fields;
  }
}
