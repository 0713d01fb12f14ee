package io.nodeprime.e2e.kubelet;

import static org.assertj.core.api.Assertions.assertThat;

import io.nodeprime.e2e.harness.Outcome;
import io.nodeprime.e2e.harness.Tools;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What the real kubelet makes of some arguments. An impossible port stops it once it has read its
 * flags and configuration, before it touches the machine.
 */
record RealKubelet(String log) {
  static RealKubelet given(List<String> arguments) {
    List<Object> command = new ArrayList<>(List.of(Tools.path("kubelet")));
    command.addAll(arguments);
    command.addAll(List.of("--v=1", "--port=-1"));
    Outcome outcome = Outcome.of(command);
    assertThat(outcome.status()).isEqualTo(1);
    return new RealKubelet(outcome.err());
  }

  /** Whether it got as far as the port. */
  boolean accepted() {
    return log.contains("port (--port) -1 must be between");
  }

  /** The value that it ended up with for a flag, if it accepted them all. */
  Optional<String> flag(String name) {
    Matcher line = Pattern.compile("(?m)FLAG: --" + name + "=\"(.*)\"$").matcher(log);
    return line.find() ? Optional.of(line.group(1)) : Optional.empty();
  }

  /** The entries of a flag that holds a list. */
  List<String> entries(String name) {
    return Arrays.stream(flag(name).orElseThrow().split(",", -1))
        .filter(e -> !e.isEmpty())
        .toList();
  }
}
