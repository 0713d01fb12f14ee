package io.nodeprime.admin;

import static org.assertj.core.api.Assertions.assertThat;

import io.nodeprime.cli.Cli;
import io.nodeprime.source.Reading;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WaveExampleTest {
  private static final Path WAVE = Reading.CHECKOUT.resolve("examples/wave");
  private static final String OPTIONS =
      "--class wave-amd64 --select none -l app=wave-build --kind Job -n wave --name wave-build";

  @ParameterizedTest
  @CsvSource({"admission-policy, admission-policy.yaml", "kyverno, kyverno-policy.yaml"})
  void theShippedPoliciesAreWhatWorkloadPrints(String format, String file) {
    List<Object> args =
        new ArrayList<>(List.of("workload", "-c", WAVE.resolve("classes.yaml"), "--as", format));
    args.addAll(List.of(OPTIONS.split(" ", -1)));

    assertThat(WAVE.resolve(file)).hasContent(Cli.run(args.toArray()).out());
  }
}
