package io.nodeprime.e2e.boot;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.readiness.Readiness;
import io.nodeprime.e2e.harness.Chart;
import io.nodeprime.e2e.harness.ControlPlane;
import io.nodeprime.e2e.harness.NodeHistory;
import io.nodeprime.e2e.harness.Nodeprime;
import io.nodeprime.e2e.harness.Outcome;
import io.nodeprime.e2e.harness.TestMachine;
import io.nodeprime.e2e.harness.TestPod;
import io.nodeprime.e2e.harness.Tools;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

/** The agent as a pod: our image, from our chart, on a guest that has nothing else of ours. */
@Tag("boot")
@Isolated("an emulated machine needs every core")
class PodBootTest {
  private static final String CLASS_TAINT = "example.com/dedicated=batch:NoSchedule";
  private static final String CNI = "/etc/cni/net.d/10-bridge.conflist";
  private static final String OPEN_THE_GATE = "systemd-run busybox httpd -f -p 127.0.0.1:8099";

  private static final String SPEC =
      """
      labels: {team: batch}
      taints: ["%s"]
      startup: {timeout: 1h, gates: [{daemonSet: default/warmup}]}
      """
          .formatted(CLASS_TAINT);

  /** The guest has no kube-proxy, and so no route to the API server's Service. */
  private static final String VALUES =
      "{image: {tag: test}, apiServer: {host: %s, port: 6443}}"
          .formatted(VirtualMachine.API_SERVER);

  private static final String GRACEFUL_SHUTDOWN =
      """
      shutdownGracePeriod: 60s
      shutdownGracePeriodCriticalPods: 40s
      """;

  /** Ready once the test opens a port in the guest. */
  private static final String WARMUP =
      """
      apiVersion: apps/v1
      kind: DaemonSet
      metadata: {name: warmup, namespace: default}
      spec:
        selector: {matchLabels: {app: warmup}}
        template:
          metadata: {labels: {app: warmup}}
          spec:
            hostNetwork: true
            tolerations: [{operator: Exists}]
            terminationGracePeriodSeconds: 1
            containers:
            - name: warmup
              image: localhost/idle:1
              readinessProbe: {tcpSocket: {host: 127.0.0.1, port: 8099}, periodSeconds: 2, timeoutSeconds: 10}
      """;

  private static final String POD =
      """
      apiVersion: v1
      kind: Pod
      metadata: {name: %s, namespace: default}
      spec:
        tolerations: [{key: example.com/dedicated, operator: Exists}]
        terminationGracePeriodSeconds: 1
        containers: [{name: work, image: "localhost/idle:1"}]
      """;

  /** The import stands in for a registry. */
  private static final String USER_DATA =
      """
      #cloud-config
      write_files:
      - {path: /etc/default/kubelet, content: "KUBELET_EXTRA_ARGS=--node-labels=%s=batch"}
      runcmd:
      - ctr --namespace k8s.io images import /image.tar
      - kubeadm join %s:6443 --token %s --discovery-token-ca-cert-hash sha256:%s
      """;

  @AutoClose
  private final ControlPlane plane =
      ControlPlane.start(List.of(VirtualMachine.API_SERVER), ControlPlane.MOUNT_TOKENS);

  @AutoClose private final GuestImage image = new GuestImage(GuestImage.DEBIAN_12, "vm");
  @AutoClose private VirtualMachine guest;
  @AutoClose private NodeHistory history;

  private final long started = System.nanoTime();

  @Test
  void aPlainGuestIsTaintedFromTheStartIsReleasedByThePodAndWaitsAgainAfterAReboot()
      throws Exception {
    prepareTheGuest();
    prepareTheCluster();
    history = new NodeHistory(plane, "worker-1");
    String userData =
        USER_DATA.formatted(
            TestPod.POOL,
            VirtualMachine.API_SERVER,
            KubeadmCluster.TOKEN,
            KubeadmCluster.authorityHash(plane));
    guest = new VirtualMachine(image, userData, plane.port());
    guest.awaitBoot(1);

    await("the Node is registered", node -> true);
    Node first = history.versions().get(0);
    assertThat(TestMachine.taints(first)).contains(TestMachine.STARTUP, CLASS_TAINT);
    assertThat(first.getMetadata().getLabels()).containsEntry("nodeprime.io/class", "batch");

    await("the agent reports, with no CNI", node -> waitsFor(node, "Ready"));
    // containerd notices a write, but not a file that is moved into place.
    guest.sh("cp /cni " + CNI);
    aPodLandsOnlyAfterTheGate("work");
    assertThat(history.versions())
        .filteredOn(node -> !isTainted(node))
        .allMatch(node -> "batch".equals(node.getMetadata().getLabels().get("team")));
    theAgentIsConfinedAndUsesItsCache();

    afterAPowerCutTheNodeWaitsAgain();
    aPodLandsOnlyAfterTheGate("pending");

    guest.shutDown();
    assertThat(TestMachine.taints(node()))
        .as("after a graceful shutdown")
        .contains(TestMachine.STARTUP);
    assertThat(history.versions()).allMatch(node -> TestMachine.taints(node).contains(CLASS_TAINT));
    report("it is down, and tainted");
  }

  private void prepareTheGuest() {
    image.add(Tools.path("kubelet"), "/usr/bin/kubelet");
    image.add(Tools.path("kubeadm"), "/usr/bin/kubeadm");
    image.enable("systemd-networkd", "idle-image", "test-shell");
    image.chroot("mv " + CNI + " /cni").ok();
    assertThat(image.chroot("find / -xdev -name java -type f -o -name '*nodeprime*'").ok())
        .isEmpty();

    String base = GuestImage.run(Tools.CHECKOUT.resolve("e2e/guest/image-base")).strip();
    String empty = buildah("from", "scratch").strip();
    buildah("add", empty, base, "/");
    buildah("commit", empty, "localhost/base");
    String name = Chart.REPOSITORY + ":test";
    buildah(
        "build",
        "--pull-never",
        "--build-arg=BASE=localhost/base",
        "-f",
        Tools.CHECKOUT.resolve("Containerfile"),
        "-t",
        name,
        Packages.imageContext());
    buildah("push", name, "docker-archive:" + image.root().resolve("image.tar") + ":" + name);
    report("the image is built");
  }

  private String buildah(Object... args) {
    Path store = image.scratch().resolve("buildah");
    List<Object> command =
        new ArrayList<>(
            List.of(
                "buildah",
                "--storage-driver=vfs",
                "--root=" + store,
                "--runroot=" + store + "-run"));
    command.addAll(List.of(args));
    return Outcome.of(command).ok();
  }

  private void prepareTheCluster() {
    KubeadmCluster.prepare(
        plane,
        List.of("daemonset", "resourcequota", "serviceaccount", "root-ca-cert-publisher"),
        GRACEFUL_SHUTDOWN);
    Chart.install(plane, VALUES).ok();
    plane.apply(WARMUP);
    Path file =
        image
            .scratch()
            .write("batch.yaml", TestMachine.classYaml("batch", TestPod.spec("batch", SPEC)));
    Nodeprime.call("publish", "--kubeconfig", plane.adminKubeconfig(), "-c", file, "--yes").ok();
    plane.apply(POD.formatted("work"));
  }

  private void aPodLandsOnlyAfterTheGate(String name) throws IOException {
    await(
        "only the gate keeps the pod " + name + " off",
        node ->
            waitsFor(node, "default/warmup")
                && !waitsFor(node, "Ready")
                && Set.copyOf(TestMachine.taints(node))
                    .equals(Set.of(TestMachine.STARTUP, CLASS_TAINT)));
    guest.await("the agent's pod is not Ready", () -> !Readiness.isPodReady(agent()));
    awaitMetric("nodeprime_released{class=\"batch\"} 0");
    assertThat(Readiness.isPodReady(agent())).isFalse();
    assertThat(pod(name).getSpec().getNodeName()).isNull();

    guest.sh(OPEN_THE_GATE);

    await("it is released", node -> !isTainted(node));
    guest.await("the pod runs", () -> "Running".equals(pod(name).getStatus().getPhase()));
    guest.await("the agent's pod is Ready", () -> Readiness.isPodReady(agent()));
    awaitMetric("nodeprime_released{class=\"batch\"} 1");
  }

  private void theAgentIsConfinedAndUsesItsCache() {
    String process = "cd \"$(dirname \"$(grep -lx java /proc/[0-9]*/comm)\")\"; ";
    assertThat(guest.sh(process + "cat status"))
        .contains("Uid:\t65532\t", "CapBnd:\t0000000000000000", "NoNewPrivs:\t1", "Seccomp:\t2");
    assertThat(guest.sh(process + "grep ' / overlay' mounts")).contains(" overlay ro,");
    assertThat(guest.sh(process + "cat maps")).containsPattern("-cluster\\.(aot|jsa)");
    assertThat(
            guest.sh(process + "find root/usr root/etc -path '*nodeprime*' ! -path '*/runtime/*'"))
        .contains("bin/nodeprime")
        .doesNotContain("admin.jar", ".service", "/man/");
    assertThat(agent().getStatus().getContainerStatuses().get(0).getRestartCount()).isZero();
    String peak = guest.sh(process + "cat \"/sys/fs/cgroup$(cut -d : -f 3 cgroup)/memory.peak\"");
    report("the container has had at most %d MiB".formatted(Long.parseLong(peak) >> 20));
  }

  private void afterAPowerCutTheNodeWaitsAgain() throws IOException {
    // Only now, because an emulated guest would spend minutes on restarts before it has joined.
    guest.sh("systemctl enable --no-reload kubelet; sync");
    guest.cutThePower();
    guest.powerOn();
    String boot = guest.awaitBoot(2);
    Predicate<Node> back = node -> boot.equals(node.getStatus().getNodeInfo().getBootID());

    await(
        "it is Ready, and tainted again",
        back.and(Readiness::isNodeReady).and(PodBootTest::isTainted));
    Duration gap =
        history.between(back.and(Readiness::isNodeReady), back.and(PodBootTest::isTainted));
    report(
        "the gap from the kubelet's Ready to the taint was %.1f s".formatted(gap.toMillis() / 1e3));
    plane.apply(POD.formatted("pending"));
  }

  /** The agent renews its metrics only after its writes to the Node. */
  private void awaitMetric(String sample) throws IOException {
    guest.await("the metrics have " + sample, () -> fetch("/metrics").contains(sample));
  }

  private String fetch(String path) {
    int port =
        agent()
            .getSpec()
            .getContainers()
            .get(0)
            .getReadinessProbe()
            .getHttpGet()
            .getPort()
            .getIntVal();
    return guest.sh("curl -sSf http://127.0.0.1:" + port + path);
  }

  private void await(String what, Predicate<Node> holds) throws IOException {
    guest.await(what, () -> Optional.ofNullable(node()).filter(holds).isPresent());
    report(what);
  }

  private void report(String what) {
    System.out.printf("%4d s  %s%n", (System.nanoTime() - started) / 1_000_000_000, what);
  }

  /** Null until it has registered. */
  private Node node() {
    return plane.admin().nodes().withName("worker-1").get();
  }

  private Pod pod(String name) {
    return plane.admin().pods().withName(name).require();
  }

  private Pod agent() {
    return plane.admin().pods().inNamespace("nodeprime").list().getItems().get(0);
  }

  private static boolean isTainted(Node node) {
    return TestMachine.taints(node).contains(TestMachine.STARTUP);
  }

  private static boolean waitsFor(Node node, String text) {
    return TestMachine.condition(node).filter(said -> said.getMessage().contains(text)).isPresent();
  }
}
