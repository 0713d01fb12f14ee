package io.nodeprime.source;

import static io.nodeprime.source.pool.UserDataPart.decoded;

import io.nodeprime.document.Jinja;
import io.nodeprime.document.Value;
import io.nodeprime.document.YamlReader;
import io.nodeprime.host.Settings;
import io.nodeprime.problem.BadInputException;
import io.nodeprime.problem.Problems;
import io.nodeprime.source.pool.UserDataPart;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Finds the class files that user data would write on a machine, however deeply it is wrapped: in a
 * Cluster API template, a Secret or an EC2NodeClass, and there in base64, gzip, MIME, a
 * cloud-config, an Ignition config or a script's here-document.
 */
final class EmbeddedFiles {
  private static final String STEM = "/etc/nodeprime/class";
  private static final Pattern PATH =
      Pattern.compile(STEM + "(?:\\.yaml|\\.d/[\\w-][\\w.-]*\\.(?:yaml|yml|json))(?![\\w.])");
  private static final Pattern HERE_DOCUMENT = Pattern.compile("<<(-?) *(['\"\\\\]?)(\\w+)");

  /** cloud-init fills these in from the same instance data as our facts. */
  private static final Pattern JINJA_FACT = Pattern.compile("\\{\\{ *+((?:ds|v1)[\\w.-]++) *+}}");

  private static final int DEEPEST = 8;

  private final SourceFile outer;

  /** In the order in which a machine reads them. */
  private final Map<String, String> found =
      new TreeMap<>(
          Comparator.comparing((String path) -> !path.equals(Sources.DEFAULT_FILE))
              .thenComparing(Comparator.naturalOrder()));

  private boolean incomplete;
  private boolean generated;

  EmbeddedFiles(SourceFile outer) {
    this.outer = outer;
  }

  /** Whether a file is user data for cloud-init, by its first line. */
  static boolean isUserData(String text) {
    String start = text.stripLeading();
    return start.startsWith("#!")
        || start.startsWith("#cloud-")
        || start.startsWith("## template: jinja")
        || UserDataPart.isMime(start);
  }

  /** Whether this is a list of one machine's files, rather than of objects. */
  static boolean isListOfFiles(Value document) {
    return document.list().stream().anyMatch(item -> item.has("path"));
  }

  EmbeddedFiles search(Value document) {
    search(document, 0);
    return this;
  }

  List<SourceFile> files() {
    return found.entrySet().stream().map(file -> placed(file.getKey(), file.getValue())).toList();
  }

  /** Whether a class file is written in a way that only the machine could follow. */
  boolean isIncomplete() {
    return incomplete;
  }

  /** Whether {@code userdata} wrote the first file, going by the settings that it always adds. */
  boolean isGenerated() {
    return generated && found.containsKey(Sources.DEFAULT_FILE);
  }

  private void search(Value node, int depth) {
    if (PATH.matcher(node.string("path")).matches()) {
      Optional<String> content =
          node.textAt("content")
              .or(() -> node.textAt("contents", "inline"))
              .or(() -> node.textAt("contents", "source").flatMap(EmbeddedFiles::dataUrl));
      content.ifPresent(text -> found.put(node.string("path"), decoded(text)));
      incomplete |= content.isEmpty();
    } else if (node instanceof Value.Scalar scalar) {
      UserDataPart.of(scalar.text()).forEach(part -> searchText(part.text(), depth + 1));
    } else {
      node.list().forEach(item -> search(item, depth));
      Map<String, Value> fields = node.map();
      // kubectl keeps a copy of the whole object among its annotations.
      fields.remove("metadata");
      fields.values().forEach(value -> search(value, depth));
    }
  }

  private void searchText(String text, int depth) {
    String start = text.stripLeading();
    generated |= text.contains(Settings.USER_DATA_FILE);
    if (depth > DEEPEST || UserDataPart.isMime(text)) {
      // Wrapped too deeply to follow.
      incomplete = true;
    } else if (text.contains(STEM)) {
      int before = found.size();
      if (!start.startsWith("#!") && !start.startsWith("#cloud-boothook")) {
        documents(text).forEach(document -> search(document, depth));
      }
      if (found.size() == before) {
        hereDocuments(text.lines().toList());
      }
      incomplete |= found.isEmpty() && text.contains(ClassDocument.KIND);
    }
  }

  /** The mappings and lists of text that may be YAML, perhaps with Jinja in it. */
  private static List<Value> documents(String text) {
    String yaml =
        text.stripLeading().startsWith("##")
            ? Jinja.mask(withFacts(text), expression -> "${jinja}")
            : text;
    try {
      return YamlReader.parse("", yaml, new Problems()).stream()
          .filter(each -> !(each instanceof Value.Scalar))
          .toList();
    } catch (BadInputException notYaml) {
      return List.of();
    }
  }

  private void hereDocuments(List<String> lines) {
    for (int i = 0; i < lines.size(); i++) {
      Matcher path = PATH.matcher(lines.get(i));
      Matcher start = HERE_DOCUMENT.matcher(lines.get(i));
      if (path.find() && start.find()) {
        boolean ours = lines.get(i).startsWith("put ");
        String body =
            lines.stream()
                .skip(i + 1L)
                .takeWhile(line -> !(ours ? line : line.strip()).equals(start.group(3)))
                .map(
                    line ->
                        ours
                            ? unescaped(line)
                            : start.group(1).isEmpty() ? line : line.replaceFirst("^\t+", ""))
                .collect(Collectors.joining("\n", "", "\n"));
        if (start.group(2).isEmpty() && body.matches("(?s).*[$`\\\\].*")) {
          incomplete = true;
        } else {
          found.put(path.group(), decoded(body));
        }
      }
    }
  }

  /** Undoes what {@code userdata} does to a line of its boothook, as printf's %b would. */
  private static String unescaped(String line) {
    String bytes =
        Pattern.compile("\\\\(?:\\\\|0([0-7]{3}))")
            .matcher(line.replaceFirst("^  ", ""))
            .replaceAll(
                escape ->
                    Matcher.quoteReplacement(
                        escape.group(1) == null
                            ? "\\"
                            : Character.toString(Integer.parseInt(escape.group(1), 8))));
    return new String(bytes.getBytes(StandardCharsets.ISO_8859_1), StandardCharsets.UTF_8);
  }

  private static Optional<String> dataUrl(String url) {
    try {
      return Optional.of(url)
          .filter(text -> text.startsWith("data:") && text.contains(","))
          .map(
              text ->
                  URLDecoder.decode(
                      text.split(",", 2)[1].replace("+", "%2B"), StandardCharsets.UTF_8));
    } catch (IllegalArgumentException malformed) {
      return Optional.empty();
    }
  }

  private static String withFacts(String text) {
    return JINJA_FACT.matcher(text).replaceAll("\\${$1}");
  }

  /** Where the outer file shows the text as it is, messages name that file's lines and columns. */
  private SourceFile placed(String path, String text) {
    List<String> lines = text.lines().toList();
    List<String> around = outer.text().lines().toList();
    int at =
        Collections.indexOfSubList(
            around.stream().map(String::strip).toList(),
            lines.stream().map(String::strip).toList());
    if (at < 0) {
      return new SourceFile(outer.name() + " (" + path + ")", withFacts(text));
    }
    StringBuilder shown = new StringBuilder("\n".repeat(at));
    for (int i = 0; i < lines.size(); i++) {
      boolean marker = lines.get(i).matches("(---|\\.\\.\\.|%).*");
      shown.append(marker ? lines.get(i) : around.get(at + i)).append('\n');
    }
    return new SourceFile(outer.name(), withFacts(shown.toString()));
  }
}
