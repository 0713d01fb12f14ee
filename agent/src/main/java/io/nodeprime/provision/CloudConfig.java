package io.nodeprime.provision;

import io.nodeprime.machineclass.BadInputException;
import io.nodeprime.machineclass.Location;
import io.nodeprime.source.YamlNode;
import io.nodeprime.source.YamlNode.Mapping;
import io.nodeprime.source.YamlNode.Sequence;
import io.nodeprime.source.YamlReader;
import io.nodeprime.source.YamlWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A user's cloud-config. Our entries go in as lines of text, so that comments, quoting, Jinja and
 * placeholders stay as typed, and the result is parsed to prove that nothing else changed.
 */
final class CloudConfig {
  static final String HEADER = "#cloud-config";

  private static final String BEGIN = "# begin: written by nodeprime userdata";
  private static final String END = "# end: written by nodeprime userdata";
  private static final Pattern JINJA_VALUE = Pattern.compile("\\{\\{.*?}}");

  private final Location source;
  private final boolean jinja;
  private final String text;

  /** Drops the entries of an earlier run, so that merging again replaces them. */
  CloudConfig(String text, Location source, boolean jinja) {
    this.source = source;
    this.jinja = jinja;
    this.text = withoutOurs(text);
  }

  /** A cloud-config that holds nothing else. */
  static String of(Additions additions) {
    return insert(HEADER + "\n", additions);
  }

  /** The user's own text. */
  String text() {
    return text;
  }

  /** The text with our entries, or nothing if they cannot go in without changing its meaning. */
  Optional<String> with(Additions additions) {
    if (jinja && (text.contains("{%") || text.contains("{#") || tryToRead(text).isEmpty())) {
      return Optional.empty();
    }
    Map<String, YamlNode> expected = read(text);
    refuseClashes(expected, additions);
    read(of(additions))
        .forEach(
            (key, ours) -> {
              List<YamlNode> items = new ArrayList<>(items(ours, key));
              items.addAll(items(expected.getOrDefault(key, new Sequence(source, List.of())), key));
              expected.put(key, new Sequence(source, items));
            });
    String merged = insert(text.endsWith("\n") ? text : text + "\n", additions);
    return tryToRead(merged).filter(found -> same(found, expected)).map(found -> merged);
  }

  /** Our items come first, since cloud-init stops at the first file that it cannot write. */
  private static String insert(String text, Additions additions) {
    String result = text;
    for (Map.Entry<String, String> list : additions.lists().entrySet()) {
      String items = BEGIN + "\n" + list.getValue() + END + "\n";
      Matcher key =
          Pattern.compile(
                  "(?md)^([\"']?"
                      + list.getKey()
                      + "[\"']? *:)(?: +(?:\\[ *]|null|~))?((?: +#.*)?) *\n")
              .matcher(result);
      if (key.find()) {
        String rest = result.substring(key.end());
        result =
            result.substring(0, key.start())
                + (key.group(1) + key.group(2) + "\n")
                + indented(items, itemIndent(rest).orElse(2))
                + rest;
      } else {
        result += list.getKey() + ":\n" + indented(items, 2);
      }
    }
    return result;
  }

  private static String withoutOurs(String text) {
    Pattern ours =
        Pattern.compile("(?md)^(\\w+:\n)? *" + BEGIN + "\n(?s:.*?)^ *" + END + "(?:\n|\\z)");
    return ours.matcher(text)
        .replaceAll(found -> itemIndent(text.substring(found.end())).isPresent() ? "$1" : "");
  }

  /** The column of the dash, if the first thing in this text is an item of a list. */
  private static Optional<Integer> itemIndent(String text) {
    return text.lines()
        .filter(line -> !line.isBlank() && !line.strip().startsWith("#"))
        .findFirst()
        .filter(line -> line.matches(" *-( .*)?"))
        .map(line -> line.indexOf('-'));
  }

  private static String indented(String lines, int columns) {
    return lines.replaceAll("(?md)^(?=.)", " ".repeat(columns));
  }

  private void refuseClashes(Map<String, YamlNode> theirs, Additions additions) {
    YamlNode files = theirs.get(Additions.WRITE_FILES);
    for (YamlNode file :
        files == null ? List.<YamlNode>of() : items(files, Additions.WRITE_FILES)) {
      String path = file.textAt("path").orElse("");
      if (additions.files().containsKey(path)) {
        throw new BadInputException(
            file.location(),
            Additions.WRITE_FILES,
            "this would overwrite nodeprime's " + path + "; remove the entry");
      }
    }
  }

  private static List<YamlNode> items(YamlNode list, String key) {
    if (list instanceof Sequence sequence) {
      return sequence.items();
    }
    if (list.isNull()) {
      return List.of();
    }
    throw new BadInputException(list.location(), key, "this is not a list; start each item with -");
  }

  private Map<String, YamlNode> read(String yaml) {
    // Two expressions that differ stay different, as they may be keys of one map.
    String masked =
        jinja
            ? JINJA_VALUE.matcher(yaml).replaceAll(found -> "jinja" + found.group().hashCode())
            : yaml;
    // cloud-init takes this tag for a file's content, and the reader of classes takes it nowhere.
    List<YamlNode> documents =
        YamlReader.parse(source.file(), masked.replace("!!binary", "!!str   "));
    Map<String, YamlNode> values = new TreeMap<>();
    for (YamlNode document : documents) {
      if (documents.size() > 1 || !(document instanceof Mapping mapping)) {
        throw new BadInputException(
            documents.get(documents.size() - 1).location(),
            "",
            "cloud-config is a single YAML map; put every key into one");
      }
      mapping.entries().forEach((key, entry) -> values.put(key, entry.value()));
    }
    return values;
  }

  private Optional<Map<String, YamlNode>> tryToRead(String yaml) {
    try {
      return Optional.of(read(yaml));
    } catch (BadInputException notYaml) {
      return Optional.empty();
    }
  }

  private static boolean same(Map<String, YamlNode> one, Map<String, YamlNode> other) {
    return YamlWriter.write(one).equals(YamlWriter.write(other));
  }
}
