package io.nodeprime.source;

import io.nodeprime.document.Value;
import io.nodeprime.document.YamlReader;
import io.nodeprime.problem.BadInputException;
import io.nodeprime.problem.Location;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The values that the user gave for the <code>${NAME}</code> placeholders of pool files. They may
 * include credentials, so no message quotes their files, and this is no record: that would print
 * them.
 */
public final class Variables {
  public static final String NAME = "[A-Za-z_]\\w*+";
  static final Variables NONE = new Variables(Map.of());

  private final Map<String, String> values;

  public Variables(Map<String, String> values) {
    this.values = Map.copyOf(values);
  }

  /** The values in a YAML or JSON mapping, as clusterctl.yaml, or else in NAME=VALUE lines. */
  public static Map<String, String> read(Path file) {
    String text = YamlReader.text(file);
    boolean mapping =
        Sources.isClassFile(String.valueOf(file.getFileName()))
            || Pattern.compile("(?m)\\A(?:\\s*#.*\n)*+\\s*+(?:---|\\{|[\\w-]+:)")
                .matcher(text)
                .find();
    return mapping ? fromYaml(file.toString(), text) : fromLines(file.toString(), text);
  }

  /** These files, to be filled with these values. */
  public List<SourceFile> into(List<SourceFile> files) {
    return isEmpty()
        ? files
        : files.stream().map(file -> new SourceFile(file.name(), file.text(), this)).toList();
  }

  boolean isEmpty() {
    return values.isEmpty();
  }

  Optional<String> get(String name) {
    return Optional.ofNullable(values.get(name));
  }

  private static Map<String, String> fromYaml(String file, String text) {
    List<Value> documents;
    try {
      documents = YamlReader.parse(file, text);
    } catch (BadInputException notYaml) {
      throw new BadInputException(
          notYaml.problems().get(0).location(),
          "not valid YAML; write NAME: VALUE, once for each name");
    }
    Map<String, String> values = new HashMap<>();
    for (Value document : documents) {
      if (!(document instanceof Value.Mapping)) {
        throw new BadInputException(
            document.location(), "expected a mapping; write NAME: VALUE lines");
      }
      // clusterctl.yaml also has sections, such as providers, that are not variables.
      document
          .map()
          .forEach(
              (name, value) -> {
                if (value instanceof Value.Scalar) {
                  values.put(name, value.string());
                }
              });
    }
    return values;
  }

  /** Reads a file that a shell could source, but expands and runs nothing. */
  private static Map<String, String> fromLines(String file, String text) {
    Pattern assignment =
        Pattern.compile(
            "(?:export\\s+)?(" + NAME + ")=(?:\"([^\"]*+)\"|'([^']*+)'|([^\\s\"']*+))(?:\\s+#.*)?");
    Map<String, String> values = new HashMap<>();
    List<String> lines = text.lines().map(String::strip).toList();
    for (int i = 0; i < lines.size(); i++) {
      Matcher found = assignment.matcher(lines.get(i));
      if (found.matches()) {
        int group = found.group(2) != null ? 2 : found.group(3) != null ? 3 : 4;
        values.put(found.group(1), found.group(group));
      } else if (!lines.get(i).isEmpty() && !lines.get(i).startsWith("#")) {
        throw new BadInputException(
            new Location(file, i + 1, 0),
            "this line sets no variable; write NAME=VALUE, with the whole value in quotes if it has spaces");
      }
    }
    return values;
  }
}
