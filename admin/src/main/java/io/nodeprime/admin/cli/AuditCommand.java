package io.nodeprime.admin.cli;

import io.nodeprime.admin.audit.Audit;
import io.nodeprime.admin.cli.SharedOptions.ClusterOptions;
import io.nodeprime.cli.Exit;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
    description =
        "Find the pods that came to a node before it was ready for them, and the gates that would have helped.",
    footer =
        "%nIt needs no file and nothing installed. It only lists nodes, pods, daemonsets and controllerrevisions.")
final class AuditCommand implements Callable<Integer> {
  private static final String RIGHTS =
      "audit needs the right to list nodes, pods, daemonsets.apps and controllerrevisions.apps, in all namespaces";

  enum Format {
    TEXT,
    JSON,
    YAML
  }

  @Spec CommandSpec spec;
  @Mixin ClusterOptions cluster;

  @Option(
      names = {"-o", "--output"},
      paramLabel = "FORMAT",
      description =
          "text (the default); json, with every pod; or yaml, a class for each pool to publish.")
  Format format = Format.TEXT;

  @Override
  public Integer call() throws IOException {
    Audit audit = cluster.login().run(RIGHTS, Audit::of);
    PrintWriter out = spec.commandLine().getOut();
    switch (format) {
      case TEXT -> audit.text().forEach(out::println);
      case JSON -> out.println(audit.json());
      case YAML -> out.print(audit.yaml());
    }
    audit
        .warnings()
        .forEach(warning -> spec.commandLine().getErr().println("nodeprime: warning: " + warning));
    return Exit.DONE;
  }
}
