package io.nodeprime.e2e.agent;

import static io.nodeprime.e2e.harness.TestMachine.STARTUP;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.BooleanNode;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import io.nodeprime.e2e.harness.AuditLog;
import io.nodeprime.e2e.harness.ControlPlane;
import io.nodeprime.e2e.harness.Daemon;
import io.nodeprime.e2e.harness.Documents;
import io.nodeprime.e2e.harness.Pki;
import io.nodeprime.e2e.harness.Scratch;
import io.nodeprime.e2e.harness.SideBySide;
import io.nodeprime.e2e.harness.StandInKubelet;
import io.nodeprime.e2e.harness.TestMachine;
import io.nodeprime.e2e.harness.Wait;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/**
 * Each gate holds and then releases. The systemdUnit gate needs systemd, so JoinBootTest has it.
 */
@SideBySide
class GatesTest {
  private final ControlPlane plane = ControlPlane.shared();

  @Test
  void aDaemonSetGateNeedsItsOwnLiveReadyPodFromThisBoot() {
    try (TestMachine machine = gated("gate-daemonset", "daemonSet: kube-system/cni")) {
      StandInKubelet kubelet = machine.kubelet();
      kubelet.createPod("impostor", "other", 0);
      kubelet.reportRunning("impostor", Instant.now());
      machine.awaitWaitingFor(
          "has no pod on this node; likely it does not tolerate nodeprime.io/uninitialized:NoSchedule");
      kubelet.createPod("cni-1", "cni", 0);
      kubelet.reportPod("cni-1", "False", "{\"waiting\":{\"reason\":\"ImagePullBackOff\"}}");
      machine.awaitWaitingFor("cni-1 is not ready (ImagePullBackOff)");
      kubelet.reportRunning("cni-1", Instant.parse("2001-01-01T00:00:00Z"));
      machine.awaitWaitingFor("on an earlier boot");
      plane.kubectl("", "delete", "pod", "-n", "kube-system", "cni-1", "--wait=false").ok();
      kubelet.reportRunning("cni-1", Instant.now());
      machine.awaitWaitingFor("cni-1 is terminating");
      kubelet.createPod("cni-2", "cni", 0);
      kubelet.reportRunning("cni-2", Instant.now());
      machine.awaitReleased();
    }
  }

  @Test
  void aResourceGateNeedsEnoughOfIt() {
    try (TestMachine machine =
        gated("gate-resource", "resource: {name: nvidia.com/gpu, atLeast: 2}")) {
      machine.kubelet().patchStatus("{\"allocatable\":{\"nvidia.com/gpu\":\"0\"}}");
      machine.awaitWaitingFor("none is allocatable");
      machine.kubelet().patchStatus("{\"allocatable\":{\"nvidia.com/gpu\":\"1\"}}");
      machine.awaitWaitingFor("only 1 of 2 allocatable");
      machine.kubelet().patchStatus("{\"allocatable\":{\"nvidia.com/gpu\":\"1k\"}}");
      machine.awaitReleased();
    }
  }

  @Test
  void aCsiDriverGateNeedsItsEntryInTheCsiNode() {
    String csiNode =
        "{apiVersion: storage.k8s.io/v1, kind: CSINode, metadata: {name: gate-csi}, spec: {drivers: [{name: %s, nodeID: n1}]}}";
    try (TestMachine machine = gated("gate-csi", "csiDriver: ebs.csi.aws.com")) {
      plane.apply("---\n" + csiNode.formatted("efs.csi.aws.com"));
      machine.awaitWaitingFor("not in this node's CSINode");
      plane.apply("---\n" + csiNode.formatted("ebs.csi.aws.com"));
      machine.awaitReleased();
    }
  }

  @Test
  void aConditionGateNeedsTheConditionToExistEvenWhenItWantsFalse() {
    String condition =
        "{\"conditions\":[{\"type\":\"NetworkUnavailable\",\"status\":\"%s\",\"reason\":\"NoRoute\"}]}";
    try (TestMachine machine =
        gated("gate-condition", "condition: {type: NetworkUnavailable, status: 'False'}")) {
      machine.awaitWaitingFor("has no such condition");
      machine.kubelet().patchStatus(condition.formatted("True"));
      machine.awaitWaitingFor("it is True: NoRoute");
      machine.kubelet().patchStatus(condition.formatted("False"));
      machine.awaitReleased();
    }
  }

  @Test
  void aTaintGoneGateWaitsForTheTaintsOwner() {
    try (TestMachine machine = gated("gate-taint", "taintGone: node.kubernetes.io/not-ready")) {
      machine.awaitWaitingFor("the taint is still there");
      machine.kubelet().clearNotReadyTaint();
      machine.awaitReleased();
    }
  }

  @Test
  void aFileGateWaitsForTheFile() {
    try (TestMachine machine = gated("gate-file", "file: /run/warmup.done")) {
      machine.awaitWaitingFor("file /run/warmup.done: it does not exist");
      machine.root().write("run/warmup.done", "");
      machine.awaitReleased();
    }
  }

  @Test
  void anExecGateWaitsForStatusZeroAndCanShowItsLastLineWithoutCredentials() {
    try (Scratch scratch = new Scratch();
        TestMachine machine =
            gated(
                "gate-exec",
                "exec: [sh, -c, 'echo driver not loaded, token=hunter2 >&2; test -e \"$0\"', '%s'], showOutput: true"
                    .formatted(scratch.resolve("a b;c")))) {
      machine.awaitWaitingFor("exec sh: it exited with status 1: driver not loaded, token=***");
      scratch.write("a b;c", "");
      machine.awaitReleased();
      assertThat(machine.log()).contains("driver not loaded").doesNotContain("hunter2");
    }
  }

  @Test
  void anHttpGateWaitsForA2xx() throws IOException {
    int port = ControlPlane.freePort();
    AtomicInteger status = new AtomicInteger(503);
    HttpServer server = HttpServer.create();
    server.createContext(
        "/healthz",
        exchange -> {
          exchange.sendResponseHeaders(status.get(), -1);
          exchange.close();
        });
    try (TestMachine machine =
        gated("gate-http", "http: 'http://127.0.0.1:" + port + "/healthz?key=hunter2'")) {
      machine.awaitWaitingFor("cannot connect");
      server.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), port), 0);
      server.start();
      machine.awaitWaitingFor("it answered 503");
      status.set(204);
      machine.awaitReleased();
      assertThat(machine.log()).contains("it answered 503").doesNotContain("hunter2");
    } finally {
      server.stop(0);
    }
  }

  @Test
  void anHttpsGateTrustsWhatTheMachineTrusts() throws IOException, GeneralSecurityException {
    Pki pki = new Pki();
    HttpsServer server =
        HttpsServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.setHttpsConfigurator(new HttpsConfigurator(pki.tls(pki.server(List.of("127.0.0.1")))));
    server.createContext(
        "/",
        exchange -> {
          exchange.sendResponseHeaders(204, -1);
          exchange.close();
        });
    server.start();
    String spec =
        "startup: {gates: [{http: 'https://127.0.0.1:" + server.getAddress().getPort() + "/'}]}";
    try (TestMachine machine =
        new TestMachine(plane, "gate-https", spec).publish().register().reportReady()) {
      String others =
          "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n"
              + plane.pki().authority().certificatePem();
      Map<String, String> environment =
          Map.of("SSL_CERT_FILE", machine.root().resolve("bundle").toString());
      machine.root().write("bundle", others);
      try (Daemon agent = machine.startAgentProcess(environment)) {
        machine.awaitWaitingFor("this machine does not trust its certificate");
        assertThat(agent.log()).contains("signature check failed");
      }
      machine.root().write("bundle", others + pki.authority().certificatePem());
      machine.startAgentProcess(environment);
      machine.awaitReleased();
    } finally {
      server.stop(0);
    }
  }

  @Test
  void aBreakStartsStableForAgain() {
    try (TestMachine machine = gated("gate-stable", "resource: example.com/card, stableFor: 15s")) {
      machine.kubelet().patchStatus("{\"allocatable\":{\"example.com/card\":\"1\"}}");
      machine.awaitWaitingFor("must stay so for 15s");
      Wait.throughout(Duration.ofSeconds(3)).until(() -> machine.taints().contains(STARTUP));
      Instant broken = Instant.now();
      machine.kubelet().patchStatus("{\"allocatable\":{\"example.com/card\":\"0\"}}");
      machine.kubelet().patchStatus("{\"allocatable\":{\"example.com/card\":\"1\"}}");
      machine.awaitReleased();
      assertThat(Duration.between(broken, Instant.now()))
          .isGreaterThanOrEqualTo(Duration.ofSeconds(15));
    }
  }

  @Test
  void aCheckThatPassesOnceAndThenHangsIsNotStable() {
    try (Scratch scratch = new Scratch();
        TestMachine machine =
            gated(
                "gate-once",
                "exec: [sh, -c, 'mkdir $0 || sleep 600', '%s'], stableFor: 2s, checkTimeout: 6s"
                    .formatted(scratch.resolve("once")))) {
      machine.awaitWaitingFor("did not end within 6s");
    }
  }

  @Test
  void aHungCommandIsKilledWithItsChildrenAndHoldsUpNoOtherGate() throws IOException {
    try (Scratch scratch = new Scratch()) {
      Path pids = scratch.resolve("pids");
      String hang =
          "exec: [sh, -c, '(sleep 600 & echo $! >> $0); sleep 600 & echo $! >> $0; wait', '%s']"
              .formatted(pids);
      try (TestMachine machine =
          gated("gate-hung", hang + ", checkTimeout: 2s}, {file: /run/other")) {
        machine.root().write("run/other", "");
        machine.awaitLog("gate file /run/other passed");
        machine.awaitWaitingFor("did not end within 2s and was killed");

        List<String> children = Files.readAllLines(pids).subList(0, 2);
        Wait.until(() -> children.stream().noneMatch(GatesTest::isRunning), children::toString);
        assertThat(Documents.json(machine.status("-o", "json").ok()).required("released"))
            .isEqualTo(BooleanNode.FALSE);
      }
    }
  }

  @Test
  void whatACheckLeavesBehindIsKilledWhateverItsEnvironment() throws IOException {
    try (Scratch scratch = new Scratch();
        TestMachine machine =
            gated(
                "gate-litter",
                "exec: [sh, -c, 'env -i sleep 600 & echo $! >> $0; false', '%s']"
                    .formatted(scratch.write("pids", "")))) {
      Wait.until(() -> scratch.read("pids").lines().count() >= 3, machine::log);
      List<String> children = Files.readAllLines(scratch.resolve("pids"));
      Wait.until(() -> children.stream().noneMatch(GatesTest::isRunning), children::toString);
    }
  }

  @Test
  void aGateWhoseOutputKeepsChangingMakesFewEventsAndTheLastReportIsWritten() {
    try (Scratch scratch = new Scratch();
        TestMachine machine =
            new TestMachine(
                    plane,
                    "gate-chatty",
                    "startup: {gates: [{exec: [sh, -c, 'echo >> $0; wc -l < $0 | tr 0-9 a-j; test $(wc -l < $0) -gt 25', '%s'], showOutput: true}]}"
                        .formatted(scratch.resolve("count")))
                .publish()
                .register()
                .reportReady()) {
      assertThat(machine.startAgent("--once").awaitExit()).isZero();

      assertThat(TestMachine.condition(machine.node()).orElseThrow().getStatus()).isEqualTo("True");
      List<AuditLog.Request> requests = AuditLog.of(plane, machine.name());
      assertThat(requests)
          .filteredOn(request -> request.uri().contains("/status"))
          .hasSizeGreaterThan(8);
      assertThat(requests)
          .filteredOn(request -> request.resource().equals("events"))
          .hasSizeBetween(2, 5);
    }
  }

  private static boolean isRunning(String pid) {
    // A zombie, which lingers where process 1 reaps nothing, has no command.
    return ProcessHandle.of(Long.parseLong(pid))
        .flatMap(process -> process.info().command())
        .isPresent();
  }

  private TestMachine gated(String name, String gate) {
    TestMachine machine =
        new TestMachine(plane, name, "startup: {gates: [{" + gate + "}]}")
            .publish()
            .register()
            .reportReady();
    machine.startAgent();
    return machine;
  }
}
