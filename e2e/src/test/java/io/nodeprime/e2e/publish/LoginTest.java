package io.nodeprime.e2e.publish;

import static org.assertj.core.api.Assertions.assertThat;

import io.nodeprime.e2e.harness.ControlPlane;
import io.nodeprime.e2e.harness.Daemon;
import io.nodeprime.e2e.harness.Documents;
import io.nodeprime.e2e.harness.Fleet;
import io.nodeprime.e2e.harness.Nodeprime;
import io.nodeprime.e2e.harness.Outcome;
import io.nodeprime.e2e.harness.Pki.Identity;
import io.nodeprime.e2e.harness.Scratch;
import io.nodeprime.e2e.harness.SideBySide;
import io.nodeprime.e2e.harness.TunnelProxy;
import io.nodeprime.e2e.harness.Wait;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The admin commands with kubeconfigs that kubectl takes. Every plugin is a script made here. */
@SideBySide
class LoginTest {
  private static final String ADMINS = "system:masters";
  private static final String OLD = "labels: {v: old}";
  private static final String NEW = "labels: {v: new}";
  private static final AtomicInteger NAMES = new AtomicInteger();

  private final ControlPlane plane = ControlPlane.shared();
  private final String name = "login" + NAMES.incrementAndGet();
  private final Scratch scratch = new Scratch();
  private final Identity admin = plane.pki().client(name, ADMINS);

  @AfterEach
  void close() {
    scratch.close();
  }

  @Test
  void aPluginGetsItsArgumentsUntouched() {
    answer("answer", admin);
    String user = plugin("printf '%s\\n' \"$@\" > arguments; cat answer", "a $HOME", "b&c", "'d\"");

    nodes(config(user)).ok();

    assertThat(scratch.read("arguments")).isEqualTo("a $HOME\nb&c\n'd\"\n");
  }

  @Test
  void aPluginsWarningIsShownAndItsAnswerIsNot() {
    String token = token();
    answer("answer", Map.of("token", token));

    Outcome run = launch(config(plugin("echo 'the login ends soon' >&2; cat answer")));

    assertThat(run.ok() + run.err()).doesNotContain(token);
    assertThat(run.err()).contains("the login ends soon");
  }

  @Test
  void aPluginThatFailsIsHeard() {
    Outcome run = launch(config(plugin("echo hunter2; echo 'log in first' >&2; exit 7")));

    assertThat(run.status()).isEqualTo(1);
    assertThat(run.err()).contains("log in first", "exited with status 7");
    assertThat(run.err() + run.out()).doesNotContain("hunter2", "anonymous");
  }

  @Test
  void aMissingPluginIsNamedWithItsInstallHint() {
    Outcome run = nodes(config("{exec: {command: ./absent, installHint: ask the help desk}}"));

    assertThat(run.status()).isEqualTo(1);
    assertThat(run.err()).contains("absent", "ask the help desk").doesNotContain("anonymous");
  }

  @Test
  void aPluginPromptsOnATerminalEvenIfTheOutputIsPiped() {
    answer("answer", admin);
    String script =
        "echo \"$KUBERNETES_EXEC_INFO\" > info; echo 'Code?' >&2; read code; test $code = 42 && cat answer";
    Path file = config(plugin(script).replace("IfAvailable", "Always"));
    String line =
        Nodeprime.command("nodes", "--kubeconfig", file).stream()
            .map(word -> "'" + word + "'")
            .collect(Collectors.joining(" ", "", " > " + scratch.resolve("out")));

    assertThat(Outcome.of(List.of("script", "-qec", line, "/dev/null"), "42\n", Map.of()).ok())
        .contains("Code?");
    assertThat(scratch.read("info")).contains("\"interactive\":true");
    assertThat(launch(file).err()).contains("standard input is not a terminal");
  }

  @ParameterizedTest
  @CsvSource({"EC,bare", "EC,pkcs8", "RSA,bare", "RSA,pkcs8"})
  void aKeyIsReadFromAFileAndFromAPlugin(String algorithm, String form) {
    Identity identity = plane.pki().client(name, ADMINS, algorithm, Duration.ofHours(1));
    String key = form.equals("bare") ? identity.keyPem() : identity.pkcs8KeyPem();
    scratch.write("both.pem", identity.certificatePem() + key);
    answer(
        "answer", Map.of("clientCertificateData", identity.certificatePem(), "clientKeyData", key));

    assertLogsIn(config("{client-certificate: both.pem, client-key: both.pem}"));
    assertLogsIn(config(plugin("cat answer")));
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
  void aFileMayStartWithAByteOrderMark(String encoding) throws IOException {
    String text = "\ufeff" + plane.kubeconfig(plane.url(), admin).replace("\n", "\r\n");

    assertLogsIn(Files.write(scratch.resolve("config"), text.getBytes(encoding)));
  }

  @Test
  void aKubeconfigMayComeThroughAPipe() {
    List<Object> command = new ArrayList<>(List.of("sh", "-c", "cat | \"$@\"", "sh"));
    command.addAll(Nodeprime.command("nodes", "--kubeconfig", "/dev/stdin"));

    Outcome run = Outcome.of(command, plane.kubeconfig(plane.url(), admin), Map.of());

    assertThat(run.status()).as(run.err()).isZero();
  }

  @Test
  void requestsGoThroughTheProxyUrl() throws IOException {
    try (TunnelProxy proxy = new TunnelProxy("me:hunter2", plane.port())) {
      String url = "proxy-url: 'http://me:hunter2@127.0.0.1:" + proxy.port() + "'";

      launch(config(plane.url(), url)).ok();
      assertThat(proxy.tunnels()).isPositive();
      assertThat(launch(config(plane.url(), url.replace("me:", "you:"))).err())
          .contains("the proxy answered 407")
          .doesNotContain("hunter2");
      assertThat(nodes(config(plane.url(), url.replace("http:", "https:"))).err())
          .contains("only an http:// proxy")
          .doesNotContain("hunter2");
    }
  }

  @Test
  void tlsServerNameStandsInForAnAddressThatIsInNoCertificate() throws IOException {
    try (TunnelProxy proxy = new TunnelProxy("me:hunter2", plane.port())) {
      String server = "https://127.0.0.2:" + plane.port();
      String url = "proxy-url: 'http://me:hunter2@127.0.0.1:" + proxy.port() + "'";

      launch(config(server, url + ", tls-server-name: localhost")).ok();
      assertThat(launch(config(server, url)).err()).contains("matching IP address 127.0.0.2");
      assertThat(nodes(config(plane.url(), "tls-server-name: wrong.test")).err())
          .contains("matching wrong.test");
    }
  }

  @Test
  void theKubeconfigsUserIsImpersonated() {
    answer("answer", admin);
    String user = plugin("cat answer").replaceFirst("^\\{", "{as: guest, ");

    assertThat(nodes(config(user)).err()).contains("403", "User \"guest\"");
    assertLogsIn(config(user.replace("as: guest", "as: guest, as-groups: [a, '" + ADMINS + "']")));
  }

  @Test
  void aUidAndExtrasAreImpersonatedToo() {
    String token = token();
    plane.kubectl("", "delete", "clusterrolebinding", name).ok();
    plane.kubectl("", "create", "clusterrole", name, "--verb=impersonate", "--resource=users").ok();
    bind(name);
    String user = "{token: " + token + ", as: guest, %s}";

    assertThat(nodes(config(user.formatted("as-uid: u1"))).err())
        .contains("cannot impersonate resource \"uids\"");
    assertThat(nodes(config(user.formatted("as-user-extra: {a.test/b: [c]}"))).err())
        .contains("cannot impersonate resource \"userextras/a.test/b\"");
  }

  @Test
  void anOidcProvidersTokenIsUsedAndARejectedOneIsNotShown() {
    String user = "{auth-provider: {name: oidc, config: {id-token: %s}}}";

    assertLogsIn(config(user.formatted(token())));
    assertThat(nodes(config(user.formatted("hunter2"))).err())
        .contains("401")
        .doesNotContain("hunter2");
  }

  @Test
  void aPluginIsRunOnceAndAgainOnlyWhenItsAnswerHasExpired() {
    String token = token();
    answer("expired", Map.of("token", token, "expirationTimestamp", "2001-01-01T00:00:00Z"));
    answer("answer", Map.of("token", token));
    scratch.write("runs", "");

    nodes(config(plugin("test -s runs && cat answer || cat expired; echo run >> runs"))).ok();

    assertThat(scratch.read("runs").lines()).hasSize(2);
  }

  @Test
  void aPluginThatFailsToRenewEndsTheCommandInItsOwnWords() {
    answer("answer", Map.of("token", "hunter2"));
    scratch.write("runs", "");

    Outcome run = nodes(config(plugin("test -s runs && exit 9; echo run >> runs; cat answer")));

    assertThat(run.status()).isEqualTo(1);
    assertThat(run.err())
        .contains("exited with status 9")
        .doesNotContain("hunter2", "cannot reach");
  }

  @Test
  void aRolloutOutlastsItsTokenWithTheUserInAnotherFile() {
    String lasting = token();
    plane.kubectl("", "create", "secret", "generic", name, "-n", "default").ok();
    answer(
        "answer",
        Map.of("token", newToken("--bound-object-kind=Secret", "--bound-object-name=" + name)));
    String whole = plane.kubeconfig(plane.url(), plugin("echo run >> runs; cat answer"));
    int users = whole.indexOf("users:");
    Path clusters = scratch.write("elsewhere/clusters", whole.substring(0, users));
    String list = clusters + ":" + scratch.write("users", whole.substring(users));
    try (Fleet fleet = new Fleet(plane, name)) {
      fleet.start(2, OLD);
      // The API server remembers a good token for 10 s.
      List<Object> command =
          Nodeprime.command("publish", "-c", fleet.file(NEW), "--yes", "--pause", "20s");
      try (Daemon rollout =
          new Daemon(command, scratch.resolve("log"), Map.of("KUBECONFIG", list))) {
        Wait.patiently().until(() -> fleet.revisions().size() == 2);
        answer("answer", Map.of("token", lasting));
        plane.admin().secrets().inNamespace("default").withName(name).delete();
        // As "kubectl config use-context" would.
        scratch.write(
            "elsewhere/clusters",
            whole.substring(0, users).replace("current-context: test", "current-context: other"));

        assertThat(rollout.awaitExit()).as(rollout.log()).isZero();
        assertThat(rollout.log()).contains("2 of 2 nodes").doesNotContain(lasting);
        assertThat(scratch.read("runs").lines()).hasSize(2);
      }
    }
  }

  @Test
  void aRolloutOutlastsItsCertificate() {
    try (Fleet fleet = new Fleet(plane, name)) {
      fleet.start(2, OLD);
      answer("answer", admin);
      answer("brief", plane.pki().client(name, ADMINS, "EC", Duration.ofSeconds(6)));
      scratch.write("runs", "");
      Path file = config(plugin("test -s runs && cat answer || cat brief; echo run >> runs"));

      Outcome run =
          Nodeprime.call(
              "publish", "--kubeconfig", file, "-c", fleet.file(NEW), "--yes", "--pause", "8s");

      assertThat(run.ok()).contains("2 of 2 nodes");
      assertThat(scratch.read("runs").lines()).hasSize(2);
    }
  }

  @Test
  void aRenewalTakesANewTokenFromTheFileButNoNewServer() {
    answer("answer", Map.of("token", "rejected"));
    String user = plugin("cp next config; cat answer");
    String token = "{token: " + token() + "}";

    scratch.write("next", plane.kubeconfig(plane.url(), token));
    assertLogsIn(config(user));
    scratch.write("next", plane.kubeconfig("https://localhost:" + plane.port(), token));
    assertThat(nodes(config(user)).err()).contains("now names another server");
  }

  private void assertLogsIn(Path kubeconfig) {
    Outcome run = nodes(kubeconfig);
    assertThat(run.status()).as(run.err()).isZero();
  }

  private Outcome nodes(Path kubeconfig) {
    return Nodeprime.call("nodes", "--kubeconfig", kubeconfig);
  }

  /**
   * In a process of its own: a plugin shares its standard error, and the JDK reads its proxy
   * settings only once.
   */
  private Outcome launch(Path kubeconfig) {
    return Outcome.of(Nodeprime.command("nodes", "--kubeconfig", kubeconfig));
  }

  private Path config(String user) {
    return scratch.write("config", plane.kubeconfig(plane.url(), user));
  }

  private Path config(String server, String clusterFields) {
    return scratch.write(
        "config",
        plane.kubeconfig(server, admin).replace("{server:", "{" + clusterFields + ", server:"));
  }

  /** A user whose plugin is this script, which lies and runs in the scratch directory. */
  private String plugin(String script, String... arguments) {
    Path file = scratch.write("plugin", "cd " + scratch.path() + "\n" + script + "\n");
    // Running a file that this JVM has just written can fail with "Text file busy".
    Outcome.of(List.of("ln", "-sf", "/bin/sh", scratch.resolve("sh"))).ok();
    List<String> words = new ArrayList<>(List.of(file.toString()));
    words.addAll(List.of(arguments));
    return "{exec: {apiVersion: client.authentication.k8s.io/v1, interactiveMode: IfAvailable, command: ./sh, args: %s}}"
        .formatted(Documents.toJson(words));
  }

  private void answer(String file, Identity identity) {
    answer(
        file,
        Map.of(
            "clientCertificateData",
            identity.certificatePem(),
            "clientKeyData",
            identity.keyPem()));
  }

  private void answer(String file, Map<String, String> status) {
    scratch.write(file, Documents.toJson(Map.of("kind", "ExecCredential", "status", status)));
  }

  /** Makes a service account that may do anything, and returns a token of it. */
  private String token() {
    plane.kubectl("", "create", "serviceaccount", name, "-n", "default").ok();
    bind("cluster-admin");
    return newToken();
  }

  private void bind(String role) {
    plane
        .kubectl(
            "",
            "create",
            "clusterrolebinding",
            name,
            "--clusterrole=" + role,
            "--serviceaccount=default:" + name)
        .ok();
  }

  private String newToken(String... flags) {
    List<String> words = new ArrayList<>(List.of("create", "token", name, "-n", "default"));
    words.addAll(List.of(flags));
    return plane.kubectl("", words.toArray(String[]::new)).ok().strip();
  }
}
