package io.nodeprime.host;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RedactionTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "Authorization: Bearer abc.def failed         | Authorization: Bearer *** failed",
        "bad PASSWORD=hunter2 given                   | bad PASSWORD=*** given",
        "{\"token\": \"a b\"}                         | {\"token\": ***}",
        "GET https://me:hunter2@host/x                | GET https://***@host/x",
        "join with abcdef.0123456789abcdef            | join with ***",
        "got eyJhbGciOiJSUzI1NiIsImtpZCI6IjEyMzQ1.e.s | got ***",
        "/usr/lib/x86_64-linux-gnu/libnvidia-ml.so.1  | /usr/lib/x86_64-linux-gnu/libnvidia-ml.so.1"
      })
  void whatIsShapedLikeACredentialIsHidden(String said, String logged) {
    assertThat(Redaction.of(said)).isEqualTo(logged);
  }

  @Test
  void theResultIsOneShortLine() {
    assertThat(Redaction.of("one\n\u0007two ".repeat(1000))).startsWith("one two one").hasSize(203);
  }
}
