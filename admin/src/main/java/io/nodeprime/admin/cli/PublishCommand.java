package io.nodeprime.admin.cli;

import io.nodeprime.admin.cli.SharedOptions.ClusterOptions;
import io.nodeprime.admin.cli.SharedOptions.ConsentOptions;
import io.nodeprime.admin.cli.SharedOptions.PublishingOptions;
import io.nodeprime.admin.manifests.Selectors;
import io.nodeprime.admin.publish.Pace;
import io.nodeprime.admin.publish.Pace.Amount;
import io.nodeprime.admin.publish.Progress;
import io.nodeprime.admin.publish.Publisher;
import io.nodeprime.cli.ClassOptions;
import io.nodeprime.cli.Exit;
import io.nodeprime.cli.OutputOption;
import io.nodeprime.cli.Usage;
import io.nodeprime.document.Json;
import io.nodeprime.host.Root;
import io.nodeprime.model.Durations;
import io.nodeprime.model.MachineClass;
import io.nodeprime.model.Names;
import io.nodeprime.problem.Wording;
import io.nodeprime.template.Templates;
import java.io.IOException;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
    description =
        "Show what a class would change in a cluster, install what is missing, and roll it out in waves.",
    footer =
        "%nIt can be stopped at any point, and goes on when run again. Exits with 1 if it has to halt.")
final class PublishCommand implements Callable<Integer> {
  @Spec CommandSpec spec;
  @Mixin ClassOptions classes;
  @Mixin PublishingOptions publishing;
  @Mixin ClusterOptions cluster;
  @Mixin ConsentOptions consent;
  @Mixin OutputOption output;

  @Option(names = "--undo", description = "Take the class of --class back to its revision before.")
  boolean undo;

  @Option(
      names = "--to",
      paramLabel = "N|N%",
      description = "Stop once this many nodes are on the revision: a canary.")
  @Nullable String to;

  @Option(
      names = "--wave",
      paramLabel = "N|N%",
      description = "The most nodes to change at a time. Default: one, and then 10%%.")
  @Nullable String wave;

  @Option(
      names = "--pause",
      paramLabel = "DURATION",
      description =
          "How long to wait between waves. Default: only after the canary, until harm would have shown.")
  @Nullable String pause;

  @Option(
      names = "--timeout",
      paramLabel = "DURATION",
      description = "How long a node may take to follow. Default: 1m.")
  String timeout = "1m";

  @Option(
      names = "--recovery",
      paramLabel = "DURATION",
      description = "How long to wait for a PodDisruptionBudget to have room. Default: 10m.")
  String recovery = "10m";

  @Option(
      names = "--skip",
      paramLabel = "NODE",
      split = ",",
      description = "Do not wait for this node.")
  List<String> skipped = new ArrayList<>();

  @Override
  public Integer call() throws IOException {
    Pace pace =
        new Pace(
            amount("--to", to),
            amount("--wave", wave),
            Optional.ofNullable(pause).map(text -> duration("--pause", text)),
            duration("--timeout", timeout),
            duration("--recovery", recovery),
            Set.copyOf(skipped));
    if (pace.wave().filter(size -> size.number() == 0).isPresent()) {
      throw Usage.error(spec, "--wave: a wave of no nodes would never end; give 1 or more");
    }
    String undone = Objects.toString(classes.name, "");
    if (undo && (Names.classNameProblem(undone).isPresent() || !classes.given.isEmpty())) {
      throw Usage.error(
          spec, "--undo goes by what the cluster holds; give it --class NAME, and no -c");
    }
    if (!undo && classes.given.isEmpty()) {
      throw Usage.error(spec, "name the class files with -c");
    }
    PrintWriter out = spec.commandLine().getOut();
    PrintWriter err = spec.commandLine().getErr();
    List<MachineClass> wanted = undo ? List.of() : classes.all(err).list();
    if (!undo) {
      publishing.check(wanted, true, err);
      Selectors.requireApart(wanted);
    }
    return cluster
        .login()
        .run(
            "the rights that publish needs are in nodeprime's examples/publisher-role.yaml",
            client -> {
              // With -o json, standard output holds nothing else.
              Progress progress = ConsentOptions.progress(output.isJson() ? err : out);
              Publisher publisher =
                  new Publisher(client, new Templates(Root.SYSTEM), pace, progress, err);
              if (undo) {
                publisher.planUndo(undone);
              }
              for (MachineClass each : wanted) {
                publisher.plan(each);
              }
              publish(publisher, progress);
              return Exit.DONE;
            });
  }

  private void publish(Publisher publisher, Progress progress)
      throws IOException, InterruptedException {
    List<String> dangers = publisher.preview();
    String result = "refused";
    try {
      if (consent.mayWrite(dangers, progress)) {
        result = "halted";
        publisher.run(consent.yes || !dangers.isEmpty());
      }
      result = consent.dryRun ? "dryRun" : "done";
    } finally {
      if (output.isJson()) {
        spec.commandLine().getOut().println(Json.pretty(publisher.fields().and("result", result)));
      }
    }
  }

  private Optional<Amount> amount(String option, @Nullable String text) {
    return Optional.ofNullable(text).map(given -> Usage.parse(spec, option, given, Amount::parse));
  }

  private Duration duration(String option, String text) {
    String problem = Wording.quote(text) + " is not a duration; write it as in 30s or 5m";
    return Durations.parse(text).orElseThrow(() -> Usage.error(spec, option + ": " + problem));
  }
}
