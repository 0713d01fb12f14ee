package io.nodeprime.admin.scheduling;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * One term of node affinity. All its requirements must hold, and an empty term matches no node.
 *
 * @param labels matchExpressions
 * @param names matchFields, which can only test the node's name
 */
public record NodeTerm(List<Requirement> labels, List<Requirement> names) {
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
    labels = List.copyOf(labels);
    names = List.copyOf(names);
  }

  public static NodeTerm of(Requirement requirement) {
    return new NodeTerm(List.of(requirement), List.of());
  }

  boolean isEmpty() {
    return labels.isEmpty() && names.isEmpty();
  }

  public Truth matches(ClassNode node) {
    return labels.stream()
        .map(node::meets)
        .reduce(names.isEmpty() ? Truth.of(!isEmpty()) : Truth.MAYBE, Truth::and);
  }

  /** This term, matching no node that fails the requirement. */
  public NodeTerm narrowedBy(Requirement requirement) {
    return isEmpty() || labels.contains(requirement)
        ? this
        : new NodeTerm(Stream.concat(labels.stream(), Stream.of(requirement)).toList(), names);
  }

  public Map<String, Object> fields() {
    Map<String, Object> fields = new LinkedHashMap<>();
    if (!labels.isEmpty()) {
      fields.put("matchExpressions", labels.stream().map(Requirement::fields).toList());
    }
    if (!names.isEmpty()) {
      fields.put("matchFields", names.stream().map(Requirement::fields).toList());
    }
    return fields;
  }
}
