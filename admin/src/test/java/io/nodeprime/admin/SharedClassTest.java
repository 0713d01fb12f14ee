package io.nodeprime.admin;

import static io.nodeprime.admin.Desk.daemonSet;
import static io.nodeprime.admin.Desk.nodePool;
import static io.nodeprime.admin.Desk.parse;
import static io.nodeprime.admin.Desk.pod;
import static io.nodeprime.admin.Desk.pool;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.nodeprime.cli.Cli;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Several NodePools whose label names one class. */
class SharedClassTest {
  private static final String GPU = "{key: gpu, effect: NoSchedule}";
  private static final String CLASS =
      pool("shared", "taints: ['gpu:NoSchedule'], startup: {gates: [{daemonSet: sys/plugin}]}");
  private static final String STEADY = sharing("steady", "tier: gold", GPU);
  private static final String SPOT =
      sharing("spot", "tier: cheap", GPU + ", {key: reclaimable, effect: NoSchedule}");
  private static final String ALL = STEADY + SPOT + CLASS;

  private final Desk desk;

  SharedClassTest(@TempDir Path directory) {
    desk = new Desk(directory);
  }

  private static String sharing(String name, String labels, String taints) {
    return nodePool(
        name,
        "nodeprime.io/class: shared, " + labels,
        "startupTaints: [{key: nodeprime.io/uninitialized, effect: NoSchedule}], taints: [%s]"
            .formatted(taints));
  }

  @Test
  void theyAreOneValidClass() {
    Cli cli = desk.validate(ALL);

    assertThat(cli.out()).as(cli.err()).hasLineCount(1).startsWith("class shared is valid");
  }

  @Test
  void eachNodePoolIsCheckedAgainstTheClass() {
    Cli cli = desk.validate(STEADY + sharing("bare", "tier: gold", "") + CLASS);

    assertThat(cli.err())
        .hasLineCount(1)
        .contains("class.yaml:4:1: warning: spec.template.spec.taints", "list " + GPU);
  }

  @ParameterizedTest
  @CsvSource({
    "other, sync: Always, there is no class shared; give its file with -c too",
    "shared, abstract: true, the class shared is abstract"
  })
  void nodePoolsAloneNeverBecomeAnEmptyClass(String name, String spec, String message) {
    Cli cli = run("manifests", STEADY + pool(name, spec));

    assertThat(cli.status()).isEqualTo(2);
    assertThat(cli.err()).contains("class.yaml:2:", "nodeprime.io/class", message, "name, steady");
  }

  @ParameterizedTest
  @CsvSource({"manifests", "userdata", "convert"})
  void whatLeavesTheLaptopIsTheSameWhicheverNodePoolsAreGiven(String command) {
    Cli both = run(command, ALL);

    assertThat(both.status()).as(both.err()).isZero();
    assertThat(both.out())
        .contains("karpenter.sh/unregistered", "sys/plugin")
        .doesNotContain("reclaimable", "cheap", "gold")
        .isEqualTo(run(command, SPOT + CLASS).out());
  }

  @Test
  void theClassMayComeFromTheUserDataOfTheirEc2NodeClass() {
    String userData = Cli.run("userdata", "--mime", "-c", desk.write("class.yaml", ALL)).out();
    String nodeClass =
        "---\napiVersion: karpenter.k8s.aws/v1\nkind: EC2NodeClass\nmetadata: {name: n}\nspec:\n  userData: |\n"
            + userData.indent(4);
    String pools =
        (STEADY + SPOT).replace("startupTaints", "nodeClassRef: {name: n}, startupTaints");

    for (String files : List.of(pools + nodeClass, pools + nodeClass + CLASS)) {
      Cli cli = desk.validate(files);

      assertThat(cli.out()).as(cli.err()).hasLineCount(1).contains("shared is valid", "2 gates");
    }
  }

  @Test
  void aMachinePicksTheClassByItsLabelAndGetsNothingOfAnotherPool() {
    desk.write("etc/nodeprime/class.yaml", ALL + pool("other", ""));
    desk.write(
        "etc/default/kubelet",
        "KUBELET_EXTRA_ARGS=--node-labels=karpenter.sh/nodepool=steady,nodeprime.io/class=shared\n");

    Cli cli = Cli.run("render", "--dry-run", "--root", desk.directory());

    assertThat(cli.status()).as(cli.err()).isZero();
    assertThat(cli.out())
        .contains("nodeprime.io/class=shared", "gpu=:NoSchedule", "karpenter.sh/unregistered")
        .doesNotContain("reclaimable", "tier");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          nodeprime.io/class: shared              | gpu         | lands
          tier: gold                              | gpu         | lands
          tier: cheap                             | gpu         | blocked
          karpenter.sh/nodepool: spot             | ''          | lands
          karpenter.sh/nodepool: spot, tier: gold | ''          | blocked
          """)
  void aPodFitsTheClassIfItFitsOneOfItsNodePools(String selector, String key, String verdict) {
    String spec = "nodeSelector: {%s}, tolerations: [{key: '%s', operator: Exists}]";

    JsonNode report = desk.report(ALL, pod("app", spec.formatted(selector, key)));

    assertThat(report.at("/workloads/0/classes")).hasSize(1);
    assertThat(report.at("/workloads/0/classes/0/verdict").asText()).isEqualTo(verdict);
    assertThat(report.get("neverLaunched")).isEmpty();
  }

  @Test
  void aPodIsNeverLaunchedOnlyIfNoNodePoolThatItFitsKnowsItsLabel() {
    String labelled = pool("shared", "labels: {team: ml}");
    String app = pod("app", "nodeSelector: {team: ml}");
    String unaware = sharing("a", "tier: gold", "");

    assertThat(desk.report(unaware + labelled, app).get("neverLaunched")).hasSize(1);
    assertThat(
            desk.report(unaware + sharing("b", "team: ml", "") + labelled, app)
                .get("neverLaunched"))
        .isEmpty();
  }

  @Test
  void aGatesDaemonSetMustLandOnEveryNodePoolAndWorkloadSaysHow() {
    String forClassAlone = desk.workload(CLASS, "--bootstrap", "--select=none").out();
    String forAll = desk.workload(ALL, "--bootstrap", "--select=none").out();

    assertThat(desk.fit(ALL, plugin(forClassAlone)).out())
        .startsWith("deadlock: ")
        .contains("reclaimable");
    assertThat(desk.report(ALL, plugin(forAll)).get("deadlocks")).isEmpty();
  }

  @Test
  void aPatchKeepsANodePoolsOwnTaintsSoOneCannotServeTwoThatDiffer() {
    assertThat(desk.autoscaler(SPOT + CLASS, "--for=karpenter").out()).contains("reclaimable");
    assertThat(desk.autoscaler(ALL, "--for=karpenter").err()).contains("one NodePool at a time");
    assertThat(
            desk.autoscaler(STEADY + sharing("b", "tier: b", "") + CLASS, "--for=karpenter").out())
        .contains("key: gpu");
  }

  private static String plugin(String podSpec) {
    return daemonSet("plugin", "tolerations: " + parse(podSpec).get("tolerations"));
  }

  private Cli run(String command, String classes) {
    return Cli.run(command, "-c", desk.write("class.yaml", classes));
  }
}
