package io.nodeprime.agent.render.kubelet;

import static io.nodeprime.agent.render.kubelet.KubeadmRoot.CONFIG;
import static io.nodeprime.agent.render.kubelet.KubeadmRoot.DEFAULTS;
import static io.nodeprime.agent.render.kubelet.KubeadmRoot.DROP_INS;
import static io.nodeprime.agent.render.kubelet.KubeadmRoot.KIND;
import static io.nodeprime.agent.render.kubelet.KubeadmRoot.KUBEADM_FLAGS;
import static io.nodeprime.agent.render.kubelet.RunFiles.ENVIRONMENT;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.management.ThreadMXBean;
import io.nodeprime.cli.Cli;
import io.nodeprime.source.Sources;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RenderTest {
  private static final String LABELS = "--node-labels=nodeprime.io/class=gpu,team=ml";
  private static final String TAINTS =
      "nodeprime.io/uninitialized=:NoSchedule,nvidia.com/gpu=present:NoSchedule";

  private KubeadmRoot machine;

  @BeforeEach
  void layOut(@TempDir Path directory) throws IOException {
    machine =
        KubeadmRoot.in(directory)
            .withClass(
                """
                labels:
                  team: ml
                  node-role.kubernetes.io/gpu: ""
                annotations: {example.com/owner: ML platform}
                taints: [nvidia.com/gpu=present:NoSchedule]
                """);
  }

  @Test
  void theJsonPlanKeepsAReservedLabelOutOfTheFlagAndADryRunWritesNothing() throws IOException {
    Cli result = machine.render("--dry-run", "-o", "json");

    ObjectMapper json = new ObjectMapper();
    assertThat(result.err()).isEmpty();
    assertThat(machine.root().resolve("/run")).doesNotExist();
    machine.render();
    assertThat(json.readTree(result.out()))
        .isEqualTo(
            json.readTree(
                """
                {"class": "gpu", "nodeName": "node-a",
                 "platform": "kubelet", "kubeconfig": "/etc/kubernetes/kubelet.conf",
                 "labels": {"atRegistration": {"nodeprime.io/class": "gpu", "team": "ml"},
                            "afterRegistration": {"node-role.kubernetes.io/gpu": ""}},
                 "annotations": {"example.com/owner": "ML platform"},
                 "taints": {"permanent": ["nvidia.com/gpu=present:NoSchedule"], "initial": [],
                            "startup": "nodeprime.io/uninitialized=:NoSchedule", "hold": null},
                 "kubeletArgs": ["%s", "--register-with-taints=%s"],
                 "files": [{"path": "/run/nodeprime/kubelet.env", "content": %s}]}
                """
                    .formatted(
                        LABELS, TAINTS, json.writeValueAsString(machine.read(ENVIRONMENT)))));
    assertThat(machine.read(ENVIRONMENT))
        .contains(
            "\nKUBELET_EXTRA_ARGS=\"" + LABELS + " --register-with-taints=" + TAINTS + "\"\n");
  }

  @Test
  void aClassWithNoTaintsGivesNoTaintFlagAndANullStartup() throws IOException {
    machine.withClass("startup: {enabled: false}");

    assertThat(machine.arguments()).containsExactly("--node-labels=nodeprime.io/class=gpu");
    assertThat(machine.render("-o", "json").out()).contains("\"startup\": null");
  }

  @Test
  void taintsAndLabelsFromEveryPlaceAreMergedAndEmittedOnce() throws IOException {
    machine
        .withKubeadm()
        .withOurDropIn()
        .with(CONFIG, KIND + "registerWithTaints:\n- {key: a, effect: NoSchedule}")
        .with("/etc/k/1.conf", KIND + "registerWithTaints: [{key: b, value: x, effect: NoExecute}]")
        .with("/etc/k/sub/2.conf", KIND + "registerWithTaints: [{key: c, effect: NoSchedule}]")
        .with("/etc/k/3.conf.bak", KIND + "registerWithTaints: [{key: old, effect: NoSchedule}]")
        .with(
            KUBEADM_FLAGS,
            "KUBELET_KUBEADM_ARGS=\"--register-with-taints=d:NoSchedule --node-labels=a=1 --v=1\"")
        .with(
            DEFAULTS,
            "KUBELET_EXTRA_ARGS=--max-pods 50 --register-with-taints d:NoExecute,d=:NoSchedule"
                + " --fail-swap-on --node_labels b=2,team=ml --config-dir=/etc/k");

    assertThat(machine.arguments())
        .containsExactly(
            "--max-pods",
            "50",
            "--fail-swap-on",
            "--config-dir=/etc/k",
            "--node-labels=a=1,b=2,nodeprime.io/class=gpu,team=ml",
            "--register-with-taints=a=:NoSchedule,b=x:NoExecute,c=:NoSchedule,d=:NoExecute,"
                + "d=:NoSchedule,"
                + TAINTS);
    assertThat(machine.render("--dry-run").out())
        .containsPattern("team=ml +\\S+/etc/nodeprime/class.yaml:6\n")
        .containsPattern("a=1 +\\S+/kubeadm-flags.env:1\n")
        .containsPattern("a=:NoSchedule \\(host's\\) +\\S+/config.yaml:4\n")
        .containsPattern("present:NoSchedule \\(permanent\\) +\\S+/class.yaml:9\n");
  }

  @Test
  void withNoUnitTheArgumentsOfBothDistributionsFilesAreKept() throws IOException {
    machine
        .with(KUBEADM_FLAGS, "KUBELET_KUBEADM_ARGS=--register-with-taints=a:NoSchedule")
        .with(DEFAULTS, "KUBELET_EXTRA_ARGS=--v=1")
        .with("/etc/sysconfig/kubelet", "KUBELET_EXTRA_ARGS=--max-pods=9");

    assertThat(machine.arguments())
        .containsExactly(
            "--v=1", "--max-pods=9", LABELS, "--register-with-taints=a=:NoSchedule," + TAINTS);
  }

  @Test
  void eachRenderStartsFromTheHostsFilesAsTheyAreNow() throws IOException {
    machine.withKubeadm().withOurDropIn().render();
    String first = machine.read(ENVIRONMENT);

    machine.with(KUBEADM_FLAGS, "KUBELET_KUBEADM_ARGS=--register-with-taints=join:NoSchedule");
    assertThat(machine.arguments()).last().asString().contains("join=:NoSchedule");

    machine.with(KUBEADM_FLAGS, "").render();
    assertThat(machine.read(ENVIRONMENT)).isEqualTo(first);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          --register-with-taints=a:NoSchedule,                  | the taint is empty
          --register-with-taints=a:noschedule                   | is not a taint effect
          --register-with-taints=a=1:NoSchedule,a=2:NoSchedule  | clashes with a=1:NoSchedule
          --node-labels=node-role.kubernetes.io/worker=         | move it to the class
          --node-labels=a=b/c                                   | is not a valid value
          --v=1 --node-ip                                       | --node-ip: it has no value
          """)
  void aHostArgumentThatCannotBeMergedIsRefusedAndTheOldFileStays(String argument, String message)
      throws IOException {
    machine.render();
    String old = machine.read(ENVIRONMENT);

    Cli result = machine.with(DEFAULTS, "# ours\nKUBELET_EXTRA_ARGS=" + argument).render();

    assertThat(result.status()).isEqualTo(2);
    assertThat(result.err()).contains("/etc/default/kubelet:2", message);
    assertThat(machine.read(ENVIRONMENT)).isEqualTo(old);
  }

  @Test
  void whereTheKubeletWouldPickAValueWePickTheSameAndWarn() throws IOException {
    machine
        .with(CONFIG, KIND + "registerWithTaints: [{key: a, value: one, effect: NoSchedule}]")
        .with(
            DEFAULTS,
            "KUBELET_EXTRA_ARGS=--register-with-taints=a=two:NoSchedule"
                + " --node-labels=team=web,node-role.kubernetes.io/gpu");

    assertThat(machine.arguments())
        .containsExactly(
            LABELS.replace("team=ml", "team=web"),
            "--register-with-taints=a=two:NoSchedule," + TAINTS);
    assertThat(machine.render().err())
        .contains(
            "warning: taint a=one:NoSchedule: it gives way",
            "warning: label team: \"ml\" gives way to \"web\"");
  }

  @Test
  void renderFailsWhereTheKubeletWouldStartWithoutTheTaints() throws IOException {
    Cli notInstalled = machine.withKubeadm().render();
    assertThat(notInstalled.status()).isEqualTo(1);
    assertThat(notInstalled.err()).contains("run 'nodeprime install'");
    assertThat(machine.render("--dry-run").status()).isZero();

    machine.withOurDropIn().with(DROP_INS + "x.conf", "[Service]\nExecStart=\nExecStart=/kubelet");
    assertThat(machine.render().status()).isEqualTo(1);
    assertThat(machine.render("--dry-run").status()).isEqualTo(1);
    assertThat(machine.root().resolve(ENVIRONMENT)).doesNotExist();

    Cli noTaints = machine.withClass("startup: {enabled: false}").render();
    assertThat(noTaints.status()).isZero();
    assertThat(noTaints.err()).contains("warning: ExecStart: $KUBELET_EXTRA_ARGS is not among");
  }

  @Test
  void flagsNameAnotherUnitAndVariable() throws IOException {
    machine
        .with(
            "/etc/systemd/system/node.service",
            """
            [Service]
            EnvironmentFile=/etc/node.env
            EnvironmentFile=-/run/nodeprime/kubelet.env
            ExecStartPre=/usr/bin/nodeprime render
            ExecStart=/kubelet $OPTS
            """)
        .with("/etc/node.env", "OPTS=--v=3")
        .render("--kubelet-unit", "node", "--args-variable", "OPTS");

    assertThat(machine.read(ENVIRONMENT)).contains("\nOPTS=\"--v=3 " + LABELS);
  }

  @Test
  void aNamedUnitThatIsNotThereIsAnErrorExceptInAPreview() {
    assertThat(machine.render("--kubelet-unit=k3s").status()).isEqualTo(1);
    assertThat(machine.render("--kubelet-unit=k3s", "--dry-run").err())
        .startsWith("k3s.service: warning: there is no such unit");
  }

  @Test
  void whateverTheHostsFilesHoldRenderDeliversOurTaintsOrSaysWhyNot() throws IOException {
    List<String> pieces =
        List.of(
            (" | | | --node-labels| --register-with-taints| --config| --config-dir| -v| --| -|=|=|a|b"
                    + "|/|..|,|:NoSchedule|a:NoSchedule|\"|'|\\|$|${|%|%z|*|[|;|\n|\r|\0|é")
                .split("\\|", -1));
    Random random = new Random(3);
    Supplier<String> noise =
        () ->
            random
                .ints(random.nextInt(8), 0, pieces.size())
                .mapToObj(pieces::get)
                .collect(joining());
    Set<Integer> statuses = new TreeSet<>();
    machine.withOurDropIn();
    for (int i = 0; i < 400; i++) {
      String unit =
          "EnvironmentFile=/%s\nEnvironmentFile=%s\nExecStart=/kubelet %s $KUBELET_EXTRA_ARGS %s"
              .formatted(noise.get(), DEFAULTS, noise.get(), noise.get());
      String defaults = "KUBELET_EXTRA_ARGS=" + noise.get();

      Cli result =
          machine.withUnit(unit).with(DEFAULTS, defaults).render("--dry-run", "-o", "json");

      statuses.add(result.status());
      assertThat(result.err()).as("%s%n%s", unit, defaults).doesNotContain("internal error");
      if (result.status() == 0) {
        assertThat(result.out()).contains(TAINTS);
      } else {
        assertThat(result.err()).contains("; ");
      }
    }
    assertThat(statuses).containsExactly(0, 1, 2);
  }

  @Test
  void tenTimesTheHostsArgumentsTakeAboutTenTimesTheMemory() throws IOException {
    machine.withKubeadm().withOurDropIn().render();

    // Sorting adds a logarithm. Anything quadratic would come near 100.
    assertThat(bytesToRender(10_000)).isLessThan(15 * bytesToRender(1000));
  }

  private long bytesToRender(int entries) throws IOException {
    String each = "--node-labels l#=v --register-with-taints=t#:NoSchedule '--cert-dir=/a #'\n";
    machine.with(
        DEFAULTS,
        IntStream.range(0, entries)
            .mapToObj(i -> each.replace("#", "" + i))
            .collect(joining("", "KUBELET_EXTRA_ARGS=\"", "\"")));
    ThreadMXBean thread = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    long before = thread.getCurrentThreadAllocatedBytes();
    // The larger plan is refused for its length, but only once it has been made.
    assertThat(machine.render().toString())
        .contains(entries > 1000 ? "128 KiB" : entries + 2 + " taints");
    return thread.getCurrentThreadAllocatedBytes() - before;
  }

  @Test
  void aSecretArgumentReachesAPrivateFileAndNoMessage() throws IOException {
    machine.with(DEFAULTS, "KUBELET_EXTRA_ARGS=--manifest-url-header 'Authorization: hunter$2'");

    assertThat(machine.arguments()).startsWith("--manifest-url-header", "Authorization: hunter$2");
    assertThat(machine.render().toString() + machine.render("--dry-run")).doesNotContain("hunter");
    assertThat(machine.render("--dry-run", "-o", "json").out())
        .contains("--manifest-url-header=(hidden)", "--node-labels=")
        .doesNotContain("hunter");
    assertThat(machine.render("--dry-run", "-o", "json", "--show-secrets").out())
        .contains("Authorization: hunter$2")
        .doesNotContain("(hidden)");
    assertThat(Files.getPosixFilePermissions(machine.root().resolve(ENVIRONMENT)))
        .isEqualTo(PosixFilePermissions.fromString("rw-------"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "staticPodURLHeader: {Authorization: [hunter2]}",
        "staticPodURL: 'https://me:hunter2@example.com/pods'",
        "staticPodURL: 'https://example.com/pods?sig=hunter2'"
      })
  void aSecretInTheConfigurationIsHiddenInTheJson(String field) throws IOException {
    machine.with(
        Sources.DEFAULT_DIRECTORY + "/more.yaml",
        "{apiVersion: nodeprime.io/v1, kind: MachineClass, spec: {kubelet: {config: {"
            + field
            + "}}}}");

    assertThat(machine.render("--dry-run", "-o", "json").out())
        .contains("nodeprime.conf", "NODEPRIME_RENDERED")
        .doesNotContain("hunter2");
    assertThat(machine.render("--dry-run", "-o", "json", "--show-secrets").out())
        .contains("hunter2");
  }

  @Test
  void aNodeThatCouldNotRegisterIsAWarning() throws IOException {
    machine.with("/proc/sys/kernel/hostname", "my_host").with(CONFIG, KIND + "registerNode: false");

    assertThat(machine.render().err())
        .contains("\"my_host\" is not a valid name", "does not register its Node");
  }

  @Test
  void aMachineWithNoClassIsToldWhatToWrite(@TempDir Path empty) throws IOException {
    Cli result = KubeadmRoot.in(empty).render();

    assertThat(result.status()).isEqualTo(2);
    assertThat(result.err()).contains("/etc/nodeprime/class.yaml", "kind: MachineClass");
  }
}
