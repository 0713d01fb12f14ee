package io.nodeprime.source.published;

import io.nodeprime.document.Field;
import io.nodeprime.document.Value;
import io.nodeprime.document.YamlReader;
import io.nodeprime.document.YamlWriter;
import io.nodeprime.model.Delegate;
import io.nodeprime.model.Names;
import io.nodeprime.model.Provenance.Entry;
import io.nodeprime.model.Provenance.Kind;
import io.nodeprime.model.PublishedClass;
import io.nodeprime.model.Taint;
import io.nodeprime.problem.BadInputException;
import io.nodeprime.problem.Location;
import io.nodeprime.problem.Problems;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;

/**
 * The text of a published class, as it stands in its ConfigMap. Facts are never looked up in it.
 */
public final class PublishedClasses {
  /**
   * Its key in the ConfigMap. Agents refuse an unknown field in it: see {@link
   * Revision.PublishedExtras}.
   */
  public static final String KEY = "class.yaml";

  private static final String FORMAT = "1";

  /**
   * The most keys and values in one text, which bounds each agent's memory. A real class cannot
   * reach it: the Node's annotations, which list each key, would be full first.
   */
  private static final int MAX_NODES = 30_000;

  private static final List<String> FIELDS =
      List.of("format", "labels", "annotations", "taints", "retiredTaints", "perInstance");

  private PublishedClasses() {}

  public static String write(PublishedClass published) {
    Map<String, Object> fields = new LinkedHashMap<>();
    fields.put("format", Integer.valueOf(FORMAT));
    fields.put("labels", new TreeMap<>(published.labels()));
    fields.put("annotations", new TreeMap<>(published.annotations()));
    fields.put("taints", published.taints());
    if (!published.retiredTaints().isEmpty()) {
      fields.put("retiredTaints", published.retiredTaints());
    }
    if (!published.perInstance().isEmpty()) {
      Map<String, Object> keys = new LinkedHashMap<>();
      for (Kind kind : Kind.ON_NODE) {
        keys.put(kind.section(), published.perInstance(kind));
      }
      fields.put("perInstance", keys);
    }
    return YamlWriter.write(fields);
  }

  /**
   * Reads what {@link #write} wrote, or someone has edited since.
   *
   * @throws BadInputException with every problem
   */
  public static PublishedClass read(String className, String text) {
    Problems problems = new Problems();
    Field top = open(className, KEY, text, problems).only(FIELDS);
    Set<Entry> perInstance = new HashSet<>();
    for (Kind kind : Kind.ON_NODE) {
      for (Field item : top.get("perInstance", kind.section()).items()) {
        item.raw().ifPresent(key -> perInstance.add(new Entry(kind, key)));
      }
    }
    PublishedClass published =
        new PublishedClass(
            className,
            labels(top.get("labels")),
            annotations(top.get("annotations")),
            taints(top.get("taints"), Taint::slot),
            taints(top.get("retiredTaints"), Taint::toString),
            Set.copyOf(perInstance),
            Optional.empty(),
            Optional.empty(),
            "");
    problems.throwIfErrors();
    return published;
  }

  /** The one document under a key of a class's ConfigMap. */
  static Field open(String className, String key, String text, Problems problems) {
    String where = "ConfigMap " + Delegate.NAMESPACE + "/" + className + " " + key;
    List<Value> documents = YamlReader.parseSmall(where, text, MAX_NODES);
    if (documents.size() != 1 || !documents.get(0).textAt("format").equals(Optional.of(FORMAT))) {
      throw new BadInputException(
          Location.of(where),
          "format",
          "expected one document of format " + FORMAT + "; publish it again");
    }
    return Field.of(documents.get(0), problems);
  }

  static Map<String, String> labels(Field section) {
    return pairs(section, Names::keyProblem, Names::valueProblem);
  }

  static Map<String, String> annotations(Field section) {
    return pairs(section, Names::annotationKeyProblem, any -> Optional.empty());
  }

  private static Map<String, String> pairs(
      Field section,
      Function<String, Optional<String>> keyRule,
      Function<String, Optional<String>> valueRule) {
    Map<String, String> pairs = new TreeMap<>();
    for (Map.Entry<String, Field> entry : section.entries().entrySet()) {
      String key = entry.getKey();
      Field field = entry.getValue();
      keyRule.apply(key).ifPresent(field::keyError);
      if (key.startsWith(Names.OWN_PREFIX)) {
        field.keyError("keys under " + Names.OWN_PREFIX + " are nodeprime's own; remove it");
      }
      field.check(field.textAsTyped(), valueRule).ifPresent(value -> pairs.put(key, value));
    }
    return pairs;
  }

  static List<Taint> taints(Field section, Function<Taint, ?> identity) {
    List<Taint> taints = new ArrayList<>();
    Set<Object> seen = new HashSet<>();
    for (Field item : section.items()) {
      try {
        Taint taint = Taint.parse(item.raw().orElse(""));
        if (!seen.add(identity.apply(taint))) {
          item.error(taint.slot() + " is listed twice; keep one");
        }
        taints.add(taint);
      } catch (IllegalArgumentException bad) {
        item.error(String.valueOf(bad.getMessage()));
      }
    }
    return taints.stream().sorted().toList();
  }
}
