package io.nodeprime.source;

import io.nodeprime.document.Value;
import io.nodeprime.document.Value.Entry;
import io.nodeprime.document.Value.Mapping;
import io.nodeprime.document.Value.Scalar;
import io.nodeprime.document.Value.Sequence;
import io.nodeprime.document.YamlReader;
import io.nodeprime.source.facts.Facts;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/**
 * Fills the variables of a document. It works on the parsed tree, so a value stays text whatever it
 * holds, and every position stays that of the user's file.
 */
final class Filler {
  private static final Pattern ANY_NAME = Pattern.compile(Variables.NAME);

  /** In a native class, any other name is an instance fact. */
  private static final Pattern CAPITALS = Pattern.compile("[A-Z_][A-Z0-9_]*");

  private static final Pattern NUMBER_OR_BOOLEAN = Pattern.compile("|true|false|-?[\\d.]+");
  private static final Pattern EMPTY_OR_QUOTED =
      Pattern.compile("\\[]|\\{}|\"[^\"\\\\]*\"|'[^']*'");
  private static final Pattern WORD = Pattern.compile("[\\w./:=,-]*");

  /** Characters for private use, which stand in for a reference's braces while YAML is parsed. */
  private static final String OPEN = "\uE000";

  private static final String CLOSE = "\uE001";

  private final Substitution anyValue;
  private final Substitution wordsOnly;
  private final Substitution defaultsOnly;
  private final boolean fillsAnnotations;

  private Filler(Variables variables, Pattern names, UnaryOperator<String> escape) {
    anyValue = new Substitution(name -> variables.get(name).map(escape), names);
    // Text of several lines may be YAML or a script, whose meaning other values could change.
    wordsOnly =
        new Substitution(
            name ->
                variables
                    .get(name)
                    .map(value -> WORD.matcher(value).matches() ? value : "${" + name + "}"),
            names);
    defaultsOnly = new Substitution(Variables.NONE::get, names);
    fillsAnnotations = !variables.isEmpty();
  }

  /** Another system's object. With no variables given, an annotation's value is kept as text. */
  static Value pool(Value document, Variables variables) {
    return new Filler(variables, ANY_NAME, UnaryOperator.identity()).fill(document);
  }

  /** A native class in the user data of such an object, which clusterctl would fill as well. */
  static Value embeddedClass(Value document, Variables variables) {
    return new Filler(variables, CAPITALS, Facts::escape).fill(document);
  }

  /**
   * Parses a file that has an unquoted reference inside braces or brackets, as in <code>
   * {name: ${NAME}}</code>. That is no YAML, but clusterctl takes it since it fills first.
   */
  static List<Value> parseUnfilled(SourceFile file) {
    String masked =
        file.text().replaceAll("\\$\\{([^{}\\s]{1,200}+)}", "\\$" + OPEN + "$1" + CLOSE);
    UnaryOperator<String> unmask = text -> text.replace(OPEN, "{").replace(CLOSE, "}");
    return YamlReader.parse(file.name(), masked).stream()
        .map(each -> unmasked(each, unmask))
        .toList();
  }

  private static Value unmasked(Value node, UnaryOperator<String> unmask) {
    return node instanceof Scalar scalar
        ? new Scalar(node.location(), unmask.apply(scalar.text()), scalar.plain())
        : rebuilt(node, unmask, (key, child) -> unmasked(child, unmask));
  }

  private Value fill(Value node) {
    return node instanceof Scalar scalar
        ? fill(scalar)
        : rebuilt(
            node,
            anyValue::fill,
            (key, child) -> key.equals("annotations") && !fillsAnnotations ? child : fill(child));
  }

  private Value fill(Scalar scalar) {
    String text = scalar.text();
    if (!text.contains("${")) {
      return scalar;
    }
    String filled = (text.strip().contains("\n") ? wordsOnly : anyValue).fill(text);
    // A default is the file's own YAML: ${KEY:=""} is empty text, and ${TAINTS:=[]} an empty list.
    if (scalar.plain()
        && EMPTY_OR_QUOTED.matcher(filled).matches()
        && filled.equals(defaultsOnly.fill(text))) {
      String inside = filled.substring(1, filled.length() - 1);
      return new Scalar(
          scalar.location(), inside, filled.startsWith("[") || filled.startsWith("{"));
    }
    return new Scalar(
        scalar.location(), filled, scalar.plain() && NUMBER_OR_BOOLEAN.matcher(filled).matches());
  }

  /** A list or mapping with other keys and children. An item of a list has the empty key. */
  private static Value rebuilt(
      Value node, UnaryOperator<String> key, BiFunction<String, Value, Value> child) {
    if (node instanceof Mapping mapping) {
      Map<String, Entry> entries = new LinkedHashMap<>();
      mapping
          .entries()
          .forEach(
              (name, entry) ->
                  entries.put(
                      key.apply(name),
                      new Entry(entry.keyLocation(), child.apply(name, entry.value()))));
      return new Mapping(node.location(), entries);
    }
    return new Sequence(
        node.location(), node.list().stream().map(item -> child.apply("", item)).toList());
  }
}
