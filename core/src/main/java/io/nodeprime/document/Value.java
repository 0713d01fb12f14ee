package io.nodeprime.document;

import io.nodeprime.problem.Location;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A piece of YAML or JSON, and where it stands in its file. Aliases and merge keys are resolved.
 *
 * <p>The getters here take a path of keys and never fail: what is missing or of another shape reads
 * as empty, as it does in the Kubernetes API. To tell a user what is wrong, use {@link Field}.
 */
public sealed interface Value {
  Location location();

  /**
   * The tree for maps (in their own order), collections, numbers, booleans, null and other values.
   * Anything else becomes the text of its {@code toString}.
   */
  static Value of(@Nullable Object given) {
    if (given instanceof Value value) {
      return value;
    }
    if (given instanceof Map<?, ?> map) {
      Map<String, Entry> entries = new LinkedHashMap<>();
      map.forEach((key, item) -> entries.put(key.toString(), new Entry(Location.NONE, of(item))));
      return new Mapping(Location.NONE, entries);
    }
    if (given instanceof Collection<?> items) {
      return new Sequence(Location.NONE, items.stream().map(Value::of).toList());
    }
    return new Scalar(
        Location.NONE,
        given instanceof BigDecimal number ? number.toPlainString() : String.valueOf(given),
        given == null || given instanceof Number || given instanceof Boolean);
  }

  /** Starts a mapping to write, which {@link Mapping#and} continues. */
  static Mapping object(String key, @Nullable Object value) {
    return Mapping.EMPTY.and(key, value);
  }

  /** The value at this path, or YAML's null. */
  default Value at(String... keys) {
    Value value = this;
    for (String key : keys) {
      Entry entry = value instanceof Mapping mapping ? mapping.entries().get(key) : null;
      value = entry == null ? Scalar.NULL : entry.value();
    }
    return value;
  }

  /** Whether this is YAML's null: nothing, or an unquoted {@code null} or {@code ~}. */
  default boolean isNull() {
    return false;
  }

  default boolean has(String... keys) {
    return !at(keys).isNull();
  }

  default Optional<String> textAt(String... keys) {
    return at(keys) instanceof Scalar scalar && !scalar.isNull()
        ? Optional.of(scalar.text())
        : Optional.empty();
  }

  default String string(String... keys) {
    return textAt(keys).orElse("");
  }

  default Optional<Long> number(String... keys) {
    return textAt(keys).filter(text -> text.matches("-?\\d{1,18}")).map(Long::valueOf);
  }

  default Optional<Instant> time(String... keys) {
    try {
      return textAt(keys).map(Instant::parse);
    } catch (DateTimeParseException notATime) {
      return Optional.empty();
    }
  }

  default List<Value> list(String... keys) {
    return at(keys) instanceof Sequence sequence ? sequence.items() : List.of();
  }

  default List<String> strings(String... keys) {
    return list(keys).stream().map(Value::string).toList();
  }

  /** A copy of a mapping's entries, in their order. */
  default Map<String, Value> map(String... keys) {
    Map<String, Value> values = new LinkedHashMap<>();
    if (at(keys) instanceof Mapping mapping) {
      mapping.entries().forEach((key, entry) -> values.put(key, entry.value()));
    }
    return values;
  }

  /** A mapping's entries as text, sorted by key. */
  default Map<String, String> stringMap(String... keys) {
    Map<String, String> texts = new TreeMap<>();
    map(keys).forEach((key, value) -> texts.put(key, value.string()));
    return texts;
  }

  /** This list or mapping with other keys and children. An item of a list has the empty key. */
  default Value withChildren(UnaryOperator<String> key, BiFunction<String, Value, Value> child) {
    if (!(this instanceof Mapping mapping)) {
      return new Sequence(location(), list().stream().map(item -> child.apply("", item)).toList());
    }
    Map<String, Entry> entries = new LinkedHashMap<>();
    for (Map.Entry<String, Entry> each : mapping.entries().entrySet()) {
      Value value = child.apply(each.getKey(), each.getValue().value());
      entries.put(key.apply(each.getKey()), new Entry(each.getValue().keyLocation(), value));
    }
    return new Mapping(location(), entries);
  }

  /** The same tree at the same places, with every key and every text changed. */
  default Value withTexts(UnaryOperator<String> key, UnaryOperator<String> text) {
    return this instanceof Scalar scalar
        ? new Scalar(location(), text.apply(scalar.text()), scalar.plain())
        : withChildren(key, (name, child) -> child.withTexts(key, text));
  }

  /** The first key or value in here that passes the test. */
  default Optional<Scalar> find(Predicate<Scalar> test) {
    if (this instanceof Scalar scalar) {
      return Optional.of(scalar).filter(test);
    }
    List<Value> children = new ArrayList<>(list());
    if (this instanceof Mapping mapping) {
      mapping
          .entries()
          .forEach(
              (key, entry) -> {
                children.add(new Scalar(entry.keyLocation(), key, false));
                children.add(entry.value());
              });
    }
    for (Value child : children) {
      Optional<Scalar> found = child.find(test);
      if (found.isPresent()) {
        return found;
      }
    }
    return Optional.empty();
  }

  /**
   * Text as typed: {@code True} and {@code 1.10} stay so.
   *
   * @param plain it is unquoted, so other readers may take it for a number, a boolean or null
   */
  record Scalar(Location location, String text, boolean plain) implements Value {
    public static final Scalar NULL = new Scalar(Location.NONE, "", true);
    private static final Set<String> NULLS = Set.of("", "~", "null", "Null", "NULL");

    @Override
    public boolean isNull() {
      return plain && NULLS.contains(text);
    }
  }

  record Sequence(Location location, List<Value> items) implements Value {
    public Sequence {
      items = List.copyOf(items);
    }
  }

  /** Entries keep the file's order. */
  record Mapping(Location location, Map<String, Entry> entries) implements Value {
    public static final Mapping EMPTY = new Mapping(Location.NONE, Map.of());

    public Mapping {
      entries = Collections.unmodifiableMap(new LinkedHashMap<>(entries));
    }

    /** This mapping with one more entry, whose value is as for {@link #of}. */
    public Mapping and(String key, @Nullable Object value) {
      Map<String, Entry> all = new LinkedHashMap<>(entries);
      all.put(key, new Entry(Location.NONE, Value.of(value)));
      return new Mapping(location, all);
    }

    /** These entries under later ones, sorted. Mappings merge by key; all else is replaced. */
    public Mapping with(Mapping later) {
      Map<String, Entry> merged = new TreeMap<>(entries);
      merged.putAll(later.entries);
      for (String key : later.entries.keySet()) {
        if (at(key) instanceof Mapping old && later.at(key) instanceof Mapping top) {
          merged.put(key, new Entry(Location.NONE, old.with(top)));
        }
      }
      return new Mapping(location, merged);
    }
  }

  /** One value of a mapping, and where its key stands. */
  record Entry(Location keyLocation, Value value) {}
}
