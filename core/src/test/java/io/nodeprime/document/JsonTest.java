package io.nodeprime.document;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.StringReader;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JsonTest {
  @ParameterizedTest
  @ValueSource(strings = {"", "null", "{\"a\": ", "{} {}", "a: b"})
  void whatIsNotOneJsonValueReadsAsMissing(String text) {
    assertThat(Json.read(text).isNull()).isTrue();
  }

  @Test
  void whatIsMissingOrOfAnotherShapeReadsAsEmpty() {
    Value read =
        Json.read("{\"n\": 7, \"t\": \"2026-01-01T00:00:00Z\", \"no\": null, \"l\": [\"null\"]}");

    assertThat(read.number("n")).contains(7L);
    assertThat(read.time("t")).contains(Instant.parse("2026-01-01T00:00:00Z"));
    assertThat(read.strings("l")).containsExactly("null");
    assertThat(List.of(read.string("no"), read.string("l"), read.string("n", "deeper")))
        .containsOnly("");
    assertThat(read.list("n")).isEmpty();
    assertThat(read.time("n")).isEmpty();
  }

  @Test
  void aStreamKeepsOnlyTheWantedFieldsOfEachValue() throws IOException {
    String text =
        "{\"a\": [{\"b\": {\"c\": 1}, \"x\": [[1]]}], \"b\": \"no\"}\n{\"d\": \"2\"}{\"a\": [";
    JsonStream stream = new JsonStream(new StringReader(text), List.of("a/b", "d"));

    assertThat(stream.next().map(Json::compact)).contains("{\"a\":[{\"b\":{\"c\":1}}]}");
    assertThat(stream.next().map(Json::compact)).contains("{\"d\":\"2\"}");
    assertThat(stream.next()).contains(Value.Scalar.NULL);
  }

  @Test
  void textStaysTextAndNumbersStayNumbersInBothFormats() {
    Value value =
        Value.object("text", "1")
            .and("on", true)
            .and("n", new BigDecimal("1E+2"))
            .and("lines", List.of("a\n\tb\n", "a\nb\n"))
            .and("none", Map.of());

    assertThat(Json.compact(value))
        .isEqualTo(
            "{\"text\":\"1\",\"on\":true,\"n\":100,\"lines\":[\"a\\n\\tb\\n\",\"a\\nb\\n\"],\"none\":{}}");
    assertThat(YamlWriter.write(value))
        .isEqualTo(
            """
        text: "1"
        "on": true
        "n": 100
        lines:
          - "a\\n\\tb\\n"
          - |
            a
            b
        none: {}
        """);
  }
}
