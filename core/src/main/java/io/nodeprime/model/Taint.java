package io.nodeprime.model;

import io.nodeprime.problem.Wording;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** A taint that Kubernetes accepts. Sorts by its text. */
public record Taint(String key, String value, Effect effect) implements Comparable<Taint> {
  /** The fields of a taint that is written as a mapping. */
  public static final List<String> FIELDS = List.of("key", "value", "effect");

  /** A key and an effect. A Node has at most one taint in each slot, whatever its value. */
  public record Slot(String key, Effect effect) {
    /** Reads what {@link #toString} wrote. */
    public static Optional<Slot> parse(String text) {
      int colon = text.lastIndexOf(':');
      return Effect.named(text.substring(colon + 1))
          .map(effect -> new Slot(text.substring(0, Math.max(colon, 0)), effect));
    }

    // A record's own equals and hashCode are linked on first use, which would slow render down.
    @Override
    public boolean equals(Object other) {
      return other instanceof Slot slot && key.equals(slot.key) && effect == slot.effect;
    }

    @Override
    public int hashCode() {
      return toString().hashCode();
    }

    @Override
    public String toString() {
      return key + ":" + effect;
    }
  }

  /** Throws {@link IllegalArgumentException}, with a message fit for users, on a bad part. */
  public Taint {
    List<String> problems = new ArrayList<>();
    Names.keyProblem(key).ifPresent(problems::add);
    Names.valueProblem(value).ifPresent(problems::add);
    if (!problems.isEmpty()) {
      throw new IllegalArgumentException(String.join("; also ", problems));
    }
  }

  /**
   * Reads kubectl's form, {@code key=value:Effect} or {@code key:Effect}.
   *
   * @throws IllegalArgumentException with a message that names the fault and the fix
   */
  public static Taint parse(String text) {
    if (text.isBlank()) {
      throw new IllegalArgumentException("the taint is empty; remove it or write key=value:Effect");
    }
    int colon = text.lastIndexOf(':');
    if (colon < 0) {
      throw new IllegalArgumentException(
          Wording.quote(text)
              + " has no effect; write key=value:Effect, such as key=value:NoSchedule");
    }
    int equals = text.indexOf('=');
    boolean hasValue = equals >= 0 && equals < colon;
    return of(
        text.substring(0, hasValue ? equals : colon),
        hasValue ? text.substring(equals + 1, colon) : "",
        text.substring(colon + 1));
  }

  /**
   * Builds a taint from its three texts.
   *
   * @throws IllegalArgumentException with a message that names the fault and the fix
   */
  public static Taint of(String key, String value, String effect) {
    Optional<Effect> known = Effect.named(effect);
    if (known.isEmpty()) {
      String fix = "use NoSchedule, PreferNoSchedule or NoExecute";
      throw new IllegalArgumentException(Wording.quote(effect) + " is not a taint effect; " + fix);
    }
    return new Taint(key, value, known.get());
  }

  /** As {@link #of}, from a mapping that gives the text of each of its {@link #FIELDS}. */
  public static Taint ofFields(UnaryOperator<String> field) {
    return of(field.apply("key"), field.apply("value"), field.apply("effect"));
  }

  /** A new mapping, as the API writes a taint. */
  public Map<String, String> fields() {
    Map<String, String> fields = new LinkedHashMap<>();
    fields.put("key", key);
    fields.put("value", value);
    fields.put("effect", effect.toString());
    return fields;
  }

  public Slot slot() {
    return new Slot(key, effect);
  }

  @Override
  public int compareTo(Taint other) {
    return toString().compareTo(other.toString());
  }

  /** Always {@code key=value:Effect}, even when the value is empty. */
  @Override
  public String toString() {
    return key + "=" + value + ":" + effect;
  }
}
