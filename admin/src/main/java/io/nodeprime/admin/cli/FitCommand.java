package io.nodeprime.admin.cli;

import io.nodeprime.admin.cli.SharedOptions.ManifestOption;
import io.nodeprime.admin.fit.FitFields;
import io.nodeprime.admin.fit.FitReport;
import io.nodeprime.admin.fit.FitReport.TargetCluster;
import io.nodeprime.admin.fit.FitText;
import io.nodeprime.admin.scheduling.Admission;
import io.nodeprime.admin.scheduling.Admission.Plugin;
import io.nodeprime.admin.scheduling.ClassNode;
import io.nodeprime.admin.scheduling.ClassNode.NodeFact;
import io.nodeprime.admin.scheduling.Exclusions;
import io.nodeprime.cli.ClassOptions;
import io.nodeprime.cli.Exit;
import io.nodeprime.cli.OutputOption;
import io.nodeprime.cli.Usage;
import io.nodeprime.model.MachineClass;
import io.nodeprime.problem.Spelling;
import io.nodeprime.problem.Wording;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
    description = "Say whether workloads can land on each class, and why not.",
    footer =
        "%nExits with 1 on a deadlock, or if a workload fits no class. With --against, exits with 1"
            + " on a deadlock, or if the change evicts or strands a workload.")
final class FitCommand implements Callable<Integer> {
  @Spec CommandSpec spec;
  @Mixin ClassOptions classes;
  @Mixin ManifestOption manifests;

  @Option(
      names = "--against",
      paramLabel = "FILE",
      description = "The classes in use now, as for -c. Lists what the change evicts or strands.")
  List<Path> against = new ArrayList<>();

  @Option(
      names = "--label",
      paramLabel = "[CLASS:]KEY=VALUE",
      description =
          "A label that nodes get at run time. KEY- says that they lack it, KEY alone that they may have it.")
  List<String> labels = new ArrayList<>();

  @Option(
      names = "--taint",
      paramLabel = "[CLASS:]TAINT",
      description = "A taint that nodes get at run time, as key=value:Effect.")
  List<String> taints = new ArrayList<>();

  @Option(
      names = "--dedicated",
      paramLabel = "CLASS",
      description = "Look for noisy neighbours on this class even though it has no taint.")
  List<String> dedicated = new ArrayList<>();

  @Mixin AdmissionOptions admissionOptions;

  @Option(
      names = "--ignore",
      paramLabel = "[KIND/][NAMESPACE/]NAME",
      description =
          "Leave out a workload that is meant for elsewhere, and its pods. * matches any text. The annotation "
              + Exclusions.ANNOTATION
              + "=ignore does the same.")
  List<String> ignored = new ArrayList<>();

  @Option(
      names = "--exclude",
      paramLabel = "PATH",
      description = "Leave out a file or directory in a tree given to -f. * matches any text.")
  List<String> excluded = new ArrayList<>();

  @Option(
      names = "--strict",
      description = "Fail on every finding, and unless each workload is checked and sure to fit.")
  boolean strict;

  @Option(
      names = "--require-gates",
      description =
          "Fail unless the manifests have the DaemonSet of each daemonSet, csiDriver and draDriver gate.")
  boolean requireGates;

  @Option(names = "--all", description = "Print every finding and verdict, however many.")
  boolean all;

  @Mixin OutputOption output;

  @Override
  public Integer call() {
    if (manifests.paths.isEmpty()) {
      throw Usage.error(spec, "name the workloads with -f FILE, -f DIR or -f -");
    }
    manifests.requireStdinOnce(spec, List.of(classes.given, against));
    List<NodeFact> facts = facts();
    Admission admission = admissionOptions.admission(spec);
    PrintWriter err = spec.commandLine().getErr();
    List<MachineClass> current = classes.all(err).list();
    List<MachineClass> old = against.isEmpty() ? List.of() : classes.over(against).all(err).list();
    requireKnown(facts, Stream.concat(current.stream(), old.stream()).toList());
    TargetCluster cluster =
        new TargetCluster(
            current.stream().map(one -> ClassNode.released(one, facts)).toList(),
            old.stream().map(one -> ClassNode.released(one, facts)).toList(),
            Set.copyOf(dedicated),
            admission);
    try {
      return answer(cluster, err);
    } catch (OutOfMemoryError full) {
      // All that filled the memory was held by the call above, and is free again.
      err.println(
          "nodeprime: these workloads and classes do not fit in %d MiB of memory; check some namespaces at a time, or give it more, as with NODEPRIME_JAVA_OPTS=-Xmx4g"
              .formatted(Runtime.getRuntime().maxMemory() >> 20));
      return Exit.BAD_INPUT;
    }
  }

  private int answer(TargetCluster cluster, PrintWriter err) {
    Exclusions exclusions = Exclusions.of(ignored, excluded);
    FitReport report =
        new FitReport(cluster, manifests.read(exclusions, err), exclusions, requireGates);
    exclusions.unused().forEach(err::println);
    PrintWriter out = spec.commandLine().getOut();
    if (output.isJson()) {
      FitFields.print(report, out);
    } else {
      new FitText(report, all, out).print();
    }
    return report.passes(strict) ? Exit.DONE : Exit.FAILED;
  }

  private List<NodeFact> facts() {
    List<NodeFact> facts = new ArrayList<>();
    if (classes.instanceData != null) {
      facts.add(NodeFact.instanceData());
    }
    labels.forEach(text -> facts.add(Usage.parse(spec, "--label", text, NodeFact::label)));
    taints.forEach(text -> facts.add(Usage.parse(spec, "--taint", text, NodeFact::taint)));
    return facts;
  }

  /** A misspelt class would make its option do nothing. */
  private void requireKnown(List<NodeFact> facts, List<MachineClass> given) {
    List<String> known = given.stream().map(MachineClass::name).distinct().toList();
    List<String> named = new ArrayList<>(dedicated);
    facts.forEach(fact -> fact.className().ifPresent(named::add));
    named.removeAll(known);
    if (!named.isEmpty()) {
      throw Usage.error(
          spec,
          "there is no class %s; use one of: %s"
              .formatted(Wording.quote(named.get(0)), String.join(", ", known)));
    }
  }

  /** The options of {@code fit} that say what the cluster's API server adds to pods. */
  static final class AdmissionOptions {
    @Option(
        names = "--enable-admission-plugins",
        paramLabel = "PLUGIN",
        split = ",",
        description =
            "Plugins that the cluster runs. For ExtendedResourceToleration, fit cannot know.")
    List<String> enabled = new ArrayList<>();

    @Option(
        names = "--disable-admission-plugins",
        paramLabel = "PLUGIN",
        split = ",",
        description =
            "Plugins that it does not run: ExtendedResourceToleration, RuntimeClass or DefaultTolerationSeconds.")
    List<String> disabled = new ArrayList<>();

    @Option(
        names = "--default-toleration-seconds",
        paramLabel = "N",
        description =
            "How long pods tolerate a node that is not ready or unreachable. Default: 300.")
    long seconds = Admission.USUAL.defaultSeconds();

    Admission admission(CommandSpec spec) {
      for (String name : enabled) {
        if (disabled.contains(name)) {
          throw Usage.error(
              spec, Wording.quote(name) + " is both enabled and disabled; choose one");
        }
      }
      if (seconds < 0) {
        throw Usage.error(spec, "--default-toleration-seconds is negative; give 0 or more");
      }
      return new Admission(plugins(spec, enabled), plugins(spec, disabled), seconds);
    }

    private static Set<Plugin> plugins(CommandSpec spec, List<String> names) {
      List<String> known = Arrays.stream(Plugin.values()).map(Plugin::toString).toList();
      for (String name : names) {
        // Any other plugin changes no placement, so the API server's own list can be pasted.
        if (!known.contains(name) && Spelling.closest(name, known).isPresent()) {
          throw Usage.error(
              spec,
              "fit does not know the admission plugin %s; %s"
                  .formatted(Wording.quote(name), Spelling.fix(name, known)));
        }
      }
      return Arrays.stream(Plugin.values())
          .filter(one -> names.contains(one.toString()))
          .collect(Collectors.toSet());
    }
  }
}
