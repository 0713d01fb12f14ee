package io.nodeprime.cli;

import io.nodeprime.problem.BadInputException;
import io.nodeprime.problem.Location;
import io.nodeprime.source.SourceFile;
import io.nodeprime.source.Sources;
import io.nodeprime.source.Variables;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that fill the variables of pool files. */
public final class VariableOptions {
  // picocli fills in ${...} in a description itself, unless the dollar is doubled.
  @Option(
      names = "--var",
      paramLabel = "NAME=VALUE",
      description = "Fill $${NAME} in pool files, as clusterctl would. Repeat it for more.")
  List<String> pairs = new ArrayList<>();

  @Option(
      names = "--var-file",
      paramLabel = "FILE",
      description = "Take such values from NAME=VALUE lines, or from YAML such as clusterctl.yaml.")
  List<Path> files = new ArrayList<>();

  @Option(
      names = "--var-env",
      description = "Take such values from the environment, where the other two give none.")
  boolean environment;

  /** Kept, because a file such as /dev/stdin can be read only once. */
  private @Nullable Variables variables;

  /** Reads the files afresh, ready to be filled. */
  public List<SourceFile> read(Sources sources) {
    if (variables == null) {
      variables = new Variables(values());
    }
    return variables.into(sources.read());
  }

  private Map<String, String> values() {
    Map<String, String> values = new HashMap<>(environment ? System.getenv() : Map.of());
    for (Path file : files) {
      values.putAll(Variables.read(file));
    }
    for (String pair : pairs) {
      String[] parts = pair.split("=", 2);
      if (parts.length < 2 || !parts[0].matches(Variables.NAME)) {
        // Not quoted: it may be a credential whose name was forgotten.
        throw new BadInputException(
            Location.of("--var"),
            "",
            "this sets no variable; write NAME=VALUE, with letters, digits and _ in the name");
      }
      values.put(parts[0], parts[1]);
    }
    return values;
  }
}
