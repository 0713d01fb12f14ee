package io.nodeprime.source.pool;

import static org.assertj.core.api.Assertions.assertThat;

import io.nodeprime.cli.Cli;
import io.nodeprime.document.YamlReader;
import io.nodeprime.model.Taint;
import io.nodeprime.source.Reading;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What may hold a label or taint and is not read draws a warning, and nothing else does. */
class UnreadTest {
  private static final String CLASS = Reading.document("c", "{}") + "---\n";

  @TempDir Path directory;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      karpenter.sh | Provisioner | {} | Provisioner x is skipped
      bootstrap.cluster.x-k8s.io | TalosConfigTemplate | {} | TalosConfigTemplate x is skipped
      cluster.x-k8s.io | MachinePool | {template: {spec: {bootstrap: {configRef: {kind: KubeadmConfig, name: a}}}}} | configRef: KubeadmConfig a is not in the files
      cluster.x-k8s.io | MachineDeployment | {template: {spec: {bootstrap: {configRef: {kind: TalosConfigTemplate, name: a}}}}} | TalosConfigTemplate a is of a kind that is not understood
      cluster.x-k8s.io | MachineDeployment | {template: {spec: {bootstrap: {dataSecretName: a}}}} | Secret a is not in the files
      cluster.x-k8s.io | MachinePool | {template: {spec: {infrastructureRef: {kind: AWSManagedMachinePool, name: a}}}} | AWSManagedMachinePool a is not in the files
      cluster.x-k8s.io | MachineDeployment | {taints: [a:NoSchedule]} | spec.taints: this is not read
      cluster.x-k8s.io | Cluster | {topology: {class: a, workers: {machinePools: [{class: w, name: p}]}}} | ClusterClass a is not in the files
      cluster.x-k8s.io | Cluster | {topology: {variables: [{name: workerTaints, value: [hunter2]}]}} | spec.topology.variables[0]: this
      cluster.x-k8s.io | Cluster | {topology: {controlPlane: {metadata: {labels: {node-role.kubernetes.io/a: ""}}}}} | controlPlane.metadata.labels: this
      cluster.x-k8s.io | ClusterClass | {workers: {machinePools: [{class: w, taints: [{key: a}]}]}} | machinePools[0].taints: this
      cluster.x-k8s.io | ClusterClass | {patches: [{name: p, external: {generateExtension: e}}]} | the patch "p" is not applied
      controlplane.cluster.x-k8s.io | KubeadmControlPlane | {a: {kubeletExtraArgs: [{name: node-labels, value: a=hunter2}]}} | kubeletExtraArgs[0]: this
      infrastructure.cluster.x-k8s.io | ROSAMachinePool | {labels: {a: ""}} | spec.labels: this
      bootstrap.cluster.x-k8s.io | KubeadmConfig | {postKubeadmCommands: ["kubectl --token hunter2 taint node a b:NoSchedule"]} | postKubeadmCommands[0]: this
      bootstrap.cluster.x-k8s.io | KubeadmConfig | {files: [{path: /etc/default/kubelet, contentFrom: {secret: {name: a}}}]} | files[0]: this
      bootstrap.cluster.x-k8s.io | KubeadmConfig | {initConfiguration: {nodeRegistration: {taints: [{key: a}]}}} | nodeRegistration.taints: this
      bootstrap.cluster.x-k8s.io | KubeadmConfig | {files: [{path: /p/kubeletconfiguration0+strategic.json, contentFrom: {secret: {name: a}}}]} | files[0]: this
      bootstrap.cluster.x-k8s.io | KubeadmConfig | {files: [{content: '[{"path":"/registerWithTaints","op":"add"}]'}]} | files[0].content: this
      bootstrap.cluster.x-k8s.io | KubeadmConfig | {files: [{content: 'KUBELET_EXTRA_ARGS=${MORE}'}]} | files[0].content: this
      bootstrap.cluster.x-k8s.io | KubeadmConfig | {preKubeadmCommands: ['bootstrap.sh --kubelet-extra-args "--v=2 $MORE"']} | preKubeadmCommands[0]: this
      bootstrap.cluster.x-k8s.io | KubeadmConfig | {postKubeadmCommands: ["kubectl \\\\\\n label node a b=c"]} | postKubeadmCommands[0]: this
      bootstrap.cluster.x-k8s.io | KubeadmConfig | {postKubeadmCommands: ['kubectl patch node a -p {"spec":{"taints":[]}}']} | postKubeadmCommands[0]: this
      cluster.x-k8s.io | ClusterClass | {variables: [{name: a, schema: {openAPIV3Schema: {default: [--node-labels=a]}}}]} | default[0]: this
      cluster.x-k8s.io | MachinePool | {template: {spec: {infrastructureRef: {kind: ROSAMachinePool, name: a}}}} | ROSAMachinePool a is not in the files
      karpenter.k8s.aws | EC2NodeClass | {userData: "node-taints.dedicated = [hunter2]"} | spec.userData: this
      karpenter.k8s.aws | EC2NodeClass | {userData: "${USER_DATA}"} | spec.userData: this
      provisioning.cattle.io | Cluster | {machinePools: [{labels: {a: b}}]} | machinePools[0].labels: this
      machine.openshift.io | MachineSet | {template: {spec: {metadata: {labels: {a: b}}}}} | spec.metadata.labels: this
      kops.k8s.io | Cluster | {kubelet: {nodeLabels: {a: b}}} | spec.kubelet.nodeLabels: this
      karpenter.k8s.aws | EC2NodeClass | {userData: "[settings.kubernetes.node-taints]"} | spec.userData: this
      node.eks.aws | NodeConfig | {kubelet: {flags: [--v=2, "${MORE}"]}} | flags[1]: this placeholder may stand for flags
      machine.openshift.io | MachineSet | {template: {spec: {taints: [{key: a}]}}} | spec.template.spec.taints: this
      """)
  void oneWarningNamesThePlaceAndNoValue(String group, String kind, String spec, String message) {
    Reading reading = Reading.of(CLASS + object(group, kind, spec));

    assertThat(reading.errors()).isEmpty();
    assertThat(reading.warnings())
        .singleElement()
        .asString()
        .contains(message)
        .doesNotContain("hunter2");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      cluster.x-k8s.io | Cluster | {controlPlaneRef: {name: node-labels}}
      cluster.x-k8s.io | MachineHealthCheck | {selector: {matchLabels: {a: b}}}
      controlplane.cluster.x-k8s.io | KubeadmControlPlane | {a: {nodeRegistration: {taints: [], kubeletExtraArgs: {node-labels: ""}}}}
      bootstrap.cluster.x-k8s.io | KubeadmConfig | {preKubeadmCommands: ["# no --node-labels here", "kubectl label ns a b=c"]}
      bootstrap.cluster.x-k8s.io | KubeadmConfig | {preKubeadmCommands: ['echo "KUBELET_EXTRA_ARGS=--node-ip=${IP}" >> $FILE', 'kubelet $KUBELET_EXTRA_ARGS $MORE']}
      core.gardener.cloud | Shoot | {kubernetes: {clusterAutoscaler: {startupTaints: [a]}}}
      core.gardener.cloud | Seed | {taints: [{key: seed.gardener.cloud/protected}]}
      karpenter.k8s.aws | EC2NodeClass | {userData: "echo hello", tags: {nodeLabels: a}}
      apps | Deployment | {args: [--node-labels=a]}
      example.com | Addon | {removeNodeTaints: true, config: "remove-cilium-node-taints: true"}
      """)
  void anOrdinaryObjectDrawsNone(String group, String kind, String spec) {
    assertThat(Reading.of(CLASS + object(group, kind, spec)).problems()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "overrideBootstrapCommand: '/etc/eks/bootstrap.sh c --kubelet-extra-args --node-labels=a=b'",
        "overrideBootstrapCommand: \"apiVersion: node.eks.aws/v1alpha1\\nkind: NodeConfig\\nspec: {kubelet: {flags: ['--node-labels=a=$(id)']}}\"",
        "overrideBootstrapCommand: \"apiVersion: node.eks.aws/v1alpha1\\nkind: NodeConfig\\nspec: {kubelet: {flags: ['${MORE}']}}\"",
        "bottlerocket: {settings: {kubernetes: {node-taints: {a: 'b:NoSchedule'}}}}"
      })
  void aWarningAboutOnePoolIsNotShownForAnother(String field) throws IOException {
    Path file =
        write(
            "{apiVersion: eksctl.io/v1alpha5, kind: ClusterConfig, nodeGroups: [{name: a, %s}, {name: b}]}"
                .formatted(field));

    Cli first = Cli.run("validate", "-c", file, "--class=a");
    assertThat(first.status()).isZero();
    assertThat(first.err()).contains("warning: nodeGroups[0]." + field.split(":", 2)[0]);
    assertThat(Cli.run("validate", "-c", file, "--class=b").err()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      general | {op: add, path: /spec/nodeRegistration/taints, valueFrom: {variable: v}} | true
      gen*    | {op: add, path: /spec/kubeletExtraArgs/-, value: {name: node-labels, value: a=b}} | true
      general | {op: add, path: /spec/kubeletExtraArgs, valueFrom: {variable: v}} | true
      general | {op: add, path: /spec/kubeletExtraArgs, valueFrom: {template: "a: b {{ range .v }}"}} | true
      general | {op: replace, path: /spec/kubeletExtraArgs/0/value, value: a=b} | true
      general | {op: add, path: /spec/files/-, valueFrom: {template: "content: --node-labels=a"}} | true
      general | {op: add, path: /spec/kubeletExtraArgs, value: {v: "2"}} | true
      general | {op: add, path: /spec/kubeletExtraArgs/-, valueFrom: {template: "name: {{ .k }}"}} | true
      general | {op: add, path: /spec/files/-, value: {path: /etc/default/kubelet, contentFrom: {secret: {}}}} | true
      general | {op: add, path: /spec/files/-, valueFrom: {template: "content: KUBELET_EXTRA_ARGS={{ .a }}"}} | true
      general | {op: add, path: /spec/kubeletExtraArgs/-, value: {name: v, value: "2"}} | false
      general | {op: add, path: /spec/kubeletExtraArgs/v, valueFrom: {variable: v}} | false
      unused  | {op: add, path: /spec/nodeRegistration/taints, valueFrom: {variable: v}} | false
      """)
  void aPatchThatMayChangeLabelsOrTaintsWarnsThePoolsThatItSelects(
      String selected, String patch, boolean warned) throws IOException {
    Path file =
        write(
            sample("cluster-api-topology")
                .replace("names: [general]", "names: ['" + selected + "']")
                .replace("jsonPatches:\n", "jsonPatches:\n            - " + patch + "\n"));

    assertThat(Cli.run("validate", "-c", file, "--class=web").err().contains("the patch \"cloud\""))
        .isEqualTo(warned);
    assertThat(Cli.run("validate", "-c", file, "--class=spot").err()).isEmpty();
  }

  @Test
  void aTopologyKeepsItsOwnTaintsWhenItsClassCannotBeFound() {
    String text = sample("cluster-api-topology");
    Reading elsewhere =
        Reading.of(text.replace("standard, namespace: shared}\n    var", "standard}\n    var"));
    Reading misspelt = Reading.of(text.replace("{class: cheap,", "{class: chaep,"));

    assertThat(elsewhere.warnings())
        .anyMatch(line -> line.contains("ClusterClass standard is in another namespace"));
    assertThat(elsewhere.classes().get(0).taints())
        .containsExactly(Taint.parse("from=cluster:NoSchedule"));
    assertThat(misspelt.warnings()).singleElement().asString().contains("has no class \"chaep\"");
  }

  @Test
  void userDataIsSearchedThroughItsWrappings() {
    String mime = sample("eks-mime").replace("echo not-for-the-node", "kubelet --node-labels=a=b");
    String encoded = Base64.getEncoder().encodeToString(mime.getBytes(StandardCharsets.UTF_8));

    for (String file : new String[] {mime, encoded}) {
      assertThat(Reading.of(file).only().taints())
          .containsExactly(Taint.parse("tier=db:NoSchedule"));
      assertThat(Reading.of(file).warnings())
          .singleElement()
          .asString()
          .contains("only its NodeConfig is read");
    }
    assertThat(
            Reading.of(CLASS + "{apiVersion: v1, kind: Secret, data: {value: " + encoded + "}}")
                .warnings())
        .singleElement()
        .asString()
        .contains("data.value: this is not read");
  }

  @Test
  void kubeadmsTaintsBesideAnEmbeddedClassAreNotRead() {
    assertThat(Cli.run("validate", "-c", Reading.CHECKOUT.resolve("cloud-init/kubeadm.yaml")).err())
        .contains("only its class is read");
    assertThat(Cli.run("validate", "-c", Reading.CHECKOUT.resolve("cloud-init/mcm.yaml")).err())
        .isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "validate",
        "convert",
        "manifests",
        "userdata",
        "workload",
        "autoscaler --for=aws",
        "render --dry-run --root=DIR",
        "fit -f DIR/pod.yaml"
      })
  void everyCommandWarns(String command) throws IOException {
    Path file =
        write(
            object(
                "cluster.x-k8s.io",
                "MachineDeployment",
                "{template: {spec: {bootstrap: {configRef: {name: a}}}}}"));
    Files.writeString(
        directory.resolve("pod.yaml"),
        "{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {}}");

    Cli result =
        Cli.run(
            (Object[])
                (command + " -c " + file).replace("DIR", directory.toString()).split(" ", -1));

    assertThat(result.status()).as(result.err()).isZero();
    assertThat(result.err()).containsOnlyOnce("KubeadmConfigTemplate a is not in the files");
  }

  private static String object(String group, String kind, String spec) {
    return "{apiVersion: %s/v1, kind: %s, metadata: {name: x}, spec: %s}"
        .formatted(group, kind, spec);
  }

  private static String sample(String name) {
    return YamlReader.text(Reading.RESOURCES.resolve("pools/" + name + "/input.yaml"));
  }

  private Path write(String text) throws IOException {
    return Files.writeString(directory.resolve("pool.yaml"), text);
  }
}
