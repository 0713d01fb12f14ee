package io.nodeprime.admin.cli;

import io.nodeprime.admin.autoscaler.Autoscaler;
import io.nodeprime.admin.cli.SharedOptions.AdmissionVersionOption;
import io.nodeprime.admin.cli.SharedOptions.ManifestOption;
import io.nodeprime.admin.scheduling.Exclusions;
import io.nodeprime.admin.scheduling.Inventory;
import io.nodeprime.admin.scheduling.LabelSelector;
import io.nodeprime.admin.scheduling.WorkloadKind;
import io.nodeprime.admin.workload.Patches;
import io.nodeprime.admin.workload.PodRequirements;
import io.nodeprime.admin.workload.PodRequirements.Selection;
import io.nodeprime.admin.workload.WorkloadPolicy;
import io.nodeprime.cli.ClassOptions;
import io.nodeprime.cli.Exit;
import io.nodeprime.cli.Usage;
import io.nodeprime.document.YamlWriter;
import io.nodeprime.host.Root;
import io.nodeprime.model.MachineClass;
import io.nodeprime.model.Names;
import io.nodeprime.template.Templates;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(description = "Print the tolerations and the selector that put a pod on a class.")
final class WorkloadCommand implements Callable<Integer> {
  enum Format {
    SPEC,
    PATCH,
    KYVERNO,
    ADMISSION_POLICY;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
  }

  private static final int KYVERNO_NAME_LIMIT = 63;

  @Spec CommandSpec spec;
  @Mixin ClassOptions classes;
  @Mixin ManifestOption manifests;
  @Mixin AdmissionVersionOption admissionVersion;

  @Option(
      names = "--as",
      paramLabel = "FORMAT",
      description = {
        "spec: pod spec fields, or Helm values (the default).",
        "patch: for kubectl patch or Kustomize; needs -f, or --kind and --name.",
        "admission-policy, kyverno: adds them to the workloads that -l matches."
      })
  Format format = Format.SPEC;

  @Option(
      names = "--select",
      paramLabel = "HOW",
      description = "nodeSelector (the default), required or preferred node affinity, or none.")
  Selection selection = Selection.NODESELECTOR;

  @Option(
      names = "--toleration-seconds",
      paramLabel = "N",
      description = "Have the class's permanent NoExecute taints evict the pod after this long.")
  @Nullable Long seconds;

  @Option(
      names = "--bootstrap",
      description =
          "Tolerate the startup and initial taints too, for a DaemonSet that a gate awaits. Takes several classes.")
  boolean bootstrap;

  @Option(
      names = {"-l", "--selector"},
      paramLabel = "SELECTOR",
      description = "The labels of the workloads that a policy changes, as for kubectl.")
  @Nullable String selector;

  @Option(
      names = "--kind",
      paramLabel = "KIND",
      split = ",",
      description =
          "The kind of a patch, or the kinds that a policy changes (default: all but ReplicaSet and ReplicationController).")
  List<WorkloadKind> kinds = new ArrayList<>();

  @Option(
      names = "--name",
      paramLabel = "NAME",
      description =
          "The workload to patch, or the policy's name (default: nodeprime-workload-CLASS).")
  @Nullable String name;

  @Option(
      names = {"-n", "--namespace"},
      paramLabel = "NAMESPACE",
      split = ",",
      description = "The namespace of a patch, or those that a policy covers (default: all).")
  List<String> namespaces = new ArrayList<>();

  @Override
  public Integer call() throws IOException {
    checkOptions();
    PrintWriter err = spec.commandLine().getErr();
    List<MachineClass> targets = bootstrap ? classes.all(err).list() : List.of(classes.one(err));
    MachineClass target = targets.get(0);
    boolean selects = spec.commandLine().getParseResult().hasMatchedOption("--select");
    Selection how = targets.size() > 1 ? Selection.NONE : selection;
    refuseIf(
        selects && how != selection,
        "--select takes one class; choose it with --class, or leave --select out");
    OptionalLong limit = seconds == null ? OptionalLong.empty() : OptionalLong.of(seconds);
    PodRequirements requirements = PodRequirements.of(targets, how, bootstrap, limit);
    refuseIf(
        requirements.isEmpty() && format != Format.SPEC,
        "class " + target.name() + " has no taint, so --select none leaves nothing to add");
    String text =
        switch (format) {
          case SPEC -> YamlWriter.write(requirements.podSpec());
          case PATCH -> patches(requirements, targets, err);
          case KYVERNO -> policy(requirements, targets).forKyverno(new Templates(Root.SYSTEM));
          case ADMISSION_POLICY ->
              policy(requirements, targets)
                  .forApiServer(new Templates(Root.SYSTEM), admissionVersion.text());
        };
    if (limit.isPresent()
        && requirements.tolerations().stream().allMatch(one -> one.seconds().isEmpty())) {
      err.println("warning: --toleration-seconds does nothing: the class has no NoExecute taint");
    }
    if (how != Selection.NONE) {
      Autoscaler.selectorWarning(target).ifPresent(err::println);
    }
    if (bootstrap && !selects && how != Selection.NONE) {
      err.println(
          "warning: this confines the DaemonSet to the class "
              + target.name()
              + "; add --select none if it must run on other nodes too");
    }
    spec.commandLine().getOut().print(text);
    return Exit.DONE;
  }

  private void checkOptions() {
    boolean policy = format == Format.KYVERNO || format == Format.ADMISSION_POLICY;
    boolean named = name != null || !kinds.isEmpty() || !namespaces.isEmpty();
    boolean read = !manifests.paths.isEmpty();
    refuseIf(seconds != null && seconds < 0, "--toleration-seconds is negative; give 0 or more");
    refuseIf(selector != null && !policy, "-l needs --as admission-policy or --as kyverno");
    refuseIf(
        format != Format.ADMISSION_POLICY
            && spec.commandLine().getParseResult().hasMatchedOption("--admission-version"),
        "--admission-version needs --as admission-policy");
    refuseIf(read && format != Format.PATCH, "-f needs --as patch");
    refuseIf(
        named && format == Format.SPEC, "--kind, --name and -n need a patch or a policy in --as");
    refuseIf(named && read, "-f names the workloads; leave out --kind, --name and -n");
    refuseIf(
        policy && selection == Selection.REQUIRED,
        "a policy cannot add required affinity; --select nodeSelector has the same effect");
    manifests.requireStdinOnce(spec, List.of(classes.given));
    List<String> names = new ArrayList<>(namespaces);
    Optional.ofNullable(name).ifPresent(names::add);
    for (String text : names) {
      Names.objectNameProblem(text).ifPresent(problem -> refuseIf(true, problem));
    }
  }

  private String patches(
      PodRequirements requirements, List<MachineClass> targets, PrintWriter err) {
    if (!manifests.paths.isEmpty()) {
      Inventory inventory = manifests.read(Exclusions.none(), err);
      targets.forEach(one -> Patches.conflicts(requirements, one, inventory).forEach(err::println));
      return Patches.keeping(requirements, inventory).stream()
          .map(YamlWriter::write)
          .collect(Collectors.joining("---\n"));
    }
    if (name == null || kinds.size() != 1 || namespaces.size() > 1) {
      throw Usage.error(
          spec, "a patch needs -f, or else --name with one --kind and at most one namespace");
    }
    err.println(
        "warning: this patch replaces the lists that it names; to keep what they hold, use -f");
    return YamlWriter.write(
        Patches.patch(kinds.get(0), String.join("", namespaces), name, requirements.podSpec()));
  }

  private WorkloadPolicy policy(PodRequirements requirements, List<MachineClass> targets) {
    if (selector == null) {
      throw Usage.error(spec, "say which workloads the policy changes, as in -l app=wave-build");
    }
    refuseIf(name == null && targets.size() > 1, "a policy for several classes needs a --name");
    String policyName = name == null ? "nodeprime-workload-" + targets.get(0).name() : name;
    refuseIf(
        format == Format.KYVERNO && policyName.length() > KYVERNO_NAME_LIMIT,
        "Kyverno takes names of up to "
            + KYVERNO_NAME_LIMIT
            + " characters; give a shorter --name");
    return new WorkloadPolicy(
        policyName,
        requirements,
        Usage.parse(spec, "--selector", selector, LabelSelector::parse),
        kinds.isEmpty() ? WorkloadPolicy.USUAL_KINDS : kinds,
        namespaces);
  }

  private void refuseIf(boolean wrong, String message) {
    if (wrong) {
      throw Usage.error(spec, message);
    }
  }
}
