package io.nodeprime.admin.userdata;

import static org.assertj.core.api.Assertions.assertThat;

import io.nodeprime.cli.Cli;
import io.nodeprime.document.Value;
import io.nodeprime.document.Value.Sequence;
import io.nodeprime.document.YamlReader;
import io.nodeprime.source.Reading;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CloudInitExamplesTest {
  private static final Path EXAMPLES = Reading.CHECKOUT.resolve("cloud-init");

  @Test
  void theKubeadmExampleIsWhatUserdataWritesForItsClass() {
    Path example = EXAMPLES.resolve("kubeadm.yaml");

    Cli result = Cli.run("userdata", "-c", EXAMPLES.resolve("classes"), "--merge", example);

    assertThat(example).hasContent(result.out());
  }

  @Test
  void theClusterApiExampleHasTheEntriesThatUserdataWritesForItsClass(@TempDir Path scratch)
      throws IOException {
    Path example = EXAMPLES.resolve("cluster-api.yaml");
    Value first = YamlReader.read(example).get(0).list("spec", "template", "spec", "files").get(0);
    Path source = Files.writeString(scratch.resolve("c.yaml"), first.string("content"));

    Cli result = Cli.run("userdata", "-c", source, "--cluster-api");

    assertThat(result.out()).startsWith("- path: /etc/nodeprime/class.yaml");
    assertThat(example).content().contains("files:\n" + result.out().indent(8));
  }

  @ParameterizedTest
  @CsvSource({
    "cluster-api.yaml, spec.template.spec.files",
    "mcm.yaml, stringData.userData",
    "karpenter.yaml, spec.userData"
  })
  void theClassInsideEachExampleIsValid(String example, String field, @TempDir Path scratch)
      throws IOException {
    List<Value> documents = YamlReader.read(EXAMPLES.resolve(example));
    Value found = documents.get(documents.size() - 1).at(field.split("\\.", -1));
    Value files =
        found instanceof Sequence
            ? found
            : YamlReader.parse(example, found.textAt().orElseThrow()).get(0).at("write_files");
    Value file = ((Sequence) files).items().get(0);
    assertThat(file.textAt("path")).contains("/etc/nodeprime/class.yaml");
    Path written =
        Files.writeString(scratch.resolve("c.yaml"), file.textAt("content").orElseThrow());

    Cli result = Cli.run("validate", "--strict", "-c", written);

    assertThat(result.out()).as(result.err()).startsWith("class gpu is valid");
  }
}
