package io.nodeprime.cli;

import picocli.CommandLine.Option;

/** The {@code -o} option. {@code render} declares its own, whose help warns of secrets. */
public final class OutputOption {
  @Option(
      names = {"-o", "--output"},
      paramLabel = "FORMAT",
      description = "text (the default) or json.")
  Output format = Output.TEXT;

  public boolean isJson() {
    return format == Output.JSON;
  }

  /** The values of {@code -o}. */
  enum Output {
    TEXT,
    JSON
  }
}
