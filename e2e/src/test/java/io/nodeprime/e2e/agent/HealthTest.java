package io.nodeprime.e2e.agent;

import static io.nodeprime.e2e.harness.TestMachine.STARTUP;
import static io.nodeprime.e2e.harness.TestMachine.UNHEALTHY;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import io.fabric8.kubernetes.api.model.Node;
import io.nodeprime.e2e.harness.AuditLog;
import io.nodeprime.e2e.harness.ControlPlane;
import io.nodeprime.e2e.harness.FaultProxy;
import io.nodeprime.e2e.harness.FaultProxy.Fault;
import io.nodeprime.e2e.harness.Fleet;
import io.nodeprime.e2e.harness.NodeHistory;
import io.nodeprime.e2e.harness.Nodeprime;
import io.nodeprime.e2e.harness.Patches;
import io.nodeprime.e2e.harness.Scratch;
import io.nodeprime.e2e.harness.SideBySide;
import io.nodeprime.e2e.harness.TestMachine;
import io.nodeprime.e2e.harness.Wait;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Gates after release. The systemdUnit gate needs systemd, so AgentBootTest has it. */
@SideBySide
class HealthTest {
  private static final String HEALTHY = "NodeprimeHealthy";

  private final ControlPlane plane = ControlPlane.shared();

  @ParameterizedTest
  @ValueSource(strings = {"Report", "Taint"})
  void daemonSet(String mode) {
    AtomicBoolean created = new AtomicBoolean();
    failsAndRecovers(
        mode,
        "daemonSet: kube-system/cni",
        "is not ready (CrashLoopBackOff)",
        (machine, works) -> {
          if (!created.getAndSet(true)) {
            machine.kubelet().createPod(machine.name(), "cni", 0);
          }
          if (works) {
            machine.kubelet().reportRunning(machine.name(), Instant.now());
          } else {
            machine
                .kubelet()
                .reportPod(
                    machine.name(),
                    "False",
                    "{\"running\":null,\"waiting\":{\"reason\":\"CrashLoopBackOff\"}}");
          }
        });
  }

  @ParameterizedTest
  @ValueSource(strings = {"Report", "Taint"})
  void resource(String mode) {
    failsAndRecovers(
        mode,
        "resource: {name: nvidia.com/gpu, atLeast: 8}",
        "only 7 of 8",
        (machine, works) -> gpus(machine, works ? 8 : 7));
  }

  @ParameterizedTest
  @ValueSource(strings = {"Report", "Taint"})
  @Tag("dra")
  void draDriver(String mode) {
    failsAndRecovers(
        mode,
        "draDriver: {name: gpu.example.com, atLeast: 8}",
        "only 7 of 8",
        (machine, works) ->
            DraGateTest.putSlice(plane, machine, "a", "gpu.example.com", 1, works ? 8 : 7));
  }

  @ParameterizedTest
  @ValueSource(strings = {"Report", "Taint"})
  void csiDriver(String mode) {
    failsAndRecovers(
        mode,
        "csiDriver: ebs",
        "not in this node's CSINode",
        (machine, works) ->
            plane.apply(
                "---\n{apiVersion: storage.k8s.io/v1, kind: CSINode, metadata: {name: %s}, spec: {drivers: [{name: %s, nodeID: n1}]}}"
                    .formatted(machine.name(), works ? "ebs" : "efs")));
  }

  @ParameterizedTest
  @ValueSource(strings = {"Report", "Taint"})
  void condition(String mode) {
    failsAndRecovers(
        mode,
        "condition: DiskWorks",
        "it is False",
        (machine, works) ->
            machine
                .kubelet()
                .patchStatus(
                    "{\"conditions\":[{\"type\":\"DiskWorks\",\"status\":\"%s\"}]}"
                        .formatted(works ? "True" : "False")));
  }

  @ParameterizedTest
  @ValueSource(strings = {"Report", "Taint"})
  void taintGone(String mode) {
    failsAndRecovers(
        mode,
        "taintGone: cni",
        "the taint is still there",
        (machine, works) ->
            Patches.editTaints(
                plane.admin(),
                machine.name(),
                taints -> {
                  taints.removeIf(taint -> taint.getKey().equals("cni"));
                  if (!works) {
                    taints.add(
                        new io.fabric8.kubernetes.api.model.Taint("NoSchedule", "cni", null, null));
                  }
                }));
  }

  @ParameterizedTest
  @ValueSource(strings = {"Report", "Taint"})
  void file(String mode) {
    failsAndRecovers(
        mode,
        "file: /run/ok",
        "it does not exist",
        (machine, works) -> toggle(machine.root(), "run/ok", works));
  }

  @ParameterizedTest
  @ValueSource(strings = {"Report", "Taint"})
  void exec(String mode) {
    try (Scratch scratch = new Scratch()) {
      failsAndRecovers(
          mode,
          "exec: [test, -e, '" + scratch.resolve("ok") + "']",
          "exited with status 1",
          (machine, works) -> toggle(scratch, "ok", works));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"Report", "Taint"})
  void http(String mode) throws IOException {
    AtomicBoolean up = new AtomicBoolean();
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/",
        exchange -> {
          exchange.sendResponseHeaders(up.get() ? 204 : 503, -1);
          exchange.close();
        });
    server.start();
    try {
      failsAndRecovers(
          mode,
          "http: 'http://127.0.0.1:" + server.getAddress().getPort() + "/'",
          "it answered 503",
          (machine, works) -> up.set(works));
    } finally {
      server.stop(0);
    }
  }

  @Test
  void releaseStillTakesFiveWritesAtMostAndAnIdleAgentThatWatchesMakesNone() {
    try (Scratch scratch = new Scratch();
        TestMachine machine =
            new TestMachine(
                    plane,
                    "health-idle",
                    ReleaseTest.GPU
                        + """
            startup:
              onHeld: {startUnit: never.service}
              gates: [{resource: nvidia.com/gpu, afterRelease: Taint, failFor: 1s}]
            """)
                .publish()
                .register()
                .reportReady()) {
      gpus(machine, 1);
      assertThat(machine.startAgent("--once").awaitExit()).isZero();
      assertThat(machine.awaitCondition(HEALTHY, "True")).isNotEmpty();
      assertThat(writes(machine)).filteredOn(write -> write.code() == 200).hasSizeBetween(2, 5);
      int before = writes(machine).size();

      machine
          .root()
          .write(
              "etc/nodeprime/class.d/count.yaml",
              TestMachine.classYaml(
                  machine.name(),
                  "startup: {gates: [{exec: [sh, -c, 'echo >> $0', '%s'], afterRelease: Taint, failFor: 1s}]}"
                      .formatted(scratch.write("looks", ""))));
      machine.startAgent();
      Wait.until(() -> scratch.read("looks").length() > 4, machine::log);
      assertThat(writes(machine)).hasSize(before);
    }
  }

  @Test
  void aRestartNeitherAddsTheTaintNorTakesItOffAndRecoveryTakesStableFor() {
    try (TestMachine machine =
            released(
                "health-restart",
                "{exec: [sleep, '1'], afterRelease: Taint, failFor: 1s}, {resource: nvidia.com/gpu, afterRelease: Taint, failFor: 3s, stableFor: 3s}",
                plane.url());
        NodeHistory history = new NodeHistory(plane, "health-restart")) {
      machine.stopAgent();
      machine.startAgent();
      awaitStatus(machine, "exec sleep is healthy");
      assertThat(history.versions()).noneMatch(HealthTest::isTainted);

      gpus(machine, 0);
      machine.await(HealthTest::isTainted);
      machine.stopAgent();
      int before = writes(machine).size();
      machine.root().delete("run/nodeprime/status.json");
      machine.startAgent();
      awaitStatus(machine, "exec sleep is healthy");
      assertThat(machine.status().out())
          .contains("nvidia.com/gpu is unhealthy: none is allocatable");
      assertThat(writes(machine)).hasSize(before);

      Instant mended = Instant.now();
      gpus(machine, 1);
      machine.await(node -> !isTainted(node));
      assertThat(Duration.between(mended, Instant.now()))
          .isGreaterThanOrEqualTo(Duration.ofSeconds(3));
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void anOutageTaintsNoNodeEvenIfALocalGateFailsWithIt(boolean watchStaysOpen) {
    String name = "health-outage-" + watchStaysOpen;
    try (FaultProxy proxy = new FaultProxy(plane);
        TestMachine machine =
            released(
                name,
                "{file: /run/ok, afterRelease: Taint, failFor: 4s}, {resource: nvidia.com/gpu, afterRelease: Taint, failFor: 0s}",
                proxy.url());
        NodeHistory history = new NodeHistory(plane, name)) {
      proxy.inject(request -> new Fault.Answer(503, 0));
      if (!watchStaysOpen) {
        proxy.dropAll();
      }
      toggle(machine.root(), "run/ok", false);
      awaitStatus(machine, "file /run/ok is unsure: the API server cannot be reached");
      Wait.throughout(Duration.ofSeconds(5)).until(() -> machine.metric("unhealthy", "") == 0);

      // As a daemon would, the gate recovers a moment after the API server.
      proxy.inject(request -> new Fault.None());
      awaitStatus(machine, "it fails, but not yet for 4s");
      toggle(machine.root(), "run/ok", true);
      awaitStatus(machine, "file /run/ok is healthy");
      assertThat(history.versions())
          .noneMatch(HealthTest::isTainted)
          .allMatch(
              node ->
                  TestMachine.condition(node, HEALTHY).orElseThrow().getStatus().equals("True"));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"Always", "UntilReady"})
  void aPublishedGateIsWatchedTooAndOnlySyncAlwaysFollowsItsChangeEvenAcrossARestart(String sync) {
    String name = "health-published-" + sync.toLowerCase(Locale.ROOT);
    String spec = "sync: " + sync + "\nstartup: {followPublished: true, gates: [%s]}";
    TestMachine.publish(
        plane,
        TestMachine.classYaml(
            name, spec.formatted("{resource: nvidia.com/gpu, afterRelease: Taint, failFor: 1s}")));
    try (TestMachine machine =
        new TestMachine(plane, name, spec.formatted("")).register().reportReady()) {
      gpus(machine, 1);
      machine.startAgent();
      machine.awaitCondition(HEALTHY, "True");
      gpus(machine, 0);
      machine.await(HealthTest::isTainted);

      TestMachine.publish(
          plane,
          TestMachine.classYaml(name, spec.formatted("{condition: Ready, afterRelease: Report}")));
      machine.stopAgent();
      machine.root().delete("run/nodeprime/status.json");
      machine.startAgent();
      awaitStatus(
          machine, sync.equals("Always") ? "Ready=True is healthy" : "gpu is unhealthy: none");
      machine.await(node -> isTainted(node) == sync.equals("UntilReady"));

      machine.stopAgent();
      Nodeprime.call("unpublish", "--kubeconfig", plane.adminKubeconfig(), "--class", name, "--yes")
          .ok();
      assertThat(machine.taints()).doesNotContain(UNHEALTHY);
      assertThat(machine.node().getStatus().getConditions())
          .noneMatch(each -> each.getType().startsWith("Nodeprime"));
    }
  }

  @Test
  void aPublishedGateThatFailsEverywhereHaltsItsRolloutAndAnUndoMendsIt() {
    String spec = "startup: {followPublished: true, gates: [%s]}";
    String bad =
        spec.formatted("{resource: example.com/misspelt, afterRelease: Taint, failFor: 1s}");
    try (Fleet fleet = new Fleet(plane, "health-rollout")) {
      fleet.start(3, spec.formatted(""));
      fleet.machines().forEach(machine -> machine.await(node -> !Fleet.revision(node).isEmpty()));
      fleet.publish(bad, "--to", "1", "--yes").ok();
      Wait.until(() -> !fleet.having(UNHEALTHY).isEmpty(), () -> fleet.nodes().toString());

      assertThat(fleet.publish(bad, "--yes").err()).contains("halted", "unhealthy");
      assertThat(fleet.having(UNHEALTHY)).hasSize(1);
      fleet.undo().ok();
      Wait.until(() -> fleet.having(UNHEALTHY).isEmpty(), () -> fleet.nodes().toString());
    }
  }

  @Test
  void aGpuThatKeepsGoingForLessThanFailForIsReportedAsFlapping() {
    String gate = "{resource: nvidia.com/gpu, afterRelease: Taint, failFor: 10m}";
    try (TestMachine machine = released("flapping", gate, plane.url())) {
      String label = ",gate=\"resource nvidia.com/gpu\"";
      for (int fall = 0; fall < 3; fall++) {
        awaitStatus(machine, "is healthy");
        assertThat(machine.metric("gate_flapping", label)).isZero();
        gpus(machine, 0);
        awaitStatus(machine, "it fails, but not yet");
        gpus(machine, 1);
      }

      machine.awaitMessage("resource nvidia.com/gpu keeps failing and passing again");
      machine.awaitLog("warning: the gate resource nvidia.com/gpu keeps failing");
      Wait.until(
          () ->
              machine.metric("gate_flapping", label) == 1
                  && hasEvent("flapping", "Warning Flapping"),
          machine::log);
      assertThat(machine.taints()).doesNotContain(UNHEALTHY);
    }
  }

  private void failsAndRecovers(
      String mode, String check, String cause, BiConsumer<TestMachine, Boolean> set) {
    String kind = check.substring(0, check.indexOf(':'));
    String name = ("health-" + kind + "-" + mode).toLowerCase(Locale.ROOT);
    String spec = "startup: {gates: [{" + check + ", afterRelease: " + mode + ", failFor: 1s}]}";
    try (TestMachine machine =
            new TestMachine(plane, name, spec).publish().register().reportReady();
        NodeHistory history = new NodeHistory(plane, name)) {
      set.accept(machine, true);
      machine.startAgent();
      machine.awaitReleased();

      set.accept(machine, false);
      assertThat(machine.awaitCondition(HEALTHY, "False")).startsWith(kind).contains(cause);
      machine.await(node -> isTainted(node) == mode.equals("Taint"));
      Wait.until(
          () -> machine.metric("unhealthy", "") == 1 && hasEvent(name, "Warning Unhealthy"),
          machine::log);

      set.accept(machine, true);
      machine.awaitCondition(HEALTHY, "True");
      assertThat(TestMachine.taints(machine.await(node -> !isTainted(node))))
          .doesNotContain(STARTUP);
      Wait.until(() -> hasEvent(name, "Normal Healthy"), machine::log);
      assertThat(history.versions().stream().anyMatch(HealthTest::isTainted))
          .isEqualTo(mode.equals("Taint"));
    }
  }

  private boolean hasEvent(String node, String typeAndReason) {
    return plane
        .admin()
        .v1()
        .events()
        .withField("involvedObject.name", node)
        .list()
        .getItems()
        .stream()
        .anyMatch(event -> (event.getType() + " " + event.getReason()).equals(typeAndReason));
  }

  private TestMachine released(String name, String gates, String server) {
    TestMachine machine =
        new TestMachine(plane, name, "startup: {gates: [" + gates + "]}")
            .publish()
            .register()
            .reportReady();
    machine.connectTo(server);
    toggle(machine.root(), "run/ok", true);
    gpus(machine, 1);
    machine.startAgent();
    machine.awaitReleased();
    return machine;
  }

  private List<AuditLog.Request> writes(TestMachine machine) {
    return AuditLog.of(plane, machine.name()).stream()
        .filter(AuditLog.Request::isWrite)
        .filter(request -> request.resource().equals("nodes"))
        .toList();
  }

  private static void awaitStatus(TestMachine machine, String text) {
    Wait.until(
        () -> machine.status().out().contains(text), () -> machine.status().out() + machine.log());
  }

  private static void gpus(TestMachine machine, int count) {
    machine.kubelet().patchStatus("{\"allocatable\":{\"nvidia.com/gpu\":\"" + count + "\"}}");
  }

  private static void toggle(Scratch directory, String file, boolean there) {
    if (there) {
      directory.write(file, "");
    } else {
      directory.delete(file);
    }
  }

  private static boolean isTainted(Node node) {
    return TestMachine.taints(node).contains(UNHEALTHY);
  }
}
