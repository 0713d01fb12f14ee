package io.nodeprime.e2e.publish;

import static io.nodeprime.e2e.publish.BusyCluster.daemonSet;
import static io.nodeprime.e2e.publish.BusyCluster.named;
import static org.assertj.core.api.Assertions.assertThat;

import io.nodeprime.e2e.harness.Documents;
import io.nodeprime.e2e.harness.Fleet;
import io.nodeprime.e2e.harness.Outcome;
import io.nodeprime.e2e.harness.TestMachine;
import io.nodeprime.e2e.harness.Wait;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Publishing again after someone has deleted the namespace. */
class DeletedClassTest {
  @Test
  void theNextPublicationPreviewsTheRealChangeAndKeepsToItsCanary() {
    try (BusyCluster cluster = new BusyCluster();
        Fleet fleet = new Fleet(cluster.plane, "pool")) {
      fleet.start(3, "labels: {team: ml}\ntaints: ['gpu:NoSchedule']");
      cluster.plane.apply(
          daemonSet(
              "driver", "nodeSelector: {team: ml}, tolerations: [{key: gpu, operator: Exists}]"));
      cluster.awaitRunning("", 3);
      cluster.plane.kubectl("", "delete", "namespace", "nodeprime").ok();
      String next = "labels: {team: ai}\ntaints: ['gpu:NoSchedule', 'more:NoSchedule']";

      Outcome refused = fleet.publish(next, "--to", "1");
      Set<String> named =
          named(
              Documents.json(fleet.publish(next, "--to", "1", "--yes", "-o", "json").ok()),
              "evicted");

      assertThat(refused.out()).contains("this run changes 1");
      assertThat(refused.err()).contains("evicts 1 pod");
      assertThat(fleet.having("more=:NoSchedule")).hasSize(1);
      Wait.patiently().until(cluster.pods::gone, named::equals);
      assertThat(fleet.nodes())
          .filteredOn(node -> node.getMetadata().getLabels().containsValue("ml"))
          .hasSize(2);
      fleet.publish(next, "--yes").ok();
      assertThat(fleet.having("more=:NoSchedule")).hasSize(3);
      assertThat(fleet.versions())
          .allMatch(node -> TestMachine.taints(node).contains("gpu=:NoSchedule"));
    }
  }
}
