package io.nodeprime.admin;

import static io.nodeprime.admin.Desk.controller;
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
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Whatever has a pod template gets a verdict, a warning, or the user's word that it may be left.
 */
class FitCoverageTest {
  private static final String ANY = pool("p", "");
  private static final String WEB = pod("web", "");
  private static final String ELSEWHERE = "nodeSelector: {cloud: other}";
  private static final String ANNOTATED = ", annotations: {nodeprime.io/fit: ignore}";

  private final Desk desk;

  FitCoverageTest(@TempDir Path directory) {
    desk = new Desk(directory);
  }

  @ParameterizedTest
  @ValueSource(strings = {"ReplicaSet", "ReplicationController"})
  void whatKeepsReplicasGetsAVerdict(String kind) {
    Cli cli = desk.fit(ANY, WEB + controller(kind, "old", ELSEWHERE));

    assertThat(cli.out()).contains(kind + " old fits no class");
    assertThat(cli.status()).isEqualTo(1);
  }

  @Test
  void aDeploymentsReplicaSetIsJudgedOnlyWhileItRunsOtherRules() {
    String owned = ", ownerReferences: [{kind: Deployment, name: web}]";
    String manifests =
        controller("ReplicaSet", "current" + owned, "")
            + controller("ReplicaSet", "leaving" + owned, ELSEWHERE)
            + controller("ReplicaSet", "past" + owned, ELSEWHERE)
                .replace("template", "replicas: 0, template")
            + controller("Deployment", "web", "");

    JsonNode report = desk.report(ANY, manifests);

    assertThat(names(report, "workloads")).containsExactly("leaving", "web");
    assertThat(report.get("needNoNode").asInt()).isEqualTo(1);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{apiVersion: v1, kind: PodTemplate, template: {spec: {containers: []}}}",
        "{apiVersion: batch.volcano.sh/v1, kind: Job, spec: {tasks: [{template: {spec: {containers: []}}}]}}",
        "{apiVersion: a.io/v1, kind: Search, spec: {sets: [{podTemplate: {spec: {}}}]}}",
        "{kind: Set, metadata: {ownerReferences: [{kind: A}]}, spec: {template: {spec: {containers: []}}}}",
        "{apiVersion: extensions/v1beta1, kind: Deployment, spec: {template: {spec: {containers: []}}}}",
        "{apiVersion: apps/v1, kind: Deploymnet, spec: {template: {spec: {containers: []}}}}",
        "{apiVersion: apps/v1, kind: Deployment, spec: {tempalte: {spec: {containers: []}}}}",
        "{kind: Template, objects: [{kind: Pod, spec: {containers: []}}]}"
      })
  void aPodTemplateThatCannotBeCheckedDrawsAWarningAndFailsStrict(String object) {
    String manifests = WEB + "---\n" + object;

    Cli cli = desk.fit(ANY, manifests);

    assertThat(cli.err()).containsPattern("app.yaml:4:\\d+: warning: ").hasLineCount(1);
    assertThat(cli.out()).contains("Left out: not checked 1.");
    assertThat(cli.status()).isZero();
    assertThat(desk.fit(ANY, manifests, "--strict").status()).isEqualTo(1);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{apiVersion: kyverno.io/v1, kind: ClusterPolicy, spec: {pattern: {spec: {containers: []}}}}",
        "{kind: ControllerRevision, data: {spec: {template: {spec: {containers: []}}}}}",
        "{kind: CustomResourceDefinition, spec: {schema: {openAPIV3Schema: {podTemplate: {}}}}}",
        "{kind: PodMetrics, containers: []}",
        "{apiVersion: apps/v1, kind: Deployment, spec: {replicas: 2}}",
        "[{kind: deployment, path: spec/replicas}]",
        "{sidecar: {containers: []}}"
      })
  void whatMakesNoPodsPassesStrict(String object) {
    assertThat(desk.fit(ANY, WEB + "---\n" + object, "--strict").status()).isZero();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "[{kind: Pod, metadata: {name: a}, spec: {}}]",
        "{items: [{metadata: {name: a}, spec: {containers: []}}], kind: PodList}",
        "{items: [{metadata: {name: a}, spec: {template: {spec: {}}}}], kind: ReplicaSetList}",
        "{items: [{items: [{kind: Pod, metadata: {name: a}, spec: {}}], kind: List}], kind: List}",
        "{kind: List, items: &all [{kind: Pod, metadata: {name: a}, spec: {}}]}"
      })
  void everyShapeOfListIsReadOnce(String list) {
    assertThat(names(desk.report(ANY, list), "workloads")).containsExactly("a");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          apiVersion: v1\\nname: {{ .Release.Name }}                    | looks like a template
          {{- if .Values.on }}\\napiVersion: v1\\n{{- end }}            | looks like a template
          {% for n in all %}\\napiVersion: v1                           | looks like a template
          kind: Pod\\nspec: {nodeSelector: {pool: "{{ .Values.a }}"}}   | looks like a template
          kind: Pod\\nspec:\\n  tolerations: ${TOLERATIONS}             | looks like a template
          apiVersion: v1\\nmetadata: {name: ${NAME}}                    | looks like a template
          apiVersion: v1\\n${MORE}\\nkind: Pod                           | looks like a template
          kind: Job\\nspec: ${SPEC}                                     | looks like a template
          Resources: !Ref Bucket                                        | it cannot be read
          """)
  void inATreeWhatCanBeReadGetsAVerdictAndTheRestAWarning(String escaped, String warning) {
    desk.write(
        "repo/chart/templates/a.yaml", escaped.translateEscapes() + "\n" + pod("beside", ""));
    Path repo = desk.directory().resolve("repo");

    Cli cli = desk.fit(ANY, WEB, "-f", repo);

    assertThat(cli.err()).contains("templates/a.yaml:", "warning: ", warning).hasLineCount(1);
    assertThat(cli.out()).contains("Pod web", "Pod beside", "2 fit");
    assertThat(cli.status()).isZero();
    assertThat(desk.report(ANY, WEB, "-f", repo).get("unchecked")).hasSize(1);
    assertThat(desk.fit(ANY, WEB, "-f", repo, "--strict").status()).isEqualTo(1);
    assertThat(desk.fit(ANY, WEB, "-f", repo, "--strict", "--exclude=*/templates/").status())
        .isZero();
    assertThat(desk.fit(ANY, WEB, "-f", repo.resolve("chart/templates/a.yaml")).status())
        .isEqualTo(2);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "apiVersion: v1\n kind: Pod",
        "apiVersion: v1\n kind: Pod\nargs: [--ip=$(POD_IP), 'echo ${A} $B']",
        "apiVersion: v1\nitems:\n- {kind: Pod, metadata: {name: cut-off}, spec: {}}",
        "{kind: Pod, spec: {containers: [{args: ['${A}']}], nodeSelector: {a: true}}}"
      })
  void aBrokenManifestInATreeIsStillAnError(String manifest) {
    Path repo = desk.write("repo/a.yaml", manifest).resolveSibling("");

    assertThat(desk.fit(ANY, WEB, "-f", repo).status()).isEqualTo(2);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"far", "apps/far", "deployment/far", "Deployment/apps/far", "apps/*", "f*"})
  void anIgnoredWorkloadTakesItsPodsAlong(String pattern) {
    String manifests = WEB + farPod() + controller("Deployment", "far, namespace: apps", ELSEWHERE);

    Cli cli = desk.fit(ANY, manifests, "--strict", "--ignore", pattern);

    assertThat(cli.out()).contains("1 fit, 0 may fit, 0 fit no class. Left out: ignored 2.");
    assertThat(cli.err()).isEmpty();
    assertThat(cli.status()).isZero();
  }

  @ParameterizedTest
  @ValueSource(strings = {"patches: [{path: ./p.yaml}]", "patchesStrategicMerge: [p.yaml]"})
  void aKustomizationsPatchesAreNotCheckedAndAreNoWorkloads(String patches) {
    desk.write("repo/prod/kustomization.yaml", patches);
    desk.write("repo/prod/p.yaml", controller("Deployment", "web", ELSEWHERE));
    desk.write("repo/base/kustomization.yaml", "resources: [web.yaml]");
    Path repo = desk.directory().resolve("repo");

    Cli cli = desk.fit(ANY, WEB, "-f", repo);

    assertThat(cli.err())
        .contains("prod/kustomization.yaml:1:1", "kustomize build")
        .hasLineCount(1);
    assertThat(cli.status()).isZero();
    assertThat(desk.fit(ANY, WEB, "-f", repo, "--strict").status()).isEqualTo(1);
  }

  @Test
  void neitherAChartsValuesNorAJobThatHasFailedNeedsANode() {
    Path repo =
        desk.write("repo/values.yaml", "kind: DaemonSet\nnodeSelector: {}").resolveSibling("");
    String failed =
        controller("Job", "job", ELSEWHERE)
            .replace(
                "metadata", "status: {conditions: [{type: Failed, status: 'True'}]}, metadata");

    assertThat(desk.fit(ANY, WEB + failed, "-f", repo, "--strict").status()).isZero();
  }

  @Test
  void theAnnotationDoesTheSameOnAWorkloadOrItsTemplate() {
    String manifests =
        farPod()
            + controller("Deployment", "far, namespace: apps" + ANNOTATED, "tolerations: nonsense")
            + controller("Job", "job", ELSEWHERE)
                .replace("template: {", "template: {metadata: {name: a" + ANNOTATED + "}, ")
            + controller("Rollout", "odd" + ANNOTATED, "containers: []");

    assertThat(names(desk.report(ANY, manifests), "ignored"))
        .containsExactlyInAnyOrder("far", "far-abc-1", "job", "odd");
    assertThat(desk.fit(ANY, manifests, "--strict").status()).isZero();
    assertThat(
            desk.workload(ANY, "--as=patch", "-f", desk.write("a.yaml", pod("a" + ANNOTATED, "")))
                .out())
        .contains("name: a");
  }

  @Test
  void aSlipInWhatToIgnoreIsNamed() {
    assertThat(desk.fit(ANY, WEB, "--ignore=Job/web").err())
        .contains("--ignore \"Job/web\" matches nothing");
    assertThat(desk.fit(ANY, pod("a" + ANNOTATED.replace("ignore", "ignor"), "")).err())
        .contains("metadata.annotations[\"nodeprime.io/fit\"]", "did you mean \"ignore\"");
  }

  private static String farPod() {
    return pod(
        "far-abc-1, namespace: apps, labels: {pod-template-hash: abc},"
            + " ownerReferences: [{kind: ReplicaSet, name: far-abc}]",
        ELSEWHERE);
  }

  private static List<String> names(JsonNode report, String list) {
    return report.required(list).valueStream().map(one -> one.get("name").asText()).toList();
  }
}
