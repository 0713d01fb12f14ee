package io.nodeprime.e2e.waive;

import static io.nodeprime.e2e.harness.TestMachine.STARTUP;
import static io.nodeprime.e2e.harness.TestMachine.UNHEALTHY;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Node;
import io.nodeprime.e2e.harness.ControlPlane;
import io.nodeprime.e2e.harness.NodeHistory;
import io.nodeprime.e2e.harness.Nodeprime;
import io.nodeprime.e2e.harness.Outcome;
import io.nodeprime.e2e.harness.SideBySide;
import io.nodeprime.e2e.harness.TestMachine;
import io.nodeprime.model.Waiver;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

@SideBySide
class WaiveNodeTest {
  private static final String HOLD =
      "node.gardener.cloud/critical-components-not-ready=:NoSchedule";

  private final ControlPlane plane = ControlPlane.shared();

  @Test
  void aHeldNodeWhoseAgentIsDeadIsOpenedAndNoOwnerWouldReplaceIt() {
    String spec =
        "owner: {kind: MCM}\nstartup: {timeout: 1s, onHeld: {condition: Works}, gates: [{file: /run/ok}]}";
    try (TestMachine machine = machine("waive-held", spec)) {
      machine.startAgent();
      machine.awaitCondition("Works", "False");
      machine.stopAgent();
      assertThat(machine.taints()).contains(STARTUP, HOLD);
      Node before = machine.node();

      assertThat(waive(machine, "--dry-run").ok()).contains("would be open, without the taint");
      assertThat(machine.node()).isEqualTo(before);
      assertThat(waive(machine, "--reason", "disk").ok())
          .contains("2h from now", "node waive-held is open");

      assertThat(machine.taints()).doesNotContain(STARTUP, HOLD);
      assertThat(machine.node().getStatus().getConditions())
          .map(each -> each.getType() + "=" + each.getStatus())
          .contains("NodeprimeReady=True", "NodeprimeHeld=False", "Works=True");
      assertThat(nodes(machine))
          .contains("1 Released", "released on a waiver (disk)", "waiver for node waive-held");

      machine.startAgent();
      machine.awaitMessage("released on a waiver of: file /run/ok (disk)");
      assertThat(machine.taints()).doesNotContain(STARTUP, HOLD);
      assertThat(waive(machine, "--end").ok()).contains("ended the waiver for node waive-held");
      assertThat(machine.node().getMetadata().getAnnotations())
          .doesNotContainKey(Waiver.ANNOTATION);
    }
  }

  @Test
  void aNodeThatNeverHadAnAgentGetsItsPublishedClassNoLaterThanItOpens() {
    String spec =
        """
        labels: {node-role.kubernetes.io/gpu: '', tier: '2'}
        annotations: {pager: ml}
        initialLabels: {fresh: 'yes'}
        taints: ['gpu=new:NoSchedule']
        """;
    try (TestMachine machine = new TestMachine(plane, "waive-bare", spec).publish();
        NodeHistory history = new NodeHistory(plane, machine.name())) {
      machine.writeClass("labels: {tier: '1'}\ntaints: ['gpu=old:NoSchedule', 'old:NoSchedule']");
      machine.register().reportReady();

      assertThat(waive(machine).ok())
          .contains("with what it lacked of its class: taint gpu=new", "old=:NoSchedule");

      assertThat(history.versions())
          .filteredOn(node -> !TestMachine.taints(node).contains(STARTUP))
          .isNotEmpty()
          .allSatisfy(
              node -> {
                assertThat(TestMachine.taints(node)).contains("gpu=new:NoSchedule");
                assertThat(node.getMetadata().getLabels())
                    .containsEntry("tier", "2")
                    .containsKeys("node-role.kubernetes.io/gpu", "fresh");
                assertThat(node.getMetadata().getAnnotations()).containsKey("pager");
              });
      assertThat(nodes(machine))
          .contains("1 Silent", "no agent has ever reported", "released on a waiver");
    }
  }

  @Test
  void whatIsNotWaivedKeepsANodeClosedUntilItPasses() {
    String spec =
        "startup: {gates: [{condition: Audited, waivable: false}, {file: /run/a}, {file: /run/b}]}";
    try (TestMachine machine = machine("waive-partly", spec)) {
      machine.startAgent();
      machine.awaitWaitingFor("file /run/b");
      machine.stopAgent();

      Outcome run = waive(machine, "--gate", "/run/a");

      assertThat(run.status()).isEqualTo(1);
      assertThat(run.out())
          .contains(
              "stays closed",
              "condition Audited=True fails",
              "waivable: false",
              "file /run/b fails")
          .doesNotContain("/run/a fails");
      assertThat(machine.taints()).contains(STARTUP);
      assertThat(machine.node().getMetadata().getAnnotations())
          .doesNotContainKeys("nodeprime.io/released-boot", "nodeprime.io/request");

      machine
          .kubelet()
          .patchStatus("{\"conditions\": [{\"type\": \"Audited\", \"status\": \"True\"}]}");
      waive(machine, "--gate", "/run/b").ok();
      assertThat(machine.taints()).doesNotContain(STARTUP);
    }
  }

  @Test
  void anAgentThatRunsObeysByItselfAndKeepsAGateThatOnlyItKnowsToBeExempt() {
    String spec = "startup: {gates: [{file: /run/a}, {file: /run/audited, waivable: false}]}";
    try (TestMachine machine = machine("waive-alive", spec)) {
      machine.startAgent();
      machine.awaitWaitingFor("file /run/audited");

      Outcome run = waive(machine);

      assertThat(run.out()).contains("still waits for file /run/audited; it has waivable: false");
      assertThat(run.status()).isEqualTo(1);
      assertThat(machine.taints()).contains(STARTUP);
      machine.root().write("run/audited", "");
      machine.awaitReason("ReleasedOnWaiver");
    }
  }

  @Test
  void theUnhealthyTaintComesOffWithOrWithoutAnAgent() {
    try (TestMachine machine =
        machine(
            "waive-ill", "startup: {gates: [{file: /run/ok, afterRelease: Taint, failFor: 1s}]}")) {
      machine.root().write("run/ok", "");
      machine.startAgent();
      machine.awaitReleased();
      machine.root().delete("run/ok");
      machine.await(node -> TestMachine.taints(node).contains(UNHEALTHY));

      waive(machine).ok();
      assertThat(machine.taints()).doesNotContain(UNHEALTHY);
      waive(machine, "--end").ok();
      machine.await(node -> TestMachine.taints(node).contains(UNHEALTHY));
      machine.stopAgent();
      waive(machine).ok();

      assertThat(machine.taints()).doesNotContain(UNHEALTHY);
      assertThat(machine.node().getMetadata().getAnnotations())
          .containsEntry("nodeprime.io/released-boot", machine.bootId());
      machine.awaitReason("Released");
    }
  }

  @Test
  void aClassWaiverNamesAnOldAgentsNodeWithACommandThatOpensIt() {
    try (TestMachine machine =
        machine("waive-old", "startup: {gates: [{daemonSet: kube-system/bad}]}")) {
      String record =
          "{\"format\":1,\"boot\":\"%s\",\"agent\":\"0.2.0\",\"waived\":null}"
              .formatted(machine.bootId());
      plane.kubectl("", "annotate", "node", machine.name(), "nodeprime.io/applied=" + record).ok();

      String said =
          Nodeprime.call(
                  "waive",
                  "--kubeconfig",
                  plane.adminKubeconfig(),
                  "--class",
                  "waive-old",
                  "--for",
                  "1h",
                  "--gate",
                  "daemonSet kube-system/bad",
                  "--reason",
                  "it's $bad")
              .ok();

      assertThat(said).contains("the agent is too old to obey this on waive-old");
      String command =
          said.substring(said.indexOf("nodeprime waive ") + "nodeprime".length()).strip();
      Object[] words =
          Outcome.of(List.of("sh", "-c", "printf '%s\\n' " + command)).ok().lines().toArray();
      assertThat(Nodeprime.call(words).ok()).contains("(1h from now): it's $bad");
      assertThat(machine.taints()).doesNotContain(STARTUP);
    }
  }

  private TestMachine machine(String name, String spec) {
    return new TestMachine(plane, name, spec).publish().register().reportReady();
  }

  private Outcome waive(TestMachine machine, Object... flags) {
    Stream<Object> words =
        Stream.of("waive", "--kubeconfig", plane.adminKubeconfig(), "--node", machine.name());
    return Nodeprime.call(Stream.concat(words, Stream.of(flags)).toArray());
  }

  private String nodes(TestMachine machine) {
    return Nodeprime.call(
            "nodes", "--kubeconfig", plane.adminKubeconfig(), "--class", machine.name())
        .ok();
  }
}
