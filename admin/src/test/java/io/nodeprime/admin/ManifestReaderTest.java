package io.nodeprime.admin;

import static io.nodeprime.admin.Desk.pod;
import static io.nodeprime.admin.Desk.pool;
import static org.assertj.core.api.Assertions.assertThat;

import com.github.stefanbirkner.systemlambda.SystemLambda;
import io.nodeprime.cli.Cli;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ManifestReaderTest {
  private static final String ANY = pool("p", "");

  private final Desk desk;

  ManifestReaderTest(@TempDir Path directory) {
    desk = new Desk(directory);
  }

  @Test
  void workloadsAreFoundInListsAndTreesAndEverythingElseIsPassedOver() {
    desk.write("out/chart/templates/a.yml", "\ufeff# Source: a\r\n---\r\n" + pod("nested", ""));
    desk.write("out/.git/b.yaml", "{{ broken");
    desk.write("out/NOTES.txt", "{{ broken");
    desk.write("out/values.yaml", "- a list\n");
    desk.write(
        "out/list.json",
        "{\"kind\": \"PodList\", \"items\": [{\"metadata\": {\"generateName\": \"raw-\"}, \"spec\": {}}]}");
    String others =
        """
        kind: List
        items:
        - {apiVersion: v1, kind: Secret, stringData: {token: hunter2}}
        - {apiVersion: batch.volcano.sh/v1alpha1, kind: Job, spec: {tasks: []}}
        - {kind: Pod, metadata: {name: static, annotations: {kubernetes.io/config.mirror: x}}, spec: {}}
        - apiVersion: batch/v1
          kind: CronJob
          metadata: {name: nightly}
          spec: {jobTemplate: {spec: {template: {spec: {}}}}}
        """;

    assertThat(
            desk.report(ANY, others, "-f", desk.directory().resolve("out"))
                .findValuesAsText("name"))
        .containsExactly("nightly", "nested", "raw-");
  }

  @Test
  void whatMakesPodsButCannotBeCheckedIsNamedInAWarning() {
    String skipped =
        """
        ---
        {apiVersion: argoproj.io/v1alpha1, kind: Rollout, spec: {template: {spec: {containers: []}}}}
        ---
        {apiVersion: apps/v1, kind: Deployment, spec: {replicas: 2}}
        """;

    Cli cli = desk.fit(ANY, skipped + pod("web", ""));

    assertThat(cli.err()).contains("app.yaml:2:1: warning: this Rollout", "Deployment is left out");
    assertThat(cli.status()).isZero();
  }

  @Test
  void ofTwoEqualKeysTheLastCountsButAMissingDocumentSeparatorIsAnError() {
    Cli cli = desk.fit(ANY, pod("web", "nodeSelector: {a: b}, nodeSelector: {}"));

    assertThat(cli.err()).contains("warning: duplicate key \"nodeSelector\"");
    assertThat(cli.status()).isZero();
    assertThat(desk.fit(ANY, "apiVersion: v1\nkind: Pod\nspec: {}\n".repeat(2)).status())
        .isEqualTo(2);
  }

  @Test
  void aTreeThatCannotBeWalkedIsBadInputAndNotAnAnswer() throws IOException {
    Files.createSymbolicLink(desk.directory().resolve("loop"), desk.directory());

    Cli cli = desk.fit(ANY, pod("web", ""), "-f", desk.directory());

    assertThat(cli.err()).contains("the links form a loop");
    assertThat(cli.status()).isEqualTo(2);
  }

  @Test
  void standardInputIsReadButNeverPassesWhenEmptyOrAskedForTwice() throws Exception {
    Path classes = desk.write("class.yaml", ANY);

    SystemLambda.withTextFromSystemIn(pod("piped", ""))
        .execute(
            () -> assertThat(Cli.run("fit", "-c", classes, "-f", "-").out()).contains("piped"));
    SystemLambda.withTextFromSystemIn("")
        .execute(
            () -> {
              Cli cli = Cli.run("fit", "-c", classes, "-f", "-");
              assertThat(cli.err()).startsWith("<stdin>: there is no workload");
              assertThat(cli.status()).isEqualTo(2);
            });
    assertThat(Cli.run("fit", "-c", "-", "-f", "-").err()).contains("only one option");
  }

  @Test
  void everyFaultIsReportedAtOnceWithItsLineFieldAndFix() {
    Cli cli =
        desk.fit(
            ANY,
            """
            apiVersion: apps/v1
            kind: Deployment
            metadata: {name: web}
            spec:
              nodeSelector: {team: ml}
              template:
                spec:
                  tolerations:
                  - {key: gpu, value: true}
                  - {key: gpu, operator: Exists, value: a}
                  - {key: gpu, effect: NoSchedule, tolerationSeconds: 5}
                  - {effect: NoExecution}
            """,
            "-f",
            "missing.yaml");

    assertThat(cli.status()).isEqualTo(2);
    assertThat(cli.out()).isEmpty();
    assertThat(cli.err())
        .hasLineCount(7)
        .contains(
            "missing.yaml: no such file",
            "app.yaml:5:3: spec.nodeSelector: unknown field here; move it to spec.template.spec",
            ":9:27: spec.template.spec.tolerations[0].value: Kubernetes reads true as a boolean",
            "tolerations[1].value: Exists takes no value",
            "tolerations[2].tolerationSeconds: this needs the effect NoExecute",
            "tolerations[3]: there is no key",
            "tolerations[3].effect: \"NoExecution\" is not allowed");
  }

  @Test
  void aMisspeltKindOrSchedulingFieldIsAnErrorAndNotAVerdict() {
    Cli cli =
        desk.fit(
            ANY,
            pod("a", "nodeselector: {}, toleration: [], nodeAffinity: {}, taints: [], newField: 1")
                + pod("b", "").replace("Pod", "pod"));

    assertThat(cli.status()).isEqualTo(2);
    assertThat(cli.err())
        .hasLineCount(5)
        .contains(
            "spec.nodeselector: unknown field; letter case matters",
            "spec.toleration: unknown field; did you mean \"tolerations\"?",
            "spec.nodeAffinity: unknown field; indent it under affinity",
            "spec.taints: unknown field; a pod has tolerations",
            "kind: letter case matters; write Pod");
  }
}
