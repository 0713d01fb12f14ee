package io.nodeprime.admin.cli;

import io.nodeprime.admin.publish.Progress;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;

/** The options of the commands that change a cluster: whether they may, and whether to ask. */
final class ConsentOptions {
  @Option(names = "--dry-run", description = "Show what would happen, and write nothing.")
  boolean dryRun;

  @Option(
      names = {"-y", "--yes"},
      description = "Do not ask before a step that may evict pods, or let them land.")
  boolean yes;

  Progress progress(CommandSpec spec) {
    return new Progress(
        spec.commandLine().getOut(),
        terminal().isPresent() && !"dumb".equals(System.getenv("TERM")));
  }

  /** Whether to go ahead. Throws an IOException if that takes a yes, and none is given. */
  boolean mayWrite(List<String> dangers, CommandSpec spec) throws IOException {
    String what = String.join("; ", dangers);
    if (dryRun) {
      spec.commandLine()
          .getOut()
          .println(
              "dry run: nothing was written"
                  + (dangers.isEmpty() || yes ? "" : ". A real run needs --yes: " + what));
      return false;
    }
    if (!dangers.isEmpty()
        && !yes
        && terminal()
            .map(console -> console.readLine("%s. Go on? [y/N] ", what))
            .filter(answer -> answer.strip().matches("(?i)y|yes"))
            .isEmpty()) {
      throw new IOException(what + ". Nothing was written; to go ahead, pass --yes");
    }
    return true;
  }

  /**
   * JDK 22 to 24 have a console even without a terminal. It then reads the end of its input, which
   * is no yes.
   */
  @SuppressWarnings("SystemConsoleNull")
  private static Optional<java.io.Console> terminal() {
    return Optional.ofNullable(System.console());
  }
}
