package io.nodeprime.login;

import io.nodeprime.document.Value;
import io.nodeprime.document.YamlReader;
import io.nodeprime.host.FileStamps;
import io.nodeprime.host.IoErrors;
import io.nodeprime.host.Root;
import io.nodeprime.problem.BadInputException;
import java.io.IOException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The current context of a kubeconfig. fabric8's own reader ignores tokenFile, cannot split the
 * kubelet's combined PEM, and runs exec plugins through a shell with no time limit.
 */
public final class Kubeconfig {
  private static final String EXEC_EXTENSION = "client.authentication.k8s.io/exec";

  private final Path file;
  private final Map<String, String> environment;
  private final Root root;

  /** Each file that has been read, as it was just before. */
  private final Map<Path, FileStamps> files = new HashMap<>();

  private final Value cluster;
  private final Value user;

  /** Messages name the file and the field, never a value. */
  public Kubeconfig(Login login, Root root) throws ApiException {
    this.file = login.kubeconfig().toAbsolutePath();
    this.environment = login.environment();
    this.root = root;
    note(this.file);
    Value top = parse();
    Value context = named(top, "context", top.at("current-context"));
    if (context.isNull()) {
      throw broken("current-context names no context; set it to one under contexts");
    }
    cluster = named(top, "cluster", context.at("cluster"));
    if (cluster.isNull()) {
      throw broken("the current context names no cluster; add it to clusters");
    }
    user = named(top, "user", context.at("user"));
  }

  /** Whether this file, or one that it has led to, has changed since it was read. */
  public boolean hasChanged() {
    return files.entrySet().stream()
        .anyMatch(each -> !each.getValue().equals(FileStamps.of(List.of(each.getKey()))));
  }

  /** The proxy on the way to this server, if any. */
  public Optional<String> proxy(URI server) {
    return Proxies.choose(server, setting("proxy-url"), environment);
  }

  /** The server's URL, without a slash at the end. */
  public String server() throws ApiException {
    String server =
        setting("server").orElseThrow(() -> broken("the cluster has no server; add it"));
    return (server.contains("://") ? server : "https://" + server).replaceAll("/+$", "");
  }

  /** A field of the cluster, such as proxy-url. */
  Optional<String> setting(String field) {
    return cluster.textAt(field).filter(text -> !text.isEmpty());
  }

  /** PEM certificates, or the empty text to trust the system's. */
  String authority() throws ApiException {
    return dataOrFile(cluster, "certificate-authority");
  }

  /** Reads the credential's files, or runs its plugin. */
  public Credential credential() throws ApiException, InterruptedException {
    for (String field :
        List.of("as", "as-uid", "as-groups", "as-user-extra", "auth-provider", "username")) {
      if (!user.string(field).isEmpty()
          || !user.list(field).isEmpty()
          || !user.map(field).isEmpty()) {
        throw broken(
            "the agent does not support the user's "
                + field
                + "; give it a kubeconfig with a certificate, a token or an exec plugin alone");
      }
    }
    String token = fileText(user, "tokenFile").orElse(user.string("token")).strip();
    String certificate = dataOrFile(user, "client-certificate");
    if (token.isEmpty() && certificate.isEmpty() && user.has("exec")) {
      return plugin(user.at("exec")).run();
    }
    return new Credential(token, certificate, dataOrFile(user, "client-key"), Instant.MAX);
  }

  public ApiException broken(String message) {
    return new ApiException(file + ": " + message);
  }

  private ExecPlugin plugin(Value exec) throws ApiException {
    String program =
        exec.textAt("command").orElseThrow(() -> broken("exec has no command; add it"));
    List<String> command = new ArrayList<>();
    command.add(program.contains("/") ? locate(program).toString() : onPath(program));
    command.addAll(exec.strings("args"));
    if (exec.string("interactiveMode").equals("Always")) {
      throw broken(
          "the exec plugin needs a terminal, which the agent lacks; use one with interactiveMode: Never");
    }
    Map<String, String> own = new HashMap<>();
    for (Value variable : exec.list("env")) {
      variable.textAt("name").ifPresent(name -> own.put(name, variable.string("value")));
    }
    Value.Mapping spec = Value.object("interactive", false);
    if (isOn(exec, "provideClusterInfo")) {
      spec = spec.and("cluster", clusterInfo());
    }
    Value request =
        Value.object("apiVersion", exec.string("apiVersion"))
            .and("kind", "ExecCredential")
            .and("spec", spec);
    return new ExecPlugin(command, environment, own, request, exec.string("installHint"));
  }

  /** As ConfigToExecCluster in client-go's rest/exec.go. */
  private Value clusterInfo() throws ApiException {
    Value.Mapping info = Value.object("server", setting("server").orElse(""));
    for (String field : List.of("tls-server-name", "proxy-url")) {
      info = setting(field).isPresent() ? info.and(field, cluster.string(field)) : info;
    }
    for (String field : List.of("insecure-skip-tls-verify", "disable-compression")) {
      info = isOn(cluster, field) ? info.and(field, true) : info;
    }
    String authority = authority();
    if (!authority.isEmpty()) {
      info =
          info.and(
              "certificate-authority-data",
              Base64.getEncoder().encodeToString(authority.getBytes(StandardCharsets.UTF_8)));
    }
    return info.and("config", named(cluster, "extension", Value.of(EXEC_EXTENSION)));
  }

  private static boolean isOn(Value fields, String field) {
    return Boolean.parseBoolean(fields.string(field));
  }

  private void note(Path path) {
    files.putIfAbsent(path, FileStamps.of(List.of(path)));
  }

  /** Java would search the agent's own PATH, which may be shorter than the kubelet's. */
  private String onPath(String program) {
    return Stream.of(environment.getOrDefault("PATH", "").split(":"))
        .filter(directory -> directory.startsWith("/"))
        .map(directory -> Path.of(directory, program))
        .filter(path -> Files.isRegularFile(path) && Files.isExecutable(path))
        .map(Path::toString)
        .findFirst()
        .orElse(program);
  }

  private Value parse() throws ApiException {
    if (!Files.isReadable(file)) {
      throw broken(Files.exists(file) ? "permission denied; run as root" : "no such file");
    }
    try {
      return YamlReader.read(file).stream().findFirst().orElseThrow(() -> broken("is empty"));
    } catch (BadInputException bad) {
      int line = bad.problems().get(0).location().line();
      throw broken(
          "not a readable kubeconfig" + (line > 0 ? "; check the YAML at line " + line : ""));
    }
  }

  private String dataOrFile(Value fields, String field) throws ApiException {
    String data = fields.string(field + "-data");
    if (data.isEmpty()) {
      return fileText(fields, field).orElse("");
    }
    try {
      return new String(
          Base64.getDecoder().decode(data.replaceAll("\\s", "")), StandardCharsets.UTF_8);
    } catch (IllegalArgumentException notBase64) {
      throw broken(field + "-data is not base64; encode the PEM file whole");
    }
  }

  private Optional<String> fileText(Value fields, String field) throws ApiException {
    String name = fields.string(field);
    if (name.isEmpty()) {
      return Optional.empty();
    }
    Path path = locate(name);
    note(path);
    try {
      return Optional.of(new String(Files.readAllBytes(path), StandardCharsets.UTF_8));
    } catch (IOException failure) {
      throw broken(field + ": " + IoErrors.describe(failure));
    }
  }

  private Path locate(String name) {
    boolean moved = name.startsWith("/") && Files.exists(root.resolve(name));
    return moved ? root.resolve(name) : file.resolveSibling(name);
  }

  /** The cluster, user, context or extension of this name, or null's value. */
  private static Value named(Value top, String kind, Value name) {
    return top.list(kind + "s").stream()
        .filter(item -> name.has() && item.textAt("name").equals(name.textAt()))
        .map(item -> item.at(kind))
        .findFirst()
        .orElse(Value.Scalar.NULL);
  }
}
