package io.nodeprime.e2e.publish;

import static io.nodeprime.e2e.harness.TestMachine.STARTUP;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.nodeprime.e2e.harness.ControlPlane;
import io.nodeprime.e2e.harness.Documents;
import io.nodeprime.e2e.harness.Outcome;
import io.nodeprime.e2e.harness.TestMachine;
import io.nodeprime.e2e.harness.TestPod;
import io.nodeprime.e2e.harness.Tools;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * On a server that has no MutatingAdmissionPolicy, the pool's own definition registers the startup
 * taint.
 */
class PodWithoutAdmissionTest {
  private static final String[] TURNED_OFF = {
    "--feature-gates=MutatingAdmissionPolicy=false",
    "--runtime-config=admissionregistration.k8s.io/v1beta1=false"
  };

  @Test
  @Tag("admission")
  void aServerThatStoresTheMutationAndIgnoresItIsNotTakenAtItsWord() {
    try (ControlPlane plane =
            ControlPlane.start("--disable-admission-plugins=MutatingAdmissionPolicy");
        PodPool pool = new PodPool(plane, "ignored")) {
      Outcome run = pool.publish("", "--yes", "-o", "json");

      assertThat(Documents.json(run.ok()).at("/classes/0/registration").asText()).isEqualTo("pool");
      assertThat(run.err()).contains("does not apply them", "must register the startup taint");
      assertThat(pool.unpublish("--all", "--dry-run").ok()).contains("may still register");
    }
  }

  @Test
  void publishSaysWhatThePoolMustRegisterAndAsksBeforeThatChanges() {
    try (ControlPlane plane =
            ControlPlane.start(Tools.kubernetesMinor() < 34 ? new String[0] : TURNED_OFF);
        PodPool pool = new PodPool(plane, "plain")) {
      Outcome first = pool.publish("labels: {team: ml}", "-o", "json");
      JsonNode result = Documents.json(first.ok()).at("/classes/0");
      assertThat(result.required("registration").asText()).isEqualTo("pool");
      assertThat(result.required("startupTaint").asText()).isEqualTo(STARTUP);
      assertThat(first.err())
          .contains("must register the startup taint " + STARTUP, "nodeprime autoscaler")
          .doesNotContain("applied Mutating");

      TestPod served = pool.add(STARTUP);
      served.startAgent();
      served.await(node -> TestMachine.taints(node).isEmpty());
      assertThat(pool.members()).containsExactly(served.name());

      Outcome renamed =
          pool.publish("labels: {team: ml}\nstartup: {taint: 'example.com/wait:NoSchedule'}");
      assertThat(renamed.out()).contains("+ startup.taint example.com/wait=:NoSchedule");
      assertThat(renamed.err()).contains("changes the startup taint", "Nothing was written");

      TestPod unclaimed = pool.add(STARTUP);
      assertThat(pool.unpublish("--class", "plain").err())
          .contains("leaves new nodes with nothing to release them");
      pool.unpublish("--class", "plain", "--yes").ok();
      assertThat(unclaimed.taints()).isEmpty();
      assertThat(pool.members()).isEmpty();
    }
  }
}
