package io.nodeprime.agent.render.kubelet;

import static io.nodeprime.agent.render.kubelet.KubeadmRoot.DEFAULTS;
import static io.nodeprime.agent.render.kubelet.KubeadmRoot.DROP_INS;
import static io.nodeprime.agent.render.kubelet.KubeadmRoot.KUBEADM_FLAGS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.nodeprime.document.Value;
import io.nodeprime.host.Settings;
import io.nodeprime.model.KubeletSettings;
import io.nodeprime.model.MachineClass;
import io.nodeprime.problem.Problem;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HostKubeletTest {
  private KubeadmRoot machine;

  @BeforeEach
  void layOut(@TempDir Path directory) throws IOException {
    machine = KubeadmRoot.in(directory);
  }

  @Test
  void theNodeNameIsTheKernelsHostnameInLowerCaseNotTheOneBakedIntoTheImage() throws IOException {
    machine.with("/etc/hostname", "packer-builder\n");

    assertThat(machine.kubelet().nodeName(withFlags())).isEqualTo("node-a");
  }

  @Test
  void theLastHostnameOverrideNamesTheNode() throws IOException {
    machine.withKubeadm().with(KUBEADM_FLAGS, "KUBELET_KUBEADM_ARGS=\"--hostname-override=One\"");
    assertThat(machine.kubelet().nodeName(withFlags())).isEqualTo("one");

    machine.with(DEFAULTS, "KUBELET_EXTRA_ARGS=--hostname_override ' Two '");
    assertThat(machine.kubelet().nodeName(withFlags())).isEqualTo("two");
    assertThat(machine.kubelet().nodeName(withFlags("--hostname-override=three")))
        .isEqualTo("three");
    assertThat(machine.kubelet().nodeName(withFlags("--hostname-override="))).isEqualTo("node-a");
  }

  @Test
  void theKubeconfigIsKubeadmsUnlessTheUnitNamesAnother() throws IOException {
    assertThat(machine.kubelet().kubeconfig(withFlags())).isEqualTo("/etc/kubernetes/kubelet.conf");

    machine.withUnit("WorkingDirectory=%S/kubelet\nExecStart=/bin/kubelet --kubeconfig kubeconfig");
    assertThat(machine.kubelet().kubeconfig(withFlags())).isEqualTo("/var/lib/kubelet/kubeconfig");
  }

  @Test
  void dropInsApplyInTheOrderOfTheirNamesAndEtcHidesUsr() throws IOException {
    String vendor = "/usr/lib/systemd/system/kubelet.service.d/";
    machine
        .withUnit("ExecStart=/bin/kubelet $A $B $C $D")
        .with(vendor + "10.conf", "[Service]\nEnvironment=A=--a=hidden D=--d=hidden")
        .with(DROP_INS + "10.conf", "[Service]\nEnvironment=A=--a=etc B=--b=early")
        .with(vendor + "20.conf", "[Service]\nEnvironment=B=--b=late")
        .with(vendor + "30.conf", "[Service]\nEnvironment=B=--b=masked")
        .withLink(DROP_INS + "30.conf", "/dev/null")
        .with(DROP_INS + "40.conf.bak", "[Service]\nEnvironment=B=--b=backup")
        .with("/run/systemd/system/service.d/50.conf", "[Service]\nEnvironment=C=--c=%l");

    assertThat(commandLine()).containsExactly("--a=etc", "--b=late", "--c=Node-A");
  }

  @Test
  void anImagesAbsoluteLinksStayInsideTheImage() throws IOException {
    machine
        .with("/opt/k8s/kubelet.service", "[Service]\nEnvironmentFile=/etc/k/*.env\nExecStart=k $A")
        .withLink("/etc/systemd/system/kubelet.service", "/opt/k8s/kubelet.service")
        .withLink("/etc/k", "../../../../opt/k8s")
        .with("/opt/k8s/a.env", "A=--v=1")
        .with("/opt/k8s/b.env", "A=--v=2");

    assertThat(commandLine()).containsExactly("--v=2");
  }

  @Test
  void ourOwnOutputIsNeverReadBackUnderAnyName() throws IOException {
    machine
        .withKubeadm()
        .withOurDropIn()
        .withLink("/var/run", "/run")
        .with(DROP_INS + "95.conf", "[Service]\nEnvironmentFile=/var/run/nodeprime/kubelet.env")
        .with(DROP_INS + "20.conf", "[Service]\nEnvironment=\"KUBELET_EXTRA_ARGS=--v 4\"")
        .with(RunFiles.ENVIRONMENT, "KUBELET_EXTRA_ARGS=--register-with-taints=old:NoSchedule");

    assertThat(commandLine()).endsWith("--config=/var/lib/kubelet/config.yaml", "--v", "4");
    assertThat(machine.kubelet().check()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          ExecStart=~ExecStart=/bin/kubelet --v=2                  | add it at the end
          ExecStart=~ExecStart=/bin/kubelet ${KUBELET_EXTRA_ARGS}  | write $KUBELET_EXTRA_ARGS
          ExecStart=~ExecStart=:/bin/kubelet $KUBELET_EXTRA_ARGS   | turns variables off
          ExecStart=~ExecStart=k $KUBELET_EXTRA_ARGS --register-with-taints= | to the end of ExecStart
          EnvironmentFile=/etc/default/kubelet                     | rename this drop-in
          EnvironmentFile=                                         | run 'nodeprime install'
          ExecStartPre=                                            | does not run 'nodeprime render'
          UnsetEnvironment=KUBELET_EXTRA_ARGS                      | takes away KUBELET_EXTRA_ARGS
          """)
  void aLaterDropInThatDefeatsOursIsAnErrorWithItsFix(String lines, String fix) throws IOException {
    machine
        .withKubeadm()
        .withOurDropIn()
        .with(DEFAULTS, "KUBELET_EXTRA_ARGS=")
        .with(DROP_INS + "override.conf", "[Service]\n" + lines.replace('~', '\n'));

    assertThat(machine.kubelet().check())
        .singleElement()
        .matches(Problem::isError)
        .asString()
        .contains(".conf:", fix);
  }

  @Test
  void argumentsThatSystemdDropsAreAWarningThatDoesNotRepeatThem() throws IOException {
    machine
        .withKubeadm()
        .withOurDropIn()
        .with(DROP_INS + "20.conf", "[Service]\nEnvironment=KUBELET_EXTRA_ARGS=--token=hunter2")
        .with(DEFAULTS, "KUBELET_EXTRA_ARGS=\nexport KUBELET_EXTRA_ARGS=--token=hunter2");

    assertThat(machine.kubelet().check())
        .noneMatch(Problem::isError)
        .asString()
        .contains("default/kubelet:2: warning", "20.conf:2: warning", "kubelet:1 sets it again")
        .doesNotContain("hunter2");
  }

  @Test
  void settingsNameAnotherUnitAndVariable() throws IOException {
    machine
        .with(Settings.FILE, "NODEPRIME_KUBELET_UNIT=k8s-node\nNODEPRIME_ARGS_VARIABLE=OPTS")
        .with("/etc/systemd/system/k8s-node.service", "[Service]\nExecStart=/k \"$OPTS\" --v=1")
        .with("/etc/systemd/system/k8s-.service.d/a.conf", "[Service]\nEnvironment=OPTS=--port=1");

    assertThat(machine.kubelet().launch().own()).extracting(Flag::name).containsExactly("port");
    assertThat(machine.kubelet().launch().after()).extracting(Flag::name).containsExactly("v");
  }

  @Test
  void aSettingThatIsNoNameIsRefused() throws IOException {
    machine.with(Settings.FILE, "NODEPRIME_ARGS_VARIABLE=$OPTS");
    assertThatThrownBy(machine::kubelet).hasMessageContaining("\"$OPTS\" is not a variable name");

    machine.with(Settings.FILE, "NODEPRIME_KUBELET_UNIT=/etc/kubelet.service");
    assertThatThrownBy(machine::kubelet).hasMessageContaining("is not a unit name");
  }

  private List<String> commandLine() throws IOException {
    return machine.kubelet().flagsWith(withFlags()).stream()
        .flatMap(flag -> flag.words().stream())
        .toList();
  }

  private static MachineClass withFlags(String... flags) {
    return MachineClass.blank("gpu")
        .with(
            new KubeletSettings(
                List.of(flags),
                Value.Mapping.EMPTY,
                Value.Mapping.EMPTY,
                KubeletSettings.Reserved.NONE,
                Optional.empty(),
                Optional.empty(),
                Optional.empty(),
                KubeletSettings.TaintsVia.FLAG));
  }
}
