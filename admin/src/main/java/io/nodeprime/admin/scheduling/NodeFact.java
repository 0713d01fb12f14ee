package io.nodeprime.admin.scheduling;

import io.nodeprime.model.Names;
import io.nodeprime.model.Taint;
import java.util.Optional;
import java.util.function.UnaryOperator;

/**
 * A label or taint that the user says nodes have at run time.
 *
 * @param className the one class that this is about; empty for all
 */
public record NodeFact(Optional<String> className, UnaryOperator<ClassNode> change) {

  /** Says that the classes were read with real instance data, so no value is a stand-in. */
  public static NodeFact instanceData() {
    return new NodeFact(Optional.empty(), ClassNode::withValuesAsRead);
  }

  /**
   * Reads {@code [CLASS:]KEY=VALUE}, {@code [CLASS:]KEY-} for a label that is absent, or {@code
   * [CLASS:]KEY} for one that may be there with any value.
   *
   * @throws IllegalArgumentException with a message fit for users
   */
  public static NodeFact label(String text) {
    int equals = text.indexOf('=');
    String head = equals < 0 ? text : text.substring(0, equals);
    int colon = head.indexOf(':');
    boolean absent = equals < 0 && head.endsWith("-");
    String key = head.substring(colon + 1, head.length() - (absent ? 1 : 0));
    String value = equals < 0 ? "" : text.substring(equals + 1);
    Optional<String> problem = Names.keyProblem(key).or(() -> Names.valueProblem(value));
    if (problem.isPresent()) {
      throw new IllegalArgumentException(problem.get());
    }
    NodeLabel label =
        equals >= 0 ? NodeLabel.of(value) : absent ? NodeLabel.ABSENT : NodeLabel.UNKNOWN;
    return new NodeFact(before(text, colon), node -> node.withLabel(key, label));
  }

  /**
   * Reads {@code [CLASS:]KEY[=VALUE]:EFFECT}.
   *
   * @throws IllegalArgumentException with a message fit for users
   */
  public static NodeFact taint(String text) {
    int colon = text.indexOf(':') == text.lastIndexOf(':') ? -1 : text.indexOf(':');
    NodeTaint taint = NodeTaint.of(Taint.parse(text.substring(colon + 1)));
    return new NodeFact(before(text, colon), node -> node.withTaint(taint));
  }

  ClassNode applyTo(ClassNode node) {
    return className.orElse(node.name()).equals(node.name()) ? change.apply(node) : node;
  }

  private static Optional<String> before(String text, int colon) {
    return colon < 0 ? Optional.empty() : Optional.of(text.substring(0, colon));
  }
}
