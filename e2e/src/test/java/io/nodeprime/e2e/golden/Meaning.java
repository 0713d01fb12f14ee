package io.nodeprime.e2e.golden;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.nodeprime.e2e.harness.Documents;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** Compares what two builds wrote by what it says, whatever its layout, quoting and comments. */
final class Meaning {
  /** Fields of text for people, which any build may reword. */
  static final Set<String> PROSE =
      Set.of("message", "fix", "notes", "headline", "cause", "problems", "warnings");

  /** Fields whose text is itself YAML or JSON. */
  private static final Set<String> EMBEDDED =
      Set.of("content", "class.yaml", "published", "patchesJson6902", "nodeprime.io/applied");

  /** A line of an environment file. */
  private static final Pattern VARIABLE = Pattern.compile("(?m)^([A-Z_]+)=(.*)$");

  private static final Comparator<JsonNode> BY_VALUE =
      (a, b) ->
          a.isNumber() && b.isNumber()
              ? a.decimalValue().compareTo(b.decimalValue())
              : a.equals(b) ? 0 : 1;

  private final Predicate<String> varies;
  private final List<String> losses = new ArrayList<>();

  private Meaning(Predicate<String> varies) {
    this.varies = varies;
  }

  /** The documents of a YAML stream, as one array. */
  static ArrayNode documents(String yaml) {
    return JsonNodeFactory.instance.arrayNode().addAll(Documents.yaml(yaml));
  }

  /** Kubernetes objects by kind and name, so that a build may add objects and reorder them. */
  static ObjectNode objects(String yaml) {
    ObjectNode objects = JsonNodeFactory.instance.objectNode();
    for (JsonNode each : Documents.yaml(yaml)) {
      objects.set(
          each.required("kind").asText() + " " + each.requiredAt("/metadata/name").asText(), each);
    }
    return objects;
  }

  /**
   * Asserts that today's value holds all of the old one. An object may have gained fields.
   *
   * @param varies picks the fields whose scalars need keep only their type, and not be emptied
   */
  static void assertKeeps(String what, JsonNode old, JsonNode today, Predicate<String> varies) {
    assertThat(old).as("%s, from the release", what).isNotEmpty();
    Meaning comparison = new Meaning(varies);
    comparison.compare("", "", old, today);
    assertThat(comparison.losses).as(what).isEmpty();
  }

  /** The path of every field, with {@code *} for the items of a list. */
  static Set<String> fields(JsonNode json) {
    Set<String> paths = new TreeSet<>(Set.of(""));
    if (json.isArray()) {
      json.forEach(item -> fields(item).forEach(path -> paths.add("/*" + path)));
    }
    json.forEachEntry((key, value) -> fields(value).forEach(path -> paths.add("/" + key + path)));
    return paths;
  }

  private void compare(String path, String field, JsonNode old, JsonNode today) {
    if (old.getNodeType() != today.getNodeType() || (old.isArray() && old.size() != today.size())) {
      lost(path, old, today);
    } else if (old.isObject()) {
      for (Map.Entry<String, JsonNode> entry : old.properties()) {
        String key = entry.getKey();
        compare(path + "/" + key, key, entry.getValue(), today.path(key));
      }
    } else if (old.isArray()) {
      for (int i = 0; i < old.size(); i++) {
        compare(path + "/" + i, field, old.get(i), today.get(i));
      }
    } else if (field.equals("content") && VARIABLE.matcher(old.asText()).find()) {
      compare(path, "", variables(old.asText()), variables(today.asText()));
    } else if (old.isTextual() && EMBEDDED.contains(field)) {
      compare(path, "", documents(old.asText()), documents(today.asText()));
    } else if (varies.test(field)
        ? today.asText().isEmpty() && !old.asText().isEmpty()
        : !old.equals(BY_VALUE, today)) {
      lost(path, old, today);
    }
  }

  private static ObjectNode variables(String text) {
    ObjectNode variables = JsonNodeFactory.instance.objectNode();
    VARIABLE.matcher(text).results().forEach(line -> variables.put(line.group(1), line.group(2)));
    return variables;
  }

  private void lost(String path, JsonNode old, JsonNode today) {
    losses.add(path + " was " + old + " and is " + (today.isMissingNode() ? "missing" : today));
  }
}
