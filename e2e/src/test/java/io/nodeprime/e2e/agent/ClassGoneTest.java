package io.nodeprime.e2e.agent;

import static io.nodeprime.e2e.harness.TestMachine.STARTUP;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Node;
import io.nodeprime.e2e.harness.ControlPlane;
import io.nodeprime.e2e.harness.Fleet;
import io.nodeprime.e2e.harness.TestMachine;
import io.nodeprime.e2e.harness.Wait;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/**
 * Nodes with old user data, in a cluster where someone has deleted the namespace of the published
 * classes.
 */
class ClassGoneTest {
  private static final String NEW = "taints: ['new=1:NoSchedule']\n";
  private static final String NEW_TAINT = "new=1:NoSchedule";
  private static ControlPlane plane;

  @BeforeAll
  static void start() {
    plane = ControlPlane.start();
    plane.startControllerManager("namespace-controller");
  }

  @AfterAll
  static void stop() {
    plane.close();
  }

  @Test
  void noNodeIsReleasedInSilenceWithoutItsClassAndAllGoOnOnceItIsBack() {
    String gate = "startup: {timeout: 1s, gates: [{file: /run/ok}]";
    try (Fleet fleet = new Fleet(plane, "gone")) {
      String published = TestMachine.classYaml("gone", NEW);
      TestMachine.publish(plane, published);
      TestMachine remembers = fleet.register("sync: UntilReady\n" + gate + "}");
      remembers.startAgent();
      remembers.await(node -> TestMachine.taints(node).contains(NEW_TAINT));
      TestMachine forgets = fleet.register("{}");
      Path credential = GrantTest.tainter(plane, forgets);
      forgets.startAgent("--taint-kubeconfig", credential);
      forgets.awaitReleased();
      forgets.reboot();
      forgets.root().delete("var/lib/nodeprime/state.json");
      plane.kubectl("", "delete", "namespace", "nodeprime").ok();

      TestMachine fresh = fleet.register("{}");
      fresh.startAgent();
      TestMachine failing = fleet.register(gate + ", onHeld: {condition: Works}}");
      failing.startAgent();
      forgets.reportReady().startAgent("--taint-kubeconfig", credential);
      remembers.root().write("run/ok", "");

      fresh.awaitWaitingFor("nodeprime/gone is gone, unreadable or was never published");
      fresh.awaitWaitingFor("run: nodeprime publish -c CLASS_FILE --class gone");
      forgets.awaitMessage("--class gone --only classes");
      forgets.await(node -> TestMachine.taints(node).contains(STARTUP));
      remembers.awaitReleased();
      failing.awaitCondition("NodeprimeHeld", "True");
      Wait.throughout(Duration.ofSeconds(3))
          .until(
              () ->
                  TestMachine.condition(failing.node(), "Works").isEmpty()
                      && saysItIsGone(remembers.node()));
      assertThat(forgets.taints()).contains(NEW_TAINT, STARTUP);
      assertThat(fresh.taints()).contains(STARTUP);

      TestMachine.publish(plane, published);
      fresh.awaitReleased();
      forgets.awaitReleased();
      remembers.await(node -> !saysItIsGone(node));
      assertThat(fleet.versions())
          .map(TestMachine::taints)
          .allMatch(taints -> taints.contains(STARTUP) || taints.contains(NEW_TAINT));
    }
  }

  private static boolean saysItIsGone(Node node) {
    return TestMachine.condition(node).orElseThrow().getMessage().contains("is gone");
  }
}
