package io.nodeprime.source.spec;

import io.nodeprime.document.Json;
import io.nodeprime.document.Value;
import io.nodeprime.document.Value.Mapping;
import io.nodeprime.document.YamlReader;
import io.nodeprime.model.Durations;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The JSON Schema of a native class, for editors. */
public final class Schema {
  private static final String RESOURCE = "class-schema.yaml";

  private static final List<String> CONFIG_FIELDS =
      List.of("definitions", "kubelet", "properties", "config", "properties");
  private static final Mapping TEXT = typed("string", "number", "boolean");
  private static final String OR_FACT = "|\\$\\{";

  private Schema() {}

  /** The schema in class-schema.yaml, with the KubeletConfiguration fields filled in. */
  public static String json() {
    Map<String, Value> config = properties(KubeletField.configuration());
    config.put("apiVersion", choice(KubeletConfigReader.API_VERSION));
    config.put("kind", choice(KubeletConfigReader.KIND));
    config.remove(KubeletConfigReader.TAINTS);
    Value base = YamlReader.parse(RESOURCE, KubeletReleases.resource(RESOURCE)).get(0);
    return Json.pretty(replace(base, CONFIG_FIELDS, Value.of(config)));
  }

  private static Value replace(Value tree, List<String> path, Value value) {
    if (path.isEmpty()) {
      return value;
    }
    String key = path.get(0);
    return ((Mapping) tree).and(key, replace(tree.at(key), path.subList(1, path.size()), value));
  }

  private static Value of(KubeletField field) {
    KubeletField item = field.children.get(KubeletField.ITEM);
    KubeletField any = field.children.get(KubeletField.ANY_KEY);
    if (item != null) {
      return typed("array").and("items", of(item));
    }
    if (any != null) {
      return typed("object").and("additionalProperties", of(any));
    }
    return field.children.isEmpty()
        ? single(field.type)
        : typed("object").and("additionalProperties", false).and("properties", properties(field));
  }

  private static Value single(String type) {
    Mapping whole = typed("integer", "string");
    return switch (type) {
      case "string", "quantity" -> TEXT;
      case "boolean" -> Value.object("$ref", "#/definitions/boolean");
      case "int32", "uint32", "int64" -> whole.and("pattern", "^[+-]?[0-9]+$" + OR_FACT);
      case "number" -> typed("number", "string").and("pattern", "^[+-]?[0-9.]+$" + OR_FACT);
      case "duration" ->
          whole.and("maximum", 0).and("pattern", "^(" + Durations.GO_SYNTAX + ")$" + OR_FACT);
      default -> choice((type + "|").split("\\|", -1));
    };
  }

  private static Map<String, Value> properties(KubeletField field) {
    Map<String, Value> properties = new LinkedHashMap<>();
    field.children.forEach((name, child) -> properties.put(name, of(child)));
    return properties;
  }

  /** Null too, since an empty field counts as absent. */
  private static Mapping typed(String... types) {
    return Value.object("type", Stream.concat(Stream.of(types), Stream.of("null")).toList());
  }

  private static Mapping choice(String... choices) {
    return Value.object("anyOf", List.of(Map.of("enum", List.of(choices)), Map.of("type", "null")));
  }
}
