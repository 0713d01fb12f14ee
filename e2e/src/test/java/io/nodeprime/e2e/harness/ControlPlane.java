package io.nodeprime.e2e.harness;

import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.nodeprime.e2e.harness.Pki.Identity;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * A throw-away etcd and kube-apiserver on loopback, with the Node authorizer and NodeRestriction.
 * From 1.34 on it serves MutatingAdmissionPolicy. Pods need no service account.
 */
public final class ControlPlane implements AutoCloseable {
  private static final int FIRST_PORT = 12_000;
  private static final int PORTS = 18_000;

  /** It starts anywhere, so that two runs on one machine keep apart. */
  private static final AtomicInteger NEXT_PORT = new AtomicInteger(new Random().nextInt(PORTS));

  /** Has nodeprime print a MutatingAdmissionPolicy at the version that this server is given. */
  public static final String ADMISSION_VERSION = "--admission-version=v1beta1";

  /** With this flag a pod needs its service account and gets its token, as in a real cluster. */
  public static final String MOUNT_TOKENS = "--enable-admission-plugins=ServiceAccount";

  private static final String AUDIT_POLICY =
      """
      apiVersion: audit.k8s.io/v1
      kind: Policy
      omitStages: [RequestReceived]
      rules:
      - {level: Metadata, userGroups: ["system:nodes", "system:serviceaccounts:nodeprime"]}
      """;

  private static ControlPlane shared;

  private final Scratch scratch = new Scratch();
  private final Pki pki = new Pki();
  private final List<Daemon> daemons = new ArrayList<>();
  private final List<String> apiServerCommand = new ArrayList<>();
  private final int port = freePort();
  private final Path adminKubeconfig;
  private final KubernetesClient admin;
  private Daemon apiServer;

  /** One control plane for all tests that only add objects with names of their own. */
  public static synchronized ControlPlane shared() {
    if (shared == null) {
      shared = start();
      Runtime.getRuntime().addShutdownHook(new Thread(shared::close));
    }
    return shared;
  }

  /** Starts one. The flags come last on the API server's command line. */
  public static ControlPlane start(String... apiServerFlags) {
    return start(List.of(), apiServerFlags);
  }

  /** Starts one whose certificate also holds these names and addresses. */
  public static ControlPlane start(List<String> serverNames, String... apiServerFlags) {
    ControlPlane plane = new ControlPlane();
    try {
      plane.boot(serverNames, List.of(apiServerFlags));
      return plane;
    } catch (RuntimeException | AssertionError e) {
      plane.close();
      throw e;
    }
  }

  private ControlPlane() {
    String kubeconfig = kubeconfig(url(), pki.client("admin", "system:masters"));
    adminKubeconfig = scratch.write("admin.conf", kubeconfig);
    admin = client(kubeconfig);
  }

  private void boot(List<String> serverNames, List<String> flags) {
    String etcd = "http://127.0.0.1:" + freePort();
    String peer = "http://127.0.0.1:" + freePort();
    launch(
        "etcd",
        "--data-dir=" + scratch.resolve("etcd"),
        "--unsafe-no-fsync",
        "--listen-client-urls=" + etcd,
        "--advertise-client-urls=" + etcd,
        "--listen-peer-urls=" + peer,
        "--initial-advertise-peer-urls=" + peer,
        "--initial-cluster=default=" + peer);
    List<String> names = new ArrayList<>(List.of("127.0.0.1", "localhost"));
    names.addAll(serverNames);
    Identity serving = pki.server(names);
    Path key = scratch.write("server.key", serving.keyPem());
    apiServerCommand.addAll(
        List.of(
            Tools.path("kube-apiserver").toString(),
            "--etcd-servers=" + etcd,
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            "--secure-port=" + port,
            "--endpoint-reconciler-type=none",
            "--service-cluster-ip-range=10.96.0.0/16",
            "--authorization-mode=Node,RBAC",
            "--enable-admission-plugins=NodeRestriction",
            "--enable-bootstrap-token-auth",
            "--cert-dir=" + scratch.path(),
            "--client-ca-file=" + scratch.write("ca.crt", pki.authority().certificatePem()),
            "--tls-cert-file=" + scratch.write("server.crt", serving.certificatePem()),
            "--tls-private-key-file=" + key,
            "--service-account-key-file=" + key,
            "--service-account-signing-key-file=" + key,
            "--service-account-issuer=" + url(),
            "--audit-policy-file=" + scratch.write("audit.yaml", AUDIT_POLICY),
            "--audit-log-maxsize=4000",
            "--audit-log-path=" + auditLog()));
    if (Tools.kubernetesMinor() >= 34) {
      // WatchList needs a newer etcd than conda-forge's.
      apiServerCommand.add("--feature-gates=WatchList=false,MutatingAdmissionPolicy=true");
      apiServerCommand.add("--runtime-config=admissionregistration.k8s.io/v1beta1=true");
    }
    if (!flags.contains(MOUNT_TOKENS)) {
      apiServerCommand.add("--disable-admission-plugins=ServiceAccount");
    }
    apiServerCommand.addAll(flags);
    startApiServer();
  }

  /** Adds the real scheduler. */
  public void startScheduler(String... flags) {
    launchComponent("kube-scheduler", List.of(flags));
  }

  /** Adds the real controller manager, running the controllers named as for its --controllers. */
  public void startControllerManager(String controllers, String... flags) {
    List<String> all =
        new ArrayList<>(
            List.of(
                "--controllers=" + controllers,
                "--root-ca-file=" + scratch.resolve("ca.crt"),
                "--cluster-signing-cert-file=" + scratch.resolve("ca.crt"),
                "--cluster-signing-key-file=" + scratch.write("ca.key", pki.authority().keyPem())));
    all.addAll(List.of(flags));
    launchComponent("kube-controller-manager", all);
  }

  /** Kills the API server. etcd keeps its data. */
  public void stopApiServer() {
    apiServer.close();
  }

  /** Starts the API server on its port, and waits until it is ready. */
  public void startApiServer() {
    apiServer = new Daemon(apiServerCommand, scratch.resolve("kube-apiserver.log"));
    daemons.add(apiServer);
    Wait.until(this::isReady, apiServer::log);
  }

  private boolean isReady() {
    if (!apiServer.process().isAlive()) {
      throw new IllegalStateException("kube-apiserver exited:\n" + apiServer.log());
    }
    try {
      return "ok".equals(admin.raw("/readyz"))
          && admin.namespaces().withName("default").get() != null;
    } catch (KubernetesClientException notYet) {
      return false;
    }
  }

  public int port() {
    return port;
  }

  public String url() {
    return "https://127.0.0.1:" + port;
  }

  public Pki pki() {
    return pki;
  }

  /** A client that may do anything. */
  public KubernetesClient admin() {
    return admin;
  }

  public Path adminKubeconfig() {
    return adminKubeconfig;
  }

  /**
   * The API server's audit log of requests made with a node's credential or an agent's pod's token,
   * as JSON lines.
   */
  public Path auditLog() {
    return scratch.resolve("audit.log");
  }

  /** Runs kubectl as the administrator. */
  public Outcome kubectl(String stdin, String... args) {
    List<Object> command =
        new ArrayList<>(
            List.of(
                Tools.path("kubectl"),
                "--kubeconfig=" + adminKubeconfig,
                "--cache-dir=" + scratch.resolve("kubectl")));
    command.addAll(List.of(args));
    return Outcome.of(command, stdin, Map.of());
  }

  /** {@code kubectl apply -f -}, which must succeed. */
  public void apply(String yaml) {
    // kubectl knows these types. Reading their schemas from the server would triple its time.
    kubectl(yaml, "apply", "--openapi-patch=false", "-f", "-").ok();
  }

  /** A self-contained kubeconfig for this identity. */
  public String kubeconfig(String server, Identity identity) {
    return kubeconfig(
        server,
        "{client-certificate-data: %s, client-key-data: %s}"
            .formatted(base64(identity.certificatePem()), base64(identity.keyPem())));
  }

  /**
   * Applies a ClusterRole and a Role in the namespace nodeprime, both of this name, and returns the
   * kubeconfig of a user who has them.
   */
  public Path userWith(String role, String yaml) {
    apply(yaml);
    String user = "--user=" + role;
    kubectl("", "create", "clusterrolebinding", role, "--clusterrole=" + role, user).ok();
    kubectl("", "create", "rolebinding", role, "-n", "nodeprime", "--role=" + role, user).ok();
    return scratch.write(role + ".conf", kubeconfig(url(), pki.client(role, "people")));
  }

  /** A kubeconfig whose user is this YAML flow mapping. */
  public String kubeconfig(String server, String user) {
    return """
        apiVersion: v1
        kind: Config
        current-context: test
        contexts: [{name: test, context: {cluster: test, user: test}}]
        clusters: [{name: test, cluster: {server: "%s", certificate-authority-data: %s}}]
        users: [{name: test, user: %s}]
        """
        .formatted(server, base64(pki.authority().certificatePem()), user);
  }

  /** A client that never retries by itself, so that tests see each answer. */
  public static KubernetesClient client(String kubeconfig) {
    Config config = Config.fromKubeconfig(kubeconfig);
    config.setRequestRetryBackoffLimit(0);
    config.setRequestTimeout(60_000);
    config.setHttp2Disable(true);
    config.setNamespace("default");
    return new KubernetesClientBuilder().withConfig(config).build();
  }

  /**
   * A free loopback port. It lies below those that Linux gives to connections, one of which could
   * otherwise take it before its server listens.
   */
  public static int freePort() {
    for (int tries = 0; ; tries++) {
      int port = FIRST_PORT + NEXT_PORT.getAndIncrement() % PORTS;
      try (ServerSocket socket = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
        return socket.getLocalPort();
      } catch (IOException taken) {
        if (tries == PORTS) {
          throw new UncheckedIOException(taken);
        }
      }
    }
  }

  @Override
  public void close() {
    // Kubernetes has data races that end the server. Its log is about to be deleted.
    if (apiServer != null && !apiServer.process().isAlive()) {
      apiServer
          .log()
          .lines()
          .dropWhile(line -> !line.startsWith("fatal error:") && !line.startsWith("panic:"))
          .limit(30)
          .forEach(line -> System.err.println("kube-apiserver crashed: " + line));
    }
    admin.close();
    daemons.forEach(Daemon::close);
    scratch.close();
  }

  private void launchComponent(String program, List<String> flags) {
    List<String> all =
        new ArrayList<>(
            List.of(
                "--kubeconfig=" + adminKubeconfig,
                "--leader-elect=false",
                "--secure-port=0",
                "--kube-api-qps=500",
                "--kube-api-burst=1000"));
    all.addAll(flags);
    launch(program, all.toArray(String[]::new));
  }

  private void launch(String program, String... flags) {
    List<Object> command = new ArrayList<>(List.of(Tools.path(program)));
    command.addAll(List.of(flags));
    daemons.add(new Daemon(command, scratch.resolve(program + ".log")));
  }

  static String base64(String text) {
    return Base64.getEncoder().encodeToString(text.getBytes(StandardCharsets.UTF_8));
  }
}
