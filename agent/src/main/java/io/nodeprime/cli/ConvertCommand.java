package io.nodeprime.cli;

import io.nodeprime.host.Root;
import io.nodeprime.machineclass.MachineClass;
import io.nodeprime.source.Catalogue;
import io.nodeprime.source.Conversion;
import io.nodeprime.source.Problems;
import java.io.PrintWriter;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

@Command(
    description = "Print another system's pool file as native classes, and say what was left out.")
final class ConvertCommand implements Callable<Integer> {
  @Spec CommandSpec spec;
  @Mixin ClassOptions classes;

  @Override
  public Integer call() {
    PrintWriter err = spec.commandLine().getErr();
    Problems problems = new Problems();
    Catalogue catalogue = classes.catalogue(Root.SYSTEM, problems);
    List<MachineClass> found = classes.read(catalogue, Root.SYSTEM);
    ClassOptions.report(problems, err);
    Conversion conversion = Conversion.of(catalogue, found);
    conversion.leftOut().forEach(err::println);
    spec.commandLine().getOut().print(conversion.yaml());
    return Exit.DONE;
  }
}
