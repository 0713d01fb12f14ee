package io.nodeprime.packaging;

import io.nodeprime.agent.install.Program;
import io.nodeprime.host.AtomicFiles;
import io.nodeprime.host.Root;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/** The files of a node that kubeadm has joined, under a scratch root, with a throw-away key. */
final class TrainingMachine {
  private static final String NAME = "training";
  private static final String CREDENTIAL = "/var/lib/kubelet/pki/kubelet-client-current.pem";

  private static final Map<String, String> FILES =
      Map.of(
          "/proc/sys/kernel/hostname",
          NAME,
          "/proc/sys/kernel/random/boot_id",
          NAME,
          "/run/cloud-init/instance-data.json",
          "{\"v1\": {\"availability_zone\": \"a\", \"region\": null}, \"sensitive_keys\": []}",
          "/etc/nodeprime/settings.env",
          "NODEPRIME_CLASS=" + NAME,
          "/var/lib/kubelet/kubeadm-flags.env",
          "KUBELET_KUBEADM_ARGS=\"--register-with-taints=a=b:NoSchedule --node-labels=c=d\"",
          "/var/lib/kubelet/config.yaml",
          "{apiVersion: kubelet.config.k8s.io/v1beta1, kind: KubeletConfiguration, maxPods: 110}",
          "/etc/systemd/system/kubelet.service",
          """
          [Service]
          Environment="ARGS=--kubeconfig=/etc/kubernetes/kubelet.conf --config=/var/lib/kubelet/config.yaml"
          EnvironmentFile=-/var/lib/kubelet/kubeadm-flags.env
          EnvironmentFile=-/run/nodeprime/kubelet.env
          ExecStartPre=/usr/bin/nodeprime render
          ExecStart=/usr/bin/kubelet $ARGS $KUBELET_KUBEADM_ARGS $KUBELET_EXTRA_ARGS
          """);

  private static final String KUBECONFIG =
      """
      current-context: it
      contexts: [{name: it, context: {cluster: it, user: it}}]
      clusters: [{name: it, cluster: {server: "%1$s", certificate-authority-data: "%2$s"}}]
      users: [{name: it, user: {client-certificate: %3$s, client-key: %3$s}}]
      """;

  private final Root root;
  private final KeyStore keys;

  /** As with kubeadm, an RSA authority signs an EC key. Server and kubelet share that one. */
  TrainingMachine(Path scratch) throws IOException, InterruptedException, GeneralSecurityException {
    root = new Root(scratch.resolve("root"));
    for (Map.Entry<String, String> file : FILES.entrySet()) {
      write(file.getKey(), file.getValue());
    }
    write("/etc/nodeprime/class.yaml", Program.resource("packaging/class.yaml"));
    newKey(scratch, "-alias authority -keyalg RSA -keysize 2048 -ext bc:c -dname CN=kubernetes");
    newKey(
        scratch,
        ("-alias %1$s -signer authority -keyalg EC -groupname secp256r1 -ext san=ip:127.0.0.1"
                + " -dname O=system:nodes,CN=system:node:%1$s")
            .formatted(NAME));
    keys = KeyStore.getInstance(scratch.resolve("keys").toFile(), NAME.toCharArray());
  }

  Path root() {
    return root.directory();
  }

  /** Starts a server, and gives the machine the kubeconfig for it. */
  TrainingServer join() throws IOException, GeneralSecurityException {
    String signer = pem("CERTIFICATE", keys.getCertificate("authority").getEncoded());
    TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
    trust.init(keys);
    keys.deleteEntry("authority");
    KeyManagerFactory identity = KeyManagerFactory.getInstance("SunX509");
    identity.init(keys, NAME.toCharArray());
    SSLContext tls = SSLContext.getInstance("TLS");
    tls.init(identity.getKeyManagers(), trust.getTrustManagers(), null);
    TrainingServer server = new TrainingServer(tls);

    String certificate = pem("CERTIFICATE", keys.getCertificate(NAME).getEncoded());
    String key = pem("PRIVATE KEY", keys.getKey(NAME, NAME.toCharArray()).getEncoded());
    String authority = Base64.getEncoder().encodeToString(signer.getBytes(StandardCharsets.UTF_8));
    write(CREDENTIAL, certificate + key);
    write(
        "/etc/kubernetes/kubelet.conf", KUBECONFIG.formatted(server.url(), authority, CREDENTIAL));
    return server;
  }

  private static void newKey(Path scratch, String options)
      throws IOException, InterruptedException {
    String keytool = Path.of(System.getProperty("java.home"), "bin", "keytool").toString();
    String all =
        "-genkeypair -keystore keys -storetype JKS -storepass %1$s -keypass %1$s %2$s"
            .formatted(NAME, options);
    Training.execute(scratch, keytool, List.of(all.split(" ", -1)), "");
  }

  private void write(String machinePath, String text) throws IOException {
    AtomicFiles.write(root.resolve(machinePath), text + "\n");
  }

  private static String pem(String type, byte[] bytes) {
    return "-----BEGIN %1$s-----\n%2$s\n-----END %1$s-----\n"
        .formatted(type, Base64.getMimeEncoder().encodeToString(bytes));
  }
}
