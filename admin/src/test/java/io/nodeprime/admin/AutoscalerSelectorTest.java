package io.nodeprime.admin;

import static io.nodeprime.admin.Desk.daemonSet;
import static io.nodeprime.admin.Desk.group;
import static io.nodeprime.admin.Desk.nodePool;
import static io.nodeprime.admin.Desk.parse;
import static io.nodeprime.admin.Desk.pod;
import static io.nodeprime.admin.Desk.pool;
import static io.nodeprime.admin.Desk.requires;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.nodeprime.cli.Cli;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code workload} selects a label that the autoscaler knows, and {@code fit} finds any other. */
class AutoscalerSelectorTest {
  private static final String BATCH =
      nodePool("batch", "team: ml", "requirements: [{key: size, operator: In, values: [s, l]}]")
          + pool("batch", "labels: {disk: ssd, node-role.kubernetes.io/batch: a, rack: '${v1.a}'}");
  private static final String BY_CLASS = "nodeSelector: {nodeprime.io/class: batch}";

  private final Desk desk;

  AutoscalerSelectorTest(@TempDir Path directory) {
    desk = new Desk(directory);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "--select=nodeSelector",
        "--select=required",
        "--select=preferred",
        "--as=patch --kind=Job --name=a --select=required",
        "--as=admission-policy -la=b",
        "--as=admission-policy -la=b --select=preferred",
        "--as=kyverno -la=b",
        "--as=kyverno -la=b --select=preferred"
      })
  void everyFormatSelectsTheNodePoolUnlessItDeclaresTheClassLabel(String options) {
    Object[] words = options.split(" ", -1);

    assertThat(desk.workload(BATCH, words).out()).contains("karpenter.sh/nodepool");
    assertThat(desk.workload(nodePool("batch", "nodeprime.io/class: batch", ""), words).out())
        .isEqualTo(desk.workload(pool("batch", ""), words).out())
        .contains("nodeprime.io/class");
  }

  @Test
  void aPoolsLabelHasItsOwnNameAndNotTheClasss() {
    String named = group("managed", "minSize: 0").replace("name: p", "name: Build_Farm");

    assertThat(parse(desk.workload(named).out()))
        .isEqualTo(parse("nodeSelector: {eks.amazonaws.com/nodegroup: Build_Farm}"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          managed | minSize: 0                                                   | eks.amazonaws.com/nodegroup
          managed | minSize: 1                                                   | nodeprime.io/class
          eksctl  | minSize: 0, tags: {TAG/label/nodeprime.io/class: p}          | nodeprime.io/class
          eksctl  | minSize: 0, tags: {TAG/label/alpha.eksctl.io/nodegroup-name: p} | alpha.eksctl.io/nodegroup-name
          eksctl  | minSize: 0, propagateASGTags: true, labels: {nodeprime.io/class: p} | nodeprime.io/class
          shoot   | minimum: 0                                                   | worker.gardener.cloud/pool
          kops    | minSize: 0, nodeLabels: {kops.k8s.io/instancegroup: p}       | kops.k8s.io/instancegroup
          capi    | MIN_SIZE: '0', CAPACITY/labels: nodeprime.io/class=p         | nodeprime.io/class
          mcm     | template: {spec: {nodeTemplate: {metadata: {labels: {worker.gardener.cloud/pool: p}}}}} | worker.gardener.cloud/pool
          """)
  void aGroupIsSelectedByALabelOfItsTemplateAndFitAgrees(
      String system, String fields, String label) {
    String classes = group(system, fields);

    Cli cli = desk.workload(classes);

    assertThat(parse(cli.out())).isEqualTo(parse("nodeSelector: {" + label + ": p}"));
    assertThat(cli.err()).isEmpty();
    Cli fit = desk.fit(classes, pod("a", "nodeSelector: {" + label + ": p}"), "--strict");
    assertThat(fit.status()).as(fit.out()).isZero();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          eksctl | minSize: 0, labels: {nodeprime.io/class: p}          | set TAG/label/nodeprime.io/class: "p"
          kops   | minSize: 0                                           | under spec.nodeLabels, set nodeprime.io/class: "p"
          capi   | MIN_SIZE: '0', CAPACITY/labels: nodeprime.io/class=q | add nodeprime.io/class=p to the annotation
          mcm    | replicas: 2                                          | nodeTemplate.metadata.labels, set nodeprime.io/class: "p"
          """)
  void whereNoLabelIsKnownWorkloadWarnsWithTheFix(String system, String fields, String fix) {
    Cli cli = desk.workload(group(system, fields));

    assertThat(cli.out()).contains("nodeprime.io/class: p");
    assertThat(cli.err()).hasLineCount(1).contains(Desk.spelledOut(fix));
    assertThat(desk.workload(group(system, fields), "--select=none").err()).isEmpty();
  }

  @Test
  void aPatchRemovesTheClassLabelAndWarnsOfOtherUnknownLabels() {
    Path pods =
        desk.write(
            "a.yaml",
            pod(
                "a",
                "nodeSelector: {nodeprime.io/class: batch, karpenter.sh/nodepool: old, disk: ssd}"));

    Cli cli = desk.workload(BATCH, "--as=patch", "-f", pods);

    assertThat(parse(cli.out()).at("/spec/nodeSelector"))
        .isEqualTo(parse("{karpenter.sh/nodepool: batch, nodeprime.io/class: null}"));
    assertThat(cli.err()).hasLineCount(1).contains("Karpenter launches no node", "disk=ssd");
  }

  @Test
  void aPodThatLandsButGetsNoNodeIsAFindingThatFailsStrict() {
    String manifests = pod("a", BY_CLASS);

    JsonNode report = desk.report(BATCH, manifests);

    assertThat(report.at("/workloads/0/fits").asText()).isEqualTo("yes");
    assertThat(report.at("/workloads/0/classes/0/verdict").asText()).isEqualTo("lands");
    assertThat(report.at("/neverLaunched/0/reasons/0/fix").asText())
        .contains(
            "select karpenter.sh/nodepool=batch instead", "set nodeprime.io/class: \"batch\"");
    Cli text = desk.fit(BATCH, manifests);
    assertThat(text.out())
        .contains(
            "never launched: Pod a fits the class batch, but Karpenter launches no node for it",
            "never launched 1.");
    assertThat(text.status()).isZero();
    assertThat(desk.fit(BATCH, manifests, "--strict").status()).isEqualTo(1);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {key: disk, operator: Exists}                                         | 1
          {key: rack, operator: In, values: [r1]}                               | 1
          {key: nvidia.com/gpu.product, operator: In, values: [L4]}             | 1
          {key: disk, operator: NotIn, values: [hdd]}                           | 0
          {key: team, operator: In, values: [ml]}                               | 0
          {key: size, operator: In, values: [l]}                                | 0
          {key: topology.kubernetes.io/zone, operator: In, values: [a]}         | 0
          {key: karpenter.k8s.aws/instance-family, operator: In, values: [g6]}  | 0
          {key: absent, operator: Exists}                                       | 0
          """)
  void onlyALabelThatThePodNeedsAndKarpenterDoesNotKnowIsAFinding(
      String requirement, int findings) {
    String manifests = pod("a", requires("{matchExpressions: [" + requirement + "]}"));

    assertThat(desk.report(BATCH, manifests).required("neverLaunched")).hasSize(findings);
  }

  @Test
  void anotherTermOfAffinityHelpsOnlyIfTheRealNodeMeetsIt() {
    String terms =
        "{matchExpressions: [{key: disk, operator: Exists}]}, {matchExpressions: [{key: %s, operator: Exists}]}";
    String manifests =
        pod("helped", requires(terms.formatted("team")))
            + pod("stuck", requires(terms.formatted("absent")));

    assertThat(desk.report(BATCH, manifests).required("neverLaunched").findValuesAsText("name"))
        .containsExactly("stuck");
  }

  @Test
  void theFixNeverAsksForALabelThatKarpenterRefuses() {
    JsonNode report =
        desk.report(BATCH, pod("a", "nodeSelector: {node-role.kubernetes.io/batch: a}"));

    assertThat(report.at("/neverLaunched/0/reasons/0/fix").asText())
        .isEqualTo("select karpenter.sh/nodepool=batch instead");
  }

  @Test
  void aTaintThatOnlyTheTemplateKeepsIsAFinding() {
    String classes =
        nodePool("p", "", "taints: [{key: node.cilium.io/agent-not-ready, effect: NoExecute}]");

    assertThat(desk.report(classes, pod("a", "")).at("/neverLaunched/0/reasons/0/message").asText())
        .contains("Karpenter expects the taint node.cilium.io/agent-not-ready");
  }

  @Test
  void aDaemonSetOrAPodThatAnotherPoolServesIsNoFinding() {
    String classes = BATCH + nodePool("other", "disk: ssd", "");
    String manifests = daemonSet("agent", BY_CLASS) + pod("a", "nodeSelector: {disk: ssd}");

    assertThat(desk.report(classes, manifests).required("neverLaunched")).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"0, 1", "1, 0"})
  void underClusterAutoscalerOnlyAGroupThatCanBeEmptyGivesAFinding(int minimum, int findings) {
    String classes = group("eksctl", "labels: {team: ml}, minSize: " + minimum);

    assertThat(desk.report(classes, pod("a", "nodeSelector: {team: ml}")).required("neverLaunched"))
        .hasSize(findings);
  }
}
