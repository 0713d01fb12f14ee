package io.nodeprime.admin.cli;

import io.nodeprime.admin.scheduling.Admission;
import io.nodeprime.admin.scheduling.Admission.Plugin;
import io.nodeprime.cli.Usage;
import io.nodeprime.problem.Spelling;
import io.nodeprime.problem.Wording;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;

/** The options of {@code fit} that say what the cluster's API server adds to pods. */
final class AdmissionOptions {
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
      description = "How long pods tolerate a node that is not ready or unreachable. Default: 300.")
  long seconds = Admission.USUAL.defaultSeconds();

  Admission admission(CommandSpec spec) {
    for (String name : enabled) {
      if (disabled.contains(name)) {
        throw Usage.error(spec, Wording.quote(name) + " is both enabled and disabled; choose one");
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
