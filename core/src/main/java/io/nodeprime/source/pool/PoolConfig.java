package io.nodeprime.source.pool;

import io.nodeprime.document.Field;
import io.nodeprime.document.Value;
import io.nodeprime.document.Value.Entry;
import io.nodeprime.document.Value.Mapping;
import io.nodeprime.document.Value.Scalar;
import io.nodeprime.document.Value.Sequence;
import io.nodeprime.problem.Spelling;
import io.nodeprime.source.facts.Facts;
import io.nodeprime.source.spec.KubeletConfigReader;
import io.nodeprime.source.spec.KubeletField;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

/** Translates the KubeletConfiguration in another system's pool file into {@code spec.kubelet}. */
final class PoolConfig {
  private PoolConfig() {}

  /**
   * The entries {@code config} and {@code uncheckedConfig}, where not empty. Such a file has no
   * other place for a field that is newer than we know, so that is only a warning.
   *
   * @param paths gains the path in the user's file of each new node
   */
  static Map<String, Entry> sections(Field config, Map<Value, String> paths) {
    Map<String, Field> entries = config.entries();
    entries.keySet().removeAll(KubeletConfigReader.SET_BY_US);
    Set<String> known =
        entries.isEmpty() ? Set.of() : KubeletField.configuration().children.keySet();
    Map<String, Map<String, Entry>> groups = new LinkedHashMap<>();
    for (Map.Entry<String, Field> entry : entries.entrySet()) {
      String name = entry.getKey();
      Field field = entry.getValue();
      if (!known.contains(name)) {
        field.warn(
            "unknown to Kubernetes 1.34, so passed on as it is; " + Spelling.fix(name, known));
      }
      String group = known.contains(name) ? "config" : "uncheckedConfig";
      Entry copy = new Entry(field.keyLocation(), withoutFacts(field.node()));
      groups.computeIfAbsent(group, unused -> new LinkedHashMap<>()).put(name, copy);
    }
    Map<String, Entry> sections = new LinkedHashMap<>();
    groups.forEach(
        (name, group) -> {
          Mapping mapping = new Mapping(config.location(), group);
          paths.put(mapping, config.path());
          sections.put(name, new Entry(config.keyLocation(), mapping));
        });
    return sections;
  }

  private static Value withoutFacts(Value node) {
    if (node instanceof Scalar scalar) {
      return new Scalar(node.location(), Facts.escape(scalar.text()), scalar.plain());
    }
    if (node instanceof Sequence list) {
      return new Sequence(
          node.location(), list.items().stream().map(PoolConfig::withoutFacts).toList());
    }
    Map<String, Entry> entries = new LinkedHashMap<>(((Mapping) node).entries());
    entries.replaceAll((key, entry) -> new Entry(entry.keyLocation(), withoutFacts(entry.value())));
    return new Mapping(node.location(), entries);
  }
}
