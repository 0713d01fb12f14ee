package io.nodeprime.e2e.publish;

import static io.nodeprime.e2e.publish.BusyCluster.daemonSet;
import static io.nodeprime.e2e.publish.BusyCluster.pod;
import static io.nodeprime.e2e.publish.BusyCluster.workload;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.nodeprime.e2e.harness.ControlPlane;
import io.nodeprime.e2e.harness.Documents;
import io.nodeprime.e2e.harness.Fleet;
import io.nodeprime.e2e.harness.Outcome;
import io.nodeprime.e2e.harness.SideBySide;
import io.nodeprime.e2e.harness.TestMachine;
import io.nodeprime.e2e.harness.Wait;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** What needs a yes, and what the preview says of it. Each test has a pool of its own. */
@SideBySide
class ConsentTest {
  private static final String ML = "labels: {team: ml}\n";
  private static final AtomicInteger NAMES = new AtomicInteger();
  private static BusyCluster cluster;

  private final ControlPlane plane = cluster.plane;
  private final String name = "pool" + (char) ('a' + NAMES.getAndIncrement());
  private final Fleet fleet = new Fleet(plane, name);
  private final String inPool = "nodeSelector: {nodeprime.io/class: " + name + "}";
  private final String selectsMl = inPool.replace("}", ", team: ml}");

  @BeforeAll
  static void start() {
    cluster = new BusyCluster();
    // Two first publications at once would both install the shared objects.
    try (Fleet first = new Fleet(cluster.plane, "first")) {
      first.publish(ML).ok();
    }
  }

  @AfterAll
  static void stop() {
    cluster.close();
  }

  @AfterEach
  void close() {
    fleet.close();
  }

  @Test
  void aMisspeltLabelThatADaemonSetSelects() {
    fleet.start(2, ML);
    plane.apply(daemonSet(name + "-driver", selectsMl));
    Set<String> daemons = cluster.awaitRunning(name, 2);

    Outcome run = refused("labels: {taem: ml}", "evicts 2 pods");

    assertThat(run.out()).contains(daemons).doesNotContain("lost for good");
    fleet.publish("labels: {taem: ml}", "--yes").ok();
    Wait.patiently().until(() -> cluster.pods.gone().containsAll(daemons));
  }

  @Test
  void aNoScheduleTaintThatStrandsARunningPodOrAPendingOne() {
    fleet.start(1, "taints: ['gpu=a:NoSchedule']");
    String rules = inPool + ", tolerations: [{key: gpu, value: a}]";
    plane.apply(
        workload("Deployment", name + "-app", "", rules)
            + pod(name + "-later", rules + ", schedulingGates: [{name: later}]"));
    cluster.awaitRunning(name, 1);

    assertThat(refused("taints: ['gpu=b:NoSchedule']", "strands 2 pods").out())
        .contains(name + "-later, which is pending");
    refused("taints: ['gpu=a:NoSchedule', 'more:NoSchedule']", "strands 2 pods");
    fleet.publish("taints: ['gpu=a:NoSchedule', 'more:PreferNoSchedule']").ok();
  }

  @Test
  void aPodThatLosesTwoPoolsInOneRunIsStranded() {
    try (Fleet twin = new Fleet(plane, name + "twin")) {
      String both = "labels: {both: " + name + "}\n";
      fleet.start(1, both);
      twin.start(1, both);
      plane.apply(workload("Deployment", name + "-app", "", "nodeSelector: {both: " + name + "}"));
      cluster.awaitRunning(name, 1);
      String tainted = both + "taints: ['a:NoSchedule']";

      assertThat(fleet.publish(tainted, "--dry-run").ok()).doesNotContain("--yes");
      refused(tainted, "strands 1 pod", "-c", twin.file(tainted));
    }
  }

  @Test
  void aDroppedLabelThatARunningPodSelects() {
    fleet.start(2, ML);
    plane.apply(pod(name + "-picky", selectsMl));
    cluster.awaitRunning(name, 1);

    assertThat(refused("labels: {}", "fails 1 pod at the kubelet's next start").out())
        .contains(name + "-picky on ", "lost for good");
  }

  @Test
  void aPodThatCameAfterAHarmlessPreviewHaltsTheRun() {
    fleet.start(2, ML);
    CompletableFuture<Outcome> run =
        PublishTest.inBackground(() -> fleet.publish("labels: {}", "--pause", "15s"));
    Wait.patiently().until(() -> fleet.revisions().size() == 2);
    plane.apply(daemonSet(name + "-driver", selectsMl));
    Set<String> daemons = cluster.awaitRunning(name, 1);

    assertThat(run.join().err())
        .contains("halted", "which the preview did not show")
        .contains(daemons);
    assertThat(cluster.running(name)).isEqualTo(daemons);
  }

  @Test
  void aGateIsTriedOnTheReleasedNodes() {
    List<TestMachine> machines = fleet.start(3, ML);
    plane.apply(daemonSet(name + "-driver", inPool + ", tolerations: [{operator: Exists}]"));
    cluster.awaitRunning(name, 3);
    for (TestMachine machine : machines.subList(0, 2)) {
      machine.kubelet().patchStatus("{\"allocatable\": {\"example.com/gpu\": \"1\"}}");
      plane.apply(
          "{apiVersion: storage.k8s.io/v1, kind: CSINode, metadata: {name: %s}, spec: {drivers: [{name: disk.example.com, nodeID: a}]}}"
              .formatted(machine.name()));
    }
    String gates = ML + "startup: {gates: [%s]}";

    assertThat(
            refused(gates.formatted("{daemonSet: default/" + name + "-drvier}"), "passes on 0 of 3")
                .out())
        .contains("did you mean default/" + name + "-driver?");
    refused(gates.formatted("{draDriver: gpu.example.com}"), "passes on 0 of 3");
    refused(gates.formatted("{resource: {name: example.com/gpu, atLeast: 2}}"), "passes on 0 of 3");
    String good =
        "labels: {team: ml, new: here}\nstartup: {gates: [{daemonSet: default/%s-driver}, {resource: example.com/gpu}, {csiDriver: disk.example.com}, {label: new}]}";
    assertThat(
            Documents.json(fleet.publish(good.formatted(name), "-o", "json").ok())
                .at("/classes/0/gates"))
        .map(gate -> gate.required("passes").asInt())
        .containsExactly(3, 2, 2, 3);
  }

  @Test
  void aGateThatNamesNoDaemonSetInAPoolWithNoNodes() {
    fleet.publish(ML).ok();

    refused(ML + "startup: {gates: [{daemonSet: default/nothing}]}", "names no DaemonSet");
  }

  @Test
  void aGateWhoseDaemonSetCouldNotStartOnANewNode() {
    String gated = ML + "startup: {gates: [{daemonSet: default/" + name + "}]}\n";
    fleet.publish(ML).ok();
    plane.apply(daemonSet(name, selectsMl));

    assertThat(refused(gated, "holds every new node").out())
        .contains("does not tolerate nodeprime.io/uninitialized");
    plane.apply(
        daemonSet(
            name,
            selectsMl + ", tolerations: [{key: nodeprime.io/uninitialized, operator: Exists}]"));
    fleet.publish(gated).ok();
    refused(gated + "taints: ['gpu:NoSchedule']", "holds every new node");
    refused(gated.replace("team", "taem"), "holds every new node");
    fleet.publish(gated.replace("ml", "ml, more: labels")).ok();
  }

  @Test
  void aPodThatItsVolumeOrItsTopologyKeyTiesToThePool() {
    String racks = "labels: {rack-" + name + ": a}\n";
    String node = fleet.start(1, racks).get(0).name();
    try (Fleet other = new Fleet(plane, name + "other")) {
      other.start(1, ML);
      plane.apply(
          """
          {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: %1$s, annotations: {pv.kubernetes.io/bind-completed: "yes"}}, spec: {volumeName: %1$s, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
          ---
          apiVersion: v1
          kind: PersistentVolume
          metadata: {name: %1$s}
          spec:
            claimRef: {namespace: default, name: %1$s}
            capacity: {storage: 1Gi}
            accessModes: [ReadWriteOnce]
            local: {path: /mnt}
            nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [%2$s]}]}]}}
          """
                  .formatted(name, node)
              + pod(
                  name + "-db",
                  "volumes: [{name: data, persistentVolumeClaim: {claimName: " + name + "}}]")
              + pod(
                  name + "-spread",
                  "tolerations: [{key: a}], topologySpreadConstraints: [{maxSkew: 1, whenUnsatisfiable: DoNotSchedule, topologyKey: rack-"
                      + name
                      + "}]"));
      cluster.awaitRunning(name, 2);

      assertThat(refused(racks + "taints: ['a:NoSchedule']", "strands 1 pod").out())
          .contains(name + "-db");
      assertThat(refused(racks.replace("rack", "rakc"), "strands 1 pod").out())
          .contains(name + "-spread");
    }
  }

  @Test
  void aFileThatLacksTheGateForWhichANodeWaits() {
    String gated = "startup: {gates: [{resource: example.com/gpu}, {taintGone: none}]}";
    fleet.publish(gated).ok();
    TestMachine held = fleet.register(gated);
    held.startAgent();
    held.awaitWaitingFor("example.com/gpu");

    assertThat(refused(ML, "releases 1 waiting node").out())
        .contains("without resource example.com/gpu: " + held.name());
    refused(gated.replace("gpu}", "gpu, onTimeout: Release}"), "releases 1 waiting node");
    fleet.publish("startup: {gates: [{resource: example.com/gpu}]}").ok();
    assertThat(held.taints()).contains(TestMachine.STARTUP);
    fleet.publish(ML, "--yes").ok();
    held.awaitReleased();
  }

  @Test
  void firstPublishedGatesThatLackOneOfTheMachinesOwn() {
    String own = "startup: {gates: [{resource: example.com/gpu}]}";
    TestMachine machine = fleet.register(own);
    machine.startAgent();
    machine.awaitWaitingFor("example.com/gpu");

    refused(ML, "releases 1 waiting node");
    fleet.publish(own.replace("{gates", "{followPublished: false, gates")).ok();
    machine.kubelet().patchStatus("{\"allocatable\": {\"example.com/gpu\": \"1\"}}");
    machine.awaitReleased();
    machine.await(
        node -> node.getMetadata().getAnnotations().get("nodeprime.io/applied").contains("millis"));
    refused(ML, "drops the gate resource example.com/gpu");
    fleet.publish(own).ok();
  }

  @Test
  void nodesThatFollowAlthoughTheFileSaysThatTheyDoNot() {
    fleet.publish("sync: UntilReady").ok();
    fleet.boot(3, "sync: Always");
    TestMachine handedOver = fleet.boot(1, "sync: UntilReady").get(0);
    plane.apply(daemonSet(name + "-driver", inPool));
    cluster.awaitRunning(name, 4);
    String tainted = "sync: UntilReady\ntaints: ['a:NoExecute']";

    assertThat(refused(tainted, "evicts 3 pods").out())
        .contains("this run changes 3", "have no agent: " + handedOver.name());
    fleet.publish(tainted, "--yes", "--to", "1").ok();
    assertThat(fleet.having("a=:NoExecute")).hasSize(1);
  }

  @Test
  void aLabelThatBecomesAFactWhichTheMachinesFilesLack() {
    fleet.publish(ML).ok();
    TestMachine machine = fleet.boot(1, "labels: {}").get(0);
    plane.apply(daemonSet(name + "-driver", selectsMl));
    Set<String> daemons = cluster.awaitRunning(name, 1);
    String fact = "labels: {team: '${local.hostname}'}";

    assertThat(refused(fact, "evicts 1 pod").out()).contains(", perhaps");
    fleet.publish(fact, "--yes").ok();

    assertThat(machine.awaitMessage("lack it").getMetadata().getLabels())
        .containsEntry("team", "ml");
    assertThat(cluster.running(name)).isEqualTo(daemons);
    fleet.publish("labels: {}", "--yes").ok();
    assertThat(machine.node().getMetadata().getLabels()).doesNotContainKey("team");
  }

  @Test
  void aKeyThatAnOperatorHasSetByHand() {
    fleet.start(2, ML);
    plane.kubectl("", "label", "node", name + "-0", "tier=gold").ok();
    plane.kubectl("", "taint", "node", name + "-1", "hold=mine:PreferNoSchedule").ok();
    plane.kubectl("", "annotate", "node", name + "-1", "note=secret").ok();

    assertThat(refused("labels: {team: ml, tier: bronze}", "overwrites the label tier").out())
        .contains(
            "label tier=gold, which someone else set and no undo brings back, on " + name + "-0");
    refused(
        ML + "taints: ['hold=ours:PreferNoSchedule']",
        "overwrites the taint hold:PreferNoSchedule");
    assertThat(refused(ML + "annotations: {note: ours}", "overwrites the annotation note").out())
        .doesNotContain("secret");
    assertThat(fleet.publish("labels: {team: ml, tier: gold}").ok())
        .contains("an undo would remove");
  }

  @Test
  void aChangeThatItsKarpenterNodePoolDoesNotKnow() {
    plane.apply(
        """
        apiVersion: apiextensions.k8s.io/v1
        kind: CustomResourceDefinition
        metadata: {name: nodepools.karpenter.sh}
        spec:
          group: karpenter.sh
          scope: Cluster
          names: {plural: nodepools, kind: NodePool}
          versions:
          - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
        """);
    plane.kubectl("", "wait", "crd/nodepools.karpenter.sh", "--for=condition=Established").ok();
    String nodePool =
        """
        apiVersion: karpenter.sh/v1
        kind: NodePool
        metadata: {name: spot}
        spec:
          template:
            metadata: {labels: {nodeprime.io/class: %s, team: ml}}
            spec:
              taints: [{key: gpu, value: %s, effect: NoSchedule}]
              startupTaints: [{key: nodeprime.io/uninitialized, effect: NoSchedule}]
        """;
    plane.apply(nodePool.formatted(name, "a"));
    String agreed = ML + "taints: ['gpu=a:NoSchedule']\n";
    fleet.publish(agreed).ok();
    String danger = "disagrees with NodePool spot";

    assertThat(refused(agreed.replace("=a", "=b"), danger).out())
        .contains("has the taint gpu=a:NoSchedule, not the taint gpu=b");
    refused(agreed.replace("]", ", 'more:NoSchedule']"), danger);
    refused(agreed.replace("team: ml", "team: ai"), danger);
    refused(agreed.replace("team: ml", ""), danger);
    refused(agreed + "startup: {taint: 'example.com/booting:NoSchedule'}", danger);
    fleet.publish(agreed.replace("team: ml", "team: ml, shared: layer")).ok();
    plane.apply(nodePool.formatted(name, "b"));
    fleet.publish(agreed.replace("=a", "=b")).ok();
  }

  @Test
  void itNamesTheClusterAndGivesItsResultAsJson() {
    fleet.start(1, ML);
    fleet.register(ML).kubelet().clearNotReadyTaint();
    plane.kubectl("", "taint", "node", name + "-1", "nodeprime.io/uninitialized-").ok();

    Outcome run = fleet.publish("labels: {team: ai}", "-o", "json");
    JsonNode done = Documents.json(run.ok());
    JsonNode refused =
        Documents.json(refused("taints: ['a:NoExecute']", "adds", "-o", "json").out());

    assertThat(run.err())
        .startsWith("cluster: " + plane.url() + ", context test\n")
        .contains("1 of 2 nodes on revision", "left as they are: " + name + "-1");
    assertThat(done.required("server").asText()).isEqualTo(plane.url());
    assertThat(done.required("result").asText()).isEqualTo("done");
    assertThat(done.at("/classes/0/changing")).map(JsonNode::asText).containsExactly(name + "-0");
    assertThat(done.at("/classes/0/onRevision").asInt()).isEqualTo(1);
    assertThat(refused.required("result").asText()).isEqualTo("refused");
    assertThat(refused.at("/classes/0/needsYes"))
        .map(JsonNode::asText)
        .containsExactly("adds the taint a=:NoExecute");
  }

  /** Publishes without a yes, which must be refused for this reason with nothing written. */
  private Outcome refused(String spec, String why, Object... flags) {
    Supplier<Object> published =
        () -> plane.admin().configMaps().inNamespace("nodeprime").withName(name).get();
    Object before = published.get();
    Outcome run = fleet.publish(spec, flags);
    assertThat(run.err()).as(run.out()).contains(why, "Nothing was written");
    assertThat(run.status()).isEqualTo(1);
    assertThat(published.get()).isEqualTo(before);
    return run;
  }
}
