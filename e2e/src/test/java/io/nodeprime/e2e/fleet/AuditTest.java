package io.nodeprime.e2e.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.nodeprime.e2e.harness.ControlPlane;
import io.nodeprime.e2e.harness.Nodeprime;
import io.nodeprime.e2e.harness.Outcome;
import io.nodeprime.e2e.harness.Scratch;
import io.nodeprime.e2e.harness.TestMachine;
import io.nodeprime.e2e.harness.Tools;
import io.nodeprime.e2e.harness.Wait;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The first day: a cluster that has never seen nodeprime is audited, and a node is adopted. */
class AuditTest {
  private static final Path SHIPPED = Tools.CHECKOUT.resolve("examples/pools");

  private static final String CLUSTER_API =
      """
      apiVersion: cluster.x-k8s.io/v1beta2
      kind: MachineDeployment
      metadata: {name: db}
      spec:
        template:
          metadata: {labels: {node-role.kubernetes.io/db: ""}}
          spec:
            taints:
              - {key: db, effect: NoExecute, propagation: Always}
              - {key: soft, effect: PreferNoSchedule, propagation: Always}
      """;

  private static final String NODES =
      """
      apiVersion: v1
      kind: Node
      metadata: {name: whole, labels: {karpenter.sh/nodepool: inference, team: ml}}
      spec: {taints: [{key: nvidia.com/gpu, value: present, effect: NoSchedule}]}
      ---
      apiVersion: v1
      kind: Node
      metadata: {name: bare, labels: {node.gardener.cloud/machine-name: gpu-z1-7c9d5-x2k4q}}
      ---
      apiVersion: v1
      kind: Node
      metadata: {name: control-plane}
      """;

  private static final String POD =
      """
      ---
      apiVersion: v1
      kind: Pod
      metadata: {name: %s%s}
      spec: {nodeName: %s, tolerations: [%s], containers: [{name: main, image: unused}]}
      """;

  private static final String OF_DAEMON_SET =
      ", ownerReferences: [{apiVersion: apps/v1, kind: DaemonSet, name: logs, uid: u1}]";

  @Test
  void itNamesWhatNodesLackAndThePodsThatGotOnAndThenFollowsAnAdoption() {
    try (ControlPlane plane = ControlPlane.start();
        Scratch scratch = new Scratch();
        TestMachine serving = new TestMachine(plane, "serving")) {
      serving.kubelet().register(List.of());
      serving.reportReady();
      plane.kubectl("", "annotate", "node", "serving", "cluster.x-k8s.io/owner-name=db-x2k4q").ok();
      plane.apply(
          NODES
              + POD.formatted("early", "", "whole", "")
              + POD.formatted("trainer", "", "whole", "{key: nvidia.com/gpu, operator: Exists}")
              + POD.formatted("logs", OF_DAEMON_SET, "bare", "")
              + POD.formatted("web", "", "serving", "")
              + POD.formatted("postgres", "", "serving", "{key: db, operator: Exists}")
              + POD.formatted(
                  "backup", "", "serving", "{key: db, effect: NoExecute, tolerationSeconds: 60}")
              + POD.formatted("dns", "", "control-plane", ""));
      Path db = scratch.write("db.yaml", CLUSTER_API);
      NodesCall audit = NodesCall.as(plane.adminKubeconfig(), "-c", SHIPPED, "-c", db);

      assertFindings(audit);
      Path reader =
          scratch.write("config", plane.kubeconfig(plane.url(), plane.pki().client("ann", "all")));
      assertEachRightAddsToTheReport(plane, new NodesCall(reader, audit.arguments()));
      assertAdoption(plane, serving, db, NodesCall.as(reader, "--class", "db"));
    }
  }

  private static void assertFindings(NodesCall audit) {
    Map<String, String> verdicts = audit.verdicts();
    assertThat(verdicts.get("whole")).startsWith("Released: it has no agent");
    assertThat(verdicts.get("bare"))
        .startsWith("Drifted: it lacks the taint nvidia.com/gpu=present:NoSchedule")
        .contains("team=ml", "example.com/owner");
    assertThat(verdicts.get("serving")).startsWith("Drifted: it lacks the taints db=:NoExecute");
    assertThat(verdicts.get("control-plane")).startsWith("Unmanaged");

    Map<String, JsonNode> nodes = audit.nodes();
    assertThat(nodes.get("bare").required("class").asText()).isEqualTo("gpu-z1");
    assertThat(nodes.get("serving").requiredAt("/lacks/labels/0").asText())
        .isEqualTo("node-role.kubernetes.io/db=");
    assertThat(misplaced(nodes.get("whole"))).containsExactly("early");
    assertThat(misplaced(nodes.get("bare"))).containsExactly("logs");
    assertThat(misplaced(nodes.get("serving"))).containsExactly("backup", "web");
    assertThat(misplaced(nodes.get("control-plane"))).isEmpty();

    Outcome text = audit.run("--check");
    assertThat(text.status()).isEqualTo(1);
    assertThat(text.out())
        .contains(
            "default/early on whole does not tolerate nvidia.com/gpu=present:NoSchedule\n",
            "default/web on serving does not tolerate db=:NoExecute; adding the taints would evict it at once",
            "default/backup on serving; adding the taints would evict it after 1m");
    assertThat(audit.run("--check", "--class", "inference").ok()).startsWith("1 node: 1 Released");
  }

  private static void assertEachRightAddsToTheReport(ControlPlane plane, NodesCall reader) {
    Outcome refused = reader.run();
    assertThat(refused.status()).isEqualTo(1);
    assertThat(refused.err()).contains("403", "needs the right to list nodes");
    Map.of(
            List.of("audit"), "list nodes, pods, daemonsets.apps and controllerrevisions.apps",
            List.of("publish", "--undo", "--class=db"), "examples/publisher-role.yaml",
            List.of("waive", "--class=db", "--for=1h"), "examples/waiver-role.yaml",
            List.of("unpublish", "--all"), "needs an administrator")
        .forEach(
            (words, rights) -> {
              List<Object> command = new ArrayList<>(words);
              command.add("--kubeconfig=" + reader.kubeconfig());
              assertThat(Nodeprime.call(command.toArray()).err()).contains("403", rights);
            });

    grant(plane, "list", "nodes");
    Outcome partial = Wait.patiently().until(reader::run, run -> run.status() == 0);
    assertThat(partial.out()).contains("2 Drifted").doesNotContain("misplaced");
    assertThat(partial.err()).contains("may not read ConfigMaps", "may not list the pods");
    assertThat(reader.nodes().get("bare").required("misplacedPods").isNull()).isTrue();

    grant(plane, "list", "pods");
    grant(plane, "get", "configmaps");
    Outcome whole =
        Wait.patiently().until(reader::run, run -> !run.err().contains("may not read ConfigMaps"));
    assertThat(whole.ok()).contains("default/logs on bare");
  }

  /** The steps of docs/fleet.md. The file and the render are what installing leaves behind. */
  private static void assertAdoption(
      ControlPlane plane, TestMachine serving, Path file, NodesCall reader) {
    Nodeprime.call("publish", "--kubeconfig", plane.adminKubeconfig(), "-c", file, "--yes").ok();
    serving.root().write(TestMachine.CLASS_FILE, CLUSTER_API);
    serving.root().write("var/lib/nodeprime/adopted", "");
    Nodeprime.call("render", "--root", serving.root().path()).ok();
    serving.startAgent();
    serving.awaitReason("Adopted");
    assertThat(NodesCall.as(reader.kubeconfig()).verdicts().get("serving"))
        .startsWith("Unmanaged")
        .contains("kubectl label node serving nodeprime.io/class=");

    plane.kubectl("", "label", "node", "serving", "nodeprime.io/class=db").ok();

    Wait.patiently()
        .untilAsserted(
            () ->
                assertThat(reader.verdicts().get("serving"))
                    .startsWith("Released: adopted")
                    .doesNotContain("kubectl label"));
    assertThat(new NodesCall(plane.adminKubeconfig(), reader.arguments()).run("--check").err())
        .isEmpty();
    assertThat(serving.taints()).contains("db=:NoExecute").doesNotContain(TestMachine.STARTUP);
  }

  private static void grant(ControlPlane plane, String verb, String kind) {
    plane.kubectl("", "create", "clusterrole", kind, "--verb=" + verb, "--resource=" + kind).ok();
    plane
        .kubectl("", "create", "clusterrolebinding", kind, "--clusterrole=" + kind, "--user=ann")
        .ok();
  }

  private static List<String> misplaced(JsonNode node) {
    return node.required("misplacedPods").findValuesAsText("name");
  }
}
