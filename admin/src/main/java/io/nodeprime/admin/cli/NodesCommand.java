package io.nodeprime.admin.cli;

import io.nodeprime.admin.cli.SharedOptions.ClusterOptions;
import io.nodeprime.admin.fleet.FleetJson;
import io.nodeprime.admin.fleet.FleetReader;
import io.nodeprime.admin.fleet.FleetReport;
import io.nodeprime.admin.fleet.FleetText;
import io.nodeprime.cli.Exit;
import io.nodeprime.cli.OutputOption;
import io.nodeprime.cli.Usage;
import io.nodeprime.cli.VariableOptions;
import io.nodeprime.model.MachineClass;
import io.nodeprime.model.Names;
import io.nodeprime.source.Classes;
import io.nodeprime.source.Sources;
import io.nodeprime.source.facts.Facts;
import io.nodeprime.source.pool.Pools;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
    description = "Show which nodes of a cluster are stuck and why, and which are behind.",
    footer = "%nIt only reads. With -c it also works on a cluster that has never seen nodeprime.")
final class NodesCommand implements Callable<Integer> {
  private static final String RIGHTS =
      "this needs the right to list nodes, and then warns of any other that it lacks";

  @Spec CommandSpec spec;
  @Mixin ClusterOptions cluster;
  @Mixin OutputOption output;
  @Mixin VariableOptions variables;

  @Option(
      names = {"-c", "--config"},
      paramLabel = "FILE",
      description =
          "Also match Nodes to the classes or pools in this file or directory, and name the pods"
              + " that their taints would have kept off. Repeat it to layer.")
  List<Path> given = new ArrayList<>();

  @Option(names = "--class", paramLabel = "NAME", description = "Show only this class.")
  @Nullable String name;

  @Option(
      names = "--check",
      description =
          "Exit with 1 unless there are nodes of a class, all are Released, every grant has its policy, and all of that could be read.")
  boolean check;

  @Override
  public Integer call() throws IOException {
    Optional<String> only = Optional.ofNullable(name).map(Pools::className);
    Optional<String> problem = only.flatMap(Names::classNameProblem);
    if (problem.isPresent()) {
      throw Usage.error(spec, "--class: " + problem.get());
    }
    PrintWriter out = spec.commandLine().getOut();
    PrintWriter err = spec.commandLine().getErr();
    // Every class is read even under --class, since a Node may fit another one better.
    List<MachineClass> files =
        given.isEmpty()
            ? List.of()
            : Classes.all(variables.read(Sources.of(given)), Optional.empty(), Facts.STAND_INS)
                .valid(err)
                .list();
    FleetReport report =
        cluster.login().run(RIGHTS, client -> FleetReader.read(client, files, only));
    if (output.isJson()) {
      out.println(FleetJson.text(report));
    } else {
      FleetText.of(report).forEach(out::println);
    }
    report.warnings().forEach(warning -> err.println("nodeprime: warning: " + warning));
    Optional<String> failure = check ? report.failure() : Optional.empty();
    failure.ifPresent(why -> err.println("nodeprime: " + why));
    return failure.isPresent() ? Exit.FAILED : Exit.DONE;
  }
}
