package io.nodeprime.fuzz;

import static org.assertj.core.api.Assertions.assertThatCode;

import io.nodeprime.host.Directories;
import io.nodeprime.source.Reading;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Runs each target on its seeds and on what fuzzing has found, and on seeded mutations of those.
 */
class FuzzTest {
  private static final int MUTATIONS = 150;

  @TempDir Path scratch;

  @ParameterizedTest
  @ValueSource(strings = {"request", "published", "kubeconfig", "unit", "mime"})
  void noInputFailsExceptWithAMessage(String target) throws IOException {
    Path directory = Reading.CHECKOUT.resolve("admin/src/test/resources/fuzz/" + target);
    List<byte[]> inputs = new ArrayList<>();
    for (String name : Directories.names(directory)) {
      inputs.add(Files.readAllBytes(directory.resolve(name)));
    }
    Random random = new Random(1);
    for (int i = 0, seeds = inputs.size(); i < MUTATIONS; i++) {
      byte[] changed = inputs.get(random.nextInt(seeds)).clone();
      int length = 1 + random.nextInt(Math.min(8, changed.length));
      int room = changed.length - length + 1;
      System.arraycopy(changed, random.nextInt(room), changed, random.nextInt(room), length);
      inputs.add(changed);
    }

    for (byte[] input : inputs) {
      assertThatCode(() -> FuzzTargets.run(target, input, scratch))
          .as(new String(input, StandardCharsets.UTF_8))
          .doesNotThrowAnyException();
    }
  }
}
