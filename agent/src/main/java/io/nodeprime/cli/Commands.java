package io.nodeprime.cli;

import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Help;
import picocli.CommandLine.Model.UsageMessageSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.UnmatchedArgumentException;

/** The command line as picocli parses it. Help groups the subcommands by where they run. */
public final class Commands {
  private record Group(String heading, List<Class<?>> commands) {}

  private Commands() {}

  /** The model of every command, for the man pages and shell completion. */
  public static CommandLine commandLine() {
    CommandLine line = new CommandLine(new Main());
    addTo(line);
    return line;
  }

  /** Runs a line through picocli. */
  static int parseAndRun(Main main, PrintWriter out, PrintWriter err, String... args) {
    Optional<String> missing = missing(args);
    if (missing.isPresent()) {
      err.println(
          "nodeprime: a node does not have the command "
              + missing.get()
              + "; run it on your own machine, from "
              + AdminCommands.WHERE);
      return Exit.BAD_INPUT;
    }
    CommandLine line = new CommandLine(main);
    addTo(line, args);
    return line.setOut(out)
        .setErr(err)
        .setExpandAtFiles(false)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setParameterExceptionHandler((failure, unused) -> badUsage(failure, err))
        .setExecutionExceptionHandler((failure, command, parsed) -> main.failed(failure, err))
        .execute(args);
  }

  private static int badUsage(ParameterException failure, PrintWriter err) {
    err.println("nodeprime: " + failure.getMessage());
    CommandLine command = failure.getCommandLine();
    if (failure instanceof UnmatchedArgumentException unmatched) {
      if (!unmatched.isUnknownOption() && command.getCommandSpec().findOption('c') != null) {
        err.println("A class file goes after -c.");
      }
      unmatched.printSuggestions(err);
    } else if (command.getParent() == null) {
      command.usage(err);
      return Exit.BAD_INPUT;
    }
    err.println("See '" + command.getCommandSpec().qualifiedName() + " --help'.");
    return Exit.BAD_INPUT;
  }

  private static List<Group> groups() {
    Optional<AdminCommands> admin = AdminCommands.find();
    List<Class<?>> offline = new ArrayList<>(List.of(ValidateCommand.class));
    admin.ifPresent(found -> offline.addAll(found.offline()));
    List<Group> groups = new ArrayList<>();
    groups.add(new Group("On your machine or in a pipeline, with files alone", offline));
    admin.ifPresent(
        found ->
            groups.add(
                new Group("On your machine or in a pipeline, with a cluster", found.online())));
    groups.add(
        new Group("On a node or its image", List.of(InstallCommand.class, StatusCommand.class)));
    groups.add(
        new Group("On a node, started by systemd", List.of(RenderCommand.class, RunCommand.class)));
    return groups;
  }

  /** The admin command that this line asks for, if this is only a node's part of the program. */
  private static Optional<String> missing(String... args) {
    return Stream.of(args)
        .filter(word -> !word.startsWith("-"))
        .findFirst()
        .filter(name -> AdminCommands.NAMES.contains(name) && AdminCommands.find().isEmpty());
  }

  /** Adds only the command that is asked for, since picocli inspects each one that it is given. */
  private static void addTo(CommandLine line, String... args) {
    List<Class<?>> all = groups().stream().flatMap(group -> group.commands().stream()).toList();

    for (Class<?> command : all) {
      if (args.length > 0 && nameOf(command).equals(args[0])) {
        line.addSubcommand(args[0], command);
        return;
      }
    }
    all.forEach(command -> line.addSubcommand(nameOf(command), command));
    UsageMessageSpec usage = line.getCommandSpec().usageMessage();
    usage.sectionMap().remove(UsageMessageSpec.SECTION_KEY_COMMAND_LIST_HEADING);
    usage.sectionMap().put(UsageMessageSpec.SECTION_KEY_COMMAND_LIST, Commands::listing);
  }

  private static String listing(Help help) {
    StringBuilder text = new StringBuilder();
    List<Group> groups = groups();
    for (String line : help.commandList().lines().toList()) {
      for (Group group : groups) {
        if (line.startsWith("  " + nameOf(group.commands().get(0)) + " ")) {
          text.append('\n').append(group.heading()).append(":\n");
        }
      }
      text.append(line).append('\n');
    }
    if (AdminCommands.find().isEmpty()) {
      text.append(
          "\nThis is a node's part of nodeprime. The tarball and the jar have every command.\n");
    }
    return text.toString();
  }

  /** {@code FitCommand} is {@code fit}. */
  private static String nameOf(Class<?> command) {
    return command.getSimpleName().replace("Command", "").toLowerCase(Locale.ROOT);
  }
}
