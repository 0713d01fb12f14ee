package io.nodeprime.e2e.publish;

import static org.assertj.core.api.Assertions.assertThat;

import io.nodeprime.e2e.harness.ControlPlane;
import io.nodeprime.e2e.harness.Fleet;
import io.nodeprime.e2e.harness.Nodeprime;
import io.nodeprime.e2e.harness.Outcome;
import io.nodeprime.e2e.harness.Scratch;
import io.nodeprime.e2e.harness.TestMachine;
import io.nodeprime.e2e.harness.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code publish} on a cluster that has never seen nodeprime. */
class FirstInstallTest {
  private static final String SPEC = "labels: {team: ml}\ntaints: ['a=b:NoSchedule']";
  private static final String KINDS =
      "validatingadmissionpolicies,validatingadmissionpolicybindings,clusterroles,clusterrolebindings,roles,rolebindings,configmaps,namespaces,flowschemas,prioritylevelconfigurations";

  @Test
  void itGrantsOnlyOnceThePoliciesAreEnforcedAndASecondRunWritesNothing() {
    try (ControlPlane plane = ControlPlane.start();
        Fleet fleet = new Fleet(plane, "gpu");
        Intruder intruder = new Intruder(plane, "other")) {
      assertThat(fleet.publish(SPEC, "--dry-run").ok())
          .contains(
              "new, as revision",
              "+ taint a=b:NoSchedule",
              "it creates ClusterRole nodeprime-delegate");
      assertThat(installed(plane, "name")).isEmpty();

      assertThat(fleet.publish(SPEC).ok())
          .containsSubsequence(
              "applied ValidatingAdmissionPolicy",
              "the policies are enforced",
              "applied ClusterRole");

      intruder.assertNeverGotThrough();
      fleet.boot(1, SPEC);
      List<String> names = installed(plane, "name");
      assertThat(names)
          .containsExactlyInAnyOrderElementsOf(
              plane
                  .kubectl(
                      TestMachine.manifests(TestMachine.classYaml("gpu", SPEC)),
                      "apply",
                      "--dry-run=server",
                      "-o",
                      "name",
                      "-f",
                      "-")
                  .ok()
                  .lines()
                  .toList());
      List<String> before =
          installed(
              plane,
              "jsonpath={.items[*].metadata.generation} {.items[*].metadata.managedFields[?(@.manager=='nodeprime')].time}");
      assertThat(fleet.publish(SPEC).ok())
          .contains("is published already")
          .doesNotContain("applied", "it updates");
      assertThat(
              installed(
                  plane,
                  "jsonpath={.items[*].metadata.generation} {.items[*].metadata.managedFields[?(@.manager=='nodeprime')].time}"))
          .isEqualTo(before);
    }
  }

  @Test
  void itGrantsNothingWhereThePoliciesAreNotEnforced() {
    try (ControlPlane plane =
            ControlPlane.start("--disable-admission-plugins=ValidatingAdmissionPolicy");
        Fleet fleet = new Fleet(plane, "gpu")) {
      Outcome run = fleet.publish(SPEC);

      assertThat(run.status()).isEqualTo(1);
      assertThat(run.err()).contains("does not enforce admission policies");
      assertThat(installed(plane, "name"))
          .isNotEmpty()
          .noneMatch(name -> name.contains("clusterrole") || name.contains("probe"));
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void theExampleRoleIsEnoughToChangeItsClassAndNoOther(boolean byManifests) throws IOException {
    try (ControlPlane plane = ControlPlane.start();
        Fleet fleet = new Fleet(plane, "gpu");
        Scratch scratch = new Scratch()) {
      if (byManifests) {
        TestMachine.publish(plane, TestMachine.classYaml("gpu", SPEC));
      } else {
        fleet.publish(SPEC).ok();
      }
      fleet.boot(2, SPEC);
      Path login =
          plane.userWith(
              "nodeprime-publisher",
              Files.readString(Tools.CHECKOUT.resolve("examples/publisher-role.yaml")));

      Path changed = fleet.file(SPEC.replace("NoSchedule", "NoExecute"));

      String said =
          Outcome.of(
                  Nodeprime.command("publish", "-c", changed, "--yes", "--pause", "0s"),
                  "",
                  Map.of("KUBECONFIG", scratch.resolve("absent") + ":" + login))
              .ok();

      assertThat(said.contains("would outlive its policy")).isEqualTo(byManifests);
      assertThat(fleet.having("a=b:NoExecute")).hasSize(2);
      Nodeprime.call(
              "publish",
              "--kubeconfig",
              login,
              "--undo",
              "--class",
              "gpu",
              "--yes",
              "--pause",
              "0s")
          .ok();
      assertThat(fleet.having("a=b:NoExecute")).isEmpty();
      Outcome other =
          Nodeprime.call(
              "publish",
              "--kubeconfig",
              login,
              "-c",
              scratch.write("other.yaml", TestMachine.classYaml("other", SPEC)));
      assertThat(other.status()).isEqualTo(1);
      assertThat(other.err()).contains("403", "cannot get resource");
    }
  }

  /** What the cluster has of ours, in this output format of kubectl's. */
  static List<String> installed(ControlPlane plane, String format) {
    return plane
        .kubectl(
            "", "get", KINDS, "-A", "-l", "app.kubernetes.io/managed-by=nodeprime", "-o", format)
        .ok()
        .lines()
        .toList();
  }
}
