package io.nodeprime.e2e.agent;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.nodeprime.e2e.harness.AuditLog;
import io.nodeprime.e2e.harness.ControlPlane;
import io.nodeprime.e2e.harness.Daemon;
import io.nodeprime.e2e.harness.Documents;
import io.nodeprime.e2e.harness.Outcome;
import io.nodeprime.e2e.harness.Pki.Identity;
import io.nodeprime.e2e.harness.Scratch;
import io.nodeprime.e2e.harness.TestMachine;
import io.nodeprime.e2e.harness.Tools;
import io.nodeprime.e2e.harness.TunnelProxy;
import io.nodeprime.e2e.harness.Wait;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * The credentials that kubelets have. The agent runs from its jar, with none of the tests'
 * libraries.
 */
class CredentialsTest {
  private static final String CLASS = TestMachine.classYaml("any", "annotations: {a: b}");
  private static final String PEM = "var/lib/kubelet/pki/kubelet-client-current.pem";
  private static final String PEM_USER =
      "{client-certificate: /%s, client-key: /%s}".formatted(PEM, PEM);

  private static final String UNLISTED_HOST = "balancer.test";

  private static Scratch scratch;
  private static ControlPlane plane;

  @BeforeAll
  static void start() {
    scratch = new Scratch();
    plane = ControlPlane.start("--token-auth-file=" + writeTokens("first"));
    TestMachine.publish(plane, CLASS);
  }

  @AfterAll
  static void stop() {
    plane.close();
    scratch.close();
  }

  @ParameterizedTest
  @CsvSource({"EC,bare", "EC,pkcs8", "RSA,bare", "RSA,pkcs8"})
  void aCertificateAndItsKeyInOneFileAreAccepted(String algorithm, String form) {
    try (TestMachine machine = machine("pem-" + algorithm.length() + form, PEM_USER)) {
      Identity identity = identity(machine, algorithm, Duration.ofHours(1));
      machine
          .root()
          .write(
              PEM,
              identity.certificatePem()
                  + (form.equals("bare") ? identity.keyPem() : identity.pkcs8KeyPem()));

      assertReleases(machine);
    }
  }

  @Test
  void anInlineTokenIsAccepted() {
    try (TestMachine machine = machine("token", "{token: %s}".formatted(token("token", "kept")))) {
      assertReleases(machine);
    }
  }

  @Test
  void anExecPluginGetsItsArgumentsUntouchedAndMayChatterOnStandardError() {
    String script =
        "echo notice >&2; test \"$1\" = 'a $HOME;b' && echo \"$KUBERNETES_EXEC_INFO\" | grep -q ExecCredential && echo \"$ANSWER\"";
    try (TestMachine machine =
        machine("plugin", plugin(script, Map.of("token", token("plugin", "kept"))))) {
      assertReleases(machine);
    }
  }

  @Test
  void anExecPluginMayAnswerWithACertificate() {
    Identity identity = plane.pki().client("system:node:plugin-cert", "system:nodes");
    Map<String, String> status =
        Map.of(
            "clientCertificateData", identity.certificatePem(), "clientKeyData", identity.keyPem());
    try (TestMachine machine = machine("plugin-cert", plugin("printf %s \"$ANSWER\"", status))) {
      assertReleases(machine);
    }
  }

  @Test
  void whatAFailingPluginOrABrokenKubeconfigHoldsStaysOutOfTheLog() {
    try (TestMachine machine =
        machine("leaky", plugin("echo hunter2; echo hunter2 >&2; exit 7", Map.of()))) {
      machine.startAgent();
      machine.awaitLog("sh failed: exited with status 7");
      machine.root().write(TestMachine.KUBECONFIG, "users:\n- user: {token: \"hunter2}\n");
      machine.awaitLog("not a readable kubeconfig");
      machine
          .root()
          .write(TestMachine.KUBECONFIG, plane.kubeconfig(plane.url(), "{token: hunter2}"));
      machine.awaitLog("does not accept the credential (401)");

      assertThat(machine.log() + machine.status().ok()).doesNotContain("hunter2");
    }
  }

  @Test
  void aRotatedCertificateIsUsedOnceTheOldOneHasExpired() throws IOException {
    try (TestMachine machine = machine("rotating", PEM_USER)) {
      Identity old = identity(machine, "EC", Duration.ofSeconds(12));
      rotate(machine, old);
      machine.startAgent();
      machine.awaitReleased();
      rotate(machine, identity(machine, "EC", Duration.ofHours(1)));
      Wait.patiently()
          .until(
              () ->
                  Instant.now()
                      .isAfter(old.certificate().getNotAfter().toInstant().plusSeconds(1)));

      assertRepairs(machine);
      assertThat(machine.log()).contains("released").doesNotContain("401");
    }
  }

  @Test
  void rotatedTokensAreReadAgainFromTheFileAndFromThePlugin() {
    try (TestMachine byFile = machine("file", "{tokenFile: token}");
        TestMachine byPlugin =
            machine("again", plugin("cat " + scratch.resolve("answer"), Map.of()))) {
      for (String generation : new String[] {"first", "second"}) {
        byFile.root().write("etc/kubernetes/token", token("file", generation) + "\n");
        scratch.write(
            "answer",
            Documents.toJson(Map.of("status", Map.of("token", token("again", generation)))));
        if (generation.equals("first")) {
          Stream.of(byFile, byPlugin).forEach(TestMachine::startAgent);
          Stream.of(byFile, byPlugin).forEach(TestMachine::awaitReleased);
        }
      }
      plane.stopApiServer();
      writeTokens("second");
      plane.startApiServer();

      Stream.of(byFile, byPlugin).forEach(CredentialsTest::assertRepairs);
    }
  }

  @Test
  void theNameAndKubeconfigComeFromTheFlagsThatKubeadmWritesAfterTheAgentHasStarted()
      throws IOException {
    try (TestMachine machine = machine("overridden", "{}")) {
      Files.delete(machine.root().resolve(TestMachine.KUBECONFIG));
      machine.root().write("proc/sys/kernel/hostname", "image-builder\n");
      machine.startAgent();
      machine.awaitLog("waiting for the kubeconfig");
      machine
          .root()
          .write(
              "var/lib/kubelet/kubeadm-flags.env",
              "KUBELET_KUBEADM_ARGS=\"--hostname-override=Overridden\"\n");
      machine.connectTo(plane.url());

      assertThat(machine.awaitReleased().getMetadata().getAnnotations()).containsEntry("a", "b");
    }
  }

  @Test
  void requestsAndWatchesGoThroughAProxyThatWantsAPassword() throws IOException {
    try (TunnelProxy proxy = new TunnelProxy("me:hunter2", plane.port());
        TestMachine machine = machine("proxied", "{}")) {
      String direct = plane.kubeconfig(plane.url(), machine.kubelet().identity());
      String proxied =
          direct.replace(
              "{server:",
              "{proxy-url: 'http://me:hunter2@127.0.0.1:" + proxy.port() + "', server:");
      machine.root().write(TestMachine.KUBECONFIG, proxied.replace("me:hunter2@", ""));
      machine.startAgentProcess(Map.of());
      machine.awaitLog("the proxy answered 407");
      machine.root().write(TestMachine.KUBECONFIG, proxied);

      machine.awaitReleased();
      Wait.until(
          () ->
              AuditLog.of(plane, "proxied").stream()
                  .anyMatch(request -> request.verb().equals("watch")),
          machine::log);
      assertThat(proxy.tunnels()).isGreaterThanOrEqualTo(2);
      machine.awaitLog("released");
      assertThat(machine.log()).doesNotContain("hunter2");
    }
  }

  @Test
  @Tag("jvm")
  void theServersCertificateIsCheckedAgainstTlsServerName() {
    try (TestMachine machine = machine("named", "{}")) {
      // The certificate holds the name in place of the URL's, which it must therefore not be held
      // to.
      String direct =
          plane.kubeconfig(
              "https://" + UNLISTED_HOST + ":" + plane.port(), machine.kubelet().identity());
      Map<String, String> hosts =
          Map.of(
              "JAVA_TOOL_OPTIONS",
              "-Djdk.net.hosts.file="
                  + machine.root().write("hosts", "127.0.0.1 " + UNLISTED_HOST + "\n"));
      machine
          .root()
          .write(
              TestMachine.KUBECONFIG,
              direct.replace("{server:", "{tls-server-name: wrong.test, server:"));
      machine.startAgentProcess(hosts);
      machine.awaitLog("matching wrong.test");

      machine
          .root()
          .write(
              TestMachine.KUBECONFIG,
              direct.replace("{server:", "{tls-server-name: localhost, server:"));
      machine.awaitReleased();
      Wait.until(
          () ->
              AuditLog.of(plane, "named").stream()
                  .anyMatch(request -> request.verb().equals("watch")),
          machine::log);
    }
  }

  @Test
  void anHttpsProxyIsRefusedBeforeAnythingIsSentToIt() throws IOException {
    try (TunnelProxy proxy = new TunnelProxy("me:hunter2", plane.port());
        TestMachine machine = machine("tls-proxy", "{}")) {
      String direct = plane.kubeconfig(plane.url(), machine.kubelet().identity());
      machine
          .root()
          .write(
              TestMachine.KUBECONFIG,
              direct.replace(
                  "{server:",
                  "{proxy-url: 'https://me:hunter2@127.0.0.1:" + proxy.port() + "', server:"));
      machine.startAgentProcess(Map.of());
      machine.awaitLog("only an http:// proxy");
      assertThat(proxy.tunnels()).isZero();
      assertThat(machine.log()).doesNotContain("hunter2");
    }
  }

  @Test
  void aPluginIsToldOfTheClusterJustAsKubectlTellsIt() {
    String script =
        "echo \"$KUBERNETES_EXEC_INFO\" > %s; echo \"$ANSWER\"".formatted(scratch.resolve("info"));
    String user =
        plugin(script, Map.of("token", token("plugin", "kept")))
            .replace(
                "{\"exec\":{",
                "{\"exec\":{\"provideClusterInfo\":true,\"interactiveMode\":\"Never\",");
    try (TestMachine machine = machine("informed", user)) {
      Path file =
          machine
              .root()
              .write(
                  TestMachine.KUBECONFIG,
                  plane
                      .kubeconfig(plane.url(), user)
                      .replace(
                          "{server:",
                          "{tls-server-name: localhost, disable-compression: true, extensions: [{name: client.authentication.k8s.io/exec, extension: {audience: [a, 1]}}], server:"));
      Outcome.of(
          List.of(Tools.path("kubectl"), "--kubeconfig=" + file, "get", "--raw", "/version"));
      JsonNode kubectls = Documents.json(scratch.read("info"));
      scratch.delete("info");

      machine.startAgent();
      machine.awaitLog("403");
      assertThat(Documents.json(scratch.read("info"))).isEqualTo(kubectls);
    }
  }

  @Test
  void anotherNodesCredentialIsExplained() {
    try (TestMachine machine =
        machine("mistaken", "{token: %s}".formatted(token("token", "kept")))) {
      machine.startAgent();

      machine.awaitLog("must be that of system:node:mistaken");
      assertThat(machine.log()).contains("403", "--node-name");
    }
  }

  private static void assertReleases(TestMachine machine) {
    Daemon agent = machine.startAgentProcess(Map.of(), "--once");
    assertThat(agent.awaitExit()).as(agent.log()).isZero();
    assertThat(machine.taints()).doesNotContain(TestMachine.STARTUP);
    assertThat(TestMachine.condition(machine.node()).orElseThrow().getReason())
        .isEqualTo("Released");
  }

  private static void assertRepairs(TestMachine machine) {
    plane.kubectl("", "annotate", "node", machine.name(), "a-").ok();
    machine.await(node -> node.getMetadata().getAnnotations().containsKey("a"));
  }

  private static TestMachine machine(String name, String user) {
    TestMachine machine = new TestMachine(plane, name);
    machine.root().write(TestMachine.CLASS_FILE, CLASS);
    machine.root().write(TestMachine.KUBECONFIG, plane.kubeconfig(plane.url(), user));
    return machine.register().reportReady();
  }

  private static Identity identity(TestMachine machine, String algorithm, Duration life) {
    return plane.pki().client("system:node:" + machine.name(), "system:nodes", algorithm, life);
  }

  /** As the kubelet does it: a new file, and the link moved over to it. */
  private static void rotate(TestMachine machine, Identity identity) throws IOException {
    Path file =
        machine
            .root()
            .write(
                PEM + identity.certificate().getSerialNumber(),
                identity.certificatePem() + identity.keyPem());
    Path link = Files.createSymbolicLink(file.resolveSibling("link"), file);
    Files.move(link, machine.root().resolve(PEM), StandardCopyOption.ATOMIC_MOVE);
  }

  private static String plugin(String script, Map<String, String> status) {
    Map<String, String> answer =
        Map.of("name", "ANSWER", "value", Documents.toJson(Map.of("status", status)));
    return Documents.toJson(
        Map.of(
            "exec",
            Map.of(
                "apiVersion",
                "client.authentication.k8s.io/v1",
                "command",
                "sh",
                "args",
                List.of("-c", script, "plugin", "a $HOME;b"),
                "env",
                List.of(answer))));
  }

  private static String token(String node, String generation) {
    return node + "-" + generation + "-token";
  }

  private static Path writeTokens(String generation) {
    return scratch.write(
        "tokens.csv",
        Stream.of("token", "plugin", "file", "again")
            .flatMap(
                node ->
                    Stream.of("kept", generation)
                        .map(
                            each ->
                                "%s,system:node:%s,%s,system:nodes\n"
                                    .formatted(token(node, each), node, node)))
            .collect(Collectors.joining()));
  }
}
