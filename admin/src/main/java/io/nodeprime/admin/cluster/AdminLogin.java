package io.nodeprime.admin.cluster;

import io.fabric8.kubernetes.api.model.NamedContext;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.nodeprime.host.Root;
import io.nodeprime.login.ApiException;
import io.nodeprime.login.Endpoint;
import io.nodeprime.login.Kubeconfig;
import io.nodeprime.problem.Wording;
import java.io.File;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Finds the cluster as kubectl does: {@code --kubeconfig}, else the files of KUBECONFIG, else
 * ~/.kube/config, else the pod's service account.
 */
public record AdminLogin(
    Optional<Path> kubeconfig, Optional<String> context, Map<String, String> environment) {
  /** What a command does with the cluster. */
  public interface Work<T> {
    T with(KubernetesClient client) throws IOException, InterruptedException;
  }

  private static final int REQUEST_MILLIS = 65_000;
  private static final int RETRIES = 5;

  /** Which cluster a client reaches. The context is empty for a pod's service account. */
  public record Destination(String server, String context) {
    public static Destination of(KubernetesClient client) {
      URL url = client.getMasterUrl();
      // This leaves out a user and password in the URL.
      String port = url.getPort() < 0 ? "" : ":" + url.getPort();
      return new Destination(
          url.getProtocol() + "://" + url.getHost() + port + url.getPath().replaceFirst("/+$", ""),
          client.getConfiguration().getCurrentContext().getName());
    }

    @Override
    public String toString() {
      return server + (context.isEmpty() ? "" : ", context " + Wording.printable(context, 200));
    }
  }

  /**
   * Does the work, and turns the client's failures into messages that hold no credential. A refusal
   * ends with {@code rights}, which says all that the command needs: the API server names only the
   * first right that is missing.
   */
  public <T> T run(String rights, Work<T> work) throws IOException {
    try {
      return run(rights, work, new Session(this));
    } catch (InterruptedException stopped) {
      throw new IOException("interrupted; run it again to go on", stopped);
    }
  }

  private static <T> T run(String rights, Work<T> work, Session session)
      throws IOException, InterruptedException {
    Config config = Config.empty();
    config.setMasterUrl(session.server() + "/");
    config.setRequestTimeout(REQUEST_MILLIS);
    config.setRequestRetryBackoffLimit(RETRIES);
    config.setUserAgent("nodeprime-admin");
    config.setCurrentContext(new NamedContext(null, session.context()));
    try (KubernetesClient client =
        new KubernetesClientBuilder().withConfig(config).withHttpClientFactory(session).build()) {
      return work.with(client);
    } catch (KubernetesClientException failure) {
      String advice = failure.getCode() == HttpURLConnection.HTTP_FORBIDDEN ? "; " + rights : "";
      throw new IOException(explain(failure, session.server()) + advice, failure);
    }
  }

  /** Reads the files as they are now. */
  Kubeconfig read(Optional<String> chosen) throws ApiException {
    if (kubeconfig.isPresent() && !Files.isReadable(kubeconfig.get())) {
      throw new ApiException(
          kubeconfig.get() + ": no such file, or it may not be read; check --kubeconfig");
    }
    List<Path> files = kubeconfig.map(List::of).orElseGet(this::defaults);
    if (!files.isEmpty()) {
      return new Kubeconfig(files, chosen, environment);
    }
    if (context.isEmpty() && environment.containsKey("KUBERNETES_SERVICE_HOST")) {
      return Kubeconfig.ofPod(environment, Root.SYSTEM);
    }
    throw new ApiException("there is no kubeconfig; name one with --kubeconfig or KUBECONFIG");
  }

  private List<Path> defaults() {
    String listed = environment.getOrDefault("KUBECONFIG", "");
    String home = environment.getOrDefault("HOME", System.getProperty("user.home"));
    return Stream.of(
            (listed.isEmpty() ? home + "/.kube/config" : listed).split(File.pathSeparator, -1))
        .map(Path::of)
        .filter(Files::isRegularFile)
        .toList();
  }

  private static String explain(KubernetesClientException failure, URI server) {
    if (failure.getStatus() != null && failure.getCode() > 0) {
      return "the API server answered "
          + failure.getCode()
          + ": "
          + failure.getStatus().getMessage();
    }
    Throwable root = failure;
    while (root.getCause() != null) {
      root = root.getCause();
    }
    if (root instanceof ApiException notRenewed) {
      return notRenewed.reason();
    }
    return Endpoint.unreachable(server, failure);
  }
}
