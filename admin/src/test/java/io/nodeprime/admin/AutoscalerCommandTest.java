package io.nodeprime.admin;

import static io.nodeprime.admin.Desk.group;
import static io.nodeprime.admin.Desk.nodePool;
import static io.nodeprime.admin.Desk.parse;
import static io.nodeprime.admin.Desk.pool;
import static io.nodeprime.admin.Desk.spelledOut;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.nodeprime.cli.Cli;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AutoscalerCommandTest {
  private static final String GPU =
      pool(
          "p",
          """
          labels: {team: ml, tier: 010, spot: no},
          taints: ["gpu=true:NoSchedule", "bare:NoExecute"],
          initialTaints: ["node.cilium.io/agent-not-ready=true:NoExecute", "node.cloudprovider.kubernetes.io/uninitialized=true:NoSchedule"],
          retiredTaints: ["old:NoSchedule"],
          startup: {gates: [{resource: {name: nvidia.com/gpu, atLeast: 8}, afterRelease: Taint}]}
          """);

  private final Desk desk;

  AutoscalerCommandTest(@TempDir Path directory) {
    desk = new Desk(directory);
  }

  @Test
  void aNodePoolGetsTheClassLabelAndListsTemporaryTaintsApart() {
    Cli cli = desk.autoscaler(GPU, "--for=karpenter");

    assertThat(parse(cli.out()))
        .isEqualTo(
            parse(
                """
                spec:
                  template:
                    metadata:
                      labels: {nodeprime.io/class: p, team: ml, tier: "010", spot: "no"}
                    spec:
                      taints: [{key: bare, effect: NoExecute}, {key: gpu, value: "true", effect: NoSchedule}]
                      startupTaints:
                        - {key: nodeprime.io/uninitialized, effect: NoSchedule}
                        - {key: node.cilium.io/agent-not-ready, value: "true", effect: NoExecute}
                """));
    assertThat(cli.out())
        .contains("also give the class the initial taint karpenter.sh/unregistered");
    assertThat(cli.err()).isEmpty();
  }

  @Test
  void karpentersOwnRegistrationTaintIsNotListedBackToIt() {
    assertThat(desk.autoscaler(nodePool("p", "", ""), "--for=karpenter").out())
        .contains("nodeprime.io/uninitialized")
        .doesNotContain("unregistered");
  }

  @ParameterizedTest
  @CsvSource({
    "node-role.kubernetes.io/gpu, false",
    "example.k8s.io/a, false",
    "kubelet.kubernetes.io/a, false",
    "karpenter.sh/mine, false",
    "karpenter.k8s.aws/mine, false",
    "karpenter.sh/capacity-type, true",
    "karpenter.k8s.aws/instance-family, true",
    "node-restriction.kubernetes.io/pci, true",
    "node.kubernetes.io/a, true",
    "kops.k8s.io/instancegroup, true",
    "topology.kubernetes.io/zone, true"
  })
  void aLabelThatKarpenterMayRefuseIsLeftOutWithAWarning(String key, boolean kept) {
    Cli cli = desk.autoscaler(pool("p", "labels: {" + key + ": a}"), "--for=karpenter");

    assertThat(parse(cli.out()).findValue("labels").has(key)).isEqualTo(kept);
    assertThat(cli.err().contains("the label " + key + " is left out")).isEqualTo(!kept);
  }

  @Test
  void aRestrictedLabelThatTheNodePoolHasAlreadyStays() {
    Cli cli =
        desk.autoscaler(nodePool("p", "node-role.kubernetes.io/gpu: a", ""), "--for=karpenter");

    assertThat(cli.out()).contains("node-role.kubernetes.io/gpu: a");
    assertThat(cli.err()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"text", "json"})
  void aGroupsTagsHoldNoTemporaryTaintAndTheFlagsNameThem(String format) {
    Cli cli = desk.autoscaler(GPU, "--for=aws", "-o", format);

    assertThat(parse(cli.out()))
        .isEqualTo(
            parse(
                spelledOut(
                    """
                    TAG/label/k8s.amazonaws.com/accelerator: nvidia
                    TAG/label/nodeprime.io/class: p
                    TAG/label/spot: "no"
                    TAG/label/team: ml
                    TAG/label/tier: "010"
                    TAG/resources/nvidia.com/gpu: "8"
                    TAG/taint/bare: ":NoExecute"
                    TAG/taint/gpu: "true:NoSchedule"
                    """)));
    assertThat(format.equals("json") ? cli.err() : cli.out())
        .contains(
            "with --startup-taint=nodeprime.io/uninitialized --startup-taint=node.cilium.io/agent-not-ready"
                + " --status-taint=nodeprime.io/unhealthy\n");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "enabled: false",
        "taint: 'startup-taint.cluster-autoscaler.kubernetes.io/a:NoSchedule'"
      })
  void noFlagIsAskedForAStartupTaintThatIsAbsentOrKnownByItsPrefix(String startup) {
    assertThat(desk.autoscaler(pool("p", "startup: {" + startup + "}"), "--for=aws").out())
        .contains("label/nodeprime.io/class")
        .doesNotContain("-taint");
  }

  @Test
  void withAGroupTheTagsAreARequestForTheAwsCommandLine() {
    assertThat(parse(desk.autoscaler(pool("p", ""), "--for=aws", "--group=007", "-ojson").out()))
        .isEqualTo(
            parse(
                spelledOut(
                    "Tags: [{ResourceId: '007', ResourceType: auto-scaling-group, Key: TAG/label/nodeprime.io/class,"
                        + " Value: p, PropagateAtLaunch: false}]")));
  }

  @Test
  void aGateWithNoCountDoesNotHideTheGpusOfTheInstanceType() {
    String gates =
        "[{resource: nvidia.com/gpu}, {resource: example.com/fpga}, {resource: {name: memory, atLeast: 1Gi}}]";

    JsonNode tags =
        parse(desk.autoscaler(pool("p", "startup: {gates: " + gates + "}"), "--for=aws").out());

    assertThat(tags)
        .isEqualTo(
            parse(
                spelledOut(
                    "{TAG/label/k8s.amazonaws.com/accelerator: nvidia, TAG/label/nodeprime.io/class: p, TAG/resources/example.com/fpga: '1'}")));
  }

  @Test
  void aKeyThatIsTooLongForATagIsLeftOutWithItsLine() {
    String fits = "a".repeat(40) + "/" + "b".repeat(41);
    String spec = "labels: {%s: a, %sc: a}, taints: ['%sd:NoSchedule']".formatted(fits, fits, fits);

    Cli cli = desk.autoscaler(pool("p", spec), "--for=aws");

    assertThat(parse(cli.out()).propertyStream().map(tag -> tag.getKey().length()))
        .containsExactly(128, 64);
    assertThat(cli.err())
        .hasLineCount(2)
        .contains("class.yaml:2:", "spec.taints[0]", "shorten the key to 82");
  }

  @Test
  void ofTwoTaintsWithOneKeyTheTagHoldsOneThatKeepsPodsOff() {
    Cli cli =
        desk.autoscaler(
            pool("p", "taints: ['a=1:PreferNoSchedule', 'a=2:NoExecute', 'a=2:NoSchedule']"),
            "--for=aws");

    assertThat(parse(cli.out()).get(spelledOut("TAG/taint/a")).asText()).isEqualTo("2:NoExecute");
    assertThat(cli.err()).hasLineCount(1).contains("a:NoSchedule is left out");
  }

  @ParameterizedTest
  @CsvSource({
    "25, --for=aws --group=g, 26 tags and AWS takes 25 in one call",
    "50, --for=aws, 51 tags and a group takes 50",
    "100, --for=karpenter, 101 labels and a NodePool takes 100"
  })
  void oneLabelOverALimitGetsAWarning(int count, String options, String message) {
    Object[] words = options.split(" ", -1);

    assertThat(desk.autoscaler(withLabels(count - 1), words).err()).isEmpty();
    assertThat(desk.autoscaler(withLabels(count), words).err()).contains(message);
  }

  private static String withLabels(int count) {
    return pool(
        "p",
        IntStream.range(0, count)
            .mapToObj(i -> "k" + i + ": a")
            .collect(Collectors.joining(", ", "labels: {", "}")));
  }

  @Test
  void aMachineDeploymentGetsItsLabelsTaintsAndGpus() {
    Cli cli = desk.autoscaler(GPU, "--for=cluster-api");

    assertThat(parse(cli.out()).at("/metadata/annotations"))
        .isEqualTo(
            parse(
                spelledOut(
                    """
                    CAPACITY/labels: cluster-api/accelerator=nvidia,nodeprime.io/class=p,spot=no,team=ml,tier=010
                    CAPACITY/taints: bare=:NoExecute,gpu=true:NoSchedule
                    CAPACITY/gpu-type: nvidia.com/gpu
                    CAPACITY/gpu-count: "8"
                    """)));
    assertThat(cli.out()).contains("--startup-taint=nodeprime.io/uninitialized", "status.capacity");
  }

  @Test
  void whatAMachineDeploymentAlreadySaysBeyondTheClassIsKept() {
    String given =
        group(
            "capi",
            "CAPACITY/labels: 'kubernetes.io/arch=arm64,team=old', CAPACITY/gpu-count: '16',"
                + " CAPACITY/taints: 'host:NoSchedule,old:NoSchedule,nodeprime.io/uninitialized:NoSchedule'");

    assertThat(desk.autoscaler(given + GPU, "--for=cluster-api").out())
        .contains(
            "labels: cluster-api/accelerator=nvidia,kubernetes.io/arch=arm64,nodeprime.io/class=p,spot=no,team=ml,tier=010\n",
            "taints: bare=:NoExecute,gpu=true:NoSchedule,host=:NoSchedule\n",
            "gpu-count: \"16\"");
  }

  @ParameterizedTest
  @CsvSource({"aws, k8s.amazonaws.com/accelerator", "cluster-api, cluster-api/accelerator"})
  void aClassWithAGpuGateIsAskedForTheProvidersGpuLabelUntilItHasIt(String target, String key) {
    String labelled = GPU + pool("p", "labels: {" + key + ": l4}");

    assertThat(desk.autoscaler(GPU, "--for", target).out())
        .contains("add " + key + ": nvidia to the class's spec.labels");
    assertThat(desk.autoscaler(labelled, "--for", target).out())
        .containsPattern(key + "(: |=)l4")
        .doesNotContain("spec.labels");
  }

  @Test
  void theGpuLabelIsNotGivenForADeviceThatClusterAutoscalerMayNotKnow() {
    String amd = pool("p", "startup: {gates: [{resource: amd.com/gpu}]}");

    String out = desk.autoscaler(amd, "--for=aws").out();

    assertThat(parse(out).toString()).doesNotContain("accelerator");
    assertThat(out).contains("counts amd.com/gpu as a GPU, add k8s.amazonaws.com/accelerator");
    assertThat(desk.autoscaler(amd.replace("amd.com/gpu", "a.io/fpga"), "--for=aws").out())
        .doesNotContain("accelerator");
  }

  @Test
  void aDraGateBecomesAnnotationsButHasNoTag() {
    String dra = pool("p", "startup: {gates: [{draDriver: {name: gpu.nvidia.com, atLeast: 4}}]}");

    assertThat(desk.autoscaler(dra, "--for=cluster-api").out())
        .contains("dra-driver: gpu.nvidia.com", "gpu-count: \"4\"")
        .doesNotContain("gpu-type");
    assertThat(desk.autoscaler(dra, "--for=aws").err()).contains("gpu.nvidia.com is left out");
  }

  @Test
  void ofSeveralDevicesTheAnnotationsHoldTheGpu() {
    String gates = "startup: {gates: [{resource: a.example/nic}, {resource: nvidia.com/gpu}]}";

    Cli cli = desk.autoscaler(pool("p", gates), "--for=cluster-api");

    assertThat(cli.out()).contains("gpu-type: nvidia.com/gpu");
    assertThat(cli.err()).contains("a.example/nic is left out");
  }

  @ParameterizedTest
  @ValueSource(strings = {"karpenter", "aws", "cluster-api"})
  void aValueFromAFactIsNeverPassedOffAsEveryNodes(String target) {
    String varying =
        pool(
            "p",
            "labels: {rack: '${v1.rack}', topology.kubernetes.io/zone: '${v1.rack}'}, taints: ['slot=${v1.rack}:NoSchedule']");
    Path facts = desk.write("facts.json", "{\"v1\": {\"rack\": \"r17\"}}");

    Cli cli = desk.autoscaler(varying, "--for", target, "--instance-data", facts);

    assertThat(cli.out()).contains("slot").doesNotContain("r17", "rack", "zone");
    assertThat(cli.err())
        .hasLineCount(2)
        .contains("the label rack is left out", "slot:NoSchedule is given with no value");
  }

  @Test
  void ofSeveralClassesOneMustBeNamed() {
    String two = pool("a", "") + pool("b", "");

    assertThat(desk.autoscaler(two, "--for=aws").err()).contains("--class", "a, b");
    assertThat(desk.autoscaler(two, "--for=aws", "--class=b").out()).contains("class: b");
  }

  @ParameterizedTest
  @CsvSource({
    "-ojson, name the autoscaler with --for",
    "--for=gke, cluster-api",
    "--for=karpenter --group=a, --group needs --for aws",
    "--for=aws --group=, the name of an Auto Scaling group"
  })
  void badOptionsAreRefused(String options, String message) {
    Cli cli = desk.autoscaler(GPU, (Object[]) options.split(" ", -1));

    assertThat(cli.err()).contains(message);
    assertThat(cli.status()).isEqualTo(2);
  }
}
