package io.nodeprime.document;

import static org.assertj.core.api.Assertions.assertThat;

import io.nodeprime.cli.Cli;
import io.nodeprime.problem.Problems;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SurrogateTest {
  private static final String JSON =
      """
      {"apiVersion": "nodeprime.io/v1", "kind": "MachineClass", "metadata": {"name": "p"},
       "spec": {"kubelet": {"flags": ["--root-dir=/var/%s"]}}}
      """;
  private static final String YAML = JSON.replace("\"apiVersion\"", "apiVersion");

  @TempDir Path directory;

  @ParameterizedTest
  @ValueSource(strings = {"\\ud800", "\\udc00x", "\\ude00\\ud83d", "\\ud83d\\ude00\\ud83d"})
  void halfACharacterInAKubeletFlagIsRefusedWithItsLineAndFix(String escapes) throws IOException {
    for (String form : new String[] {JSON, YAML}) {
      Cli cli = Cli.run("validate", "-c", write(form.formatted(escapes)));

      assertThat(cli.err())
          .contains("class.yaml:2:33: the escape \\ud", "only half of a character; add its other");
      assertThat(cli.status()).isEqualTo(2);
    }
  }

  @Test
  void aPairOfEscapesIsOneCharacter() throws IOException {
    for (String form : new String[] {JSON, YAML}) {
      assertThat(Cli.run("convert", "-c", write(form.formatted("\\ud83d\\ude00"))).out())
          .contains("--root-dir=/var/😀");
    }
  }

  @Test
  void whatAProgramWroteIsNotRefused() throws IOException {
    String text = "{\"a\": \"\\udc80\"}";

    assertThat(Json.read(text).string("a")).isEqualTo("\udc80");
    assertThat(YamlReader.read(write(text)).get(0).string("a")).isEqualTo("\udc80");
    assertThat(YamlReader.parse("f", text, new Problems()).get(0).string("a")).isEqualTo("\udc80");
  }

  private Path write(String text) throws IOException {
    return Files.writeString(directory.resolve("class.yaml"), text);
  }
}
