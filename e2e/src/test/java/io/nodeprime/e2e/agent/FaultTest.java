package io.nodeprime.e2e.agent;

import static io.nodeprime.e2e.agent.ReleaseTest.GPU;
import static io.nodeprime.e2e.agent.ReleaseTest.GPU_TAINT;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Taint;
import io.nodeprime.e2e.harness.AgentThread;
import io.nodeprime.e2e.harness.ControlPlane;
import io.nodeprime.e2e.harness.Daemon;
import io.nodeprime.e2e.harness.FaultProxy;
import io.nodeprime.e2e.harness.FaultProxy.Fault;
import io.nodeprime.e2e.harness.NodeHistory;
import io.nodeprime.e2e.harness.Patches;
import io.nodeprime.e2e.harness.SideBySide;
import io.nodeprime.e2e.harness.TestMachine;
import io.nodeprime.e2e.harness.Wait;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

/** One fault at a time. {@link FaultRunTest} mixes them. */
@SideBySide
class FaultTest {
  private final ControlPlane plane = ControlPlane.shared();

  @Test
  void killNineBeforeAndAfterEveryWriteStillEndsWithTheRightNode() {
    try (FaultProxy proxy = new FaultProxy(plane);
        TestMachine machine = behind(proxy, "killed").reportReady();
        NodeHistory history = new NodeHistory(plane, "killed")) {
      int kills = 0;
      while (true) {
        CompletableFuture<Daemon> agent = new CompletableFuture<>();
        Runnable kill = () -> agent.join().close();
        Fault fault = kills % 2 == 0 ? new Fault.LoseRequest(kill) : new Fault.LoseAnswer(kill);
        proxy.inject(request -> request.isNodeWrite() ? fault : new Fault.None());
        agent.complete(machine.startAgentProcess(Map.of(), "--once"));
        if (agent.join().awaitExit() == 0) {
          break;
        }
        assertThat(++kills).as(machine.log()).isLessThan(40);
      }

      assertThat(kills).as("two for each of the five writes").isGreaterThanOrEqualTo(10);
      Node held = history.lastHeld();
      assertThat(held.getMetadata().getLabels()).containsKey("node-role.kubernetes.io/gpu");
      assertThat(held.getMetadata().getAnnotations()).containsKey("example.com/owner");
      assertThat(TestMachine.taints(machine.awaitReleased())).contains(GPU_TAINT);
    }
  }

  @Test
  void aTaintWrittenBetweenTheAgentsReadAndItsWriteIsKept() {
    try (FaultProxy proxy = new FaultProxy(plane);
        TestMachine machine = behind(proxy, "raced").reportReady()) {
      AtomicBoolean raced = new AtomicBoolean();
      proxy.inject(
          request -> {
            if (request.body().contains("\"taints\"") && !raced.getAndSet(true)) {
              Patches.editTaints(
                  plane.admin(),
                  "raced",
                  taints ->
                      taints.add(new Taint("NoExecute", "rival", "2020-01-01T00:00:00Z", "1")));
            }
            return new Fault.None();
          });
      // With this credential no policy stands behind the agent's own guard.
      machine.startAgent(
          "--taint-kubeconfig",
          machine
              .root()
              .write(
                  "admin.conf",
                  plane.kubeconfig(proxy.url(), plane.pki().client("root", "system:masters"))));

      assertThat(machine.awaitReleased().getSpec().getTaints())
          .contains(new Taint("NoExecute", "rival", "2020-01-01T00:00:00Z", "1"));
    }
  }

  @Test
  void retryAfterIsHonoured() {
    try (FaultProxy proxy = new FaultProxy(plane);
        TestMachine machine = behind(proxy, "throttled").reportReady()) {
      List<Long> writes = new CopyOnWriteArrayList<>();
      proxy.inject(
          request ->
              request.isNodeWrite() && writes.add(System.nanoTime()) && writes.size() == 1
                  ? new Fault.Answer(429, 3)
                  : new Fault.None());

      assertThat(machine.startAgent("--once").awaitExit()).isZero();
      assertThat(Duration.ofNanos(writes.get(1) - writes.get(0)))
          .isGreaterThanOrEqualTo(Duration.ofSeconds(3));
    }
  }

  @Test
  void oneErrorAfterTheDeadlineDoesNotEndARunThatIsReleasing() {
    try (FaultProxy proxy = new FaultProxy(plane);
        TestMachine machine = behind(proxy, "late-error")) {
      machine.writeClass(
          GPU + "startup: {timeout: 1s, onTimeout: Release, followPublished: false}");
      AtomicBoolean failed = new AtomicBoolean();
      proxy.inject(
          request ->
              request.body().contains("\"taints\"") && !failed.getAndSet(true)
                  ? new Fault.Answer(429, 1)
                  : new Fault.None());

      assertThat(machine.startAgent("--once").awaitExit()).isZero();
      assertThat(failed).isTrue();
    }
  }

  @Test
  void aClassThatBecomesReadableWithTheGrantIsAppliedBeforeRelease() {
    try (FaultProxy proxy = new FaultProxy(plane);
        TestMachine machine = behind(proxy, "late-class").reportReady();
        NodeHistory history = new NodeHistory(plane, "late-class")) {
      TestMachine.publish(
          plane,
          TestMachine.classYaml(
              "late-class", GPU.replace("team: ml", "team: ml, extra: published")));
      AtomicBoolean refused = new AtomicBoolean();
      proxy.inject(
          request ->
              request.line().contains("configmaps") && !refused.getAndSet(true)
                  ? new Fault.Answer(403, 60)
                  : new Fault.None());

      assertThat(machine.startAgent("--once").awaitExit()).isZero();
      assertThat(history.lastHeld().getMetadata().getLabels()).containsKey("extra");
    }
  }

  @Test
  void aWriteThatNeverSticksHoldsTheNodeAndIsNamed() {
    try (FaultProxy proxy = new FaultProxy(plane);
        TestMachine machine = behind(proxy, "undone")) {
      machine.writeClass(GPU + "startup: {timeout: 1s, gates: [{condition: Ready, timeout: 1h}]}");
      AgentThread agent = machine.startAgent("--once");
      Wait.until(
          () -> {
            Patches.strategic(
                plane.admin(),
                "/api/v1/nodes/undone",
                "{\"metadata\": {\"annotations\": {\"example.com/owner\": null}}}");
            return !agent.isRunning();
          },
          machine::log);

      assertThat(agent.awaitExit()).isEqualTo(3);
      assertThat(machine.log()).contains("each write is undone");
    }
  }

  @Test
  void aServerThatKeepsFailingWritesIsTriedLessAndLessOftenAndLoggedOnce() {
    try (FaultProxy proxy = new FaultProxy(plane);
        TestMachine machine = behind(proxy, "failing").reportReady()) {
      List<Long> writes = new CopyOnWriteArrayList<>();
      proxy.inject(
          request ->
              request.isNodeWrite() && writes.add(System.nanoTime()) && writes.size() <= 5
                  ? new Fault.Answer(503, 0)
                  : new Fault.None());

      assertThat(machine.startAgent("--once").awaitExit()).isZero();
      assertThat(Duration.ofNanos(writes.get(5) - writes.get(4)))
          .isGreaterThanOrEqualTo(Duration.ofMillis(1600));
      assertThat(machine.log()).containsOnlyOnce("the API server answered 503");
    }
  }

  @Test
  void behindAProxyThatRefusesWebSocketsTheAgentPollsAndSaysSo() {
    try (FaultProxy proxy = new FaultProxy(plane);
        TestMachine machine = behind(proxy, "polling")) {
      proxy.inject(request -> request.isWatch() ? new Fault.Answer(502, 0) : new Fault.None());
      machine.startAgent();

      machine.awaitLog("cannot watch the Node, so it is polled");
      machine.reportReady().awaitReleased();
    }
  }

  @Test
  void eachSilentWatchIsNoticedWithinThirtySeconds() {
    try (FaultProxy proxy = new FaultProxy(plane);
        TestMachine machine = behind(proxy, "frozen")) {
      machine.startAgent();
      machine.await(
          node -> node.getMetadata().getLabels().containsKey("node-role.kubernetes.io/gpu"));
      Wait.until(
          () ->
              plane
                  .kubectl("", "describe", "node", "frozen")
                  .ok()
                  .matches("(?s).*Normal +Waiting.*"),
          machine::log);
      Set<Boolean> relisted = ConcurrentHashMap.newKeySet();
      proxy.inject(
          request -> {
            if (request.isWatch()) {
              relisted.add(request.line().contains("/nodes"));
            }
            return new Fault.None();
          });
      proxy.freezeAll();
      machine.reportReady();

      Wait.patiently().atMost(Duration.ofSeconds(30)).until(() -> relisted.size() == 2);
      machine.awaitReleased();
    }
  }

  private TestMachine behind(FaultProxy proxy, String name) {
    TestMachine machine = new TestMachine(plane, name, GPU).publish().register();
    machine.connectTo(proxy.url());
    return machine;
  }
}
