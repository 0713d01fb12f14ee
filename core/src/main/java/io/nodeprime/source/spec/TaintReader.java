package io.nodeprime.source.spec;

import io.nodeprime.document.Field;
import io.nodeprime.document.Value.Mapping;
import io.nodeprime.model.Names;
import io.nodeprime.model.Taint;
import java.util.Optional;
import java.util.regex.Pattern;

/** Reads one taint, in kubectl's string form or as key, value and effect. */
public final class TaintReader {

  private static final Pattern SEVERAL = Pattern.compile("(?:NoSchedule|NoExecute)[, ]+\\w");

  private TaintReader() {}

  public static Optional<Taint> read(Field field) {
    return field.node() instanceof Mapping ? fromParts(field) : fromText(field);
  }

  static boolean isPerInstance(Field field) {
    return value(field).isPerInstance();
  }

  /** The text in which the taint's facts stand, or nothing if it has none. */
  static String lookUps(Field field) {
    return isPerInstance(field) ? value(field).raw().orElse("") : "";
  }

  private static Field value(Field field) {
    return field.node() instanceof Mapping ? field.get("value") : field;
  }

  private static Optional<Taint> fromText(Field field) {
    if (field.isPerInstance() && !hasFactsOnlyInValue(field.raw().orElse(""))) {
      field.error("only a taint's value can be a fact; write key=${path}:Effect");
      return Optional.empty();
    }
    if (field.raw().filter(text -> SEVERAL.matcher(text).find()).isPresent()) {
      field.error("these are several taints; give each its own item of the list");
      return Optional.empty();
    }
    try {
      return field.asLabelValue().textAsTyped().map(Taint::parse);
    } catch (IllegalArgumentException bad) {
      field.valueError(String.valueOf(bad.getMessage()));
      return Optional.empty();
    }
  }

  private static boolean hasFactsOnlyInValue(String text) {
    int equals = text.indexOf('=');
    return equals >= 0
        && equals < text.indexOf("${")
        && text.lastIndexOf('}') < text.lastIndexOf(':');
  }

  private static Optional<Taint> fromParts(Field field) {
    if (field.entries().size() == 1
        && Taint.FIELDS.stream().noneMatch(field.entries()::containsKey)) {
      field.error("this is not a taint; write key=value:Effect, with no space after the colon");
      return Optional.empty();
    }
    field.only(Taint.FIELDS);
    Field keyField = field.get("key").required("give the taint a key");
    Field valueField = field.get("value");
    Field effectField =
        field.get("effect").required("use NoSchedule, PreferNoSchedule or NoExecute");
    Optional<String> key = keyField.check(keyField.constant(), Names::keyProblem);
    Optional<String> value =
        valueField.isPresent()
            ? valueField.check(valueField.asLabelValue().text(), Names::valueProblem)
            : Optional.of("");
    try {
      // A bad key or value must not hide a bad effect.
      Optional<Taint> taint =
          effectField
              .constant()
              .map(effect -> Taint.of(key.orElse("key"), value.orElse(""), effect));
      return key.isPresent() && value.isPresent() ? taint : Optional.empty();
    } catch (IllegalArgumentException bad) {
      effectField.error(String.valueOf(bad.getMessage()));
      return Optional.empty();
    }
  }
}
