package io.nodeprime.admin.cli;

import io.nodeprime.cli.Exit;
import io.nodeprime.source.spec.Schema;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

@Command(description = "Print the JSON Schema of a class, for editors.")
final class SchemaCommand implements Callable<Integer> {
  @Spec CommandSpec spec;

  @Override
  public Integer call() {
    spec.commandLine().getOut().println(Schema.json());
    return Exit.DONE;
  }
}
