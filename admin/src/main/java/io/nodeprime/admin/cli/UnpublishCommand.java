package io.nodeprime.admin.cli;

import io.nodeprime.admin.cli.SharedOptions.ClusterOptions;
import io.nodeprime.admin.cli.SharedOptions.ConsentOptions;
import io.nodeprime.admin.publish.Progress;
import io.nodeprime.admin.publish.Unpublisher;
import io.nodeprime.cli.Exit;
import io.nodeprime.cli.Usage;
import io.nodeprime.host.Root;
import io.nodeprime.model.Names;
import io.nodeprime.template.Templates;
import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
    description = {
      "Take a class, or all of nodeprime, out of a cluster and off its Nodes.",
      "Stop the agents on those machines first. The agent's pods may run on."
    })
final class UnpublishCommand implements Callable<Integer> {
  @Spec CommandSpec spec;
  @Mixin ClusterOptions cluster;
  @Mixin ConsentOptions consent;

  @Option(names = "--class", paramLabel = "NAME", description = "The class to remove.")
  @Nullable String name;

  @Option(names = "--all", description = "Remove every class, and what they share.")
  boolean all;

  @Option(
      names = "--drop-taints",
      description =
          "Take the classes' permanent taints off the Nodes too, and not only the startup taint.")
  boolean dropTaints;

  @Override
  public Integer call() throws IOException {
    if (all == (name != null)) {
      throw Usage.error(spec, "give either --class NAME or --all");
    }
    Optional<String> only = Optional.ofNullable(name);
    Optional<String> problem = only.flatMap(Names::classNameProblem);
    if (problem.isPresent()) {
      throw Usage.error(spec, "--class: " + problem.get());
    }
    return cluster
        .login()
        .run(
            "unpublish needs an administrator of the cluster",
            client -> {
              Progress progress = ConsentOptions.progress(spec.commandLine().getOut());
              Unpublisher unpublisher =
                  new Unpublisher(client, new Templates(Root.SYSTEM), only, dropTaints, progress);
              if (consent.mayWrite(unpublisher.preview(), progress)) {
                unpublisher.run();
              }

              return Exit.DONE;
            });
  }
}
