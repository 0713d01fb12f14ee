package io.nodeprime.source.pool;

import static org.assertj.core.api.Assertions.assertThat;

import io.nodeprime.cli.Cli;
import io.nodeprime.document.Json;
import io.nodeprime.model.NodeTemplate;
import io.nodeprime.model.NodeTemplate.Use;
import io.nodeprime.model.Taint;
import io.nodeprime.source.Reading;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * What a pool's owner does beyond the file's lists: its own labels, and what its autoscaler knows.
 */
class OwnersTest {
  private static final Map<String, String> POOLS =
      Map.of(
          "kops",
          "{apiVersion: kops.k8s.io/v1alpha2, kind: InstanceGroup, spec: {FIELDS}}",
          "eksctl",
          "{apiVersion: eksctl.io/v1alpha5, kind: ClusterConfig, nodeGroups: [{name: p, FIELDS}]}",
          "managed",
          "{apiVersion: eksctl.io/v1alpha5, kind: ClusterConfig, managedNodeGroups: [{name: p, FIELDS}]}",
          "worker",
          "{apiVersion: extensions.gardener.cloud/v1alpha1, kind: Worker, spec: {pools: [{name: p, FIELDS}]}}",
          "topology",
          "{apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, spec: {topology: {workers: {machinePools: [{name: p, FIELDS}]}}}}",
          "azure",
          """
          {apiVersion: cluster.x-k8s.io/v1beta1, kind: MachineDeployment, spec: {template: {spec: {infrastructureRef: {kind: AzureMachineTemplate, name: m}}}}}
          ---
          {apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: AzureMachineTemplate, metadata: {name: m}, spec: {template: {spec: {FIELDS}}}}
          """);

  @TempDir Path directory;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      kops    | role: Node   | node-role.kubernetes.io/node: ""          | lands
      kops    | role: Node   | node-role.kubernetes.io/control-plane: "" | blocked
      kops    | role: Master | node-role.kubernetes.io/control-plane: "" | blocked
      kops    | role: ControlPlane, taints: [a:PreferNoSchedule] | node-role.kubernetes.io/node: "" | blocked
      eksctl  | amiFamily: WindowsServer2022FullContainer | kubernetes.io/os: windows | lands
      managed | amiFamily: WindowsServer2019CoreContainer | kubernetes.io/os: linux   | blocked
      managed | amiFamily: AmazonLinux2023 | kubernetes.io/os: linux   | lands
      azure   | osDisk: {osType: Windows}  | kubernetes.io/os: linux   | blocked
      worker  | architecture: arm64        | kubernetes.io/arch: amd64 | blocked
      worker  | minimum: 0                 | worker.gardener.cloud/pool: p | lands
      """)
  void fitKnowsWhatTheOwnerGivesANode(String system, String fields, String selector, String verdict)
      throws IOException {
    Path pool = Files.writeString(directory.resolve("pool.yaml"), pool(system, fields));
    Path pod =
        Files.writeString(
            directory.resolve("pod.yaml"),
            "{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {nodeSelector: {%s}}}"
                .formatted(selector));

    String report =
        Json.compact(Json.read(Cli.run("fit", "-c", pool, "-f", pod, "-o", "json").out()));

    assertThat(report).contains("\"verdict\":\"" + verdict + "\"");
  }

  @Test
  void aTopologysAnnotationsAreWhatItsAutoscalerKnows() {
    String annotations =
        "metadata: {annotations: {cluster.x-k8s.io/cluster-api-autoscaler-node-group-min-size: '0', %slabels: a=b, %staints: 'c:NoSchedule'}}"
            .formatted(NodeTemplate.CAPACITY, NodeTemplate.CAPACITY);

    NodeTemplate told =
        Reading.of(pool("topology", annotations)).only().provenance().template().orElseThrow();

    assertThat(told.use()).isEqualTo(Use.CERTAIN);
    assertThat(told.path()).isEqualTo("spec.topology.workers.machinePools[0]");
    assertThat(told.labels()).isEqualTo(Map.of("a", "b"));
    assertThat(told.taints()).containsExactly(Taint.parse("c:NoSchedule"));
  }

  private static String pool(String system, String fields) {
    return POOLS.getOrDefault(system, "").replace("FIELDS", fields);
  }
}
