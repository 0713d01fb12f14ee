package io.nodeprime.e2e.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import io.nodeprime.e2e.harness.ControlPlane;
import io.nodeprime.e2e.harness.Fleet;
import io.nodeprime.e2e.harness.Outcome;
import io.nodeprime.e2e.harness.Scratch;
import io.nodeprime.e2e.harness.TestMachine;
import io.nodeprime.e2e.harness.Tools;
import io.nodeprime.e2e.harness.Wait;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * {@code nodes --check} on a pool whose nodes are all released, in a cluster that is not in order.
 */
class CheckTest {
  private static final String SPEC =
      "taints: ['gpu=yes:NoSchedule']\nstartup: {gates: [{taintGone: a}]}";
  private static final String BINDING = "validatingadmissionpolicybinding";

  private static ControlPlane plane;
  private static Fleet fleet;

  @BeforeAll
  static void start() {
    plane = ControlPlane.start();
    fleet = new Fleet(plane, "gpu");
    publishBoth();
    fleet.boot(1, SPEC).get(0).stopAgent();
  }

  @AfterAll
  static void close() {
    fleet.close();
    plane.close();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          delete BINDING nodeprime-delegate | SECURITY: nothing limits the role nodeprime-delegate, since the binding
          delete validatingadmissionpolicy nodeprime-node | role nodeprime-impersonate, since the policy nodeprime-node is missing
          delete BINDING nodeprime-brake | SECURITY: nothing limits the role nodeprime-brake
          patch BINDING nodeprime-node -p {"spec":{"matchResources":{"objectSelector":{"matchLabels":{"a":"b"}}}}} | no longer denies
          delete BINDING nodeprime-class-unused | SECURITY: nothing limits the role nodeprime-class-unused
          patch BINDING nodeprime-class-gpu -p {"spec":{"validationActions":["Warn"]}} | no longer denies
          delete clusterrolebinding,BINDING nodeprime-delegate | agents lack the role nodeprime-delegate
          delete clusterrole,clusterrolebinding,BINDING nodeprime-class-gpu | agents lack the role nodeprime-class-gpu, since the binding
          delete clusterroles,clusterrolebindings -l app.kubernetes.io/managed-by=nodeprime | agents lack the role nodeprime-impersonate
          delete -n nodeprime role nodeprime-read-classes | agents lack the role nodeprime-read-classes
          delete -n nodeprime-brake roles,rolebindings --all | agents lack the role nodeprime-class-gpu in the namespace nodeprime-brake
          delete -n nodeprime configmap gpu | Nodes have a class that is not published
          patch -n nodeprime configmap gpu -p {"data":{"class.yaml":"{"}} | the published class gpu is unreadable
          patch -n nodeprime configmap gpu -p {"data":{"gates.yaml":"{"}} | the published class gpu is unreadable
          """)
  void itFailsUntilItsAdviceIsFollowed(String damage, String words) {
    NodesCall admin = NodesCall.as(plane.adminKubeconfig(), "--class", "gpu");

    plane.kubectl("", damage.replace("BINDING", BINDING).split(" ", -1)).ok();
    Outcome report = admin.run();
    Outcome check = admin.run("--check");
    Pattern.compile("run: kubectl (delete \\S+ [a-z-]+)")
        .matcher(check.err())
        .results()
        .limit(1)
        .forEach(fix -> plane.kubectl("", fix.group(1).split(" ", -1)).ok());
    publishBoth();

    assertThat(report.ok()).startsWith("1 node: 1 Released");
    assertThat(report.err()).contains(words);
    assertThat(check.status()).isEqualTo(1);
    assertThat(admin.run("--check").status()).isZero();
  }

  @Test
  void aClusterWithoutTheDelegatePasses() {
    NodesCall admin = NodesCall.as(plane.adminKubeconfig(), "--check");

    plane
        .kubectl(
            "",
            "delete",
            "clusterroles,clusterrolebindings,flowschemas",
            "-l",
            "app.kubernetes.io/managed-by=nodeprime")
        .ok();
    Outcome check = admin.run();
    publishBoth();

    assertThat(check.err()).isEmpty();
    assertThat(check.status()).isZero();
  }

  private static void publishBoth() {
    TestMachine.publish(
        plane,
        TestMachine.classYaml("gpu", SPEC) + "---\n" + TestMachine.classYaml("unused", SPEC));
  }

  @Test
  void itFailsWithoutAnyOneOfTheRightsThatItsPageLists() throws IOException {
    String page = Files.readString(Tools.CHECKOUT.resolve("docs/fleet.md"));
    String role =
        page.substring(page.lastIndexOf("```yaml") + "```yaml".length(), page.lastIndexOf("```"));
    plane
        .kubectl(
            "",
            "create",
            "clusterrolebinding",
            "ann",
            "--clusterrole=nodeprime-checker",
            "--user=ann")
        .ok();
    try (Scratch scratch = new Scratch()) {
      Path login =
          scratch.write("config", plane.kubeconfig(plane.url(), plane.pki().client("ann", "all")));
      NodesCall ann = NodesCall.as(login, "--check", "-c", fleet.file(SPEC));
      List<String> rules = role.lines().filter(line -> line.contains("apiGroups")).toList();

      assertThat(rules).hasSizeGreaterThan(3);
      for (String rule : rules) {
        plane.apply(role);
        assertThat(Wait.patiently().until(ann::run, run -> run.status() == 0).err()).isEmpty();
        plane.apply(role.replace(rule + "\n", ""));
        assertThat(Wait.patiently().until(ann::run, run -> run.status() == 1).err())
            .containsAnyOf("you may not", "403");
      }
    }
  }
}
