package io.nodeprime.cli;

import io.nodeprime.host.Root;
import io.nodeprime.kubelet.Plan;
import io.nodeprime.kubelet.PlanReport;
import io.nodeprime.kubelet.Planner;
import io.nodeprime.machineclass.MachineClass;
import io.nodeprime.machineclass.Problem;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
    name = "render",
    description = "Write the kubelet's flags and configuration, merged with the host's own.")
final class RenderCommand implements Callable<Integer> {
  @Spec CommandSpec spec;
  @Mixin ClassOptions classes;
  @Mixin RootOption rootOption;
  @Mixin KubeletOptions kubelet;

  @Option(names = "--dry-run", description = "Print the plan and write nothing.")
  boolean dryRun;

  @Option(
      names = {"-o", "--output"},
      paramLabel = "FORMAT",
      description = "text or json. The JSON holds every argument, secrets included.")
  Output output = Output.TEXT;

  @Override
  public Integer call() throws IOException {
    PrintWriter out = spec.commandLine().getOut();
    PrintWriter err = spec.commandLine().getErr();
    Root root = rootOption.root();
    MachineClass machineClass = classes.forMachine(root, err);
    Plan plan = Planner.plan(kubelet.host(root), machineClass);
    boolean failed = false;
    for (Problem problem : plan.problems(dryRun)) {
      err.println(problem);
      failed |= problem.isError();
    }
    if (!dryRun) {
      if (failed) {
        return Exit.FAILED;
      }
      plan.write();
    }
    if (output == Output.JSON) {
      out.println(PlanReport.json(plan));
    } else {
      out.print(dryRun ? PlanReport.text(plan) : PlanReport.summary(plan) + "\n");
    }
    return failed ? Exit.FAILED : Exit.DONE;
  }
}
