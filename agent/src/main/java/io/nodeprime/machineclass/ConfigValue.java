package io.nodeprime.machineclass;

import java.math.BigDecimal;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A value in a KubeletConfiguration, with its type settled. */
public sealed interface ConfigValue {
  /** A string, whatever it looks like. */
  record Text(String text) implements ConfigValue {}

  record Numeric(BigDecimal number) implements ConfigValue {}

  record Bool(boolean value) implements ConfigValue {}

  record Items(List<ConfigValue> items) implements ConfigValue {
    public Items {
      items = List.copyOf(items);
    }
  }

  /** A map, sorted by key. */
  record Fields(Map<String, ConfigValue> fields) implements ConfigValue {
    public static final Fields NONE = new Fields(Map.of());

    public Fields {
      fields = Collections.unmodifiableSortedMap(new TreeMap<>(fields));
    }

    /** These fields under later ones, as the kubelet merges drop-ins: maps by key, lists whole. */
    public Fields with(Fields later) {
      Map<String, ConfigValue> merged = new TreeMap<>(fields);
      for (Map.Entry<String, ConfigValue> field : later.fields.entrySet()) {
        merged.put(
            field.getKey(),
            merged.get(field.getKey()) instanceof Fields old
                    && field.getValue() instanceof Fields top
                ? old.with(top)
                : field.getValue());
      }
      return new Fields(merged);
    }

    public Fields with(String key, ConfigValue value) {
      return with(new Fields(Map.of(key, value)));
    }

    public boolean isEmpty() {
      return fields.isEmpty();
    }
  }
}
