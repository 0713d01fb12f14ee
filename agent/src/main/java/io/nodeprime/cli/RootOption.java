package io.nodeprime.cli;

import io.nodeprime.host.Root;
import java.nio.file.Path;
import picocli.CommandLine.Option;

/** The {@code --root} option. */
final class RootOption {
  @Option(
      names = "--root",
      paramLabel = "DIR",
      description = "Use the machine's /etc, /run and /var paths under this directory.")
  Path directory = Root.SYSTEM.directory();

  Root root() {
    return new Root(directory);
  }
}
