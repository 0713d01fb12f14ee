package io.nodeprime.source.spec;

import io.nodeprime.document.Field;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * One field as each document of a class has it, earliest first. Mappings merge by key, lists add
 * up, and of single values the last wins.
 *
 * @param fields never empty, though none of them need be present
 */
public record Layers(List<Field> fields) {
  Layers get(String key) {
    List<Field> children = new ArrayList<>();
    for (Field field : fields) {
      children.add(field.get(key));
    }
    return new Layers(children);
  }

  /** The field that wins: the last one present, or an absent one. */
  Field last() {
    Field last = top();
    for (Field field : fields) {
      last = field.isPresent() ? field : last;
    }
    return last;
  }

  /** The last layer's field even if it is null, as for a label with an empty value. */
  Field top() {
    return fields.get(fields.size() - 1);
  }

  /** The items of every layer's list. */
  List<Field> items() {
    List<Field> items = new ArrayList<>();
    for (Field field : fields) {
      items.addAll(field.items());
    }
    return items;
  }

  /** Each key of any layer's mapping, with the layers that have it. */
  Map<String, Layers> entries() {
    Map<String, Layers> merged = new LinkedHashMap<>();
    for (Field field : fields) {
      for (Map.Entry<String, Field> entry : field.entries().entrySet()) {
        merged
            .computeIfAbsent(entry.getKey(), unused -> new Layers(new ArrayList<>()))
            .fields()
            .add(entry.getValue());
      }
    }
    return merged;
  }
}
