package io.nodeprime.document;

import io.nodeprime.document.Value.Entry;
import io.nodeprime.document.Value.Mapping;
import io.nodeprime.document.Value.Scalar;
import io.nodeprime.document.Value.Sequence;
import io.nodeprime.problem.Location;
import io.nodeprime.problem.Problem;
import io.nodeprime.problem.Problems;
import io.nodeprime.problem.Spelling;
import io.nodeprime.problem.Wording;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A field of a document, which may be absent. Asking for the wrong type, such as a list where there
 * is text, records a problem and returns empty. So a reader carries on and finds the other problems
 * too.
 *
 * @param keyLocation where the key of this field stands; for an item of a list, the item
 */
public record Field(Value node, String path, Location keyLocation, Scope scope) {
  /**
   * What all fields of one document share.
   *
   * @param facts null where placeholders mean nothing special
   * @param paths for a translated document, the path that each node had in the user's file
   */
  public record Scope(
      Problems problems, @Nullable Interpolation facts, Map<Value, String> paths, Source source) {}

  public enum Source {
    /** A document of ours, or one that the caller checks in its own way. */
    NATIVE,
    /** A native document with no metadata.name, which applies to every class. */
    SHARED,
    /** A native document of a class that another one extends. */
    EXTENDED,
    /** Another system's file, whose unknown fields are not ours to refuse. */
    FOREIGN,
    /** The native form of another system's pool. */
    TRANSLATED
  }

  /** How a field fills in the placeholders in its text. */
  public interface Interpolation {
    /** Whether the text has a placeholder. */
    boolean occursIn(String text);

    /** Whether placeholders get made-up values, because the real ones are not at hand. */
    boolean givesStandIns();

    /** The same, for text that must come out as the value of a label or a taint. */
    Interpolation forLabelValues();

    /** The text filled in, or empty once the reason is reported on the field. */
    Optional<String> expand(String text, Field field);
  }

  private static final Pattern SIMPLE_KEY = Pattern.compile("[\\w-]{1,80}");

  public Field {
    path = scope.paths().getOrDefault(node, path);
  }

  /** The top of a document in which no facts are looked up. */
  public static Field of(Value document, Problems problems) {
    return of(document, "", Source.NATIVE, problems);
  }

  /** The same, for a value that stands at this path in its document. */
  public static Field of(Value node, String path, Source source, Problems problems) {
    return new Field(node, path, node.location(), new Scope(problems, null, Map.of(), source));
  }

  public Location location() {
    return node.location();
  }

  /** False if the field is missing or null. */
  public boolean isPresent() {
    return !node.isNull();
  }

  /** The field at this path of keys. */
  public Field get(String... keys) {
    Field field = this;
    for (String key : keys) {
      Entry entry = field.mapping().get(key);
      if (entry == null && scope.source() == Source.FOREIGN) {
        field.reportMisspelling(key);
      }
      field = field.child(key, entry);
    }
    return field;
  }

  /** The fields of a mapping, in the file's order. */
  public Map<String, Field> entries() {
    Map<String, Field> fields = new LinkedHashMap<>();
    mapping().forEach((key, entry) -> fields.put(key, child(key, entry)));
    return fields;
  }

  /** Reports each key of this mapping that is not among the known ones, if the file is ours. */
  public Field only(Collection<String> known) {
    return only(known, key -> Optional.empty());
  }

  /** As {@link #only(Collection)}, with a fix of the caller's for keys that belong elsewhere. */
  public Field only(Collection<String> known, Function<String, Optional<String>> fix) {
    if (scope.source() == Source.FOREIGN) {
      return this;
    }
    for (String key : mapping().keySet()) {
      if (!known.contains(key)) {
        get(key)
            .keyError("unknown field; " + fix.apply(key).orElseGet(() -> unknownFix(key, known)));
      }
    }
    return this;
  }

  /** The items of a list. */
  public List<Field> items() {
    List<Field> items = new ArrayList<>();
    if (node instanceof Sequence sequence) {
      for (Value item : sequence.items()) {
        items.add(new Field(item, path + "[" + items.size() + "]", item.location(), scope));
      }
    } else if (isPresent()) {
      wrongShape("a list", "start each item with \"- \"");
    }
    return items;
  }

  /** The text as typed, with no fact looked up. */
  public Optional<String> raw() {
    if (node instanceof Scalar scalar) {
      return isPresent() ? Optional.of(scalar.text()) : Optional.empty();
    }
    wrongShape("text", "write one value, in quotes if it holds ': ' or starts with a bracket");
    return Optional.empty();
  }

  /**
   * The text with its facts filled in. With no instance data each fact becomes its default or a
   * letter, so that the text around it can still be checked.
   */
  public Optional<String> text() {
    return raw().flatMap(this::expand);
  }

  /**
   * As {@link #text()}, for a value with a syntax, such as an address. If it looks up a fact and
   * there is no instance data, the result is {@code standIn}.
   */
  public Optional<String> text(String standIn) {
    return text().map(text -> isStandIn() ? standIn : text);
  }

  /**
   * As {@link #text()}, but YAML's null is text too: an empty field gives "", and {@code null}
   * gives "null".
   */
  public Optional<String> textAsTyped() {
    return node instanceof Scalar scalar ? expand(scalar.text()) : raw();
  }

  /** The text of a field that must be the same on every machine. */
  public Optional<String> constant() {
    if (isPerInstance()) {
      error("a fact cannot be used here, as this must be the same on every machine; write it out");
      return Optional.empty();
    }
    return text();
  }

  /** Whether the text looks up a fact. */
  public boolean isPerInstance() {
    return node instanceof Scalar scalar
        && scope.facts() != null
        && scope.facts().occursIn(scalar.text());
  }

  /** Whether the text looks up a fact while there is no instance data to find it in. */
  public boolean isStandIn() {
    return isPerInstance() && scope.facts() != null && scope.facts().givesStandIns();
  }

  /** The text, which must be one of these. */
  public Optional<String> oneOf(String... choices) {
    List<String> known = List.of(choices);
    return check(
        constant(),
        text ->
            known.contains(text)
                ? Optional.empty()
                : Optional.of(
                    Wording.quote(text) + " is not allowed; " + Spelling.fix(text, known)));
  }

  /** True or false, in any of YAML 1.1's spellings. */
  public Optional<Boolean> bool() {
    Optional<String> text = constant();
    if (text.isPresent() && !text.get().matches("(?i)true|yes|on|false|no|off")) {
      error(Wording.quote(text.get()) + " is not a boolean; use true or false");
      return Optional.empty();
    }
    return text.map(word -> word.matches("(?i)true|yes|on"));
  }

  /** The text, unless the rule finds a problem with it, which is then reported here. */
  public Optional<String> check(Optional<String> text, Function<String, Optional<String>> rule) {
    Optional<String> problem = text.flatMap(rule);
    problem.ifPresent(this::valueError);
    return problem.isPresent() ? Optional.empty() : text;
  }

  /** The parsed text. If the parser refuses it, this reports that it "is not {@code wanted}". */
  public <T> Optional<T> parse(
      Optional<String> text, Function<String, Optional<T>> parser, String wanted) {
    Optional<T> value = text.flatMap(parser);
    if (text.isPresent() && value.isEmpty()) {
      valueError(Wording.quote(text.get()) + " is not " + wanted);
    }
    return value;
  }

  /** As {@link #parse}, for text that only has to match a regular expression. */
  public Optional<String> matching(Optional<String> text, String pattern, String wanted) {
    return parse(text, each -> each.matches(pattern) ? text : Optional.empty(), wanted);
  }

  /** Reports this field if it is missing. */
  public Field required(String fix) {
    if (!isPresent()) {
      error("missing; " + fix);
    }
    return this;
  }

  /** Reports an error in this value: what is wrong, a semicolon, and the fix. */
  public void error(String message) {
    scope.problems().add(Problem.error(location(), path, message));
  }

  /** As {@link #error}, adding which look-up gave the value, if any did. */
  public void valueError(String message) {
    error(
        isPerInstance()
            ? message + " (the value comes from " + Wording.quote(raw().orElse("")) + ")"
            : message);
  }

  public void keyError(String message) {
    scope.problems().add(Problem.error(keyLocation, path, message));
  }

  public void warn(String message) {
    scope.problems().add(Problem.warning(keyLocation, path, message));
  }

  /** Whether the field was translated from another system's file. */
  public boolean isTranslated() {
    return scope.source() == Source.TRANSLATED;
  }

  /** The same field, reporting to these problems instead. */
  public Field reportingTo(Problems problems) {
    return new Field(
        node, path, keyLocation, new Scope(problems, scope.facts(), scope.paths(), scope.source()));
  }

  /** The same field, with its placeholders filled in another way. */
  public Field filledBy(Interpolation facts) {
    return new Field(
        node, path, keyLocation, new Scope(scope.problems(), facts, scope.paths(), scope.source()));
  }

  /** The same field, whose text is to be the value of a label or a taint. */
  public Field asLabelValue() {
    return scope.facts() == null ? this : filledBy(scope.facts().forLabelValues());
  }

  public static String childPath(String path, String key) {
    return SIMPLE_KEY.matcher(key).matches()
        ? (path.isEmpty() ? "" : path + ".") + key
        : path + "[" + Wording.quote(key) + "]";
  }

  /** Whether the field is from a nameless document, which every class shares. */
  public boolean isShared() {
    return scope.source() == Source.SHARED;
  }

  private Optional<String> expand(String text) {
    return scope.facts() == null ? Optional.of(text) : scope.facts().expand(text, this);
  }

  private Field child(String key, @Nullable Entry entry) {
    String childPath = childPath(path, key);
    return entry == null
        ? new Field(new Scalar(keyLocation, "", true), childPath, keyLocation, scope)
        : new Field(entry.value(), childPath, entry.keyLocation(), scope);
  }

  private Map<String, Entry> mapping() {
    if (node instanceof Mapping mapping) {
      return mapping.entries();
    }
    if (isPresent()) {
      wrongShape("a mapping", "write key: value lines, with a space after each colon");
    }
    return Map.of();
  }

  /** Reports a likely typo of the wanted key, whose labels or taints would silently be lost. */
  private void reportMisspelling(String wanted) {
    Optional<String> found = Spelling.closest(wanted, mapping().keySet());
    if (found.isPresent()) {
      Field near = child(found.get(), mapping().get(found.get()));
      if (found.get().equalsIgnoreCase(wanted)) {
        near.keyError("letter case matters; write \"" + wanted + "\"");
      } else {
        near.warn("this field is not read; did you mean \"" + wanted + "\"?");
      }
    }
  }

  private static String unknownFix(String key, Collection<String> known) {
    return key.contains("\u00a0")
        ? "it holds a no-break space (U+00A0), so replace that with an ordinary space"
        : Spelling.fix(key, known);
  }

  private void wrongShape(String wanted, String fix) {
    String found =
        node instanceof Mapping ? "a mapping" : node instanceof Sequence ? "a list" : "text";
    error("expected " + wanted + " but found " + found + "; " + fix);
  }
}
