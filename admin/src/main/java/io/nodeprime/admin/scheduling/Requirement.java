package io.nodeprime.admin.scheduling;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** One condition on a label, as node affinity and label selectors write it. */
public record Requirement(String key, Operator operator, List<String> values) {
  public enum Operator {
    IN("In"),
    NOT_IN("NotIn"),
    EXISTS("Exists"),
    DOES_NOT_EXIST("DoesNotExist"),
    GT("Gt"),
    LT("Lt");

    private final String text;

    Operator(String text) {
      this.text = text;
    }

    @Override
    public String toString() {
      return text;
    }
  }

  public Requirement {
    values = List.copyOf(values);
  }

  public static Requirement equal(String key, String value) {
    return new Requirement(key, Operator.IN, List.of(value));
  }

  Truth matches(NodeLabel label) {
    if (isUnparsable()) {
      return Truth.NO;
    }
    return switch (operator) {
      case IN -> label.has(values::contains);
      case NOT_IN -> label.has(values::contains).not();
      case EXISTS -> label.present();
      case DOES_NOT_EXIST -> label.present().not();
      case GT -> label.has(value -> order(value) > 0);
      case LT -> label.has(value -> order(value) < 0);
    };
  }

  /** The API server accepts Gt and Lt with any text; the scheduler then drops the whole term. */
  boolean isUnparsable() {
    return (operator == Operator.GT || operator == Operator.LT) && integer(values.get(0)).isEmpty();
  }

  /** Whether only a node that has the label can match. */
  public boolean needsLabel() {
    return operator != Operator.NOT_IN && operator != Operator.DOES_NOT_EXIST;
  }

  public Map<String, Object> fields() {
    Map<String, Object> fields = new LinkedHashMap<>();
    fields.put("key", key);
    fields.put("operator", operator.toString());
    if (!values.isEmpty()) {
      fields.put("values", values);
    }
    return fields;
  }

  /** A label that is no integer is neither greater nor less. */
  private int order(String value) {
    return integer(value)
        .flatMap(number -> integer(values.get(0)).map(number::compareTo))
        .orElse(0);
  }

  private static Optional<Long> integer(String text) {
    try {
      return Optional.of(Long.parseLong(text));
    } catch (NumberFormatException e) {
      return Optional.empty();
    }
  }

  @Override
  public String toString() {
    return operator == Operator.IN && values.size() == 1
        ? key + "=" + values.get(0)
        : key + " " + operator + (values.isEmpty() ? "" : " " + values);
  }
}
