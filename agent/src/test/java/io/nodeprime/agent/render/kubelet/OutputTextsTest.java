package io.nodeprime.agent.render.kubelet;

import static org.assertj.core.api.Assertions.assertThat;

import io.nodeprime.agent.render.kubelet.OutputFiles.OutputTexts;
import io.nodeprime.host.AtomicFiles;
import io.nodeprime.host.Root;
import io.nodeprime.source.Reading;
import io.nodeprime.template.Templates;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OutputTextsTest {
  private static final List<String> PIECES =
      List.of("a", "--v=2", "", " ", "${x}", "<#if>", "\\\"", "é", "k: |\n  two\n  lines", "&<");

  @TempDir Path directory;
  private final Random random = new Random(1);

  @Test
  void anUnchangedCopyOfEachTemplateWritesWhatRenderWritesWithoutOne() throws IOException {
    Root root = new Root(directory);
    for (String name : List.of(OutputTexts.ENV_TEMPLATE, OutputTexts.CONFIG_TEMPLATE)) {
      AtomicFiles.write(
          root.resolve(Templates.OVERRIDES + "/" + name),
          Files.readString(Reading.CHECKOUT.resolve("templates/" + name)) + "# copy");
    }
    OutputTexts own = new OutputTexts("gpu", Templates.builtIn());
    OutputTexts copied = new OutputTexts("gpu", new Templates(root));

    for (int i = 0; i < 200; i++) {
      List<String> arguments = texts();
      List<String> taints = texts();
      Map<String, String> entries = new TreeMap<>();
      texts().forEach(key -> entries.put(key, piece()));

      assertThat(copied.environment("ARGS", arguments, entries, taints))
          .isEqualTo(own.environment("ARGS", arguments, entries, taints) + "# copy");
      assertThat(copied.config(entries)).isEqualTo(own.config(entries) + "# copy");
    }
  }

  private List<String> texts() {
    return Stream.generate(() -> piece() + piece()).limit(random.nextInt(4)).toList();
  }

  private String piece() {
    return PIECES.get(random.nextInt(PIECES.size()));
  }
}
