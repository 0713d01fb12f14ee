package io.nodeprime.source;

import io.nodeprime.document.Value;
import io.nodeprime.document.Value.Scalar;
import io.nodeprime.document.YamlReader;
import io.nodeprime.source.facts.Facts;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Fills the variables of a document. It works on the parsed tree, so a value stays text whatever it
 * holds, and every position stays that of the user's file.
 */
final class VariableFiller {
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

  private VariableFiller(Variables variables, Pattern names, UnaryOperator<String> escape) {
    anyValue = new Substitution(name -> variables.get(name).map(escape), names);
    // Text of several lines may be YAML or a script. Only plain words go into it, since a quote or
    // a space could change its meaning.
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
    return new VariableFiller(variables, ANY_NAME, UnaryOperator.identity()).fill(document);
  }

  /** A native class in the user data of such an object, which clusterctl would fill as well. */
  static Value embeddedClass(Value document, Variables variables) {
    return new VariableFiller(variables, CAPITALS, Facts::escape).fill(document);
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
        .map(each -> each.withTexts(unmask, unmask))
        .toList();
  }

  private Value fill(Value node) {
    return node instanceof Scalar scalar
        ? fill(scalar)
        : node.withChildren(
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

  /**
   * Fills the variables in one text, in clusterctl's syntax. What cannot be filled stays as it is,
   * and is an error only if a name, label or taint needs it. A value is never scanned again.
   */
  private static final class Substitution {
    private static final Pattern REFERENCE =
        Pattern.compile("(?s) *+(" + Variables.NAME + ") *+(.*)");
    private static final Pattern DEFAULT = Pattern.compile("(?s)(?::=|:-|=)(.*)");
    private static final Pattern REPLACE = Pattern.compile("(//?)([^/*?#%$]+)/([^$]*)");
    private static final Pattern TRIM = Pattern.compile("(##?|%%?)([^*?#%$]+)");
    private static final Pattern SLICE = Pattern.compile(":(\\d{1,6})(?::(\\d{1,6}))?");
    private static final int DEEPEST = 8;

    private final Function<String, Optional<String>> values;
    private final Pattern names;

    /**
     * @param names those that count as variables
     */
    Substitution(Function<String, Optional<String>> values, Pattern names) {
      this.values = values;
      this.names = names;
    }

    String fill(String text) {
      return fill(text, 0);
    }

    private String fill(String text, int depth) {
      StringBuilder out = new StringBuilder();
      int at = 0;
      for (int open = text.indexOf("${"); open >= 0; open = text.indexOf("${", at)) {
        int close = closing(text, open);
        if (close < 0) {
          break;
        }
        boolean escaped = open > 0 && text.charAt(open - 1) == '$';
        Optional<String> value =
            escaped || depth > DEEPEST
                ? Optional.empty()
                : value(text.substring(open + 2, close), depth);
        out.append(text, at, open).append(value.orElse(text.substring(open, close + 1)));
        at = close + 1;
      }
      return out.append(text, at, text.length()).toString();
    }

    /**
     * The brace that ends the reference which starts here, or -1. A default may hold more braces.
     */
    private static int closing(String text, int open) {
      int depth = 0;
      for (int i = open + 1; i < text.length(); i++) {
        depth += text.charAt(i) == '{' ? 1 : text.charAt(i) == '}' ? -1 : 0;
        if (depth == 0) {
          return i;
        }
      }
      return -1;
    }

    private Optional<String> value(String reference, int depth) {
      Matcher parts = REFERENCE.matcher(reference);
      if (!parts.matches() || !names.matcher(parts.group(1)).matches()) {
        return Optional.empty();
      }
      Optional<String> given = values.apply(parts.group(1));
      Matcher fallback = DEFAULT.matcher(parts.group(2));
      return fallback.matches()
          ? given
              .filter(text -> !text.isEmpty())
              .or(() -> Optional.of(fill(fallback.group(1), depth + 1)))
          : given.flatMap(text -> changed(text, parts.group(2)));
    }

    /** Applies the operator after a name. Empty for one that we do not know. */
    private static Optional<String> changed(String value, String operator) {
      Matcher replace = REPLACE.matcher(operator);
      if (replace.matches()) {
        return Optional.of(
            replace.group(1).equals("//")
                ? value.replace(replace.group(2), replace.group(3))
                : value.replaceFirst(
                    Pattern.quote(replace.group(2)), Matcher.quoteReplacement(replace.group(3))));
      }
      Matcher trim = TRIM.matcher(operator);
      if (trim.matches()) {
        String end = Pattern.quote(trim.group(2));
        return Optional.of(
            value.replaceFirst(operator.startsWith("#") ? "^" + end : end + "$", ""));
      }
      Matcher slice = SLICE.matcher(operator);
      if (slice.matches()) {
        String rest = value.substring(Math.min(value.length(), Integer.parseInt(slice.group(1))));
        int length = slice.group(2) == null ? rest.length() : Integer.parseInt(slice.group(2));
        return Optional.of(rest.substring(0, Math.min(rest.length(), length)));
      }
      return switch (operator) {
        case "" -> Optional.of(value);
        case ",," -> Optional.of(value.toLowerCase(Locale.ROOT));
        case "^^" -> Optional.of(value.toUpperCase(Locale.ROOT));
        default -> Optional.empty();
      };
    }
  }
}
