package io.nodeprime.document;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.nodeprime.problem.BadInputException;
import io.nodeprime.problem.Problems;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DocumentStreamTest {
  /** Takes every item, and notes what it is given. */
  private static final class Log implements DocumentStream.Receiver {
    final List<Value> documents = new ArrayList<>();
    final List<String> items = new ArrayList<>();
    final List<String> failures = new ArrayList<>();

    @Override
    public boolean item(Value item, String path, String listKind) {
      return items.add("%s %s %s %s".formatted(item.location(), path, listKind, item.string("n")));
    }

    @Override
    public void document(Value document) {
      documents.add(document);
    }

    @Override
    public void unreadable(BadInputException failure, String text) {
      failures.add(failure.firstError());
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE", "UTF-32LE", "UTF-32BE"})
  void howeverItWasSavedAStreamReadsLikeACleanFile(String charset) throws IOException {
    // Long enough that characters and line ends lie across the edge of every buffer.
    String part = "a: |\n" + "  é😀😀\n".repeat(20_000) + "  ---\nb: [c]\n";
    String first = "%YAML 1.1\n# note\n---\n" + part;
    String second = "--- # two\n" + part + "...\n%YAML 1.1\n--- {d: e}\n";
    List<Value> clean = YamlReader.parse("f", first + second);

    for (String mark : charset.equals("UTF-8") ? List.of("", "\uFEFF") : List.of("\uFEFF")) {
      for (String lineEnd : List.of("\n", "\r\n", "\r")) {
        String saved = (mark + first + mark + second).replace("\n", lineEnd);
        assertThat(read(saved.getBytes(Charset.forName(charset))).documents).isEqualTo(clean);
      }
    }
    assertThat(clean).hasSize(3);
  }

  @Test
  void itemsAreHandedOnWhetherTheKindComesFirstOrLast() throws IOException {
    Log log =
        read(
            """
            {"items": [{"n": "a"}], "kind": "List"}
            {"kind": "PodList", "other": [{"n": "x"}], "items": [{"n": "b"}]}
            ---
            items:
            - &c {n: c, items: [{n: x}]}
            - *c
            ---
            - n: d
            """);

    assertThat(log.items)
        .containsExactly(
            "f:1:12 items[0]  a",
            "f:2:54 items[0] PodList b",
            "f:5:3 items[0]  c",
            "f:5:3 items[1]  c",
            "f:8:3 [0]  d");
    assertThat(Json.compact(log.documents.get(0)))
        .isEqualTo("{\"items\":[null],\"kind\":\"List\"}");
  }

  @ParameterizedTest
  @ValueSource(strings = {"{\"items\": [%s{}]}", "{items: [%s{}]}"})
  void aListMayHoldMoreThanAWholeFileMay(String form) throws IOException {
    String item = "{\"n\": \"%s\", \"v\": [%s1]},\n".formatted("x", "1,".repeat(99));
    int count = TreeBuilder.MAX_NODES / 100;

    assertThat(read(form.formatted(item.repeat(count))).items).hasSize(count + 1);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      a: {{ .b }}      | f:3:5: a key must be text
      a:\\n\\tb: c     | f:4:1: YAML does not allow a tab
      a: 'b\\nc: d     | close the quote that opens on line 3
      a: b\\33         | f:3:5: YAML does not allow the control character U+001B

      """)
  void aBrokenDocumentIsNamedByItsLineAndHidesNoOther(String escaped, String message)
      throws IOException {
    String text = "n: 1\n---\n" + escaped.translateEscapes() + "\n---\nn: 2\n";

    Log log = read(text.getBytes(ISO_8859_1));

    assertThat(log.failures).singleElement().asString().contains(message);
    assertThat(Json.compact(log.documents)).isEqualTo("[{\"n\":1},{\"n\":2}]");
  }

  @Test
  void aStreamThatIsNotTextIsRefusedByItsLine() {
    assertThatThrownBy(() -> read("n: 1\n---\na: café\n".getBytes(ISO_8859_1)))
        .hasMessageContaining("f:3: the text is not valid UTF-8");
  }

  @Test
  void jsonThatIsCutOffIsAnErrorAtAnyLength() throws IOException {
    String item = "{\"n\": true},\n";

    assertThat(read("{\"items\": [" + item).failures)
        .singleElement()
        .asString()
        .contains("f:2:1: not valid JSON");
    assertThatThrownBy(() -> read("{\"items\": [" + item.repeat(100_000)))
        .hasMessageContaining("f:100001:1: not valid JSON");
  }

  @Test
  void eachLimitNamesItsOwnCause() {
    String aliases = "---\na: &a [%s]\nb: [%s]\n".formatted("1,".repeat(999), "*a,".repeat(999));

    assertThatThrownBy(() -> read("a: |\n" + (" " + "x".repeat(1023) + "\n").repeat(33 << 10)))
        .hasMessageStartingWith("one object is larger than 32 MiB");
    assertThatThrownBy(() -> read("{\"a\": [" + "1,".repeat(TreeBuilder.MAX_NODES) + "1]}"))
        .hasMessageContaining("one object exceeds 2000000 keys and values")
        .hasMessageNotContaining("alias");
    assertThatThrownBy(() -> read(aliases.repeat(21))).hasMessageContaining("aliases stand for");
    assertThatThrownBy(() -> read(new byte[] {0x1f, (byte) 0x8b}))
        .hasMessageContaining("uncompressed");
  }

  private static Log read(String text) throws IOException {
    return read(text.getBytes(UTF_8));
  }

  private static Log read(byte[] bytes) throws IOException {
    Log log = new Log();
    DocumentStream.read("f", new ByteArrayInputStream(bytes), new Problems(), log);
    return log;
  }
}
