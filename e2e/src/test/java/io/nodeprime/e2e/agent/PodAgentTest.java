package io.nodeprime.e2e.agent;

import static io.nodeprime.e2e.harness.TestMachine.STARTUP;
import static io.nodeprime.e2e.harness.TestMachine.condition;
import static io.nodeprime.e2e.harness.TestMachine.taints;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Node;
import io.nodeprime.e2e.harness.AuditLog;
import io.nodeprime.e2e.harness.ControlPlane;
import io.nodeprime.e2e.harness.Documents;
import io.nodeprime.e2e.harness.NodeHistory;
import io.nodeprime.e2e.harness.Patches;
import io.nodeprime.e2e.harness.SideBySide;
import io.nodeprime.e2e.harness.TestMachine;
import io.nodeprime.e2e.harness.TestPod;
import io.nodeprime.e2e.harness.Wait;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The agent as a pod, on Nodes whose startup taint comes from the pool's own definition. */
@SideBySide
class PodAgentTest {
  private static final ControlPlane PLANE = ControlPlane.shared();
  private static final String GPU = "example.com/gpu=yes:NoSchedule";
  private static final String GPU_GATE = "startup: {gates: [{resource: example.com/gpu}]}\n";
  private final List<TestPod> pods = new ArrayList<>();

  @AfterEach
  void close() {
    pods.forEach(TestPod::close);
  }

  @Test
  void aNewNodeGetsItsWholeClassWhileItWaitsAndIsReleasedInOneWrite() throws Exception {
    publish(
        "pod-new",
        """
        labels: {team: ml, node-role.kubernetes.io/gpu: ""}
        initialLabels: {state: new}
        annotations: {example.com/owner: "it's \\"ü\\"", example.com/long: %s}
        taints: ["%s"]
        startup: {gates: [{daemonSet: kube-system/pod-new}, {csiDriver: disk.example.com}, {resource: example.com/gpu}]}
        """
            .formatted("x".repeat(2000), GPU));
    TestPod pod = pod("pod-new", STARTUP);
    int port = ControlPlane.freePort();
    try (NodeHistory history = new NodeHistory(PLANE, pod.name())) {
      pod.startAgent("--listen", "127.0.0.1:" + port);
      pod.awaitMessage("it has no pod on this node");
      pod.kubelet().createPod("pod-new", "pod-new", 0);
      pod.kubelet().reportRunning("pod-new", Instant.now());
      PLANE.apply(
          "---\n{apiVersion: storage.k8s.io/v1, kind: CSINode, metadata: {name: pod-new}, spec: {drivers: [{name: disk.example.com, nodeID: a}]}}");
      pod.await(
          node -> condition(node).orElseThrow().getMessage().matches("[^|]*[|] resource [^|]*"));
      assertThat(get(port, "/readyz").statusCode()).isEqualTo(503);
      assertThat(get(port, "/livez").statusCode()).isEqualTo(200);

      gpus(pod, 1);
      pod.awaitReason("Released");

      Node held = history.lastHeld();
      assertThat(
              history.versions().stream()
                  .filter(
                      node ->
                          node.getStatus().getAllocatable().containsKey("example.com/gpu")
                              && taints(node).contains(STARTUP)))
          .as("no write comes between the last gate and the release")
          .containsExactly(held);
      assertThat(held.getMetadata().getLabels())
          .containsAllEntriesOf(
              Map.of(
                  "nodeprime.io/class",
                  "pod-new",
                  "team",
                  "ml",
                  "node-role.kubernetes.io/gpu",
                  "",
                  "state",
                  "new"));
      assertThat(held.getMetadata().getAnnotations())
          .containsEntry("example.com/owner", "it's \"ü\"")
          .containsKey("example.com/long");
      assertThat(pod.taints()).contains(GPU).doesNotContain(STARTUP);
    }
    Wait.until(
        () ->
            get(port, "/readyz").statusCode() == 200
                && get(port, "/metrics").body().contains("nodeprime_released{class=\"pod-new\"} 1"),
        pod::log);
    assertThat(pod.log()).doesNotContain("warning", pod.token());
    assertThat(AuditLog.of(PLANE, pod.name()))
        .isNotEmpty()
        .noneMatch(request -> request.uri().startsWith("/api/v1/pods"));
  }

  @Test
  void whatTheClassDropsGoesEvenAfterARestartAndOthersKeysStay() {
    publish(
        "pod-edit",
        "labels: {a: '1', b: '1'}\nannotations: {p: '1', q: '1'}\ntaints: ['" + GPU + "']");
    TestPod pod = pod("pod-edit", STARTUP);
    assertThat(pod.startAgent("--once").awaitExit()).isZero();
    PLANE.kubectl("", "label", "node", pod.name(), "theirs=1").ok();

    publish("pod-edit", "labels: {a: '2'}\nannotations: {p: '2'}");
    pod.startAgent();

    Node node = pod.await(found -> !taints(found).contains(GPU));
    assertThat(node.getMetadata().getLabels())
        .containsEntry("a", "2")
        .containsKey("theirs")
        .doesNotContainKey("b");
    assertThat(node.getMetadata().getAnnotations()).containsEntry("p", "2").doesNotContainKey("q");
    PLANE.kubectl("", "label", "node", pod.name(), "a-").ok();
    pod.await(found -> found.getMetadata().getLabels().containsKey("a"));
  }

  @Test
  void afterARebootItWaitsAgainButARestartOfThePodTaintsNothing() {
    publish("pod-reboot", GPU_GATE);
    TestPod pod = pod("pod-reboot", STARTUP);
    gpus(pod, 1);
    assertThat(pod.startAgent("--once").awaitExit()).isZero();
    gpus(pod, 0);
    try (NodeHistory history = new NodeHistory(PLANE, pod.name())) {
      assertThat(pod.startAgent("--once").awaitExit()).isZero();
      assertThat(history.versions()).noneMatch(node -> taints(node).contains(STARTUP));
    }

    // The pod may start before the kubelet has reported the new boot.
    pod.startAgent();
    pod.awaitLog("released");
    pod.kubelet().reportReady("second-boot");

    assertThat(taints(pod.awaitMessage("resource example.com/gpu: none"))).contains(STARTUP);
    gpus(pod, 1);
    pod.await(
        node ->
            "second-boot"
                .equals(node.getMetadata().getAnnotations().get("nodeprime.io/released-boot")));

    pod.kubelet()
        .patchStatus(
            "{\"conditions\": [{\"type\": \"Ready\", \"status\": \"False\", \"message\": \"node is shutting down\"}]}");
    pod.stopAgent();
    assertThat(pod.taints()).contains(STARTUP);
    assertThat(pod.boot().startAgent("--once").awaitExit()).isZero();
  }

  @Test
  void aHeldNodeStaysHeldWhenItsPodIsReplacedAndAsksForRepair() {
    publish(
        "pod-held",
        "startup: {timeout: 2s, onHeld: {condition: AcceleratedHardwareReady}, gates: [{resource: example.com/gpu}]}");
    TestPod pod = pod("pod-held", STARTUP);
    pod.startAgent();
    pod.await(node -> condition(node, "AcceleratedHardwareReady").isPresent());
    pod.stopAgent();

    pod.startAgent();
    pod.awaitLog("the node is held");

    assertThat(pod.log()).doesNotContain("waiting to release");
    gpus(pod, 1);
    assertThat(
            condition(pod.awaitReason("Released"), "AcceleratedHardwareReady")
                .orElseThrow()
                .getStatus())
        .isEqualTo("True");
  }

  @Test
  void aGateThatFailsAfterReleaseTaintsTheNodeWithinTheBrake() {
    publish(
        "pod-health",
        "startup: {gates: [{resource: example.com/gpu, afterRelease: Taint, failFor: 1s}]}");
    TestPod pod = pod("pod-health", STARTUP);
    gpus(pod, 1);
    pod.startAgent();
    pod.awaitReason("Released");

    gpus(pod, 0);
    pod.await(node -> taints(node).contains(TestMachine.UNHEALTHY));
    assertThat(
            PLANE
                .admin()
                .configMaps()
                .inNamespace("nodeprime-brake")
                .withLabel("nodeprime.io/class", "pod-health")
                .list()
                .getItems())
        .hasSize(1);

    gpus(pod, 1);
    pod.await(node -> !taints(node).contains(TestMachine.UNHEALTHY));
  }

  @Test
  void aRunningNodeIsAdoptedUntaintedUnlessThatCouldEvict() {
    publish("pod-adopt", "labels: {team: ml}\n" + GPU_GATE);
    publish("pod-evict", "taints: ['db:NoExecute']");
    TestPod harmless = pod("pod-adopt");
    TestPod harmful = pod("pod-evict");
    try (NodeHistory history = new NodeHistory(PLANE, harmless.name())) {
      harmless.startAgent();
      harmful.startAgent();

      assertThat(harmless.awaitReason("Adopted").getMetadata().getLabels())
          .containsEntry("team", "ml");
      harmful.awaitLog("NoExecute taint could evict pods");

      assertThat(history.versions()).noneMatch(node -> taints(node).contains(STARTUP));
      assertThat(AuditLog.of(PLANE, harmful.name()))
          .isNotEmpty()
          .noneMatch(AuditLog.Request::isWrite);
    }
  }

  @Test
  void aNodeOfNoClassIsLeftAloneAndOneOfTwoClassesSaysWhy() throws Exception {
    publish("pod-first", "");
    TestMachine.publish(
        PLANE,
        TestMachine.classYaml(
            "pod-second", "agent: Pod\nnodeSelector: {kubernetes.io/hostname: pod-first}"));
    TestPod both = pod("pod-first", STARTUP);
    TestPod none = pod("pod-none");
    int port = ControlPlane.freePort();

    assertThat(both.startAgent("--once").awaitExit()).isEqualTo(3);
    none.startAgent("--listen", "127.0.0.1:" + port);
    none.awaitLog("no published class with agent: Pod selects this Node");

    assertThat(both.log()).contains("the classes pod-first, pod-second all select it");
    assertThat(both.taints()).contains(STARTUP);
    Wait.until(() -> get(port, "/readyz").statusCode() == 200, none::log);
    Wait.until(() -> get(port, "/metrics").body().contains("nodeprime_build_info"), none::log);
    assertThat(get(port, "/metrics").body()).doesNotContain("nodeprime_released");
    assertThat(AuditLog.of(PLANE, none.name())).noneMatch(AuditLog.Request::isWrite);
  }

  @Test
  void itStandsAsideForTheMachinesAgentAndTakesOverOnceThatIsGone() {
    String name = "pod-aside";
    try (TestMachine machine =
            new TestMachine(PLANE, name, "startup: {gates: [{file: /run/up}]}")
                .publish()
                .register()
                .reportReady();
        TestPod pod = new TestPod(PLANE, name)) {
      publish(name, "labels: {step: one}");
      machine.startAgent();
      machine.awaitWaitingFor("file /run/up");
      pod.startAgent();
      pod.awaitLog("standing aside");
      machine.root().write("run/up", "");
      machine.awaitReleased();
      assertThat(AuditLog.events(PLANE, "nodeprime-agent-" + name))
          .isNotEmpty()
          .noneMatch(event -> event.path("verb").asText().equals("patch"));

      try (NodeHistory history = new NodeHistory(PLANE, name)) {
        machine.stopAgent();
        publish(name, "labels: {step: two}");
        pod.await(node -> "two".equals(node.getMetadata().getLabels().get("step")));
        assertThat(pod.log()).contains("taking over");

        machine.startAgent();
        Wait.until(
            () -> pod.log().lastIndexOf("standing aside") > pod.log().indexOf("taking over"),
            pod::log);
        assertThat(history.versions()).noneMatch(node -> taints(node).contains(STARTUP));
      }
    }
  }

  @Test
  void theLargestClassIsAppliedAndDroppedOnANodeThatIsFullOfOtherKeys() {
    Map<String, Object> spec =
        Map.of(
            "labels",
            numbered("example.com/label-", 70, "x".repeat(63)),
            "annotations",
            numbered("example.com/note-", 70, "x".repeat(100)),
            "taints",
            numbered("example.com/taint-", 60, "").keySet().stream()
                .map(key -> key + ":NoSchedule")
                .toList());
    publish(
        "pod-large",
        spec.entrySet().stream()
            .map(each -> each.getKey() + ": " + Documents.toJson(each.getValue()) + "\n")
            .collect(Collectors.joining()));
    TestPod pod = pod("pod-large", STARTUP);
    Patches.strategic(
        PLANE.admin(),
        "/api/v1/nodes/pod-large",
        Documents.toJson(
            Map.of(
                "metadata",
                Map.of(
                    "labels",
                    numbered("feature.example.com/", 500, "true"),
                    "annotations",
                    numbered("bulk.example.com/", 200, "x".repeat(1000))))));
    pod.startAgent();

    assertThat(taints(pod.awaitReason("Released")))
        .filteredOn(taint -> taint.startsWith("example.com/"))
        .hasSize(60);

    publish("pod-large", "");
    Node emptied =
        pod.await(
            node -> taints(node).stream().noneMatch(taint -> taint.startsWith("example.com/")));
    assertThat(emptied.getMetadata().getAnnotations().keySet())
        .noneMatch(key -> key.startsWith("example.com/note-"));
  }

  private static Map<String, String> numbered(String prefix, int count, String value) {
    return IntStream.range(0, count).boxed().collect(Collectors.toMap(i -> prefix + i, i -> value));
  }

  private static void publish(String name, String spec) {
    PodTokenUse.publish(PLANE, name, TestPod.spec(name, spec));
  }

  /** The one node of the pool of this name. */
  private TestPod pod(String name, String... taints) {
    TestPod pod = new TestPod(PLANE, name);
    pods.add(pod);
    return pod.register(name, taints);
  }

  private static void gpus(TestPod pod, int count) {
    pod.kubelet().patchStatus("{\"allocatable\": {\"example.com/gpu\": \"%d\"}}".formatted(count));
  }

  private static HttpResponse<String> get(int port, String path) throws Exception {
    return HttpClient.newHttpClient()
        .send(
            HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path)).build(),
            HttpResponse.BodyHandlers.ofString());
  }
}
