package io.nodeprime.e2e.waive;

import static io.nodeprime.e2e.harness.TestMachine.STARTUP;
import static io.nodeprime.e2e.harness.TestMachine.UNHEALTHY;
import static io.nodeprime.e2e.waive.WaiveClassTest.GATES;
import static io.nodeprime.e2e.waive.WaiveClassTest.stored;
import static io.nodeprime.e2e.waive.WaiveClassTest.waive;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.nodeprime.e2e.harness.ControlPlane;
import io.nodeprime.e2e.harness.Documents;
import io.nodeprime.e2e.harness.Fleet;
import io.nodeprime.e2e.harness.Nodeprime;
import io.nodeprime.e2e.harness.TestMachine;
import io.nodeprime.e2e.harness.Wait;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

/** It runs alone, since it is timed, and its 50 agents already share one machine. */
@Isolated
class WaivePoolTest {
  private static final List<String> SYNCS = List.of("Always", "UntilReady", "Once");

  @Test
  void itFreesAWholePoolOutlivesAnApplyAndEndsByItself() {
    String spec = GATES + "maxUnhealthy: 100\n";
    try (ControlPlane plane = ControlPlane.start();
        Fleet fleet = new Fleet(plane, "gpu")) {
      String manifests = TestMachine.manifests(TestMachine.classYaml("gpu", spec));
      plane.apply(
          manifests
              + TestMachine.manifests(TestMachine.classYaml("pruned", spec), "--only", "pool"));
      for (int i = 0; i < 50; i++) {
        fleet.register(spec + "sync: " + SYNCS.get(i % SYNCS.size())).startAgent();
      }
      fleet.machines().forEach(machine -> machine.awaitWaitingFor("daemonSet kube-system/bad"));

      long start = System.nanoTime();
      String said =
          waive(fleet, "gpu", "--gate", "kube-system/bad", "--for", "2h", "--reason", "bad rollout")
              .ok();
      Wait.patiently().until(() -> fleet.having(STARTUP).isEmpty());
      Duration took = Duration.ofNanos(System.nanoTime() - start);

      System.out.println("waive released 50 agents in " + took);
      assertThat(took).isLessThan(Duration.ofSeconds(10));
      assertThat(said)
          .contains(
              "cluster: " + plane.url(),
              "2h from now",
              "50 of 50 closed nodes",
              "they are open now");
      fleet.machines().forEach(machine -> machine.awaitReason("ReleasedOnWaiver"));

      plane.apply(manifests);
      assertThat(
              plane
                  .kubectl(
                      manifests,
                      "apply",
                      "--prune",
                      "-l",
                      "app.kubernetes.io/managed-by=nodeprime",
                      "-f",
                      "-")
                  .ok())
          .contains("configmap/pruned pruned");
      TestMachine late = fleet.register(spec);
      late.startAgent();
      late.awaitReason("ReleasedOnWaiver");
      fleet.machines().forEach(machine -> machine.awaitCondition("NodeprimeHealthy", "False"));
      assertThat(fleet.versions())
          .map(TestMachine::taints)
          .allMatch(taints -> taints.contains("gpu=yes:NoSchedule") && !taints.contains(UNHEALTHY));
      assertShown(fleet);

      // A short waiver is all that is left, and nothing is written when it runs out.
      waive(fleet, "gpu", "--for", "5s").ok();
      waive(fleet, "gpu", "--end", "--gate", "daemonSet kube-system/bad").ok();
      Wait.patiently().until(() -> fleet.having(UNHEALTHY).size() == 51);
      TestMachine tooLate = fleet.register(spec);
      tooLate.startAgent();
      tooLate.awaitWaitingFor("daemonSet kube-system/bad");
      assertThat(nodes(fleet, "gpu").required("waivers")).isEmpty();

      waive(fleet, "gpu", "--for", "1h").ok();
      Wait.patiently()
          .until(() -> fleet.having(UNHEALTHY).isEmpty() && fleet.having(STARTUP).isEmpty());
      assertThat(stored(plane, "gpu")).hasSize(1);
      assertThat(waive(fleet, "gpu", "--end").ok()).contains("ended the waiver for class gpu");
      Wait.patiently().until(() -> fleet.having(UNHEALTHY).size() == 52);
    }
  }

  private static void assertShown(Fleet fleet) {
    JsonNode report = nodes(fleet, "gpu");
    assertThat(report.requiredAt("/waivers/0/gate").asText()).isEqualTo("kube-system/bad");
    assertThat(report.required("nodes"))
        .hasSize(51)
        .allMatch(node -> node.required("releasedOnWaiver").asBoolean());
    assertThat(Nodeprime.call(fleet.command("nodes", List.of())).ok())
        .contains(
            "waiver for class gpu, of the gate kube-system/bad, until ",
            "released on a waiver of: daemonSet kube-system/bad (bad rollout)");
  }

  private static JsonNode nodes(Fleet fleet, String className) {
    return Documents.json(
        Nodeprime.call(fleet.command("nodes", List.of("--class", className, "-o", "json"))).ok());
  }
}
