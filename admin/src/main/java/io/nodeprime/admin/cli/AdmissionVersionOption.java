package io.nodeprime.admin.cli;

import java.util.Locale;
import picocli.CommandLine.Option;

/** The {@code --admission-version} option. */
final class AdmissionVersionOption {
  enum AdmissionVersion {
    V1BETA1,
    V1
  }

  @Option(
      names = "--admission-version",
      paramLabel = "VERSION",
      description =
          "The version at which the cluster serves MutatingAdmissionPolicy: v1beta1 (the default) or v1, as from Kubernetes 1.36.")
  AdmissionVersion version = AdmissionVersion.V1BETA1;

  String text() {
    return version.name().toLowerCase(Locale.ROOT);
  }
}
