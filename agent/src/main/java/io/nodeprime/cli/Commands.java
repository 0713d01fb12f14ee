package io.nodeprime.cli;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Help;
import picocli.CommandLine.Model.UsageMessageSpec;

/** The subcommands, grouped by where they run, in the order that help lists them. */
final class Commands {
  private record Group(String heading, List<Class<?>> commands) {}

  private Commands() {}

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
  static Optional<String> missing(String... args) {
    return Stream.of(args)
        .filter(word -> !word.startsWith("-"))
        .findFirst()
        .filter(name -> AdminCommands.NAMES.contains(name) && AdminCommands.find().isEmpty());
  }

  /** Adds only the command that is asked for, since picocli inspects each one that it is given. */
  static void addTo(CommandLine line, String... args) {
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
