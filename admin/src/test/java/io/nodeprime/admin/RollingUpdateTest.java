package io.nodeprime.admin;

import static io.nodeprime.admin.Desk.parse;
import static io.nodeprime.admin.Desk.pool;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.nodeprime.cli.Cli;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Cluster API's {@code minReadySeconds}, which keeps an old node while the new one waits. */
class RollingUpdateTest {
  private static final String CLASS = pool("p", "startup: {timeout: 15m}");

  private final Desk desk;

  RollingUpdateTest(@TempDir Path directory) {
    desk = new Desk(directory);
  }

  private static String object(String version, String kind, String spec) {
    return "---\n{apiVersion: cluster.x-k8s.io/%s, kind: %s, metadata: {name: p}, spec: {%s}}\n"
        .formatted(version, kind, spec);
  }

  private static String topology(String workerClass, String entry) {
    String workers = "workers: {machineDeployments: [{class: w, %s}]}";
    return object("v1beta2", "ClusterClass", workers.formatted(workerClass))
        + object(
            "v1beta2",
            "Cluster",
            "topology: {classRef: {name: p}, %s}"
                .formatted(workers.formatted("name: p, " + entry)));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          v1beta1 | replicas: 3                              | spec.minReadySeconds
          v1beta1 | minReadySeconds: 899                     | spec.minReadySeconds
          v1beta1 | template: {spec: {minReadySeconds: 900}} | spec.minReadySeconds
          v1beta2 | replicas: 3                              | spec.template.spec.minReadySeconds
          v1beta2 | minReadySeconds: 900                     | spec.template.spec.minReadySeconds
          """)
  void aMachineDeploymentIsAskedForItWhereItsVersionHasIt(
      String version, String spec, String field) {
    String files = object(version, "MachineDeployment", spec) + CLASS;

    Cli cli = desk.validate(files);

    assertThat(cli.status()).isEqualTo(2);
    assertThat(cli.err()).hasLineCount(1).contains("warning: " + field + ": ", "900 or more");
    assertThat(patch(files).at("/" + field.replace('.', '/')).asInt()).isEqualTo(900);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          v1beta1 | MachineDeployment | minReadySeconds: 900                      | true  | 900
          v1beta2 | MachineDeployment | template: {spec: {minReadySeconds: 2000}} | true  | 2000
          v1beta1 | MachineDeployment | minReadySeconds: '${WAIT}'                | true  |
          v1beta1 | MachineDeployment | strategy: {type: OnDelete}                | true  |
          v1beta2 | MachineDeployment | rollout: {strategy: {type: OnDelete}}     | true  |
          v1beta2 | MachineDeployment | replicas: 3                               | false |
          v1beta2 | MachinePool       | replicas: 3                               | true  |
          """)
  void aPoolThatWaitsLongEnoughOrNeedNotIsLeftAsItIs(
      String version, String kind, String spec, boolean startup, String printed) {
    String files =
        object(version, kind, spec) + CLASS + pool("p", "startup: {enabled: " + startup + "}");

    assertThat(desk.validate(files).err()).isEmpty();
    assertThat(patch(files).findPath("minReadySeconds").asText(null)).isEqualTo(printed);
  }

  @Test
  void aTopologyEntryHasItsOwnAndElseThatOfItsWorkerClass() {
    String tooShort = topology("minReadySeconds: 900", "minReadySeconds: 60") + CLASS;

    assertThat(desk.validate(topology("minReadySeconds: 900", "replicas: 1") + CLASS).err())
        .isEmpty();
    assertThat(desk.validate(tooShort).err())
        .contains("workers.machineDeployments[0].minReadySeconds: ", "60 s after");
    assertThat(patch(tooShort).path("minReadySeconds").asInt()).isEqualTo(900);
  }

  @ParameterizedTest
  @CsvSource({"2m, 600", "25m, 1500"})
  void theLongestDeadlineCounts(String gateTimeout, int seconds) {
    String alone = pool("p", "startup: {gates: [{file: /a, timeout: " + gateTimeout + "}]}");

    assertThat(patch(alone).at("/spec/template/spec/minReadySeconds").asInt()).isEqualTo(seconds);
  }

  private JsonNode patch(String files) {
    return parse(desk.autoscaler(files, "--for=cluster-api").out());
  }
}
