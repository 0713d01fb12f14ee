package io.nodeprime.e2e.golden;

import static io.nodeprime.e2e.golden.Meaning.assertKeeps;
import static io.nodeprime.e2e.golden.Release.LIVE;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.fabric8.kubernetes.api.model.Node;
import io.nodeprime.e2e.harness.ControlPlane;
import io.nodeprime.e2e.harness.Documents;
import io.nodeprime.e2e.harness.Nodeprime;
import io.nodeprime.e2e.harness.Outcome;
import io.nodeprime.e2e.harness.TestMachine;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Today's agent takes over a Node and a machine as a release left them, on the real API server and
 * under that release's manifests.
 */
@ParameterizedClass
@MethodSource("io.nodeprime.e2e.golden.Release#all")
class TakeoverTest {
  private static final String ROLE = "node-role.kubernetes.io/gpu";
  private static final String STARTUP = "example.com/booting=:NoSchedule";

  /** The cluster-wide objects differ by release, so each gets a cluster. */
  private static final Map<Release, ControlPlane> PLANES = new ConcurrentHashMap<>();

  private final Release release;
  private final ControlPlane plane;
  @AutoClose private final TestMachine machine;

  TakeoverTest(Release release) {
    this.release = release;
    plane = PLANES.computeIfAbsent(release, unused -> ControlPlane.start());
    plane.apply(release.text("manifests.yaml"));
    plane.admin().nodes().withName(LIVE).delete();
    machine = new TestMachine(plane, LIVE);
  }

  @AfterParameterizedClassInvocation
  static void closePlane(Release release) {
    Optional.ofNullable(PLANES.remove(release)).ifPresent(ControlPlane::close);
  }

  @ParameterizedTest
  @ValueSource(strings = {"requesting", "waiting"})
  void aWaitingNodeKeepsItsGatesAndItsDeadline(String moment) {
    restore(moment);
    assertThat(machine.taints()).contains(STARTUP);

    // The hour counts from when the release's agent first saw the Node.
    assertThat(machine.upFor(Duration.ofHours(2)).startAgent("--once").awaitExit())
        .as(machine.log())
        .isZero();

    Node node = machine.awaitReason("ReleasedOnTimeout");
    assertThat(TestMachine.taints(node)).doesNotContain(STARTUP);
    assertThat(node.getMetadata().getLabels()).containsKey(ROLE);
    assertThat(node.getMetadata().getAnnotations()).doesNotContainKey("nodeprime.io/request");
    assertThat(machine.log()).doesNotContain("an edit took");
    assertThat(series(machine.root().read("var/lib/nodeprime/metrics/nodeprime.prom")))
        .containsAll(
            series(release.text("released/root/var/lib/nodeprime/metrics/nodeprime.prom")));
  }

  @Test
  void aReleasedNodeIsLeftAloneAndLaterLosesOnlyWhatWasOurs() {
    restore("released");
    plane.kubectl("", "label", "node", LIVE, "theirs=x").ok();
    plane.kubectl("", "annotate", "node", LIVE, "theirs=x", "once-").ok();
    Node before = machine.node();

    assertThat(machine.upFor(Duration.ofHours(3)).startAgent("--once").awaitExit())
        .as(machine.log())
        .isZero();
    Node after = machine.awaitReason("ReleasedOnTimeout");
    assertThat(after.getSpec()).isEqualTo(before.getSpec());
    assertThat(after.getMetadata().getLabels()).isEqualTo(before.getMetadata().getLabels());

    // Today's manifests go over the release's, although some fields cannot change once applied.
    TestMachine.publish(plane, TestMachine.classYaml(LIVE, "labels: {tier: web}"));
    machine.startAgent();
    Node node =
        machine.await(
            later ->
                !TestMachine.taints(later).contains("gpu=present:NoSchedule")
                    && !later.getMetadata().getLabels().containsKey(ROLE)
                    && later.getMetadata().getLabels().containsKey("tier"));
    assertThat(node.getMetadata().getLabels()).containsKey("theirs").doesNotContainKey("team");
    assertThat(node.getMetadata().getAnnotations())
        .containsKey("theirs")
        .doesNotContainKeys("owner", "once");
  }

  @Test
  void statusAndNodesKeepTheirJsonFields() {
    restore("released");

    assertKeeps(
        "status",
        release.json("released/status-output.json"),
        Documents.json(machine.status("-o", "json").ok()),
        field -> field.equals("message") || field.equals("agentRunning"));
    String nodes = "released/nodes-output.json";
    if (Files.exists(release.path(nodes))) {
      Outcome now = Nodeprime.call("nodes", "--kubeconfig", plane.adminKubeconfig(), "-o", "json");
      assertThat(Meaning.fields(Documents.json(now.ok())))
          .containsAll(Meaning.fields(release.json(nodes)));
    }
  }

  /**
   * The Node gets a new UID and the machine has its own boot ID, so the records are given those.
   */
  private void restore(String moment) {
    JsonNode stored = release.json(moment + "/node.json");
    String boot = stored.requiredAt("/status/nodeInfo/bootID").asText();
    String uid = stored.requiredAt("/metadata/uid").asText();
    JsonNode node = Documents.json(stored.toString().replace(boot, machine.bootId()));
    node.withObject("/metadata").retain("name", "labels", "annotations");
    plane.kubectl(node.toString(), "create", "-f", "-").ok();
    String newUid = machine.node().getMetadata().getUid();

    machine.root().write(TestMachine.CLASS_FILE, release.text("classes/" + LIVE + ".yaml"));
    Release.filesIn(release.path(moment + "/root"))
        .forEach(
            (name, text) ->
                machine
                    .root()
                    .write(name, text.replace(boot, machine.bootId()).replace(uid, newUid)));
  }

  /** The name and labels of each series, without the version that wrote it. */
  private static List<String> series(String metrics) {
    return metrics
        .lines()
        .filter(line -> !line.startsWith("#"))
        .map(
            line ->
                line.substring(0, line.lastIndexOf(' '))
                    .replaceAll("version=\"[^\"]*\"", "version"))
        .toList();
  }
}
