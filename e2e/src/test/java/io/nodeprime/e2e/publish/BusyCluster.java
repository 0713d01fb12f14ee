package io.nodeprime.e2e.publish;

import com.fasterxml.jackson.databind.JsonNode;
import io.nodeprime.e2e.harness.ControlPlane;
import io.nodeprime.e2e.harness.StandInKubelet;
import io.nodeprime.e2e.harness.Wait;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** A control plane with the real scheduler and controller manager, whose pods become Ready. */
final class BusyCluster implements AutoCloseable {
  static final String CLOSED = "nodeprime.io/changing=:NoSchedule";

  /** Lets no two pods of the app web share a node. */
  static final String ONE_A_NODE =
      "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: web}}}]}}";

  final ControlPlane plane = ControlPlane.start();
  final PodRunner pods = new PodRunner(plane, "web");

  BusyCluster() {
    // No kubelet sends heartbeats.
    plane.startControllerManager(
        "deployment-controller,replicaset-controller,daemonset-controller,disruption-controller,taint-eviction-controller,node-lifecycle-controller,namespace-controller",
        "--node-monitor-grace-period=1h",
        "--node-startup-grace-period=1h");
    plane.startScheduler();
  }

  /** Runs the app web under a budget that allows one disruption. */
  void deployWeb(int replicas, String rules) {
    plane.apply(
        workload("Deployment", "web", "replicas: " + replicas + ",", rules)
            + budget("web", "maxUnavailable: 1"));
    pods.awaitReady(replicas);
    pods.countFromNow();
    awaitBudget("web", "disruptionsAllowed", 1);
  }

  void awaitBudget(String name, String field, int value) {
    String wanted = "--for=jsonpath={.status.%s}=%d".formatted(field, value);
    plane.kubectl("", "wait", "pdb/" + name, wanted, "--timeout=2m").ok();
  }

  /** Nodes of no class, named spare-0 and so on. */
  void addSpareNodes(int count) {
    for (int i = 0; i < count; i++) {
      try (StandInKubelet spare = new StandInKubelet(plane, "spare-" + i)) {
        spare.register(List.of());
        spare.reportReady("boot");
      }
    }
  }

  /** Waits until so many pods whose names start like this are running, and returns their names. */
  Set<String> awaitRunning(String prefix, int count) {
    return Wait.patiently().until(() -> running(prefix), names -> names.size() == count);
  }

  Set<String> running(String prefix) {
    return plane.admin().pods().withField("status.phase", "Running").list().getItems().stream()
        .map(pod -> pod.getMetadata().getName())
        .filter(name -> name.startsWith(prefix))
        .collect(Collectors.toCollection(TreeSet::new));
  }

  /** The pods of a preview in JSON for which this field says yes. */
  static Set<String> named(JsonNode preview, String field) {
    return preview
        .at("/classes/0/pods")
        .valueStream()
        .filter(pod -> pod.required(field).asText().equals("yes"))
        .map(pod -> pod.required("name").asText())
        .collect(Collectors.toCollection(TreeSet::new));
  }

  static String daemonSet(String name, String rules) {
    return workload("DaemonSet", name, "", rules);
  }

  static String workload(String kind, String name, String more, String rules) {
    return """
        ---
        apiVersion: apps/v1
        kind: %1$s
        metadata: {name: %2$s}
        spec: {%3$s selector: {matchLabels: {app: %2$s}}, template: {metadata: {labels: {app: %2$s}}, spec: %4$s}}
        """
        .formatted(kind, name, more, podSpec(rules));
  }

  static String pod(String name, String rules) {
    return "---\napiVersion: v1\nkind: Pod\nmetadata: {name: %s}\nspec: %s\n"
        .formatted(name, podSpec(rules));
  }

  static String budget(String app, String limit) {
    return "---\napiVersion: policy/v1\nkind: PodDisruptionBudget\nmetadata: {name: %1$s}\nspec: {%2$s, selector: {matchLabels: {app: %1$s}}}\n"
        .formatted(app, limit);
  }

  private static String podSpec(String rules) {
    return "{terminationGracePeriodSeconds: 0, containers: [{name: main, image: unused}], "
        + rules
        + "}";
  }

  @Override
  public void close() {
    pods.close();
    plane.close();
  }
}
