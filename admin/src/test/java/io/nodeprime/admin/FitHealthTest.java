package io.nodeprime.admin;

import static io.nodeprime.admin.Desk.daemonSet;
import static io.nodeprime.admin.Desk.pool;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FitHealthTest {
  private static final String STARTUP = "{key: nodeprime.io/uninitialized, operator: Exists}";
  private static final String UNHEALTHY = "{key: nodeprime.io/unhealthy, operator: Exists}";

  @TempDir Path directory;

  @Test
  void aDaemonSetThatItsOwnGatesTaintKeepsOffIsAPossibleDeadlock() {
    Desk desk = new Desk(directory);
    String classes =
        pool("p", "startup: {gates: [{daemonSet: kube-system/agent, afterRelease: Taint}]}");
    String partly = daemonSet("agent", "tolerations: [" + STARTUP + "]");

    assertThat(desk.fit(classes, partly).out())
        .contains("possibly deadlock: ", "stays unhealthy", "key: \"nodeprime.io/unhealthy\"");
    assertThat(desk.report(classes.replace("Taint", "Report"), partly).get("deadlocks")).isEmpty();
    assertThat(
            desk.report(classes, partly.replace(STARTUP, STARTUP + ", " + UNHEALTHY))
                .get("deadlocks"))
        .isEmpty();
    assertThat(desk.workload(classes, "--bootstrap").out()).contains("nodeprime.io/unhealthy");
    assertThat(desk.workload(classes).out()).doesNotContain("unhealthy");
  }

  @ParameterizedTest
  @ValueSource(strings = {"/var/run/cdi", "/var/lib/kubelet/plugins/gpu.nvidia.com"})
  void aDraDriversPluginIsKnownByWhatItMounts(String path) {
    Desk desk = new Desk(directory);
    String classes = pool("p", "startup: {gates: [{draDriver: gpu.nvidia.com}]}");

    assertThat(
            desk.fit(
                    classes,
                    daemonSet("dra", "volumes: [{name: v, hostPath: {path: " + path + "}}]"))
                .out())
        .contains("deadlock: gate draDriver gpu.nvidia.com");
    assertThat(desk.fit(classes, daemonSet("other", "")).out())
        .contains("draDriver gpu.nvidia.com of class p is not checked");
  }
}
