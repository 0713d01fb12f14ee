package io.nodeprime.admin;

import static io.nodeprime.admin.Desk.daemonSet;
import static io.nodeprime.admin.Desk.parse;
import static io.nodeprime.admin.Desk.pool;
import static io.nodeprime.admin.Desk.requires;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.burt.jmespath.jackson.JacksonRuntime;
import io.nodeprime.cli.Cli;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WorkloadCommandTest {
  private static final String GPU =
      pool(
          "gpu",
          "taints: ['gpu=true:NoSchedule', 'lease:NoExecute'], initialTaints: ['cni:NoExecute']");

  private final Desk desk;

  WorkloadCommandTest(@TempDir Path directory) {
    desk = new Desk(directory);
  }

  @Test
  void theDefaultIsASelectorAndTolerationsForThePermanentTaintsOnly() {
    assertThat(desk.workload(GPU, "--toleration-seconds=60").out())
        .isEqualTo(
            """
            nodeSelector:
              nodeprime.io/class: gpu
            tolerations:
              - key: gpu
                operator: Equal
                value: "true"
                effect: NoSchedule
              - key: lease
                operator: Equal
                effect: NoExecute
                tolerationSeconds: 60
            """);
  }

  @Test
  void bootstrapAddsTheTaintsOfAStartingNodeWithNoTimeLimit() {
    Cli cli = desk.workload(GPU, "--bootstrap", "--toleration-seconds=60");

    assertThat(parse(cli.out()).findValuesAsText("key"))
        .containsExactly(
            "cni", "gpu", "lease", "nodeprime.io/uninitialized", "node.kubernetes.io/not-ready");
    assertThat(cli.out()).containsOnlyOnce("tolerationSeconds");
    assertThat(cli.err()).contains("--select none");
  }

  @Test
  void aPerInstanceTaintIsToleratedWhateverItsValue() {
    Cli cli = desk.workload(pool("p", "taints: ['site=${v1.region}:NoSchedule']"));

    assertThat(parse(cli.out()).get("tolerations"))
        .isEqualTo(parse("[{key: site, operator: Exists, effect: NoSchedule}]"));
  }

  @Test
  void aPatchFromAManifestNarrowsEachTermAndKeepsTolerationsOnce() {
    String terms =
        "{matchExpressions: [{key: a, operator: Exists}]},"
            + " {matchFields: [{key: metadata.name, operator: NotIn, values: [n1]}]}";
    String own = "tolerations: [{operator: Exists, key: own}, {key: lease, effect: NoExecute}], ";
    Path file = desk.write("app.yaml", daemonSet("a, namespace: ml", own + requires(terms)));

    JsonNode patch = parse(desk.workload(GPU, "--as=patch", "--select=required", "-f", file).out());

    assertThat(patch.get("metadata")).isEqualTo(parse("{name: a, namespace: ml}"));
    assertThat(patch.findValue("tolerations").findValuesAsText("key"))
        .containsExactly("own", "lease", "gpu");
    assertThat(patch.findValue("nodeSelectorTerms").findValuesAsText("key"))
        .containsExactly("a", "nodeprime.io/class", "nodeprime.io/class", "metadata.name");
  }

  @Test
  void aTimeLimitInAPatchGoesBeforeTheTolerationsThatWouldHideIt() {
    Path file = desk.write("app.yaml", daemonSet("a", "tolerations: [{operator: Exists}]"));

    String patch = desk.workload(GPU, "--as=patch", "--toleration-seconds=60", "-f", file).out();

    assertThat(desk.fit(GPU, patch).out()).contains("evicted after 1m");
  }

  @Test
  void aPatchByNameWarnsThatItReplacesLists() {
    Cli cli = desk.workload(GPU, "--as=patch", "--kind=cronjob", "--name=nightly");

    assertThat(parse(cli.out()).at("/spec/jobTemplate/spec/template/spec"))
        .isEqualTo(parse(desk.workload(GPU).out()));
    assertThat(cli.err()).contains("replaces the lists");
  }

  @Test
  void aLabelSelectorIsReadAsKubectlReadsIt() {
    String selector = "a=1, b==no,c!=,d,!e,f in (x, y),g notin (z)";

    JsonNode policy = parse(desk.workload(GPU, "--as=admission-policy", "-l", selector).out());

    assertThat(policy.at("/spec/matchConstraints/objectSelector/matchExpressions"))
        .isEqualTo(
            parse(
                """
                - {key: a, operator: In, values: ["1"]}
                - {key: b, operator: In, values: ["no"]}
                - {key: c, operator: NotIn, values: [""]}
                - {key: d, operator: Exists}
                - {key: e, operator: DoesNotExist}
                - {key: f, operator: In, values: [x, "y"]}
                - {key: g, operator: NotIn, values: [z]}
                """));
  }

  @ParameterizedTest
  @CsvSource({
    "nodeSelector, nodeSelector/nodeprime.io~1class",
    "preferred, affinity/nodeAffinity/"
  })
  void kyvernosRulesFireOnlyForWhatTheWorkloadLacks(String select, String path) {
    JsonNode policy =
        parse(desk.workload(GPU, "--as=kyverno", "-la=b", "--kind=Job", "--select", select).out());
    String complete = parse(desk.workload(GPU, "--select", select).out()).toString();

    assertThat(firing(policy, "{}")).hasSize(3).last().asString().startsWith(path);
    assertThat(firing(policy, "{tolerations: [{key: gpu, value: other}, {key: lease}]}"))
        .hasSize(2)
        .startsWith("tolerations/-");
    assertThat(firing(policy, complete)).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          --as=kyverno                          | say which workloads
          --as=kyverno --selector=              | is not a label selector
          --as=kyverno -la=b,                   | is not a label selector
          --as=kyverno -la=b'c                  | is not a valid value
          --as=kyverno -la=b --select=required  | cannot add required affinity
          --as=kyverno -la=b --name=Big         | is not a valid name
          --as=patch --kind=Job                 | a patch needs -f
          --as=patch --name=a -fa.yaml          | leave out
          --as=helm                             | admission-policy
          -la=b                                 | -l needs --as
          --toleration-seconds=-1               | is negative
          """)
  void optionsThatMakeNoSenseTogetherAreRefused(String options, String message) {
    Cli cli = desk.workload(GPU, (Object[]) options.split(" ", -1));

    assertThat(cli.err()).contains(message);
    assertThat(cli.out()).isEmpty();
    assertThat(cli.status()).isEqualTo(2);
  }

  @ParameterizedTest
  @CsvSource({
    "nodeSelector, nodeSelector/karpenter.sh~1nodepool",
    "preferred, affinity/nodeAffinity/"
  })
  void kyvernoAddsAPoolsLabelUnlessTheWorkloadHasChosenAPoolOrAClass(String select, String path) {
    String nodePool = Desk.nodePool("batch", "", "");
    JsonNode policy =
        parse(
            desk.workload(nodePool, "--as=kyverno", "-la=b", "--kind=Job", "--select", select)
                .out());

    assertThat(firing(policy, "{}")).singleElement().asString().startsWith(path);
    for (String other : List.of(Desk.nodePool("other", "", ""), GPU)) {
      String chosen = parse(desk.workload(other, "--select", select).out()).toString();
      assertThat(firing(policy, chosen)).isEmpty();
    }
  }

  /** The paths, below the pod spec, that the rules whose preconditions hold would add. */
  private static List<String> firing(JsonNode policy, String podSpec) {
    JsonNode request = parse("request: {object: {spec: {template: {spec: " + podSpec + "}}}}");
    return policy
        .at("/spec/rules")
        .valueStream()
        .filter(
            rule -> {
              JsonNode condition = rule.at("/preconditions/all/0");
              String query = condition.get("key").asText().replaceAll("^\\{\\{|}}$", "");
              return new JacksonRuntime().compile(query).search(request).asInt(-1)
                  == condition.get("value").asInt();
            })
        .map(rule -> parse(rule.at("/mutate/patchesJson6902").asText()).at("/0/path").asText())
        .map(path -> path.replace("/spec/template/spec/", ""))
        .toList();
  }

  @Test
  void aPatchDoesNotNameAWorkloadWhoseNameIsGenerated() {
    Path pod = desk.write("a.yaml", "{kind: Pod, metadata: {generateName: run-}, spec: {}}");

    JsonNode patch = parse(desk.workload(GPU, "--as=patch", "-f", pod).out());

    assertThat(patch.get("metadata")).isEmpty();
    assertThat(patch.at("/spec/tolerations")).hasSize(2);
  }

  @Test
  void aPatchThatCannotBringItsWorkloadOntoTheClassSaysSo() {
    Path pods =
        desk.write(
            "a.yaml",
            Desk.pod("stuck", "nodeSelector: {team: web}")
                + Desk.pod("moved", "nodeSelector: {nodeprime.io/class: old}"));

    Cli cli = desk.workload(GPU, "--as=patch", "-f", pods);

    assertThat(cli.err())
        .hasLineCount(1)
        .contains("a.yaml:2:1: warning: Pod stuck stays off class gpu", "team=web");
    assertThat(cli.status()).isZero();
  }
}
