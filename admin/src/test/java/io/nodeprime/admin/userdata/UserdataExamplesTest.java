package io.nodeprime.admin.userdata;

import static org.assertj.core.api.Assertions.assertThat;

import io.nodeprime.cli.Cli;
import io.nodeprime.document.YamlReader;
import io.nodeprime.source.Reading;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The files of examples/platforms. The boot tests give the others to Ignition and OpenTofu. */
class UserdataExamplesTest extends UserdataFixture {
  private static final Path EXAMPLES = Reading.CHECKOUT.resolve("examples/platforms");

  @Test
  void karpentersUserDataIsWhatUserdataWritesForItsNodePool() {
    Path example = EXAMPLES.resolve("karpenter-al2023.yaml");

    assertThat(YamlReader.read(example).get(1).string("spec", "userData"))
        .isEqualTo(userdata("-c", example, "--mime"))
        .contains("taintGone: karpenter.sh/unregistered");
  }

  @Test
  void theK3sExampleIsWhatUserdataWritesForItsClass() {
    Path example = EXAMPLES.resolve("k3s.yaml");

    assertThat(example).hasContent(userdata("-c", GPU, "--merge", example));
  }

  @ParameterizedTest
  @CsvSource({"gardener.yaml, general", "gardener.yaml, gpu", "karpenter-al2023.yaml, gpu"})
  void theClassesAreValid(String example, String name) {
    Cli result = run("validate", "--strict", "-c", EXAMPLES.resolve(example), "--class", name);

    assertThat(result.out()).as(result.err()).startsWith("class " + name + " is valid");
  }
}
