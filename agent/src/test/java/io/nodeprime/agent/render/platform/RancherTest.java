package io.nodeprime.agent.render.platform;

import static org.assertj.core.api.Assertions.assertThat;

import io.nodeprime.cli.Cli;
import io.nodeprime.document.Value;
import io.nodeprime.document.YamlReader;
import io.nodeprime.source.Reading;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RancherTest {
  private static final String CONFIG = "/etc/rancher/k3s/config.yaml";
  private static final String UNIT = "/etc/systemd/system/k3s-agent.service";
  private static final String DROP_INS = "/var/lib/rancher/k3s/agent/etc/kubelet.conf.d";
  private static final String KIND =
      "apiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\n";
  private static final String GPU = "nvidia.com/gpu=present:NoSchedule";
  private static final String LABELS = "node-labels=nodeprime.io/class=gpu,site=a,team=ml";
  private static final String STARTUP = "nodeprime.io/uninitialized=:NoSchedule";

  @TempDir Path directory;

  @ParameterizedTest
  @CsvSource({"k3s, edge-7, 'site=a,team=ml'", "rke2, edge-8, team=ml"})
  void theClassIsAppendedToTheHostsOptions(String name, String node, String labels)
      throws IOException {
    Layout layout = Layout.of(name, directory);
    String data = "/var/lib/rancher/" + name + "/agent";

    Value plan = layout.render();

    assertThat(List.of(plan.string("platform"), plan.string("nodeName"), plan.string("kubeconfig")))
        .containsExactly(name, node, data + "/kubelet.kubeconfig");
    assertThat(layout.read("/etc/rancher/" + name + "/config.yaml.d/99-nodeprime.yaml"))
        .endsWith(
            """
        node-taint+:
          - nodeprime.io/uninitialized=:NoSchedule
          - nvidia.com/gpu=present:NoSchedule
        kubelet-arg+:
          - node-labels=nodeprime.io/class=gpu,%s
          - config-dir=%s/etc/kubelet.conf.d
        """
                .formatted(labels, data));
    assertThat(layout.read(data + "/etc/kubelet.conf.d/99-nodeprime.conf"))
        .contains("maxPods: 40")
        .doesNotContain("registerWithTaints");
    assertThat(layout.taints())
        .contains("example.com/file=a:NoSchedule", "example.com/dropin=a:NoSchedule");
  }

  @Test
  void labelsGoOnlyToTheKubeletWithThoseThatTheHostGivesLater() throws IOException {
    Value file = ours(k3s().with(CONFIG + ".d/zz.yaml", "node-label: [rack=7]"));

    assertThat(file.map()).doesNotContainKeys("node-label", "node-label+");
    assertThat(file.strings("kubelet-arg+"))
        .containsOnlyOnce("node-labels=nodeprime.io/class=gpu,rack=7,team=ml");
  }

  @ParameterizedTest
  @CsvSource({"fail-swap-on, 2", "'v=2, --fail-swap-on', 2", "'fail-swap-on, v=2', 1"})
  void theArgumentThatK3sSkipsAfterABareSwitchIsASpare(String hosts, int copies)
      throws IOException {
    Value file = ours(k3s().with(CONFIG + ".d/10.yaml", "kubelet-arg: [" + hosts + "]"));

    List<String> expected = new ArrayList<>(Collections.nCopies(copies, LABELS));
    expected.add("config-dir=" + DROP_INS);
    assertThat(file.strings("kubelet-arg+")).isEqualTo(expected);
  }

  @Test
  void aTaintThatTheHostHasIsNotGivenTwice() throws IOException {
    Layout layout = k3s().edit(UNIT, "example.com/cli=a:NoSchedule", GPU);
    assertThat(ours(layout).strings("node-taint+")).containsExactly(STARTUP);
  }

  @Test
  void nothingOfAnEarlierRenderComesBack() throws IOException {
    Layout layout = k3s();
    layout.render();
    layout
        .with(
            DROP_INS + "/00-k3s-defaults.conf",
            KIND
                + "registerWithTaints: [{key: nvidia.com/gpu, value: present, effect: NoSchedule}]")
        .with(Layout.CLASS_FILE, Reading.document("gpu", "{}"));

    assertThat(layout.taints()).doesNotContain(GPU);
    assertThat(ours(layout).map().keySet()).containsExactly("node-taint+", "kubelet-arg+");
    assertThat(layout.root().resolve(DROP_INS + "/99-nodeprime.conf")).doesNotExist();
  }

  @Test
  void theClassesFlagsBecomeOptions() throws IOException {
    Value file =
        ours(
            k3s()
                .with(
                    Layout.CLASS_FILE,
                    Reading.document(
                        "gpu",
                        "kubelet: {flags: [--fail-swap-on, -v2, '--cluster-domain=a: #b'], hostnameOverride: mine, nodeIP: 10.0.0.9}")));

    assertThat(file.strings("kubelet-arg+"))
        .containsExactly(
            "node-labels=nodeprime.io/class=gpu,site=a",
            "fail-swap-on=true",
            "v=2",
            "cluster-domain=a: #b");
    assertThat(List.of(file.string("node-name"), file.string("node-ip")))
        .containsExactly("mine", "10.0.0.9");
  }

  @Test
  void anEarlierKubeletArgOrDropInThatWouldHideOursIsOverriddenWithEverything() throws IOException {
    Layout layout =
        k3s()
            .with(CONFIG, "kubelet-arg: [register-with-taints=arg:NoExecute, --node-labels=a=b]")
            .with(
                DROP_INS + "/50.conf",
                KIND + "registerWithTaints: [{key: conf, effect: NoSchedule}]");

    assertThat(ours(layout).strings("kubelet-arg+"))
        .contains(
            "node-labels=a=b,nodeprime.io/class=gpu,team=ml",
            "register-with-taints=arg=:NoExecute,conf=:NoSchedule,example.com/cli=a:NoSchedule,example.com/dropin=a:NoSchedule,"
                + STARTUP
                + ","
                + GPU);
    assertThat(layout.read(DROP_INS + "/99-nodeprime.conf"))
        .contains("key: conf", "key: nvidia.com/gpu");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      /etc/rancher/k3s/config.yaml.d/zz.yaml | node-taint: []                          | zz.yaml:1:13: node-taint: it replaces
      /etc/rancher/k3s/config.yaml.d/z.YML   | kubelet-arg: v=2                        | write kubelet-arg+
      /etc/rancher/k3s/config.yaml.d/zz.yaml | kubelet-arg+: register-with-taints=a:NoSchedule | hides every node-taint
      /etc/systemd/system/k3s-agent.service.d/a.conf | [Service]~ExecStart=~ExecStart=/bin/k3s agent --kubelet-arg --register-with-taints=a:NoSchedule | a.conf:3: kubelet-arg
      /etc/rancher/k3s/config.yaml           | node-label: nodeprime.io/class=web      | config.yaml:1:13: node-label: k3s writes this
      /var/lib/rancher/k3s/agent/etc/kubelet.conf.d/zz.conf | KIND~registerWithTaints: [] | it is read last
      """)
  void aLaterSettingThatWouldHideOursStopsANewNode(String file, String text, String message)
      throws IOException {
    Cli result = k3s().with(file, text.replace("KIND~", KIND).replace('~', '\n')).run("render");

    assertThat(result.status()).isEqualTo(1);
    assertThat(result.err()).contains(message);
  }

  @Test
  void theNameComesFromTheCommandLineElseTheFilesElseTheEnvironmentElseTheKernel()
      throws IOException {
    Layout layout =
        k3s()
            .edit(UNIT, "    agent \\", "    agent --node-name=Cli \\")
            .with(UNIT + ".env", "K3S_NODE_NAME=env");
    assertThat(layout.render().string("nodeName")).isEqualTo("cli");
    assertThat(layout.edit(UNIT, "--node-name=Cli", "").render().string("nodeName"))
        .isEqualTo("edge-7");
    assertThat(layout.without(CONFIG).render().string("nodeName")).isEqualTo("env");
    assertThat(layout.without(UNIT + ".env").render().string("nodeName")).isEqualTo("k3s-1");
    layout.with(CONFIG, "with-node-id: true").with("/etc/rancher/node/id", "0a1b2c3d\n");
    assertThat(layout.render().string("nodeName")).isEqualTo("k3s-1-0a1b2c3d");
  }

  @Test
  void anOptionThatHidesTheClassesConfigurationFromOlderReleasesIsAWarning() throws IOException {
    String file = "10-a.yaml";
    Cli result =
        k3s().with(CONFIG + ".d/" + file, "kubelet-arg: [config-dir=/etc/d]").run("render");

    assertThat(result.status()).isZero();
    assertThat(result.err()).contains(file, "keeps the class's configuration from the kubelet");
  }

  @Test
  void theConfigurationAndTheDataMayBeElsewhere() throws IOException {
    Layout layout =
        k3s()
            .edit(UNIT, "    agent \\", "    agent -c /srv/k3s.yml \\")
            .with("/srv/k3s.yml", "data-dir: /data");

    assertThat(layout.render().string("kubeconfig")).isEqualTo("/data/agent/kubelet.kubeconfig");
    assertThat(layout.read("/srv/k3s.yml.d/99-nodeprime.yaml")).contains(GPU);
    assertThat(layout.read("/data/agent/etc/kubelet.conf.d/99-nodeprime.conf")).contains("maxPods");
  }

  private Layout k3s() throws IOException {
    return Layout.of("k3s", directory);
  }

  private static Value ours(Layout layout) {
    layout.render();
    return YamlReader.read(layout.root().resolve(CONFIG + ".d/99-nodeprime.yaml")).get(0);
  }
}
