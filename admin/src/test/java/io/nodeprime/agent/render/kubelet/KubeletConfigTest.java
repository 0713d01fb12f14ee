package io.nodeprime.agent.render.kubelet;

import static io.nodeprime.agent.render.kubelet.KubeadmRoot.CONFIG;
import static io.nodeprime.agent.render.kubelet.KubeadmRoot.DEFAULTS;
import static io.nodeprime.agent.render.kubelet.KubeadmRoot.KIND;
import static io.nodeprime.agent.render.kubelet.KubeadmRoot.KUBEADM_FLAGS;
import static io.nodeprime.agent.render.kubelet.RunFiles.CONFIG_DIRECTORY;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import io.nodeprime.cli.Cli;
import io.nodeprime.host.Directories;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KubeletConfigTest {
  private static final String OURS = CONFIG_DIRECTORY + "/nodeprime.conf";
  private static final YAMLMapper YAML = new YAMLMapper();

  private KubeadmRoot machine;

  @BeforeEach
  void layOut(@TempDir Path directory) throws IOException {
    machine = KubeadmRoot.in(directory);
  }

  @Test
  void eachFieldGetsItsOwnTypeAndLayersMergeAsDropInsDo() throws IOException {
    machine
        .withClass(
            """
            kubelet:
              config:
                maxPods: 58
                clusterDomain: no
                clusterDNS: [10.0.0.1]
                kubeReserved: {cpu: 1}
                featureGates: {A: True}
                memoryThrottlingFactor: .9
              uncheckedConfig:
                newer: {count: 3, enabled: true, version: "1.10", names: [a, 010]}
            """)
        .with(
            "/etc/nodeprime/class.d/dns.yaml",
            """
            apiVersion: nodeprime.io/v1
            kind: MachineClass
            spec: {kubelet: {config: {clusterDNS: [10.0.0.2], featureGates: {B: false}}}}
            """);

    assertThat(machine.arguments()).startsWith("--config-dir=" + CONFIG_DIRECTORY);
    assertThat(dropIn())
        .isEqualTo(
            YAML.readTree(
                KIND
                    + """
                    maxPods: 58
                    clusterDomain: "no"
                    clusterDNS: ["10.0.0.2"]
                    kubeReserved: {cpu: "1"}
                    featureGates: {A: true, B: false}
                    memoryThrottlingFactor: 0.9
                    newer: {count: 3, enabled: true, version: "1.10", names: [a, "010"]}
                    """));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          config: {maxPod: 5}                       | did you mean "maxPods"?
          config: {somethingNew: 5}                 | goes under uncheckedConfig
          config: {authentication: {anonymus: {}}}  | did you mean "anonymous"?
          config: {maxPods: many}                   | "many" is not a whole number
          config: {maxPods: 3000000000}             | out of range
          config: {failSwapOn: 2}                   | is not a boolean
          config: {clusterDNS: 10.0.0.1}            | expected a list
          config: {clusterDomain: [a]}              | expected text
          config: {evictionHard: 5%}                | expected a mapping
          config: {syncFrequency: 30}               | is not a duration
          config: {kubeReserved: {memory: 1GB}}     | is not a quantity
          config: {cgroupDriver: Systemd}           | letter case matters
          uncheckedConfig: {registerWithTaints: []} | use spec.taints
          flags: [--node-labels=a=b]                | under spec.labels
          flags: [--v 2]                            | write --name=value as one item
          flags: [-max-pods=2]                      | two dashes
          flags: [--max-pods]                       | it has no value
          flags: ["--a=\\e"]                        | U+001B
          nodeIP: example.com                       | is not an IP address
          nodeIP: "10.0.0.1,10.0.0.2"               | too many addresses
          hostnameOverride: a_b                     | is not a valid name
          reserved: Auto                            | did you mean "auto"?
          """)
  void aSlipIsRefusedWithItsLineAndFix(String yaml, String message) throws IOException {
    Cli result = machine.withClass("kubelet: {" + yaml + "}").render();

    assertThat(result.status()).isEqualTo(2);
    assertThat(result.err()).hasLineCount(1).contains("class.yaml:5:", "spec.kubelet.", message);
  }

  @Test
  void theHostsDropInsComeFirstInTheirOwnOrderAndGoWhenTheHostRemovesThem() throws IOException {
    machine
        .withClass("kubelet: {config: {maxPods: 58}}")
        .with(DEFAULTS, "KUBELET_EXTRA_ARGS=--config-dir /etc/k")
        .with("/etc/k/a/z.conf", KIND + "port: 1\n")
        .with("/etc/k/a-b.conf", KIND + "port: 2\n");

    assertThat(machine.arguments()).containsOnlyOnce("--config-dir=" + CONFIG_DIRECTORY).hasSize(3);
    assertThat(dropIns()).containsExactly("host-01-z.conf", "host-02-a-b.conf", "nodeprime.conf");
    assertThat(machine.read(CONFIG_DIRECTORY + "/host-01-z.conf")).isEqualTo(KIND + "port: 1\n");

    Files.delete(machine.root().resolve("/etc/k/a/z.conf"));
    machine.render();
    assertThat(dropIns()).containsExactly("host-01-a-b.conf", "nodeprime.conf");

    assertThat(machine.withClass("labels: {}").arguments()).startsWith("--config-dir", "/etc/k");
    assertThat(dropIns()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"''", "maxPods: 5"})
  void aHostDropInThatWouldStopTheKubeletIsNamed(String text) throws IOException {
    Cli result =
        machine
            .withClass("labels: {}")
            .with(DEFAULTS, "KUBELET_EXTRA_ARGS=--config-dir=/etc/k")
            .with("/etc/k/a.conf", text)
            .render();

    assertThat(result.status()).isEqualTo(2);
    assertThat(result.err()).contains("/etc/k/a.conf: the kubelet exits on a drop-in without");
  }

  @Test
  void aLaterConfigDirWouldHideOursAndIsRefused() throws IOException {
    Cli result =
        machine
            .withClass("kubelet: {taintsVia: config}")
            .withUnit("ExecStart=/kubelet $KUBELET_EXTRA_ARGS --config-dir=/etc/k")
            .withOurDropIn()
            .render();

    assertThat(result.status()).isEqualTo(1);
    assertThat(result.err()).contains("--config-dir: it comes after $KUBELET_EXTRA_ARGS");
  }

  @ParameterizedTest
  @CsvSource({
    "1, 16384, '', '', '', 60m, 1465Mi",
    "2, 16384, maxPods: 20, '', '', 70m, 475Mi",
    "4, 16384, maxPods: 20, maxPods: 58, '', 80m, 893Mi",
    "96, 16384, maxPods: 20, maxPods: 58, --max-pods=10, 310m, 365Mi",
    "3, 16384, podsPerCore: 10, '', '', 75m, 585Mi",
    "2, 1024, '', '', '', 70m, 512Mi"
  })
  void theReservationFollowsCoresMemoryAndTheEffectiveMaxPods(
      int cores, int memoryMiB, String hosts, String ours, String flag, String cpu, String memory)
      throws IOException {
    machine
        .withClass("kubelet: {reserved: auto, config: {" + ours + "}}")
        .with(CONFIG, KIND + hosts)
        .with(DEFAULTS, "KUBELET_EXTRA_ARGS=" + flag)
        .with("/proc/meminfo", "MemTotal: " + memoryMiB * 1024 + " kB")
        .with(
            "/proc/stat",
            IntStream.range(0, cores).mapToObj(i -> "cpu" + i + " 0\n").collect(joining()))
        .render();

    assertThat(dropIn().get("kubeReserved"))
        .isEqualTo(
            YAML.readTree("{cpu: %s, memory: %s, ephemeral-storage: 1Gi}".formatted(cpu, memory)));
  }

  @Test
  void aStatedReservationBeatsTheAutomaticOneAndAFlagThatBeatsBothIsAWarning() throws IOException {
    Cli result =
        machine
            .withClass("kubelet: {reserved: auto, config: {kubeReserved: {memory: 3Gi}}}")
            .with(DEFAULTS, "KUBELET_EXTRA_ARGS=--kube-reserved=cpu=1")
            .render();

    assertThat(dropIn().at("/kubeReserved/memory").asText()).isEqualTo("3Gi");
    assertThat(dropIn().at("/kubeReserved/cpu").asText()).endsWith("m");
    assertThat(result.err()).contains("kubelet:1: warning: --kube-reserved: a flag beats");
  }

  @Test
  void theNodesIdentityComesFromInstanceData() throws IOException {
    machine
        .withClass(
            """
            kubelet:
              providerID: aws:///${v1.instance_id}
              nodeIP: ${ds.ip},fd00::7
              hostnameOverride: ${v1.instance_id}
            """)
        .with(
            "/run/cloud-init/instance-data.json",
            "{\"v1\": {\"instance_id\": \"I-07\"}, \"ds\": {\"ip\": \"10.0.1.7\"}}");

    assertThat(machine.arguments())
        .startsWith(
            "--hostname-override=I-07", "--node-ip=10.0.1.7,fd00::7", "--provider-id=aws:///I-07");
    assertThat(machine.render().out()).startsWith("node i-07,");
  }

  @Test
  void taintsGoThroughTheConfigurationUnlessAFlagWeCannotRewriteWouldHideThem() throws IOException {
    machine
        .withClass("kubelet: {taintsVia: config}")
        .with(DEFAULTS, "KUBELET_EXTRA_ARGS=--register-with-taints=a=true:NoExecute");

    assertThat(machine.arguments()).noneMatch(argument -> argument.contains("taints"));
    assertThat(dropIn().get("registerWithTaints"))
        .isEqualTo(
            YAML.readTree(
                """
                - {key: a, value: "true", effect: NoExecute}
                - {key: nodeprime.io/uninitialized, value: "", effect: NoSchedule}
                """));

    machine.with(KUBEADM_FLAGS, "KUBELET_KUBEADM_ARGS=--register-with-taints=b:NoSchedule");
    assertThat(machine.arguments()).last().asString().contains("a=true:", "b=:", "uninitialized");
    assertThat(machine.render().err()).contains("despite taintsVia: config");
  }

  @Test
  void anEksNodeConfigGivesItsConfigurationAndConvertKeepsIt() throws IOException {
    String file = "/etc/nodeprime/class.yaml";
    machine.with(
        file,
        """
        apiVersion: node.eks.aws/v1alpha1
        kind: NodeConfig
        spec:
          kubelet:
            flags: [--node-labels=bare]
            config:
              maxPods: 17
              clusterDomain: ${not.a.fact}
              registerWithTaints: [{key: a, effect: NoSchedule}]
              newer: [1, "2", true, True]
        """);

    Cli original = machine.render("-o", "json");

    assertThat(original.err()).contains("class.yaml:10:7: warning: spec.kubelet.config.newer");
    assertThat(original.out()).contains("--register-with-taints=a=:NoSchedule,", "labels=bare=,");
    assertThat(dropIn())
        .isEqualTo(
            YAML.readTree(
                KIND + "maxPods: 17\nclusterDomain: ${not.a.fact}\nnewer: [1, '2', true, 'True']"));
    machine.with(file, Cli.run("convert", "-c", machine.root().resolve(file)).out());
    assertThat(machine.render("-o", "json").out()).isEqualTo(original.out());
  }

  @Test
  void aUsersTemplateReplacesTheBuiltInOne() throws IOException {
    machine
        .withClass("taints: [a:NoSchedule]")
        .with(
            "/etc/nodeprime/templates/kubelet.env.ftl",
            "${variable}=--v=9 --register-with-taints ${taints?join(',')},b:NoExecute"
                + "<#list labels as k, v> --node-labels=${k}=${v}</#list>");

    assertThat(machine.arguments())
        .containsExactly(
            "--v=9",
            "--register-with-taints",
            "a=:NoSchedule,nodeprime.io/uninitialized=:NoSchedule,b:NoExecute",
            "--node-labels=nodeprime.io/class=gpu");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          kubelet.env.ftl    | ${"freemarker.template.SimpleHash"?new()}  | not allowed
          kubelet.env.ftl    | ${"freemarker.template.utility.ObjectConstructor"?new()} | not allowed
          kubelet.env.ftl    | ${labels?api.size()}                       | ?api
          kubelet.env.ftl    | <#list                                     | kubelet.env.ftl:1
          kubelet.env.ftl    | ${variable}=--v=1                          | nodeprime.io/class is missing
          kubelet-config.ftl | maxPods: 5                                 | without its apiVersion
          kubelet-config.ftl | {apiVersion: v, kind: KubeletConfiguration} | uninitialized=:NoSchedule is missing
          """)
  void aTemplateThatMakesAnObjectOrLosesSomethingIsRefused(
      String name, String template, String message) throws IOException {
    Cli result =
        machine
            .withClass("kubelet: {taintsVia: config}")
            .with("/etc/nodeprime/templates/" + name, template)
            .render();

    assertThat(result.status()).isEqualTo(2);
    assertThat(result.err()).contains("/etc/nodeprime/templates/" + name, message);
    assertThat(machine.root().resolve("/run/nodeprime")).doesNotExist();
  }

  private JsonNode dropIn() throws IOException {
    return YAML.readTree(machine.read(OURS));
  }

  private List<String> dropIns() throws IOException {
    return Directories.names(machine.root().resolve(CONFIG_DIRECTORY));
  }
}
