package io.nodeprime.e2e.harness;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.NodeBuilder;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.TaintBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/**
 * Does to the API what a kubelet does, with a real node credential: registers a Node from kubelet
 * flags and reports its status. It runs no pods.
 */
public final class StandInKubelet implements AutoCloseable {
  private final ControlPlane plane;
  private final String name;
  private final Pki.Identity identity;
  private KubernetesClient client;

  public StandInKubelet(ControlPlane plane, String name) {
    this.plane = plane;
    this.name = name;
    identity = plane.pki().client("system:node:" + name, "system:nodes");
  }

  public String name() {
    return name;
  }

  public Pki.Identity identity() {
    return identity;
  }

  /** A client with the node's credential. */
  public synchronized KubernetesClient client() {
    if (client == null) {
      client = ControlPlane.client(plane.kubeconfig(plane.url(), identity));
    }
    return client;
  }

  /** Creates the Node with the labels and taints of these {@code --flag=value} arguments. */
  public Node register(List<String> kubeletArgs) {
    return client().nodes().resource(nodeFrom(kubeletArgs)).create();
  }

  /** The Node that {@link #register} sends. */
  public Node nodeFrom(List<String> kubeletArgs) {
    return nodeFrom(name, kubeletArgs);
  }

  public static Node nodeFrom(String name, List<String> kubeletArgs) {
    Node node =
        new NodeBuilder()
            .withNewMetadata()
            .withName(name)
            .addToLabels(Map.of("kubernetes.io/hostname", name, "kubernetes.io/os", "linux"))
            .endMetadata()
            .withNewSpec()
            .endSpec()
            .build();
    for (String label : values(kubeletArgs, "--node-labels=")) {
      String[] parts = label.split("=", 2);
      node.getMetadata().getLabels().put(parts[0], parts[1]);
    }
    for (String text : values(kubeletArgs, "--register-with-taints=")) {
      String[] pairAndEffect = text.split(":", 2);
      String[] pair = pairAndEffect[0].split("=", 2);
      node.getSpec()
          .getTaints()
          .add(
              new TaintBuilder()
                  .withKey(pair[0])
                  .withValue(pair.length == 2 ? pair[1] : "")
                  .withEffect(pairAndEffect[1])
                  .build());
    }
    return node;
  }

  /** Reports Ready from this boot, with room for pods. */
  public void reportReady(String bootId) {
    patchStatus(
        """
        {"nodeInfo": {"bootID": "%s"},
         "capacity": {"cpu": "64", "memory": "256Gi", "pods": "1000"},
         "allocatable": {"cpu": "64", "memory": "256Gi", "pods": "1000"},
         "conditions": [{"type": "Ready", "status": "True", "reason": "KubeletReady"}]}
        """
            .formatted(bootId));
  }

  /** Merges this JSON into the Node's status. */
  public void patchStatus(String status) {
    Patches.strategic(
        client(), "/api/v1/nodes/" + name + "/status", "{\"status\": " + status + "}");
  }

  /**
   * Puts a pod of this DaemonSet in kube-system on the node, with an annotation of so many bytes.
   */
  public void createPod(String pod, String daemonSet, int bulk) {
    plane
        .admin()
        .pods()
        .inNamespace("kube-system")
        .resource(
            new PodBuilder()
                .withNewMetadata()
                .withName(pod)
                .addToAnnotations("bulk", "x".repeat(bulk))
                .addNewOwnerReference()
                .withApiVersion("apps/v1")
                .withKind("DaemonSet")
                .withName(daemonSet)
                .withUid("u1")
                .withController(true)
                .endOwnerReference()
                .endMetadata()
                .withNewSpec()
                .withNodeName(name)
                .addNewContainer()
                .withName("main")
                .withImage("unused")
                .endContainer()
                .endSpec()
                .build())
        .create();
  }

  /** Reports that pod as ready, and running since this time. */
  public void reportRunning(String pod, Instant since) {
    reportPod(pod, "True", "{\"waiting\": null, \"running\": {\"startedAt\": \"" + since + "\"}}");
  }

  /** Reports that pod's Ready condition, and its container's state as JSON. */
  public void reportPod(String pod, String ready, String state) {
    Patches.strategic(
        client(),
        "/api/v1/namespaces/kube-system/pods/" + pod + "/status",
        """
        {"status": {"conditions": [{"type": "Ready", "status": "%s"}],
          "containerStatuses": [{"name": "main", "state": %s}]}}
        """
            .formatted(ready, state));
  }

  /** Removes the taint that admission gave the new Node, as the node controller would. */
  public void clearNotReadyTaint() {
    Patches.editTaints(
        plane.admin(),
        name,
        taints -> taints.removeIf(taint -> taint.getKey().equals("node.kubernetes.io/not-ready")));
  }

  @Override
  public synchronized void close() {
    if (client != null) {
      client.close();
    }
  }

  private static List<String> values(List<String> args, String flag) {
    return args.stream()
        .filter(arg -> arg.startsWith(flag) && !arg.equals(flag))
        .flatMap(arg -> List.of(arg.substring(flag.length()).split(",", -1)).stream())
        .toList();
  }
}
