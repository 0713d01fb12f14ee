package io.nodeprime.e2e.chart;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.apps.DaemonSet;
import io.nodeprime.e2e.harness.Chart;
import io.nodeprime.e2e.harness.ControlPlane;
import io.nodeprime.e2e.harness.Outcome;
import io.nodeprime.e2e.harness.Patches;
import io.nodeprime.e2e.harness.Scratch;
import io.nodeprime.e2e.harness.StandInKubelet;
import io.nodeprime.e2e.harness.Wait;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The chart in a cluster that is as strict as GKE about priority. No kubelet runs its pods. */
class ChartInstallTest {
  private static final String QUOTA_FOR_PRIORITY =
      """
      apiVersion: apiserver.config.k8s.io/v1
      kind: AdmissionConfiguration
      plugins:
      - name: ResourceQuota
        configuration:
          apiVersion: apiserver.config.k8s.io/v1
          kind: ResourceQuotaConfiguration
          limitedResources:
          - resource: pods
            matchScopes: [{scopeName: PriorityClass, operator: In, values: [system-node-critical]}]
      """;

  private static final List<String> SERVED =
      List.of("held-1", "held-2", "released-1", "released-2");

  @AutoClose private final Scratch scratch = new Scratch();

  @AutoClose
  private final ControlPlane plane =
      ControlPlane.start(
          ControlPlane.MOUNT_TOKENS,
          "--admission-control-config-file=" + scratch.write("admission.yaml", QUOTA_FOR_PRIORITY));

  @Test
  void itReachesEveryNodeThatCanRunItAndHeldNodesDoNotStopItsUpdate() {
    plane.startScheduler();
    plane.startControllerManager("daemonset,resourcequota,serviceaccount");
    SERVED.forEach(name -> register(name, "team=ml"));
    register("fargate", "eks.amazonaws.com/compute-type=fargate");
    register("virtual", "type=virtual-kubelet");
    register("windows", "kubernetes.io/os=windows");

    Chart.install(plane, "image: {tag: first}").ok();
    awaitPodsOf("first");
    assertThat(daemonSet().getStatus().getDesiredNumberScheduled()).isEqualTo(SERVED.size());
    onlyTheHostsNetworkKeepsItFromTheRestrictedStandard();

    // Helm 4 calls the waiting of Helm 3 "legacy". Its own wants every pod Ready.
    boolean three = Chart.helm("", List.of("version", "--short")).ok().startsWith("v3.");
    CompletableFuture<Outcome> upgrade =
        CompletableFuture.supplyAsync(
            () -> Chart.install(plane, "image: {tag: second}", three ? "--wait" : "--wait=legacy"));
    awaitPodsOf("second");
    upgrade.join().ok();

    // Kubernetes' own default, for comparison: no released node gets its turn.
    Chart.install(
            plane, "{image: {tag: third}, updateStrategy: {rollingUpdate: {maxUnavailable: 1}}}")
        .ok();
    Wait.throughout(Duration.ofSeconds(2))
        .until(() -> nodesRunning("third").equals(List.of("held-1", "held-2")));
  }

  private void onlyTheHostsNetworkKeepsItFromTheRestrictedStandard() {
    String enforce = "pod-security.kubernetes.io/enforce=restricted";
    Outcome warned =
        plane.kubectl("", "label", "--dry-run=server", "namespace", "nodeprime", enforce);
    assertThat(warned.err().strip()).endsWith("other pods): host namespaces");
  }

  private void register(String name, String label) {
    try (StandInKubelet kubelet = new StandInKubelet(plane, name)) {
      kubelet.register(
          List.of("--node-labels=" + label, "--register-with-taints=a=b:NoExecute,c:NoSchedule"));
      kubelet.reportReady("boot");
    }
  }

  private void awaitPodsOf(String tag) {
    Wait.until(
        () -> nodesRunning(tag).equals(SERVED) && daemonSet().getStatus().getNumberReady() == 2,
        () -> plane.kubectl("", "-n", "nodeprime", "get", "pods,events", "-o", "wide").ok());
  }

  /** First does the kubelets' part: ends deleted pods, and reports the others. */
  private List<String> nodesRunning(String tag) {
    List<String> nodes = new ArrayList<>();
    for (Pod pod : plane.admin().pods().inNamespace("nodeprime").list().getItems()) {
      String node = pod.getSpec().getNodeName();
      if (pod.getMetadata().getDeletionTimestamp() != null) {
        plane.admin().resource(pod).withGracePeriod(0).delete();
      } else if (node != null) {
        // The controller may have deleted the pod since, so the answer does not matter.
        Patches.send(
            plane.admin(),
            "/api/v1/namespaces/nodeprime/pods/" + pod.getMetadata().getName() + "/status",
            Patches.STRATEGIC,
            """
            {"status": {"phase": "Running", "conditions": [{"type": "Ready", "status": "%s"}]}}
            """
                .formatted(node.startsWith("held") ? "False" : "True"),
            Map.of());
        if (pod.getSpec().getContainers().get(0).getImage().endsWith(":" + tag)) {
          nodes.add(node);
        }
      }
    }
    return nodes.stream().sorted().toList();
  }

  private DaemonSet daemonSet() {
    return plane
        .admin()
        .apps()
        .daemonSets()
        .inNamespace("nodeprime")
        .withName("nodeprime-agent")
        .require();
  }
}
