package io.nodeprime.admin.cluster;

import io.fabric8.kubernetes.api.model.AuthInfo;
import io.fabric8.kubernetes.api.model.Context;
import io.fabric8.kubernetes.api.model.NamedAuthInfo;
import io.fabric8.kubernetes.api.model.NamedCluster;
import io.fabric8.kubernetes.api.model.NamedContext;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.internal.KubeConfigUtils;
import io.fabric8.kubernetes.client.jdkhttp.JdkHttpClientFactory;
import io.nodeprime.document.Json;
import io.nodeprime.host.Redaction;
import io.nodeprime.login.Proxies;
import io.nodeprime.problem.Wording;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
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

  /** Does the work, and turns the client's failures into messages that hold no credential. */
  public <T> T run(Work<T> work) throws IOException {
    Config config = config();
    config.setRequestTimeout(REQUEST_MILLIS);
    config.setRequestRetryBackoffLimit(RETRIES);
    config.setUserAgent("nodeprime-admin");
    config.setHttp2Disable(true);
    try (KubernetesClient client =
        new KubernetesClientBuilder()
            .withConfig(config)
            .withHttpClientFactory(new JdkHttpClientFactory())
            .build()) {
      return work.with(client);
    } catch (KubernetesClientException failure) {
      throw new IOException(explain(failure, config), failure);
    } catch (InterruptedException stopped) {
      throw new IOException("interrupted; run it again to go on", stopped);
    }
  }

  private Config config() throws IOException {
    List<Path> files = kubeconfig.map(List::of).orElseGet(this::defaults);
    if (files.isEmpty()
        && context.isEmpty()
        && environment.containsKey("KUBERNETES_SERVICE_HOST")) {
      return Config.autoConfigure(null);
    }
    if (files.isEmpty()) {
      throw new IOException("there is no kubeconfig; name one with --kubeconfig or KUBECONFIG");
    }
    List<io.fabric8.kubernetes.api.model.Config> parsed = new ArrayList<>();
    for (Path file : files) {
      parsed.add(parse(file));
    }
    String name =
        context
            .or(
                () ->
                    parsed.stream()
                        .map(each -> Objects.toString(each.getCurrentContext(), ""))
                        .filter(found -> !found.isEmpty())
                        .findFirst())
            .orElse("");
    // fabric8 would fall back on another context, and so on another cluster.
    List<String> known =
        parsed.stream()
            .flatMap(each -> each.getContexts().stream())
            .map(each -> each.getName())
            .distinct()
            .toList();
    if (!known.contains(name)) {
      throw new IOException(
          (name.isEmpty()
                  ? "the kubeconfig has no current context"
                  : "the kubeconfig has no context " + Wording.quote(name))
              + "; with --context, pick one of: "
              + String.join(", ", known));
    }
    String cluster =
        parsed.stream()
            .flatMap(each -> each.getContexts().stream())
            .filter(each -> name.equals(each.getName()))
            .findFirst()
            .map(NamedContext::getContext)
            .map(Context::getCluster)
            .orElse("");
    if (parsed.stream()
        .flatMap(each -> each.getClusters().stream())
        .filter(each -> cluster.equals(each.getName()))
        .findFirst()
        .map(NamedCluster::getCluster)
        .map(found -> found.getServer())
        .isEmpty()) {
      throw new IOException(
          "the context "
              + Wording.quote(name)
              + " names no cluster with a server; add it to the kubeconfig");
    }
    Config config = Config.empty();
    KubeConfigUtils.merge(
        config, name, parsed.toArray(io.fabric8.kubernetes.api.model.Config[]::new));
    if (config.getHttpsProxy() == null) {
      Proxies.choose(URI.create(config.getMasterUrl()), Optional.empty(), environment)
          .ifPresent(config::setHttpsProxy);
    }
    if (!Objects.toString(config.getHttpsProxy(), "").matches("(?i)(http://)?[^/]*/?")) {
      throw new IOException(
          "only an http:// proxy can be used; name one, or add the server to NO_PROXY");
    }
    String user = config.getCurrentContext().getContext().getUser();
    Optional<AuthInfo> fields =
        parsed.stream()
            .flatMap(each -> each.getUsers().stream())
            .filter(each -> each.getName().equals(user))
            .map(NamedAuthInfo::getUser)
            .filter(Objects::nonNull)
            .findFirst();
    if (fields.isPresent()) {
      addWhatFabric8Ignores(config, fields.get());
    }
    return config;
  }

  private static void addWhatFabric8Ignores(Config config, AuthInfo user) throws IOException {
    if (user.getTokenFile() != null) {
      Path beside = KubeConfigUtils.getFileWithNamedAuthInfo(config.getCurrentContext()).toPath();
      config.setOauthToken(Files.readString(beside.resolveSibling(user.getTokenFile())).strip());
    }
    if (user.getAs() != null) {
      config.setImpersonateUsername(user.getAs());
      config.setImpersonateGroups(user.getAsGroups().toArray(String[]::new));
    }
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

  /** The parser's own message may quote a credential. */
  private static io.fabric8.kubernetes.api.model.Config parse(Path file) throws IOException {
    if (!Files.isReadable(file)) {
      throw new IOException(file + ": no such file, or it may not be read; check --kubeconfig");
    }
    String text =
        new String(Files.readAllBytes(file), StandardCharsets.UTF_8).replaceFirst("^\ufeff", "");
    if (text.isBlank()) {
      return new io.fabric8.kubernetes.api.model.Config();
    }
    // fabric8 takes any text that starts with a brace for JSON, where kubectl reads it as YAML.
    boolean flowStyle = text.stripLeading().startsWith("{") && Json.read(text).isNull();
    try {
      return locatedIn(
          file, KubeConfigUtils.parseConfigFromString(flowStyle ? "---\n" + text : text));
    } catch (RuntimeException notYaml) {
      throw new IOException(
          file + ": not a readable kubeconfig; check it with kubectl config view");
    }
  }

  /**
   * Notes the file as fabric8's own reader of files does, since relative paths start from there.
   */
  private static io.fabric8.kubernetes.api.model.Config locatedIn(
      Path path, io.fabric8.kubernetes.api.model.Config config) {
    File file = path.toAbsolutePath().toFile();
    // kubectl writes null for a list that is empty.
    config.setContexts(Objects.requireNonNullElse(config.getContexts(), List.of()));
    config.setClusters(Objects.requireNonNullElse(config.getClusters(), List.of()));
    config.setUsers(Objects.requireNonNullElse(config.getUsers(), List.of()));
    String key = "KUBERNETES_CONFIG_%s_FILE_KEY";
    config.getContexts().forEach(it -> it.setAdditionalProperty(key.formatted("CONTEXT"), file));
    config.getClusters().forEach(it -> it.setAdditionalProperty(key.formatted("CLUSTER"), file));
    config.getUsers().forEach(it -> it.setAdditionalProperty(key.formatted("AUTH_INFO"), file));
    return config;
  }

  private static String explain(KubernetesClientException failure, Config config) {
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
    return "cannot reach the API server at "
        + URI.create(config.getMasterUrl()).getHost()
        + ": "
        + Redaction.of(Objects.toString(root.getMessage(), root.getClass().getSimpleName()));
  }
}
