package io.nodeprime.cli;

import java.util.List;
import java.util.Locale;
import picocli.CommandLine;
import picocli.CommandLine.Help;
import picocli.CommandLine.Model.UsageMessageSpec;

/** The subcommands, grouped by where they run, in the order that help lists them. */
final class Commands {
  private record Group(String heading, List<Class<?>> commands) {}

  private static final List<Group> GROUPS =
      List.of(
          new Group(
              "On your machine or in a pipeline, with files alone",
              List.of(
                  ValidateCommand.class,
                  ConvertCommand.class,
                  SchemaCommand.class,
                  UserdataCommand.class,
                  ManifestsCommand.class,
                  AutoscalerCommand.class,
                  WorkloadCommand.class,
                  FitCommand.class)),
          new Group(
              "On your machine or in a pipeline, with a cluster",
              List.of(PublishCommand.class, NodesCommand.class, UnpublishCommand.class)),
          new Group("On a node or its image", List.of(InstallCommand.class, StatusCommand.class)),
          new Group(
              "On a node, started by systemd", List.of(RenderCommand.class, RunCommand.class)));

  private Commands() {}

  /** Adds only the command that is asked for, since picocli inspects each one that it is given. */
  static void addTo(CommandLine line, String... args) {
    List<Class<?>> all = GROUPS.stream().flatMap(group -> group.commands().stream()).toList();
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
    for (String line : help.commandList().lines().toList()) {
      for (Group group : GROUPS) {
        if (line.startsWith("  " + nameOf(group.commands().get(0)) + " ")) {
          text.append('\n').append(group.heading()).append(":\n");
        }
      }
      text.append(line).append('\n');
    }
    return text.toString();
  }

  /** {@code FitCommand} is {@code fit}. */
  private static String nameOf(Class<?> command) {
    return command.getSimpleName().replace("Command", "").toLowerCase(Locale.ROOT);
  }
}
