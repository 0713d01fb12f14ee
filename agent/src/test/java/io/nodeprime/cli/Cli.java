package io.nodeprime.cli;

import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Arrays;

/** The outcome of one command line, run in this JVM. */
public record Cli(int status, String out, String err) {
  /** The top of the source tree, for the examples and units that tests read. */
  public static final Path CHECKOUT = Path.of(System.getProperty("nodeprime.checkout"));

  public static Cli run(Object... args) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    int status =
        Main.execute(out, err, Arrays.stream(args).map(String::valueOf).toArray(String[]::new));
    return new Cli(
        status, out.toString(StandardCharsets.UTF_8), err.toString(StandardCharsets.UTF_8));
  }
}
