package io.nodeprime.admin.scheduling;

import io.nodeprime.document.Field;
import io.nodeprime.document.Value.Scalar;
import io.nodeprime.problem.Wording;
import java.math.BigDecimal;
import java.util.OptionalLong;
import java.util.regex.Pattern;

/** Scalars as the API server gets them from kubectl, which types unquoted text by YAML 1.1. */
final class ApiTypes {
  private static final Pattern BOOLEAN =
      Pattern.compile("[yYnN]|[Yy]es|YES|[Nn]o|NO|[Tt]rue|TRUE|[Ff]alse|FALSE|[Oo]n|ON|[Oo]ff|OFF");
  private static final Pattern NUMBER =
      Pattern.compile(
          "[-+]?(?:0[xX]\\p{XDigit}+|0[oO][0-7]+|0[bB][01]+|(?:\\.\\d+|\\d+(?:\\.\\d*)?)(?:[eE][-+]?\\d{1,2})?)");

  private ApiTypes() {}

  /** The text of a string field, which is empty when the field is missing. */
  static String string(Field field) {
    String text = field.raw().orElse("");
    if (isPlain(field) && (BOOLEAN.matcher(text).matches() || isNumber(text))) {
      field.error(
          "Kubernetes reads %s as a %s and refuses it here; write \"%s\""
              .formatted(text, isNumber(text) ? "number" : "boolean", text));
    }
    return text;
  }

  /** The value of an integer field, unless it is missing or refused. */
  static OptionalLong integer(Field field) {
    String text = field.raw().orElse(null);
    if (text == null) {
      return OptionalLong.empty();
    }
    OptionalLong value =
        isPlain(field) && isNumber(text) ? whole(text.replace("_", "")) : OptionalLong.empty();
    if (value.isEmpty()) {
      field.error(Wording.quote(text) + " is not an integer; write digits, with no quotes or unit");
    }
    return value;
  }

  private static OptionalLong whole(String number) {
    try {
      return OptionalLong.of(
          number.matches("[-+]?0(?:[0-7]+|[xX].*)")
              ? Long.decode(number)
              : new BigDecimal(number).longValueExact());
    } catch (NumberFormatException | ArithmeticException e) {
      return OptionalLong.empty();
    }
  }

  private static boolean isNumber(String text) {
    return !text.startsWith("_") && NUMBER.matcher(text.replace("_", "")).matches();
  }

  private static boolean isPlain(Field field) {
    return field.node() instanceof Scalar scalar && scalar.plain();
  }
}
