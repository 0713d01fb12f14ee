package io.nodeprime.cli;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class MainTest {
  @Test
  void withNoCommandItListsThem() {
    Cli result = Cli.run();

    assertThat(result.status()).isEqualTo(2);
    assertThat(result.err()).contains("validate", "render", "run", "fit");
  }

  @Test
  void aBareFileNameIsToldWhereItGoes() {
    assertThat(Cli.run("validate", "class.yaml").err()).contains("A class file goes after -c.");
  }

  @Test
  void anUnknownOptionIsBadUsageAndPointsToTheHelp() {
    Cli result = Cli.run("--nonsense");

    assertThat(result.status()).isEqualTo(2);
    assertThat(result.out()).isEmpty();
    assertThat(result.err()).contains("--nonsense", "See 'nodeprime --help'.");
  }
}
