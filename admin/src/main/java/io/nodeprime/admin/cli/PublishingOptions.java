package io.nodeprime.admin.cli;

import io.nodeprime.admin.manifests.ClassRisks;
import io.nodeprime.admin.manifests.GateRisks;
import io.nodeprime.cli.Usage;
import io.nodeprime.model.MachineClass;
import io.nodeprime.model.Sync;
import io.nodeprime.problem.Problems;
import java.io.PrintWriter;
import java.util.List;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** What {@code manifests} and {@code publish} both check before a class goes to a cluster. */
final class PublishingOptions {
  @Option(
      names = "--allow-node-restriction-labels",
      description =
          "Publish node-restriction.kubernetes.io labels, although a node picks its own class and so could gain them.")
  boolean allowNodeRestrictionLabels;

  @Spec(Spec.Target.MIXEE)
  CommandSpec spec;

  /** Prints the warnings, and throws a BadInputException for errors. */
  void check(List<MachineClass> classes, boolean withPolicies, PrintWriter err) {
    if (classes.isEmpty()) {
      throw Usage.error(
          spec, "these files have only abstract classes; give the classes that extend them too");
    }
    Problems risks = new Problems();
    risks.addAll(ClassRisks.claims(classes, allowNodeRestrictionLabels));
    risks.addAll(withPolicies ? ClassRisks.tooLarge(classes) : List.of());
    risks.addAll(ClassRisks.nameless(classes));
    risks.addAll(GateRisks.of(classes));
    risks.report(err);
    classes.stream()
        .filter(each -> each.sync() != Sync.ALWAYS)
        .forEach(each -> err.println(ClassRisks.untilReady(each.name(), each.sync())));
  }
}
