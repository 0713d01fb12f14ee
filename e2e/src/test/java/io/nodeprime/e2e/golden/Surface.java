package io.nodeprime.e2e.golden;

import com.fasterxml.jackson.databind.JsonNode;
import io.nodeprime.e2e.harness.Documents;
import io.nodeprime.e2e.harness.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Model.OptionSpec;

/** What a build offers to scripts, as lines that can be kept in a file and compared. */
final class Surface {
  private Surface() {}

  /** One line for each thing that a script may rely on. */
  static Set<String> flags(CommandLine command) {
    String name = command.getCommandSpec().qualifiedName();
    Set<String> facts = new TreeSet<>(List.of(name));
    for (OptionSpec option : command.getCommandSpec().options()) {
      List<String> traits = new ArrayList<>();
      traits.add(option.arity().min() == 0 ? "stands alone" : "takes a value");
      traits.add(option.required() ? "is required" : "is optional");
      if (option.isMultiValue()) {
        traits.add("repeats");
      }
      if (!option.splitRegex().isEmpty()) {
        traits.add("splits at " + option.splitRegex());
      }
      if (option.completionCandidates() != null) {
        option
            .completionCandidates()
            .forEach(value -> traits.add("accepts " + value.toLowerCase(Locale.ROOT)));
      }
      for (String flag : option.names()) {
        traits.forEach(trait -> facts.add(name + " " + flag + " " + trait));
        for (String other : option.names()) {
          facts.add(name + " " + flag + " means " + other);
        }
      }
    }
    command.getSubcommands().values().forEach(each -> facts.addAll(flags(each)));
    return facts;
  }

  /** One line for each field, type, value and default, however the schema is laid out. */
  static Set<String> classFields(Build build) {
    JsonNode schema = Documents.json(build.call("schema").ok());
    Set<String> facts = new TreeSet<>();
    addFields(schema, schema, "", facts);
    return facts;
  }

  private static void addFields(JsonNode schema, JsonNode part, String path, Set<String> facts) {
    facts.add(path);
    for (Map.Entry<String, JsonNode> entry : part.properties()) {
      JsonNode value = entry.getValue();
      switch (entry.getKey()) {
        case "$ref" -> addFields(schema, schema.at(value.asText().substring(1)), path, facts);
        case "allOf", "anyOf", "oneOf" ->
            value.forEach(each -> addFields(schema, each, path, facts));
        case "items", "additionalProperties" -> {
          if (value.isObject()) {
            addFields(schema, value, path + "/*", facts);
          }
        }
        case "properties" ->
            value.forEachEntry((key, each) -> addFields(schema, each, path + "/" + key, facts));
        case "type", "enum", "const", "default" -> {
          String keyword = entry.getKey().replace("const", "enum");
          (value.isArray() ? value.valueStream() : Stream.of(value))
              .forEach(each -> facts.add(path + " " + keyword + " " + each));
        }
        default -> {}
      }
    }
  }

  /** The files of an image, apart from the jar, whose name holds its hash. */
  static Set<String> installed(Scratch image) throws IOException {
    return new TreeSet<>(
        files(image.path())
            .map(file -> image.path().relativize(file).toString())
            .filter(name -> !name.startsWith("usr/lib/nodeprime/lib/"))
            .toList());
  }

  private static Stream<Path> files(Path directory) throws IOException {
    try (Stream<Path> all = Files.walk(directory)) {
      return all.filter(path -> !Files.isDirectory(path)).toList().stream();
    }
  }
}
