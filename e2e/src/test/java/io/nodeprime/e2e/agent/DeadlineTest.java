package io.nodeprime.e2e.agent;

import static io.nodeprime.e2e.harness.TestMachine.STARTUP;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.fabric8.kubernetes.api.model.Node;
import io.nodeprime.e2e.harness.AgentThread;
import io.nodeprime.e2e.harness.ControlPlane;
import io.nodeprime.e2e.harness.Documents;
import io.nodeprime.e2e.harness.NodeHistory;
import io.nodeprime.e2e.harness.Outcome;
import io.nodeprime.e2e.harness.SideBySide;
import io.nodeprime.e2e.harness.TestMachine;
import io.nodeprime.e2e.harness.Wait;
import io.nodeprime.host.Clock.SystemClock;
import io.nodeprime.host.Root;
import java.io.IOException;
import org.junit.jupiter.api.Test;

@SideBySide
class DeadlineTest {
  private final ControlPlane plane = ControlPlane.shared();

  @Test
  void aHeldNodeExitsWithThreeAndIsStillReleasedWhenItsGatePassesLater() {
    try (TestMachine machine = machine("held", "{timeout: 2s, gates: [{file: /run/late}]}")) {
      assertThat(machine.startAgent("--once").awaitExit()).isEqualTo(3);
      assertThat(TestMachine.condition(machine.node()).orElseThrow().getReason())
          .isEqualTo("DeadlinePassed");
      assertThat(machine.taints()).contains(STARTUP);
      assertThat(machine.awaitCondition("NodeprimeHeld", "True")).contains("/run/late");
      assertThat(machine.status("--check").status()).isEqualTo(3);
      assertThat(plane.kubectl("", "describe", "node", "held").ok())
          .containsPattern("Warning +DeadlinePassed .*/run/late");

      machine.startAgent();
      machine.root().write("run/late", "");
      assertThat(
              TestMachine.condition(machine.awaitReleased(), "NodeprimeHeld")
                  .orElseThrow()
                  .getStatus())
          .isEqualTo("False");
    }
  }

  @Test
  void onTimeoutReleaseLetsTheNodeGoAndSaysWithoutWhat() {
    try (TestMachine machine =
        machine("let-go", "{timeout: 2s, onTimeout: Release, gates: [{file: /run/never}]}")) {
      assertThat(machine.startAgent("--once").awaitExit()).isZero();

      Node node = machine.awaitReason("ReleasedOnTimeout");
      assertThat(TestMachine.taints(node)).doesNotContain(STARTUP);
      assertThat(TestMachine.condition(node).orElseThrow().getMessage())
          .contains("file /run/never");
    }
  }

  @Test
  void aGatesOwnSettingsReplaceTheOverallOnes() {
    String gates =
        "[{file: /run/nice, timeout: 1s, onTimeout: Release}, {file: /run/vital, onTimeout: Hold}]";
    try (TestMachine machine =
        machine("per-gate", "{timeout: 3s, onTimeout: Release, gates: " + gates + "}")) {
      machine.startAgent();

      Node held = machine.awaitReason("DeadlinePassed");
      assertThat(TestMachine.condition(held).orElseThrow().getMessage())
          .contains("/run/vital")
          .doesNotContain("/run/nice");
      assertThat(TestMachine.taints(held)).contains(STARTUP);
      machine.root().write("run/vital", "");
      assertThat(TestMachine.taints(machine.awaitReason("ReleasedOnTimeout")))
          .doesNotContain(STARTUP);
    }
  }

  @Test
  void theDeadlineSurvivesRestartsOfTheAgentButNotAReboot() throws IOException {
    try (TestMachine machine = machine("restarted", "{timeout: 1h, gates: [{file: /run/never}]}")) {
      AgentThread first = machine.startAgent();
      machine.awaitMessage("/run/never");
      first.close();
      // The machine has been up for two hours more when the agent starts again.
      machine
          .root()
          .write(
              "proc/uptime",
              new SystemClock(Root.SYSTEM).uptime().toSeconds() + 7200 + ".00 0.00\n");

      assertThat(machine.startAgent("--once").awaitExit()).isEqualTo(3);
      machine.reboot();
      machine.reportReady().startAgent();
      machine.awaitReason("Waiting");
      // The status file may be written after the condition.
      Outcome status =
          Wait.patiently()
              .until(
                  () -> machine.status("-o", "json"),
                  said -> said.status() == 0 && !phase(said).equals("Starting"));
      assertThat(phase(status)).isEqualTo("Waiting");
    }
  }

  @Test
  void anOperatorWhoRemovesTheTaintByHandIsNotFoughtEvenAfterARestart() {
    try (TestMachine machine = machine("by-hand", "{gates: [{file: /run/never}]}")) {
      AgentThread first = machine.startAgent();
      machine.awaitMessage("/run/never");
      plane.kubectl("", "taint", "node", "by-hand", "nodeprime.io/uninitialized-").ok();
      try (NodeHistory history = new NodeHistory(plane, "by-hand")) {
        machine.awaitReason("ReleasedByOther");
        first.close();

        assertThat(machine.startAgent("--once").awaitExit()).isZero();
        assertThat(TestMachine.condition(machine.node()).orElseThrow().getMessage())
            .endsWith("waited for: file /run/never");
        assertThat(history.versions())
            .noneMatch(node -> TestMachine.taints(node).contains(STARTUP));
      }
    }
  }

  @Test
  void aGatesTimeIsKeptWhenAnotherIsEditedAndWhenTheTaintComesBack() {
    try (TestMachine machine =
        machine("timed", "{gates: [{exec: ['true']}, {file: /run/never}]}")) {
      machine.startAgent();
      JsonNode first =
          Wait.patiently()
              .ignoreExceptions()
              .until(() -> statusOf(machine).at("/gates/1/passedAfterSeconds"), JsonNode::isNumber);

      machine.root().write("run/there", "");
      machine.writeClass("startup: {gates: [{exec: ['true']}, {file: /run/there}]}");
      String record =
          machine.awaitReleased().getMetadata().getAnnotations().get("nodeprime.io/applied");
      JsonNode released =
          Wait.patiently()
              .until(() -> statusOf(machine), status -> status.get("released").asBoolean());
      assertThat(released.at("/gates/1/passedAfterSeconds")).isEqualTo(first);

      machine.root().delete("run/there");
      plane.kubectl("", "taint", "node", "timed", STARTUP).ok();
      Wait.until(() -> !statusOf(machine).get("released").asBoolean(), machine::log);
      machine.root().write("run/there", "");
      String again =
          machine.awaitReleased().getMetadata().getAnnotations().get("nodeprime.io/applied");
      JsonNode twice =
          Wait.patiently()
              .until(() -> statusOf(machine), status -> status.get("released").asBoolean());
      assertThat(twice.get("gates")).isEqualTo(released.get("gates"));
      assertThat(twice.get("waitedSeconds")).isEqualTo(released.get("waitedSeconds"));
      assertThat(Documents.json(again).required("millis"))
          .isEqualTo(Documents.json(record).required("millis"));
    }
  }

  private static JsonNode statusOf(TestMachine machine) {
    return Documents.json(machine.status("-o", "json").ok());
  }

  private static String phase(Outcome status) {
    return Documents.json(status.ok()).required("phase").asText();
  }

  private TestMachine machine(String name, String startup) {
    return new TestMachine(plane, name, "startup: " + startup).publish().register().reportReady();
  }
}
