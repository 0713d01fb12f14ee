package io.nodeprime.admin.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import io.nodeprime.host.Root;
import io.nodeprime.login.Endpoint;
import io.nodeprime.login.Kubeconfig;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Logins that reach no API server. LoginTest has the ones that do. */
class AdminLoginTest {
  @TempDir Path dir;

  @Test
  void theOptionBeatsTheVariableWhichBeatsHome() throws IOException {
    kubeconfig(".kube/config", "home", 1);
    Map<String, String> listed =
        Map.of("HOME", dir.toString(), "KUBECONFIG", kubeconfig("listed", "listed", 2).toString());

    assertThat(port(Optional.empty(), Optional.empty(), Map.of("HOME", dir.toString())))
        .isEqualTo(1);
    assertThat(port(Optional.empty(), Optional.empty(), listed)).isEqualTo(2);
    assertThat(port(Optional.of(kubeconfig("given", "given", 3)), Optional.empty(), listed))
        .isEqualTo(3);
  }

  @Test
  void ofSeveralFilesTheFirstPicksTheContextUnlessOneIsNamed() throws IOException {
    Map<String, String> both =
        Map.of(
            "KUBECONFIG",
            kubeconfig("a", "test", 1)
                + ":"
                + dir.resolve("absent")
                + ":"
                + kubeconfig("b", "prod", 2));

    assertThat(port(Optional.empty(), Optional.empty(), both)).isEqualTo(1);
    assertThat(port(Optional.empty(), Optional.of("prod"), both)).isEqualTo(2);
    assertThatThrownBy(() -> port(Optional.empty(), Optional.of("tset"), both))
        .hasMessageContainingAll("no context \"tset\"", "test, prod");
  }

  @Test
  void yamlInFlowStyleReadsAsKubectlReadsItWithPathsBesideTheFile()
      throws IOException, InterruptedException {
    Files.writeString(dir.resolve("token"), "from-a-file\n");
    Path file = kubeconfig("config", "test", 7);
    String fields = Files.readString(file).replace("token: made-up", "tokenFile: token");
    Files.writeString(file, "{" + fields.replace("\n", ",\n") + "}");

    Kubeconfig found =
        new AdminLogin(Optional.of(file), Optional.empty(), Map.of()).read(Optional.empty());

    assertThat(found.server()).isEqualTo("https://127.0.0.1:7");
    assertThat(found.attendedCredential().token()).isEqualTo("from-a-file");
  }

  @Test
  void aFileThatKubectlWroteWithNothingInItAddsNothing() throws IOException {
    Path bare =
        Files.writeString(dir.resolve("bare"), "clusters: null\ncontexts: null\nusers: null\n");
    Map<String, String> both = Map.of("KUBECONFIG", bare + ":" + kubeconfig("b", "prod", 2));

    assertThat(port(Optional.empty(), Optional.empty(), both)).isEqualTo(2);
  }

  @Test
  void aMissingOrBrokenFileIsNamedWithoutItsContent() throws IOException {
    Path broken = Files.writeString(dir.resolve("broken"), "users: [{user: {token: hunter2 ]");

    assertThatThrownBy(() -> port(Optional.of(broken), Optional.empty(), Map.of()))
        .hasMessageStartingWith(broken + ": not a readable kubeconfig")
        .hasMessageNotContaining("hunter2")
        .hasNoCause();
    assertThatThrownBy(
            () -> port(Optional.empty(), Optional.empty(), Map.of("HOME", dir.toString())))
        .hasMessageContaining("there is no kubeconfig");
  }

  @Test
  void aContextWithoutAServerDoesNotFallBackOnAnother() throws IOException {
    Path file = kubeconfig("config", "test", 1);
    Files.writeString(file, Files.readString(file).replace("{cluster: test", "{cluster: gone"));

    assertThatThrownBy(() -> port(Optional.of(file), Optional.empty(), Map.of()))
        .hasMessageContaining("names no cluster with a server");
  }

  @Test
  void aPodUsesItsServiceAccount() throws IOException, InterruptedException {
    Path account =
        Files.createDirectories(dir.resolve("var/run/secrets/kubernetes.io/serviceaccount"));
    Files.writeString(account.resolve("token"), "mounted");

    Kubeconfig pod =
        Kubeconfig.ofPod(
            Map.of("KUBERNETES_SERVICE_HOST", "::1", "KUBERNETES_SERVICE_PORT", "7"),
            new Root(dir));

    assertThat(pod.server()).isEqualTo("https://[::1]:7");
    assertThat(pod.attendedCredential().token()).isEqualTo("mounted");
    assertThatThrownBy(() -> new Endpoint(pod, pod.attendedCredential()))
        .hasMessageContaining(account.resolve("ca.crt").toString());
  }

  @ParameterizedTest
  @ValueSource(strings = {"<html>Please log in</html>", "{\"message\": \"please log in\"}"})
  void aGatewaysLoginPageIsNotAnEmptyCluster(String page) throws IOException {
    HttpServer gateway =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    gateway.createContext(
        "/",
        exchange -> {
          exchange.sendResponseHeaders(200, page.length());
          exchange.getResponseBody().write(page.getBytes(StandardCharsets.UTF_8));
          exchange.close();
        });
    gateway.start();
    try {
      Path file = kubeconfig("config", "test", gateway.getAddress().getPort());
      Files.writeString(file, Files.readString(file).replace("https:", "http:"));
      AdminLogin login = new AdminLogin(Optional.of(file), Optional.empty(), Map.of());

      assertThatThrownBy(
              () ->
                  login.run(
                      "it needs the right to list nodes",
                      client -> new ClusterReader(client).nodes("")))
          .hasMessageContaining("its answer is not a Kubernetes object");
    } finally {
      gateway.stop(0);
    }
  }

  @Test
  void aServerThatIsDownIsNamedWithItsPort() throws IOException {
    int closed;
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      closed = socket.getLocalPort();
    }
    AdminLogin login =
        new AdminLogin(
            Optional.of(kubeconfig("config", "test", closed)), Optional.empty(), Map.of());

    assertThatThrownBy(
            () ->
                login.run(
                    "it needs the right to list nodes",
                    client -> new ClusterReader(client).nodes("")))
        .hasMessage("cannot reach the API server at 127.0.0.1:" + closed + ": connection refused");
  }

  private static int port(
      Optional<Path> file, Optional<String> context, Map<String, String> environment)
      throws IOException {
    return new AdminLogin(file, context, environment)
        .run("it needs the right to list nodes", client -> client.getMasterUrl().getPort());
  }

  private Path kubeconfig(String file, String context, int port) throws IOException {
    Files.createDirectories(dir.resolve(file).getParent());
    return Files.writeString(
        dir.resolve(file),
        """
        current-context: %1$s
        contexts: [{name: %1$s, context: {cluster: %1$s, user: %1$s}}]
        clusters: [{name: %1$s, cluster: {server: "https://127.0.0.1:%2$d"}}]
        users: [{name: %1$s, user: {token: made-up}}]
        """
            .formatted(context, port));
  }
}
