package io.nodeprime.admin;

import static io.nodeprime.admin.Desk.controller;
import static io.nodeprime.admin.Desk.daemonSet;
import static io.nodeprime.admin.Desk.pod;
import static io.nodeprime.admin.Desk.pool;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.nodeprime.cli.Cli;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FitAdmissionTest {
  private static final String GPU = pool("gpu", "taints: ['a.io/gpu=present:NoSchedule']");
  private static final String WANTS_GPU = "containers: [{resources: {limits: {a.io/gpu: 1}}}]";
  private static final String ON = "--enable-admission-plugins=ExtendedResourceToleration";
  private static final String SANDBOX = pool("p", "labels: {box: a}, taints: ['box:NoSchedule']");
  private static final String RUNTIME =
      """
      ---
      apiVersion: node.k8s.io/v1
      kind: RuntimeClass
      metadata: {name: box}
      scheduling: {nodeSelector: {box: a}, tolerations: [{key: box, operator: Exists}]}
      """;

  private final Desk desk;

  FitAdmissionTest(@TempDir Path directory) {
    desk = new Desk(directory);
  }

  @Test
  void aResourcesTolerationDependsOnThePluginUntilTheUserSays() {
    String job = controller("Job", "train", WANTS_GPU);

    assertThat(verdict(GPU, job)).isEqualTo("depends");
    assertThat(desk.fit(GPU, job).out()).contains("--enable-admission-plugins", "neighbour 0");
    assertThat(desk.fit(GPU, job, "--strict").status()).isEqualTo(1);
    assertThat(desk.fit(GPU, job, "--strict", ON).status()).isZero();
    assertThat(verdict(GPU, job, ON.replace("enable", "disable"))).isEqualTo("blocked");
    assertThat(verdict(GPU, job.replace("containers", "initContainers"), ON)).isEqualTo("lands");
  }

  @Test
  void thePluginHelpsNoDaemonSetNoRunningPodAndNoOtherTaint() {
    String running = pod("a", WANTS_GPU).replace("spec:", "status: {phase: Pending}, spec:");

    assertThat(verdict(GPU, daemonSet("a", WANTS_GPU), ON)).isEqualTo("blocked");
    assertThat(verdict(GPU, running, ON)).isEqualTo("blocked");
    assertThat(verdict(GPU.replace("NoSchedule", "NoExecute"), pod("a", WANTS_GPU), ON))
        .isEqualTo("blocked");
    assertThat(verdict(GPU, pod("a", WANTS_GPU.replace("gpu", "tpu")), ON)).isEqualTo("blocked");
  }

  @Test
  void aRuntimeClassAddsItsTolerationsAndSelectorWhereverItStands() {
    String job = controller("Job", "a", "runtimeClassName: box");

    assertThat(desk.fit(SANDBOX, job + RUNTIME, "--strict").status()).isZero();
    assertThat(desk.fit(pool("p", ""), RUNTIME + job).out())
        .contains("blocked  its RuntimeClass's nodeSelector needs box=a");
    assertThat(verdict(SANDBOX, job + RUNTIME, "--disable-admission-plugins=RuntimeClass"))
        .isEqualTo("blocked");
    assertThat(verdict(SANDBOX, daemonSet("a", "runtimeClassName: box") + RUNTIME))
        .isEqualTo("blocked");
  }

  @Test
  void aSelectorAgainstTheRuntimeClassIsRefusedOnEveryClass() {
    String job = controller("Job", "a", "runtimeClassName: box, nodeSelector: {box: b}");

    Cli cli = desk.fit(pool("p", "labels: {box: b}"), job + RUNTIME);

    assertThat(cli.out()).contains("the API server refuses its pods");
    assertThat(cli.status()).isEqualTo(1);
  }

  @Test
  void aRuntimeClassThatIsNotGivenLeavesTheAnswerOpenButHidesNoHarm() {
    String job =
        controller("Job", "a", "runtimeClassName: box, nodeSelector: {kubernetes.io/os: linux}");
    Path old = desk.write("old.yaml", pool("q", "") + SANDBOX);

    JsonNode report = desk.report(SANDBOX, job);
    Cli change = desk.fit(SANDBOX, job, "--against", old);

    assertThat(report.at("/workloads/0/fits").asText()).isEqualTo("maybe");
    assertThat(report.at("/notes/0").asText()).startsWith("RuntimeClass box is not in the");
    assertThat(report.get("noisyNeighbours")).isEmpty();
    assertThat(change.out()).startsWith("possibly stranded: Job a");
    assertThat(change.status()).isEqualTo(1);
  }

  @Test
  void theDefaultTolerationsFollowTheClustersSettings() {
    String down = "--taint=node.kubernetes.io/not-ready:NoExecute";
    String off = "--disable-admission-plugins=DefaultTolerationSeconds";

    assertThat(desk.fit(pool("p", ""), pod("a", ""), down, "--default-toleration-seconds=30").out())
        .contains("evicted after 30s");
    assertThat(verdict(pool("p", ""), pod("a", ""), down, off)).isEqualTo("blocked");
    assertThat(verdict(pool("p", ""), daemonSet("a", ""), down, off)).isEqualTo("lands");
  }

  @ParameterizedTest
  @CsvSource({
    "950, Gt, 900, lands",
    "950, Gt, 950, blocked",
    "950, Lt, 1000, lands",
    "950, Lt, 950, blocked",
    "0, Gt, -1, lands",
    "0950, Gt, 900, blocked",
    "high, Lt, 900, blocked",
    "${v1.region}, Gt, 900, depends"
  })
  void gtAndLtCompareTheTaintsValue(String taint, String operator, String value, String verdict) {
    String classes = pool("p", "taints: ['sla=%s:NoSchedule']".formatted(taint));
    String pod =
        pod("a", "tolerations: [{key: sla, operator: %s, value: '%s'}]".formatted(operator, value));

    assertThat(verdict(classes, pod)).isEqualTo(verdict);
    assertThat(desk.fit(classes, pod).out()).contains("TaintTolerationComparisonOperators");
  }

  @Test
  void aComparisonNeedsAnIntegerAndSurvivesAPatch() {
    String pod = pod("a", "tolerations: [{key: sla, operator: Gt, value: '9'}]");

    assertThat(desk.fit(GPU, pod.replace("'9'", "'09'")).err())
        .contains("tolerations[0].value: Gt compares integers");
    assertThat(desk.workload(GPU, "--as=patch", "-f", desk.write("a.yaml", pod)).out())
        .contains("operator: Gt");
  }

  @ParameterizedTest
  @CsvSource({
    "--enable-admission-plugins=RuntimeClas, did you mean \"RuntimeClass\"",
    "--disable-admission-plugins=ExtendedResourceToleration, both enabled and disabled",
    "--default-toleration-seconds=-1, is negative"
  })
  void aBadOptionIsRefusedWithItsFix(String option, String message) {
    Cli cli = desk.fit(GPU, pod("a", ""), ON, option);

    assertThat(cli.err()).contains(message);
    assertThat(cli.status()).isEqualTo(2);
  }

  private String verdict(String classes, String manifests, Object... options) {
    return desk.report(classes, manifests, options).at("/workloads/0/classes/0/verdict").asText();
  }
}
