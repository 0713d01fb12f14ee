package io.nodeprime.e2e.publish;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Node;
import io.nodeprime.e2e.harness.ControlPlane;
import io.nodeprime.e2e.harness.Fleet;
import io.nodeprime.e2e.harness.NodeHistory;
import io.nodeprime.e2e.harness.Nodeprime;
import io.nodeprime.e2e.harness.Outcome;
import io.nodeprime.e2e.harness.TestMachine;
import io.nodeprime.e2e.harness.Wait;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The steps of docs/leaving.md. */
class LeavingTest {
  private static final String GPU_TAINT = "gpu=:NoSchedule";
  private static final String THEIRS = "ops=:NoSchedule";
  private static final String GPU =
      "labels: {team: ml, node-role.kubernetes.io/gpu: ''}\ntaints: ['gpu:NoSchedule']\n";

  private final ControlPlane plane =
      ControlPlane.start("--disable-admission-plugins=TaintNodesByCondition");
  private final Fleet gpu = new Fleet(plane, "gpu");
  private final Fleet other = new Fleet(plane, "other");

  @AfterEach
  void close() {
    gpu.close();
    other.close();
    plane.close();
  }

  @Test
  void aNodeMovesToAnotherClassAndAClassIsRenamed() {
    String batch = "labels: {node-role.kubernetes.io/batch: ''}\ntaints: ['batch:NoSchedule']";
    List<TestMachine> machines = gpu.start(2, GPU);
    other.publish(batch).ok();
    plane.kubectl("", "taint", "node", "gpu-0", THEIRS).ok();

    Node moved = move(machines.get(0), "other", batch);

    assertThat(TestMachine.taints(moved)).containsExactlyInAnyOrder("batch=:NoSchedule", THEIRS);
    assertThat(moved.getMetadata().getLabels())
        .containsKey("node-role.kubernetes.io/batch")
        .doesNotContainKeys("team", "node-role.kubernetes.io/gpu");

    try (Fleet renamed = new Fleet(plane, "renamed");
        NodeHistory history = new NodeHistory(plane, "gpu-1")) {
      renamed.publish(GPU).ok();
      Outcome early = unpublish("--class", "gpu");
      assertThat(early.status()).isEqualTo(1);
      assertThat(early.err()).contains("still has nodes");
      move(machines.get(1), "renamed", GPU);
      unpublish("--class", "gpu").ok();

      assertThat(history.versions())
          .allSatisfy(
              node -> {
                assertThat(TestMachine.taints(node)).containsExactly(GPU_TAINT);
                assertThat(node.getMetadata().getLabels())
                    .containsKeys("team", "node-role.kubernetes.io/gpu");
              });
      assertThat(FirstInstallTest.installed(plane, "name")).noneMatch(name -> name.endsWith("gpu"));
      renamed.boot(1, GPU);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void nothingOfOursStaysInTheClusterOrOnItsNodes(boolean dropTaints) {
    String stuck = "startup: {taint: 'example.com/booting:NoSchedule', gates: [{file: /never}]}";
    TestMachine released = gpu.start(1, GPU).get(0);
    plane.kubectl("", "taint", "node", released.name(), THEIRS).ok();
    other.publish(stuck).ok();
    TestMachine waiting = other.register(stuck);
    waiting.startAgent();
    waiting.awaitMessage("/never");
    List<String> before = FirstInstallTest.installed(plane, "name");
    assertThat(unpublish("--all").status()).isEqualTo(1);
    assertThat(unpublish("--all", "--dry-run").ok())
        .contains("gpu-0, other-0", "nothing to release them");

    waiting.stopAgent();
    Outcome running = unpublish("--all", "--yes", "--drop-taints");
    assertThat(running.status()).isEqualTo(1);
    assertThat(running.err()).contains("the agent still runs on gpu-0");
    assertThat(FirstInstallTest.installed(plane, "name")).isEqualTo(before);
    assertThat(waiting.taints()).contains("example.com/booting=:NoSchedule");
    assertThat(TestMachine.taints(released.awaitReleased())).contains(GPU_TAINT);
    released.stopAgent();
    (dropTaints ? unpublish("--all", "--yes", "--drop-taints") : unpublish("--all", "--yes")).ok();

    // No namespace controller runs here, so the namespaces stay in their last phase.
    assertThat(FirstInstallTest.installed(plane, "name"))
        .allMatch(name -> name.startsWith("namespace/"));
    assertThat(
            plane.admin().namespaces().withLabel("app.kubernetes.io/managed-by").list().getItems())
        .isNotEmpty()
        .allMatch(namespace -> namespace.getStatus().getPhase().equals("Terminating"));
    assertThat(plane.kubectl("", "get", "nodes", "-o", "yaml").ok())
        .doesNotContainIgnoringCase("nodeprime");
    assertThat(waiting.taints()).isEmpty();
    assertThat(released.taints())
        .containsExactlyInAnyOrderElementsOf(
            dropTaints ? List.of(THEIRS) : List.of(THEIRS, GPU_TAINT));
  }

  @Test
  void thePreviewNamesThePodsThatSelectTheClass() {
    try (BusyCluster cluster = new BusyCluster();
        Fleet pool = new Fleet(cluster.plane, "pool")) {
      pool.start(2, "labels: {}").forEach(TestMachine::stopAgent);
      String rules = "nodeSelector: {nodeprime.io/class: pool}";
      cluster.plane.apply(BusyCluster.daemonSet("plugin", rules) + BusyCluster.pod("job", rules));
      cluster.awaitRunning("", 3);
      Set<String> daemons = cluster.running("plugin");

      Outcome refused = Nodeprime.call(pool.command("unpublish", List.of("--all")));

      assertThat(refused.err()).contains("evicts 2 pods", "fails 1 pod", "Nothing was written");
      assertThat(refused.out())
          .contains(daemons)
          .contains("default/job", "cluster: " + cluster.plane.url());
      assertThat(Nodeprime.call(pool.command("unpublish", List.of("--all", "--yes"))).ok())
          .contains(daemons);
      Wait.patiently().until(cluster.pods::gone, daemons::equals);
    }
  }

  @Test
  void mistakesAndDamageLeaveNothingHalfRemoved() {
    List<TestMachine> machines = gpu.start(2, GPU);
    other.publish("labels: {}").ok();
    plane
        .kubectl(
            "",
            "-n",
            "nodeprime",
            "patch",
            "configmap",
            "other",
            "-p",
            "{\"data\": {\"rollout.yaml\": \"[\"}}")
        .ok();

    Outcome misspelt = unpublish("--class", "gpuu");
    assertThat(misspelt.status()).isEqualTo(2);
    assertThat(misspelt.err()).contains("did you mean");

    // As under sync: Once, this agent is gone and could put nothing back.
    machines.get(0).stopAgent();
    Node before = machines.get(0).node();
    assertThat(unpublish("--class", "gpu", "--yes").err())
        .contains("the agent still runs on gpu-1,");
    assertThat(machines.get(0).node().getStatus()).isEqualTo(before.getStatus());
    assertThat(machines.get(0).node().getMetadata().getAnnotations())
        .isEqualTo(before.getMetadata().getAnnotations());

    machines.get(1).stopAgent();
    CompletableFuture<Outcome> run =
        PublishTest.inBackground(() -> unpublish("--class", "gpu", "--yes"));
    machines
        .get(0)
        .await(node -> node.getMetadata().getAnnotations().containsKey("nodeprime.io/request"));
    TestMachine late = gpu.register(GPU);
    run.join().ok();
    assertThat(late.taints()).containsExactly(GPU_TAINT);

    plane.kubectl("", "-n", "nodeprime", "delete", "configmap,role,rolebinding", "--all").ok();
    unpublish("--all", "--yes").ok();
    assertThat(FirstInstallTest.installed(plane, "name"))
        .allMatch(name -> name.startsWith("namespace/"));
  }

  private Node move(TestMachine machine, String className, String spec) {
    machine.root().write(TestMachine.CLASS_FILE, TestMachine.classYaml(className, spec));
    machine.awaitMessage("systemctl restart nodeprime");
    machine.stopAgent();
    machine.startAgent();
    machine.awaitMessage("kubectl label");
    plane
        .kubectl(
            "", "label", "node", machine.name(), "--overwrite", "nodeprime.io/class=" + className)
        .ok();
    String text =
        Nodeprime.call(
                gpu.command(
                    "publish", List.of("-c", machine.root().resolve(TestMachine.CLASS_FILE))))
            .ok();
    assertThat(text).contains("1 of 1 node on revision " + Fleet.revision(machine.node()));
    return machine.awaitReleased();
  }

  private Outcome unpublish(Object... flags) {
    return Nodeprime.call(gpu.command("unpublish", List.of(), flags));
  }
}
