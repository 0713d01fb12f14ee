package io.nodeprime.admin.scheduling;

import io.nodeprime.model.Effect;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * A toleration that the API server accepts.
 *
 * @param key empty for every key
 * @param value empty for the operator Exists, which takes every value
 * @param effect empty for every effect
 */
public record Toleration(
    String key, Operator operator, String value, Optional<Effect> effect, OptionalLong seconds) {
  static final Toleration EVERYTHING =
      new Toleration("", Operator.EXISTS, "", Optional.empty(), OptionalLong.empty());

  private static final Pattern INTEGER = Pattern.compile("0|-?[1-9]\\d{0,18}");

  public enum Operator {
    EQUAL("Equal"),
    EXISTS("Exists"),
    /** The taint's value is an integer greater than the toleration's. */
    GT("Gt"),
    LT("Lt");

    private final String text;

    Operator(String text) {
      this.text = text;
    }

    /** A missing operator is Equal. */
    static Operator named(String text) {
      return Arrays.stream(values()).filter(one -> one.text.equals(text)).findFirst().orElse(EQUAL);
    }

    public boolean compares() {
      return this == GT || this == LT;
    }

    @Override
    public String toString() {
      return text;
    }
  }

  /** The narrowest toleration that covers this taint on every node of its class. */
  public static Toleration of(NodeTaint taint) {
    return new Toleration(
        taint.key(),
        taint.value().isPresent() ? Operator.EQUAL : Operator.EXISTS,
        taint.value().orElse(""),
        Optional.of(taint.effect()),
        OptionalLong.empty());
  }

  static Toleration exists(String key, Effect effect) {
    return of(new NodeTaint(key, Optional.empty(), effect));
  }

  public Toleration withSeconds(OptionalLong limit) {
    return new Toleration(key, operator, value, effect, limit);
  }

  public boolean differsOnlyInSeconds(Toleration other) {
    return withSeconds(other.seconds).equals(other);
  }

  public Truth tolerates(NodeTaint taint) {
    if (!coversKey(taint.key()) || !coversEffect(taint.effect())) {
      return Truth.NO;
    }
    if (operator == Operator.EXISTS) {
      return Truth.YES;
    }
    return taint.value().map(text -> Truth.of(takes(text))).orElse(Truth.MAYBE);
  }

  /** Whether this tolerates every taint that the other does, for as long. */
  boolean covers(Toleration other) {
    return coversKey(other.key)
        && (effect.isEmpty() || effect.equals(other.effect))
        && seconds.orElse(Long.MAX_VALUE) >= other.seconds.orElse(Long.MAX_VALUE)
        && (seconds.isEmpty() || other.seconds.isPresent())
        && (operator == Operator.EXISTS
            || (operator == Operator.EQUAL && other.operator == operator && takes(other.value)));
  }

  /** A value as Gt and Lt take it: 64 bits, with no plus sign or leading zero. */
  static Optional<BigInteger> integer(String text) {
    return Optional.of(text)
        .filter(INTEGER.asMatchPredicate())
        .map(BigInteger::new)
        .filter(number -> number.bitLength() < Long.SIZE);
  }

  private boolean takes(String taintValue) {
    if (!operator.compares()) {
      return value.equals(taintValue);
    }
    int order =
        integer(taintValue).flatMap(number -> integer(value).map(number::compareTo)).orElse(0);
    return operator == Operator.GT ? order > 0 : order < 0;
  }

  boolean coversKey(String other) {
    return key.isEmpty() || key.equals(other);
  }

  boolean coversEffect(Effect other) {
    return effect.orElse(other) == other;
  }

  /** The fields as a pod spec has them. */
  public Map<String, Object> fields() {
    Map<String, Object> fields = new LinkedHashMap<>();
    if (!key.isEmpty()) {
      fields.put("key", key);
    }
    fields.put("operator", operator.toString());
    if (!value.isEmpty()) {
      fields.put("value", value);
    }
    effect.ifPresent(named -> fields.put("effect", named.toString()));
    seconds.ifPresent(limit -> fields.put("tolerationSeconds", limit));
    return fields;
  }

  /** One line of YAML to paste. Keys and values hold nothing that needs an escape. */
  @Override
  public String toString() {
    Map<String, Object> fields = fields();
    fields.replaceAll((name, text) -> name.matches("key|value") ? "\"" + text + "\"" : text);
    return fields.entrySet().stream()
        .map(field -> field.getKey() + ": " + field.getValue())
        .collect(Collectors.joining(", ", "{", "}"));
  }
}
