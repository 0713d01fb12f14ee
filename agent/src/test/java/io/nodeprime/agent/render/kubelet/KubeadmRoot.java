package io.nodeprime.agent.render.kubelet;

import static org.assertj.core.api.Assertions.assertThat;

import io.nodeprime.agent.render.platform.Platforms;
import io.nodeprime.agent.render.systemd.Words;
import io.nodeprime.cli.Cli;
import io.nodeprime.host.AtomicFiles;
import io.nodeprime.host.EnvironmentFile;
import io.nodeprime.host.Root;
import io.nodeprime.host.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A machine's files under a test's directory. */
record KubeadmRoot(Root root) {
  static final String DROP_INS = "/etc/systemd/system/kubelet.service.d/";
  static final String KUBEADM_FLAGS = "/var/lib/kubelet/kubeadm-flags.env";
  static final String DEFAULTS = "/etc/default/kubelet";
  static final String CONFIG = "/var/lib/kubelet/config.yaml";
  static final String KIND =
      "apiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\n";

  static KubeadmRoot in(Path directory) throws IOException {
    return new KubeadmRoot(new Root(directory)).with("/proc/sys/kernel/hostname", "Node-A\n");
  }

  KubeadmRoot with(String path, String text) throws IOException {
    AtomicFiles.write(root.resolve(path), text);
    return this;
  }

  KubeadmRoot withLink(String path, String target) throws IOException {
    Files.createDirectories(root.resolve(path).getParent());
    Files.createSymbolicLink(root.resolve(path), Path.of(target));
    return this;
  }

  KubeadmRoot withUnit(String service) throws IOException {
    return with("/usr/lib/systemd/system/kubelet.service", "[Service]\n" + service + "\n");
  }

  /** A unit laid out as kubeadm's packages do it. */
  KubeadmRoot withKubeadm() throws IOException {
    return withUnit("ExecStart=/usr/bin/kubelet")
        .with(
            "/usr/lib/systemd/system/kubelet.service.d/10-kubeadm.conf",
            """
            [Service]
            Environment="KUBELET_KUBECONFIG_ARGS=--kubeconfig=/etc/kubernetes/kubelet.conf"
            Environment="KUBELET_CONFIG_ARGS=--config=/var/lib/kubelet/config.yaml"
            EnvironmentFile=-/var/lib/kubelet/kubeadm-flags.env
            EnvironmentFile=-/etc/default/kubelet
            ExecStart=
            ExecStart=/usr/bin/kubelet $KUBELET_KUBECONFIG_ARGS $KUBELET_CONFIG_ARGS \\
              $KUBELET_KUBEADM_ARGS $KUBELET_EXTRA_ARGS
            """);
  }

  KubeadmRoot withOurDropIn() throws IOException {
    return with(
        DROP_INS + "90-nodeprime.conf",
        """
        [Service]
        ExecStartPre=/usr/bin/nodeprime render
        EnvironmentFile=-/run/nodeprime/kubelet.env
        """);
  }

  /** The class gpu. Its spec starts on line 5. */
  KubeadmRoot withClass(String spec) throws IOException {
    return with(
        "/etc/nodeprime/class.yaml",
        "apiVersion: nodeprime.io/v1\nkind: MachineClass\nmetadata: {name: gpu}\nspec:\n"
            + spec.indent(2));
  }

  Cli render(String... options) {
    return Cli.run(
        Stream.concat(Stream.of("render", "--root", root.directory()), Stream.of(options))
            .toArray());
  }

  /** Renders, and gives the arguments in the file that results. */
  List<String> arguments() throws IOException {
    Cli result = render();
    assertThat(result.status()).as(result.err()).isZero();
    return Words.split(
        EnvironmentFile.parse(read(RunFiles.ENVIRONMENT)).get(0).value(), Words.Syntax.VARIABLE);
  }

  HostKubelet kubelet() throws IOException {
    return Platforms.find(root, Settings.read(root, Map.of()));
  }

  String read(String path) throws IOException {
    return Files.readString(root.resolve(path));
  }
}
