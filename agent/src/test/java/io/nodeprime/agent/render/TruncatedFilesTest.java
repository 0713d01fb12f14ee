package io.nodeprime.agent.render;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.nodeprime.source.SourceFile;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TruncatedFilesTest {
  private static final String WHOLE = "gates:\n  - file: /run/one\n  - file: /run/two\n";

  @Test
  void deletingTheLabelBelowOneWithAnEmptyValueIsAnEdit() {
    String kept = "labels:\n  node-role.kubernetes.io/gpu:\n";

    assertThat(
            catchThrowable(
                () ->
                    TruncatedFiles.refuse(
                        List.of(new SourceFile("f", kept + "  team: ml\n")),
                        List.of(new SourceFile("f", kept)))))
        .isNull();
    assertThat(
            catchThrowable(
                () ->
                    TruncatedFiles.refuse(
                        List.of(new SourceFile("f", "gates:\n- file: /a\n")),
                        List.of(new SourceFile("f", "gates:\n")))))
        .hasMessageContaining("is cut off");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      ''                            | has been emptied
      '# a comment~---~'            | has been emptied
      gates:                        | is cut off
      gates:~                       | is cut off
      'gates:~  - file: /run/o'     | is cut off
      'gates:~  - file: /run/one~'  |
      'gates:~  - file: /run/one'   |
      'gates:~# none for now~'      |
      '# newer~gates: # of GPUs~'   | is cut off
      '# newer~gates:~# none~'      |
      gates: []                     |
      """)
  void aStumpIsRefusedAndAnEditIsNot(String text, String why) {
    Throwable refusal =
        catchThrowable(
            () ->
                TruncatedFiles.refuse(
                    List.of(new SourceFile("f", WHOLE)),
                    List.of(new SourceFile("f", text.replace('~', '\n')))));

    if (why == null) {
      assertThat(refusal).isNull();
    } else {
      assertThat(refusal).hasMessageContaining(why);
    }
  }
}
