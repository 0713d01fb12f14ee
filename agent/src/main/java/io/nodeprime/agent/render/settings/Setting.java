package io.nodeprime.agent.render.settings;

import io.nodeprime.document.Value;
import io.nodeprime.model.Durations;
import io.nodeprime.model.Quantity;
import io.nodeprime.problem.Location;
import java.math.BigDecimal;
import java.util.List;
import java.util.Optional;

/**
 * The value that the kubelet ends up with for one field or flag, and who gave it.
 *
 * @param path such as {@code logging.format}, or {@code evictionHard.memory.available} for an entry
 *     of a map. A flag that has no field goes by its name, with the dashes
 * @param field how messages name it: its path in the user's file, or the flag
 */
record Setting(String path, Value value, SetBy setBy, Location location, String field) {
  enum SetBy {
    /** Nothing that we can see sets it. */
    DEFAULT,
    HOST,
    CLASS,
    /** The class, under {@code uncheckedConfig}. */
    UNCHECKED,
    /** The class, with a fact whose value is not at hand. */
    STAND_IN
  }

  Setting with(String otherPath, Value otherValue) {
    return new Setting(otherPath, otherValue, setBy, location, field);
  }

  boolean isOfClass() {
    return setBy == SetBy.CLASS || setBy == SetBy.UNCHECKED;
  }

  boolean isFlag() {
    return field.startsWith("--");
  }

  String text() {
    return value.string();
  }

  List<String> strings() {
    return value.strings();
  }

  boolean isOn() {
    return text().matches("(?i)true|yes|on|y");
  }

  /** Whether it has a text or an item. */
  boolean isSet() {
    return !text().isEmpty() || !value.list().isEmpty();
  }

  /** A number, or a duration in nanoseconds. Anything else counts as zero. */
  BigDecimal amount() {
    return amountOf(text()).orElse(BigDecimal.ZERO);
  }

  static Optional<BigDecimal> amountOf(String text) {
    Optional<BigDecimal> duration = Durations.nanoseconds(text);
    return duration.isPresent() ? duration : Quantity.parse(text);
  }

  /** The name for a message, with the value unless that is free text, which may be a secret. */
  String shown() {
    String text = amountOf(text()).isPresent() ? text() : "";
    String source =
        switch (setBy) {
          case DEFAULT -> text.isEmpty() ? "" : " by default";
          case HOST -> (text.isEmpty() ? "" : ", ") + "set at " + location;
          case CLASS, UNCHECKED, STAND_IN -> "";
        };
    return text.isEmpty() && source.isEmpty() ? path : path + " (" + text + source + ")";
  }

  /** For an entry of this map, its key. */
  String keyIn(String map) {
    return path.substring(map.length() + 1);
  }
}
