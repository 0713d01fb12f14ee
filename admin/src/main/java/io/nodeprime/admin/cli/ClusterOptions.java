package io.nodeprime.admin.cli;

import io.nodeprime.admin.cluster.AdminLogin;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of the commands that reach a cluster from outside. */
final class ClusterOptions {
  @Option(
      names = "--kubeconfig",
      paramLabel = "FILE",
      description = "Default: KUBECONFIG, else ~/.kube/config.")
  @Nullable Path kubeconfig;

  @Option(
      names = "--context",
      paramLabel = "NAME",
      description = "Default: the kubeconfig's current one.")
  @Nullable String context;

  AdminLogin login() {
    return new AdminLogin(
        Optional.ofNullable(kubeconfig), Optional.ofNullable(context), System.getenv());
  }
}
