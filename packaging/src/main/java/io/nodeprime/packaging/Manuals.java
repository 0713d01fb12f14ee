package io.nodeprime.packaging;

import io.nodeprime.cli.Commands;
import io.nodeprime.host.AtomicFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.stream.Collectors;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Help;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** Man pages and shell completion, from the model that also gives {@code --help}. */
final class Manuals {
  private static final String EXIT_STATUS =
      """
      .SH EXIT STATUS
      0 done; 1 failed, or the answer is no; 2 bad usage or a bad class;
      3 the deadline passed and the node is held.
      """;

  private Manuals() {}

  static void write(Path share) throws IOException {
    CommandLine top = Commands.commandLine();
    AtomicFiles.write(
        share.resolve("bash-completion/completions/nodeprime"),
        AutoComplete.bash("nodeprime", top));
    writePage(share, top);
    for (CommandLine command : top.getSubcommands().values()) {
      writePage(share, command);
    }
  }

  private static void writePage(Path share, CommandLine command) throws IOException {
    CommandSpec spec = command.getCommandSpec();
    String name = spec.qualifiedName("-");
    Help help = new Help(spec, Help.defaultColorScheme(Help.Ansi.OFF));
    StringBuilder page = new StringBuilder();
    page.append(".TH %s 1 \"\" \"%s\"\n.nh\n.ad l\n".formatted(name, spec.version()[0]));
    page.append(".SH NAME\n%s \\- %s".formatted(name, summary(spec)));
    page.append(".SH SYNOPSIS\n").append(roff(help.synopsis(0)));
    page.append(".SH DESCRIPTION\n")
        .append(paragraphs(String.join("%n", spec.usageMessage().description()).formatted()));
    if (!command.getSubcommands().isEmpty()) {
      page.append(".SH COMMANDS\n");
      for (CommandLine each : command.getSubcommands().values()) {
        page.append(".TP\n.BR %s (1)\n".formatted(each.getCommandSpec().qualifiedName("-")));
        page.append(summary(each.getCommandSpec()));
      }
    }
    page.append(".SH OPTIONS\n");
    for (OptionSpec option : spec.options()) {
      if (!option.hidden()) {
        String label = option.arity().max() == 0 ? "" : " " + option.paramLabel();
        page.append(".TP\n.B ").append(roff(String.join(", ", option.names()) + label));
        // Unlike a command's description, this one has been through String.format already.
        page.append(paragraphs(String.join("\n", option.description())));
      }
    }
    page.append(EXIT_STATUS);
    AtomicFiles.write(share.resolve("man/man1/" + name + ".1"), page.toString());
  }

  private static String summary(CommandSpec spec) {
    return roff(spec.usageMessage().description()[0].formatted());
  }

  private static String paragraphs(String description) {
    return description
        .lines()
        .filter(line -> !line.isBlank())
        .map(Manuals::roff)
        .collect(Collectors.joining(".sp\n"));
  }

  /** One line of text in which nothing is a request or an escape. */
  private static String roff(String text) {
    return "\\&"
        + text.strip()
            .replaceAll("\\s+", " ")
            .replace("\\", "\\e")
            .replace("-", "\\-")
            .replace("\"", "\\(dq")
        + "\n";
  }
}
