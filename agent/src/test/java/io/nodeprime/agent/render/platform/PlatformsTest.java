package io.nodeprime.agent.render.platform;

import static org.assertj.core.api.Assertions.assertThat;

import io.nodeprime.agent.render.kubelet.RunFiles;
import io.nodeprime.cli.Cli;
import io.nodeprime.document.Value;
import io.nodeprime.host.EnvironmentFile;
import io.nodeprime.source.Reading;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PlatformsTest {
  private static final String UNITS = "/etc/systemd/system/";

  @TempDir Path directory;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      capi-ubuntu  | KUBELET_EXTRA_ARGS    | md-0-abcde                               | /etc/kubernetes/kubelet.conf     | node.cluster.x-k8s.io/uninitialized=:NoSchedule
      capi-flatcar | KUBELET_EXTRA_ARGS    | md-0-abcde                               | /etc/kubernetes/kubelet.conf     | node.cluster.x-k8s.io/uninitialized=:NoSchedule
      eks-al2023   | NODEADM_KUBELET_ARGS  | i-0123456789abcdef0                      | /var/lib/kubelet/kubeconfig      | example.com/pool=a:NoSchedule karpenter.sh/unregistered=:NoExecute
      gardener     | KUBELET_EXTRA_ARGS    | ip-10-250-0-7.eu-west-1.compute.internal | /var/lib/kubelet/kubeconfig-real | node.gardener.cloud/critical-components-not-ready=:NoSchedule
      kops         | DAEMON_ARGS           | i-0123456789abcdef0                      | /var/lib/kubelet/kubeconfig      | example.com/ig=a:NoSchedule
      kubespray    | KUBELET_CLOUDPROVIDER | node4                                    | /etc/kubernetes/kubelet.conf     | example.com/host=a:NoSchedule
      aks          | KUBELET_FLAGS         | aks-gpu-1-vmss00000a                     | /var/lib/kubelet/kubeconfig      | example.com/host=a:NoSchedule
      gce          | KUBELET_OPTS          | gke-gpu-abcd                             | /var/lib/kubelet/kubeconfig      | example.com/host=a:NoSchedule
      """)
  void aPlainUnitIsFoundWithNoSetting(
      String platform, String variable, String name, String kubeconfig, String hostTaints)
      throws IOException {
    Layout layout = Layout.of(platform, directory);

    Value plan = layout.render();

    assertThat(List.of(plan.string("platform"), plan.string("nodeName"), plan.string("kubeconfig")))
        .containsExactly("kubelet", name, kubeconfig);
    assertThat(EnvironmentFile.valueOf(layout.read(RunFiles.ENVIRONMENT), variable))
        .contains("team=ml");
    assertThat(layout.taints())
        .containsExactlyInAnyOrder(
            (hostTaints
                    + " nvidia.com/gpu=present:NoSchedule nodeprime.io/uninitialized=:NoSchedule")
                .split(" "));
    assertThat(layout.run("render").err()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"k0s, k0s", "microk8s, MicroK8s", "openshift, OpenShift"})
  void anUnsupportedPlatformIsRefusedByNameAndNothingIsWritten(String platform, String name)
      throws IOException {
    Layout layout = Layout.bare(platform, directory);
    Path classFile = Reading.CHECKOUT.resolve("agent/src/test/resources/platforms/class.yaml");

    for (Cli result :
        List.of(
            layout.run("install", "-c", classFile),
            layout.run("install", "--check"),
            layout.run("render", "-c", classFile))) {
      assertThat(result.status()).isEqualTo(1);
      assertThat(result.err()).contains("runs " + name + ", which nodeprime does not support");
    }
    assertThat(List.of("usr", "run", "etc/nodeprime"))
        .noneMatch(path -> Files.exists(directory.resolve(path)));
  }

  @Test
  void k0sIsKnownByItsProgramBeforeItHasAUnit() throws IOException {
    Layout layout =
        Layout.of("k0s", directory)
            .without(UNITS + "k0sworker.service")
            .with("/usr/local/bin/k0s", "");
    assertThat(layout.run("render").err()).contains("runs k0s");
  }

  @ParameterizedTest
  @CsvSource({"gce, kubelet.service, kubelet", "k3s, k3s-agent.service, k3s"})
  void aUnitOfAnotherNameIsFoundByWhatItRuns(String platform, String unit, String found)
      throws IOException {
    Layout layout = Layout.of(platform, directory).withDropIn("node.service");
    layout
        .with(UNITS + "node.service", layout.read(UNITS + unit))
        .without(UNITS + unit)
        .with(UNITS + "backup.service", "[Service]\nExecStart=/bin/k3s etcd-snapshot save\n");

    assertThat(layout.render().string("platform")).isEqualTo(found);
    assertThat(RunFiles.renderedUnit(layout.root())).contains("node.service");
  }

  @Test
  void ofTwoUnitsTheStartingOneCountsElseTheOneRenderedForElseTheEnabledOne() throws IOException {
    Layout layout =
        Layout.of("k3s", directory)
            .with(UNITS + "kubelet.service", "[Service]\nExecStart=/bin/kubelet $A\n");
    assertThat(layout.render("--dry-run").string("platform")).isEqualTo("kubelet");

    layout.with(UNITS + "multi-user.target.wants/k3s-agent.service", "");
    assertThat(layout.render("--dry-run").string("platform")).isEqualTo("k3s");

    layout.render("--kubelet-unit=kubelet.service");
    assertThat(layout.render("--dry-run").string("platform")).isEqualTo("kubelet");
  }

  @Test
  void anEnabledUnitOfAnotherNameBeatsAnUnusedKubeletUnit() throws IOException {
    Layout layout =
        Layout.of("gce", directory)
            .withDropIn("k3s-edge.service")
            .with(
                UNITS + "k3s-edge.service",
                "[Service]\nExecStart=/bin/sh -c 'exec /bin/k3s agent'\n");
    assertThat(layout.render("--dry-run").string("platform")).isEqualTo("kubelet");
    layout.with(UNITS + "multi-user.target.wants/k3s-edge.service", "");
    assertThat(layout.render("--dry-run").string("platform")).isEqualTo("k3s");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
    /bin/kubelet $A --node-ip $IP                        | A=
    /bin/numactl $N /bin/kubelet $A                      | A=
    /bin/kubelet-wrapper $A --config /etc/kubelet.yaml   | A=
    /bin/bash -c 'exec /bin/kubelet --v=2 $A'            | A=
    /bin/sh -ec 'cd /; exec /bin/kubelet "$@"' sh $A     | A=
    /bin/numactl $N /bin/kubelet                         | is not among the arguments
    /bin/sh -c 'exec /bin/kubelet' $KUBELET_EXTRA_ARGS   | is not among the arguments
    /bin/sh -c 'exec /bin/kubelet "$KUBELET_EXTRA_ARGS"' | is passed as a single argument
    /bin/sh -c '. /etc/flags; exec /bin/kubelet $A' $A   | cannot follow this shell script
    """)
  void theVariableIsOneThatReachesTheKubelet(String start, String outcome) throws IOException {
    Layout layout =
        Layout.of("gce", directory)
            .with(
                UNITS + "kubelet.service",
                "[Service]\nEnvironment=IP=10.0.0.1\nExecStart=" + start + "\n");

    Cli result = layout.run("render");

    boolean found = outcome.endsWith("=");
    assertThat(result.status()).as(result.err()).isEqualTo(found ? 0 : 1);
    assertThat(found ? layout.read(RunFiles.ENVIRONMENT) : result.err())
        .contains(found ? "\n" + outcome : outcome);
  }

  @Test
  void aMachineWithSystemdAndNoKubeletUnitFails() throws IOException {
    Layout layout =
        Layout.of("gce", directory)
            .without(UNITS + "kubelet.service")
            .with("/usr/lib/systemd/systemd", "");

    Cli result = layout.run("render");

    assertThat(result.status()).isEqualTo(1);
    assertThat(result.err()).contains("there is no such unit");
    assertThat(directory.resolve("run")).doesNotExist();
  }

  @ParameterizedTest
  @ValueSource(strings = {"eks-al2023", "gardener", "kops", "aks", "gce"})
  void thePoolLabelPicksTheClassUnlessOneIsNamed(String platform) throws IOException {
    Layout layout =
        Layout.of(platform, directory)
            .with("/etc/nodeprime/class.d/a.yaml", Reading.document("cpu", "{}"));

    assertThat(layout.render().string("class")).isEqualTo("gpu");
    assertThat(layout.render("--class=cpu").string("class")).isEqualTo("cpu");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      eks.amazonaws.com/nodegroup=Big_CPU                        | "big-cpu"
      alpha.eksctl.io/nodegroup-name=gpu                         | "gpu"
      karpenter.sh/nodepool=gpu,nodeprime.io/class=big-cpu       | "big-cpu"
      karpenter.sh/nodepool=other,eks.amazonaws.com/nodegroup=gpu | "gpu"
      karpenter.sh/nodepool=gpu,nodeprime.io/class=typo          | none is named by the kubelet's label nodeprime.io/class=typo; with
      karpenter.sh/nodepool=other                                | none is named by the kubelet's label karpenter.sh/nodepool=other
      team=gpu                                                   | there are 2 classes; with --class
      """)
  void whichLabelNamesTheClass(String labels, String outcome) throws IOException {
    Layout layout =
        Layout.of("gce", directory)
            .edit("/etc/default/kubelet", "cloud.google.com/gke-nodepool=gpu", labels)
            .with("/etc/nodeprime/class.d/a.yaml", Reading.document("big-cpu", "{}"));

    Cli result = layout.run("render", "-o", "json");

    boolean picked = outcome.startsWith("\"");
    assertThat(result.status()).isEqualTo(picked ? 0 : 2);
    assertThat(picked ? result.out() : result.err())
        .contains(picked ? "\"class\": " + outcome : outcome);
  }
}
