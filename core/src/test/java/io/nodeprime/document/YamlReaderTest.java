package io.nodeprime.document;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.nodeprime.problem.BadInputException;
import java.io.ByteArrayInputStream;
import java.nio.charset.Charset;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class YamlReaderTest {
  private static final String TEXT = "# café\na:\n  b: |\n    é😀\n    two\n  c: [d]\n";

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE", "UTF-32LE", "UTF-32BE"})
  void encodingMarksAndLineEndsChangeNothing(String charset) {
    for (String mark : charset.equals("UTF-8") ? List.of("", "\uFEFF") : List.of("\uFEFF")) {
      for (String lineEnd : List.of("\n", "\r\n", "\r")) {
        assertThat(read((mark + TEXT.replace("\n", lineEnd)).getBytes(Charset.forName(charset))))
            .isEqualTo(YamlReader.parse("f", TEXT));
      }
    }
    assertThat(YamlReader.parse("f", TEXT).get(0).textAt("a", "b")).contains("é😀\ntwo\n");
  }

  @Test
  void aLegacyCodePageIsRefusedByItsLine() {
    assertRefused("# café\na: b".getBytes(ISO_8859_1), "f:1: the text is not valid UTF-8");
    for (int lines = 0; lines < 6000; lines += 273) {
      assertRefused(
          ("#\r\n".repeat(lines) + "é: b").getBytes(ISO_8859_1), "f:" + (lines + 1) + ": ");
    }
  }

  @Test
  void emptyDocumentsAreLeftOut() {
    assertThat(
            json(YamlReader.parse("f", "%YAML 1.1\n---\n# none\n---\na: 1\n...\n---\n{}\n---\n")))
        .isEqualTo("[{\"a\":1}]");
  }

  @Test
  void jsonMayHaveTabsEscapedSlashesAndSeveralObjects() {
    assertThat(json(YamlReader.parse("f", "{\n\t\"a\\/b\": null\n}\n{\"c\":\"1\"}")))
        .isEqualTo("[{\"a/b\":null},{\"c\":\"1\"}]");
  }

  @Test
  void ownKeysBeatMergedOnesAndEarlierMergesBeatLater() {
    Value read =
        YamlReader.parse(
                "f", "x: &x {a: 1, b: &n 1}\ny: &y {b: 2, c: 2}\nz: {<<: [*x, *y], a: 3, d: *n}")
            .get(0);

    assertThat(Json.compact(read.at("z"))).isEqualTo("{\"a\":3,\"d\":1,\"b\":1,\"c\":2}");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      a:\\n\\tb: c                       | f:2:1: YAML does not allow a tab
      a: 1\\nb: 2\\na: 3                 | f:3:1: duplicate key "a", first on line 1
      {"a": 1, "a": 2}                   | duplicate key "a"
      apiVersion: a\\napiVersion: b      | put a --- line between documents
      {\\n\\t"a": 1\\n\\t"b": 2}         | f:3:2: not valid JSON
      a: 'b\\nc: d                       | close the quote that opens on line 1
      a: [${v1.region}]                  | needs quotes
      a: {{ .Values.a }}                 | fill it in first
      a:\\240b\\nc: d                    | no-break space
      a: *b                              | names no anchor
      a: &b [*b]                         | names no anchor
      a: {<<: b}                         | takes mappings only
      a: !Ref b                          | the tag "!Ref" is not supported
      a: !!binary YQ==                   | the tag "!!binary" is not supported
      a: b\\33                           | f:1:5: YAML does not allow the control character U+001B
      a: b\\n<<<<<<< x\\nc: d             | merge conflict
      """)
  void aSyntaxErrorNamesItsCause(String escaped, String message) {
    assertRefused(escaped.translateEscapes().getBytes(UTF_8), message);
  }

  @Test
  void inputBeyondTheLimitsIsRefused() {
    assertRefused(new byte[YamlReader.MAX_BYTES + 1], "larger than 32 MiB");
    assertRefused("[".repeat(100_000).getBytes(UTF_8), "nested more than 200 levels");
    assertRefused(("a: " + "[".repeat(100_000)).getBytes(UTF_8), "nested more than 200 levels");
    assertRefused(chain(40, "[*, *]"), "2000000 keys and values");
    assertRefused(chain(300, "[*]"), "nested more than 200 levels");
    assertRefused(
        ("a: &a " + "x".repeat(1 << 20) + "\nb: [" + "*a,".repeat(40) + "]").getBytes(UTF_8),
        "exceeds 32 MiB");
  }

  @Test
  void aLineMayBeAsLongAsTheLargestConfigMapButNotEndless() {
    String value = "x".repeat(1 << 20);
    assertThat(YamlReader.parse("f", "a: " + value).get(0).string("a")).isEqualTo(value);
    assertRefused(
        ("a: b\nc: " + value.repeat(3)).getBytes(UTF_8),
        "f:2:3145729: this line is longer than 3 MiB");
    assertThat(YamlReader.parse("f", "{\"a\": \"" + value.repeat(4) + "\"}").get(0).string("a"))
        .hasSize(4 << 20);
  }

  @Test
  void textStaysAsTypedAndAnErrorQuotesNoneOfIt() {
    Value read = YamlReader.parse("f", "a: &x {token: 0123, on: yes}\r\nb: *x\nc:\n").get(0);
    assertThat(read.stringMap("b")).isEqualTo(Map.of("token", "0123", "on", "yes"));
    assertThat(read.has("c")).isFalse();
    assertThatThrownBy(() -> YamlReader.parse("f", "a: b\ntoken: s3cret: x\n"))
        .hasMessageStartingWith("f:2:")
        .hasMessageNotContaining("s3cret");
  }

  /** Anchors of which each refers to the one before, wherever the value has a star. */
  private static byte[] chain(int length, String value) {
    StringBuilder text = new StringBuilder("a0: &a0 x\n");
    for (int i = 1; i < length; i++) {
      text.append("a" + i + ": &a" + i + " " + value.replace("*", "*a" + (i - 1)) + "\n");
    }
    return text.toString().getBytes(UTF_8);
  }

  private static void assertRefused(byte[] bytes, String message) {
    assertThatThrownBy(() -> read(bytes))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining(message);
  }

  private static List<Value> read(byte[] bytes) {
    return YamlReader.parse(
        "f", YamlReader.decode("f", YamlReader.bytes("f", new ByteArrayInputStream(bytes))));
  }

  private static String json(List<Value> documents) {
    return Json.compact(documents);
  }
}
