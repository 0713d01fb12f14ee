package io.nodeprime.source;

import static io.nodeprime.source.Reading.document;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import io.nodeprime.document.Json;
import io.nodeprime.document.Value;
import io.nodeprime.document.YamlReader;
import io.nodeprime.document.YamlWriter;
import io.nodeprime.model.MachineClass;
import io.nodeprime.model.Taint;
import io.nodeprime.source.facts.Facts;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.yaml.snakeyaml.DumperOptions;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.constructor.SafeConstructor;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.representer.Representer;
import org.yaml.snakeyaml.resolver.Resolver;

/** Seeded properties, with SnakeYAML's own loader and dumper as the second opinion. */
class SourcePropertiesTest {
  private static final List<String> PIECES =
      List.of(
          "a",
          "Z",
          "0",
          "1.10",
          "true",
          "No",
          "null",
          "~",
          "e3",
          "0x",
          " ",
          "  ",
          "\n",
          "\t",
          ":",
          ": ",
          "- ",
          "-",
          "--",
          "#",
          " #",
          "'",
          "\"",
          "\\",
          "{",
          "}",
          "[",
          "]",
          ",",
          "&a ",
          "*a",
          "<<",
          "!",
          "|",
          ">",
          "%",
          "@",
          "=",
          "/",
          ".",
          "_",
          "?",
          "$",
          "${",
          "${v1.region}",
          "{{",
          "---",
          "é",
          "😀",
          "\u00a0",
          "\u2028",
          "\u0085",
          "\u0000",
          "\uFEFF",
          "\r");

  private final Random random = new Random(20_260_101);

  @Test
  void whatTheWriterWritesIsReadBackAsTheSameText() {
    for (int i = 0; i < 5000; i++) {
      String text = text(PIECES, 5);
      Map<String, Object> value = Map.of("k" + text, List.of(text, Map.of("v", text)));
      String yaml = YamlWriter.write(value);

      assertThat(new Yaml().<Object>load(yaml)).as(yaml).isEqualTo(value);
      assertThat(texts(YamlReader.parse("f", yaml).get(0))).as(yaml).isEqualTo(value);
    }
  }

  @Test
  void aClassMeansTheSameInEveryStyleOfYaml() {
    List<String> printable =
        PIECES.stream()
            .filter(piece -> !piece.equals("\u0000") && !piece.equals("\u0085"))
            .toList();
    for (int i = 0; i < 1000; i++) {
      String label = "a" + text(List.of("b", "0", "-", "_", "."), 8) + "1";
      String note = text(printable, 8);
      Map<String, Object> spec = new LinkedHashMap<>();
      spec.put("labels", Map.of(label, label));
      spec.put("annotations", Map.of("note", Facts.escape(note)));
      spec.put(
          "taints",
          List.of(
              label + ":NoExecute", Map.of("key", label, "value", label, "effect", "NoSchedule")));
      DumperOptions style = new DumperOptions();
      style.setDefaultFlowStyle(pick(List.of(DumperOptions.FlowStyle.values())));
      style.setDefaultScalarStyle(pick(List.of(DumperOptions.ScalarStyle.values())));
      style.setLineBreak(pick(List.of(DumperOptions.LineBreak.values())));
      style.setIndent(2 + random.nextInt(4));
      style.setWidth(20 + random.nextInt(80));
      Map<String, Object> whole = new LinkedHashMap<>();
      whole.put("apiVersion", "nodeprime.io/v1");
      whole.put("kind", "MachineClass");
      whole.put("spec", spec);
      String yaml = random.nextInt(8) == 0 ? Json.pretty(whole) : new Yaml(style).dump(whole);

      MachineClass read = Reading.of(yaml).only();

      assertThat(read.labels()).as(yaml).isEqualTo(Map.of(label, label));
      assertThat(read.annotations()).as(yaml).isEqualTo(Map.of("note", note));
      assertThat(read.taints())
          .map(Taint::toString)
          .containsExactly(label + "=:NoExecute", label + "=" + label + ":NoSchedule");
    }
  }

  @Test
  void aDamagedFileIsRefusedWithAPlaceAndAFixOrElseReadAsAnotherParserReadsIt() throws IOException {
    List<String> samples = new ArrayList<>();
    for (Path file : Reading.poolFiles()) {
      samples.add(YamlReader.text(file));
    }
    String tour = YamlReader.text(Reading.CHECKOUT.resolve("examples/tour.yaml"));
    int accepted = 0;
    for (int i = 0; i < 3000; i++) {
      String text = damage(i % 2 == 0 ? tour : pick(samples));
      Reading reading = Reading.of(Reading.sampleFacts(), text);

      assertThat(reading.problems())
          .as(text)
          .allMatch(
              problem ->
                  problem.toString().matches("(?s)1\\.yaml.*; .*")
                      && !problem.toString().contains("\n"),
              "one line with a fix");
      if (reading.errors().isEmpty()) {
        accepted += agreesWithLibrary(text) ? 1 : 0;
        assertThat(Reading.of(Reading.sampleFacts(), convert(text)).meaning())
            .as(text)
            .isEqualTo(reading.meaning());
      }
    }
    assertThat(accepted).isBetween(300, 2700);
  }

  @Test
  void aTaintIsAcceptedExactlyWhenItFitsKubernetesGrammar() {
    String name = "[A-Za-z0-9](?:[-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?";
    String part = "[a-z0-9](?:[-a-z0-9]*[a-z0-9])?";
    Pattern grammar =
        Pattern.compile(
            "((?:"
                + part
                + "(?:\\."
                + part
                + ")*/)?"
                + name
                + ")(?:=("
                + name
                + ")?)?:(NoSchedule|PreferNoSchedule|NoExecute)");
    List<String> pieces =
        List.of(
            "a",
            "b",
            "c",
            "d",
            "B",
            "7",
            "x".repeat(31),
            "=",
            "=",
            ":",
            "/",
            ".",
            "-",
            "_",
            " ",
            ",",
            "é");
    int accepted = 0;
    for (int i = 0; i < 20_000; i++) {
      String text =
          text(pieces, 6)
              + pick(
                  List.of(":NoSchedule", ":NoExecute", ":PreferNoSchedule", ":noexecute", ":", ""));
      Matcher expected = grammar.matcher(text);
      String read;
      try {
        read = Taint.parse(text).toString();
        accepted++;
      } catch (IllegalArgumentException refused) {
        read = "refused";
      }
      assertThat(read)
          .as(text)
          .isEqualTo(expected.matches() ? expected.replaceFirst("$1=$2:$3") : "refused");
    }
    assertThat(accepted).isGreaterThan(1000);
  }

  /**
   * Allocation stands for cost here, since it does not depend on how busy the machine is. Sorting
   * accounts for the margin.
   */
  @ParameterizedTest
  @ValueSource(strings = {"labels", "taints", "errors", "layers", "classes", "list"})
  void tenTimesTheInputAllocatesAboutTenTimesAsMuch(String shape) {
    allocation(input(shape, 200));

    assertThat(allocation(input(shape, 2000))).isLessThan(15 * allocation(input(shape, 200)));
  }

  @Test
  void aListOfFiveMegabytesIsRead() {
    String list = input("list", 20_000);

    assertThat(list.length()).isGreaterThan(5_000_000);
    assertThat(Reading.of(list).meaning()).hasSize(20_000);
  }

  private static String input(String shape, int size) {
    return switch (shape) {
      case "labels" -> document("c", "labels:\n" + repeat(size, "  k#: v\n"));
      case "taints" -> document("c", "taints:\n" + repeat(size, "  - k#:NoSchedule\n"));
      case "errors" -> document("c", repeat(size, "unknown#: v\n"));
      case "layers" -> repeat(size, document("c", "labels: {k#: v}") + "---\n");
      case "classes" -> repeat(size, document("c#", "labels: {k: v}") + "---\n");

      default ->
          "apiVersion: v1\nkind: List\nitems:\n"
              + repeat(
                  size,
                  """
                  - apiVersion: machine.sapcloud.io/v1alpha1
                    kind: Machine
                    metadata: {name: machine-#, namespace: a}
                    spec:
                      class: {kind: MachineClass, name: a}
                      nodeTemplate:
                        metadata: {labels: {team: ml}}
                        spec: {taints: [{key: a, effect: NoSchedule}]}
                  """);
    };
  }

  private static String repeat(int times, String pattern) {
    return IntStream.range(0, times)
        .mapToObj(i -> pattern.replace("#", Integer.toString(100_000 + i)))
        .collect(Collectors.joining());
  }

  private static long allocation(String text) {
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    long before = threads.getCurrentThreadAllocatedBytes();
    assertThat(Reading.of(text).classes()).isNotEmpty();
    return threads.getCurrentThreadAllocatedBytes() - before;
  }

  private static String convert(String text) {
    return Classes.all(List.of(new SourceFile("f", text)), Optional.empty(), Facts.STAND_INS)
        .converted()
        .yaml();
  }

  /** False where only we can read the text, as with JSON that YAML 1.1 does not cover. */
  private static boolean agreesWithLibrary(String text) {
    List<Object> theirs = new ArrayList<>();
    try {
      untypedLoader().loadAll(YamlReader.normalize(text)).forEach(theirs::add);
    } catch (YAMLException notYaml) {
      return false;
    }
    theirs.removeIf(each -> each == null || each.equals("") || each.equals(Map.of()));
    assertThat(YamlReader.parse("f", text).stream().map(SourcePropertiesTest::texts).toList())
        .as(text)
        .isEqualTo(theirs);
    return true;
  }

  private static Yaml untypedLoader() {
    DumperOptions options = new DumperOptions();
    Resolver mergeKeysOnly =
        new Resolver() {
          @Override
          protected void addImplicitResolvers() {
            addImplicitResolver(Tag.MERGE, MERGE, "<");
          }
        };
    return new Yaml(
        new SafeConstructor(new LoaderOptions()), new Representer(options), options, mergeKeysOnly);
  }

  private static Object texts(Value node) {
    if (node instanceof Value.Mapping mapping) {
      Map<String, Object> map = new LinkedHashMap<>();
      mapping.map().forEach((key, value) -> map.put(key, texts(value)));
      return map;
    }
    return node instanceof Value.Sequence list
        ? list.items().stream().map(SourcePropertiesTest::texts).toList()
        : ((Value.Scalar) node).text();
  }

  private String damage(String sample) {
    StringBuilder text = new StringBuilder(sample);
    for (int edits = 1 + random.nextInt(2); edits > 0; edits--) {
      int at = random.nextInt(text.length());
      int lineStart = text.lastIndexOf("\n", at) + 1;
      int lineEnd = Math.max(text.indexOf("\n", lineStart) + 1, lineStart);
      switch (random.nextInt(4)) {
        case 0 -> text.insert(at, pick(PIECES));
        case 1 -> text.delete(at, at + 1 + random.nextInt(12));
        case 2 -> text.delete(lineStart, lineEnd);
        default -> text.insert(lineStart, text.substring(lineStart, lineEnd));
      }
    }
    return text.toString();
  }

  private String text(List<String> pieces, int longest) {
    return IntStream.range(0, random.nextInt(longest + 1))
        .mapToObj(i -> pick(pieces))
        .collect(Collectors.joining());
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
