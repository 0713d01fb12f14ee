package io.nodeprime.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.nodeprime.source.Reading;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class UnitCommandTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "render",
        "render --root /a",
        "render --root=/a=b",
        "run",
        "run --once",
        "run --root /a",
        "run --root=/a --once"
      })
  void aPlainLineGivesTheCommandThatPicocliWouldHaveMade(String line) {
    String[] args = line.split(" ", -1);
    Object parsed = Commands.commandLine().parseArgs(args).subcommand().commandSpec().userObject();

    assertThat(UnitCommand.ifPlain(args).orElseThrow())
        .hasSameClassAs(parsed)
        .usingRecursiveComparison()
        .ignoringFields("spec")
        .isEqualTo(parsed);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "status",
        "--once",
        "render --once",
        "render --root",
        "render --root relative",
        "render --root /a --dry-run",
        "run --root --once",
        "run --once --once",
        "run --help"
      })
  void anyOtherLineIsLeftToPicocli(String line) {
    assertThat(UnitCommand.ifPlain(line.isEmpty() ? new String[0] : line.split(" ", -1))).isEmpty();
  }

  @Test
  void theUnitsGivePlainLines() throws IOException {
    for (String unit : List.of("nodeprime.service", "kubelet.service.d/99-nodeprime.conf")) {
      assertThat(Files.readAllLines(Reading.CHECKOUT.resolve("systemd/" + unit)))
          .filteredOn(line -> line.contains("=/usr/bin/nodeprime "))
          .singleElement()
          .matches(
              line ->
                  UnitCommand.ifPlain(line.split("nodeprime ", 2)[1].split(" ", -1)).isPresent());
    }
  }
}
