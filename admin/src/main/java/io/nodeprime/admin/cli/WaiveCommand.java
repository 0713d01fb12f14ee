package io.nodeprime.admin.cli;

import io.nodeprime.admin.cli.SharedOptions.ClusterOptions;
import io.nodeprime.admin.cluster.AdminLogin.Destination;
import io.nodeprime.admin.waive.ClassWaivers;
import io.nodeprime.admin.waive.NodeWaivers;
import io.nodeprime.admin.waive.WaiverOrder;
import io.nodeprime.cli.Exit;
import io.nodeprime.cli.Usage;
import io.nodeprime.model.Durations;
import io.nodeprime.model.Names;
import io.nodeprime.model.Waiver;
import io.nodeprime.problem.Wording;
import io.nodeprime.source.pool.Pools;
import java.io.IOException;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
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
    description = "Do without gates for a while, to get capacity back. It never asks.",
    footer =
        "%nA waived gate does not hold, taint or power off a node. Labels, taints and gates with"
            + " waivable: false are never waived. With --node, exits with 1 if a node stays closed.")
final class WaiveCommand implements Callable<Integer> {
  private static final Duration FOR_A_NODE = Duration.ofHours(2);
  private static final Duration LONGEST = Duration.ofDays(30);

  @Spec CommandSpec spec;
  @Mixin ClusterOptions cluster;

  @Option(
      names = "--class",
      paramLabel = "NAME",
      description = "For the present and future nodes of this class.")
  @Nullable String name;

  @Option(
      names = "--node",
      paramLabel = "NAME",
      split = ",",
      description = "For this node, and open it now, even if its agent is dead.")
  List<String> nodes = new ArrayList<>();

  @Option(
      names = "--gate",
      paramLabel = "NAME",
      description =
          "Only this gate, as 'nodes' names it, or just what it checks. Default: all but Ready.")
  @Nullable String gate;

  @Option(
      names = "--for",
      paramLabel = "DURATION",
      description = "How long, such as 90m. With --node the default is 2h.")
  @Nullable String length;

  @Option(
      names = "--end",
      description = "End the waivers now; with --gate, only those of that gate.")
  boolean end;

  @Option(
      names = "--reason",
      paramLabel = "TEXT",
      description = "Why, for the Nodes and 'nodes' to show.")
  String reason = "";

  @Option(names = "--dry-run", description = "Show what would happen, and write nothing.")
  boolean dryRun;

  @Override
  public Integer call() throws IOException {
    if (nodes.isEmpty() == (name == null)) {
      throw Usage.error(spec, "give either --class NAME or --node NAME");
    }
    Optional<String> className = Optional.ofNullable(name).map(Pools::className);
    Optional<String> problem = className.flatMap(Names::classNameProblem);
    if (problem.isPresent()) {
      throw Usage.error(spec, "--class: " + problem.get());
    }
    WaiverOrder order =
        new WaiverOrder(
            Optional.ofNullable(gate).map(word -> text("--gate", word)),
            length(),
            text("--reason", reason),
            dryRun,
            login());
    PrintWriter out = spec.commandLine().getOut();
    return cluster
        .login()
        .run(
            "the rights that waive needs are in nodeprime's examples/waiver-role.yaml",
            client -> {
              out.println("cluster: " + Destination.of(client));
              boolean open = true;
              if (className.isPresent()) {
                new ClassWaivers(client, className.get(), order, out).run();
              } else {
                open = new NodeWaivers(client, order, out).run(new LinkedHashSet<>(nodes));
              }
              if (dryRun) {
                out.println("dry run: nothing was written");
              }
              return open ? Exit.DONE : Exit.FAILED;
            });
  }

  private Optional<Duration> length() {
    if (end && length != null) {
      throw Usage.error(spec, "give either --for or --end");
    }
    if (length == null) {
      if (!end && name != null) {
        throw Usage.error(spec, "say how long, as with --for 2h, or give --end");
      }
      return end ? Optional.empty() : Optional.of(FOR_A_NODE);
    }
    Optional<Duration> parsed =
        Durations.parse(length)
            .filter(time -> time.toSeconds() > 0 && time.compareTo(LONGEST) <= 0);
    if (parsed.isEmpty()) {
      throw Usage.error(
          spec,
          "--for: %s is not a duration from 1s to %s; use one such as 90m or 48h"
              .formatted(Wording.quote(length), Durations.format(LONGEST)));
    }
    return parsed;
  }

  private String text(String option, String given) {
    if (given.length() > Waiver.LONGEST_TEXT) {
      throw Usage.error(
          spec, option + " is too long; shorten it to " + Waiver.LONGEST_TEXT + " characters");
    }
    return Wording.printable(given, Waiver.LONGEST_TEXT).strip();
  }

  private List<String> login() {
    List<String> words = new ArrayList<>();
    Optional.ofNullable(cluster.kubeconfig).ifPresent(file -> words.add("--kubeconfig=" + file));
    Optional.ofNullable(cluster.context).ifPresent(context -> words.add("--context=" + context));
    return words;
  }
}
