package io.nodeprime.e2e.agent;

import static io.nodeprime.e2e.harness.TestMachine.STARTUP;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Taint;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.ResourceNotFoundException;
import io.nodeprime.e2e.harness.ControlPlane;
import io.nodeprime.e2e.harness.Daemon;
import io.nodeprime.e2e.harness.FaultProxy;
import io.nodeprime.e2e.harness.FaultProxy.Fault;
import io.nodeprime.e2e.harness.Pki.Identity;
import io.nodeprime.e2e.harness.TestMachine;
import io.nodeprime.e2e.harness.Wait;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionException;
import java.util.function.Predicate;
import org.awaitility.core.ConditionTimeoutException;

/** One node from registration to release, among faults and beside a rival that writes taints. */
final class FaultyLifecycle implements Runnable {
  static final String CLASS =
      TestMachine.classYaml(
          "faults",
          ReleaseTest.GPU + "startup: {gates: [{resource: nvidia.com/gpu}, {file: /run/warm}]}");

  /** After this many faults the proxy behaves, so that a node which is still held is stranded. */
  private static final int FAULTS = 4;

  private static final int RIVAL_TAINTS = 3;

  private final ControlPlane plane;
  private final String name;
  private final Random script;
  private final Random dice;
  private final Map<String, Integer> injected;
  private TestMachine machine;
  private FaultProxy proxy;
  private volatile Daemon agent;
  private X509Certificate valid;
  private int faults;
  private int rivalWrites;
  private boolean warm;

  FaultyLifecycle(ControlPlane plane, String name, long seed, Map<String, Integer> injected) {
    this.plane = plane;
    this.name = name;
    this.injected = injected;
    script = new Random(new SplittableRandom(seed).nextLong());
    dice = new Random(script.nextLong());
  }

  @Override
  public void run() {
    try (FaultProxy openProxy = new FaultProxy(plane);
        TestMachine openMachine = new TestMachine(plane, name)) {
      proxy = openProxy;
      machine = openMachine;
      machine.root().write(TestMachine.CLASS_FILE, CLASS);
      rotateCertificate();
      proxy.inject(this::choose);
      if (script.nextBoolean()) {
        keepAgentRunning();
      }
      persist(
          () -> plane.admin().nodes().withName(name).get() != null || machine.register() != null);
      live();
      persist(() -> plane.admin().nodes().withName(name).delete() != null);
    }
  }

  private void live() {
    List<Runnable> steps =
        new ArrayList<>(
            List.of(
                () -> {
                  machine.reportReady();
                },
                () ->
                    machine.kubelet().patchStatus("{\"allocatable\": {\"nvidia.com/gpu\": \"1\"}}"),
                () -> {
                  machine.root().write("run/warm", "");
                  warm = true;
                }));
    Collections.shuffle(steps, script);
    for (Runnable step : steps) {
      int pause = rivalWrites + script.nextInt(4);
      // Half the time the agent is given the chance to release too early.
      boolean patient = script.nextBoolean();
      contendUntil(
          node -> rivalWrites >= pause && (!patient || TestMachine.condition(node).isPresent()));
      persist(
          () -> {
            step.run();
            return true;
          });
    }
    contendUntil(
        node ->
            TestMachine.condition(node).filter(c -> c.getReason().equals("Released")).isPresent());
    persist(
        () -> {
          Node node = machine.node();
          assertThat(TestMachine.taints(node))
              .contains(ReleaseTest.GPU_TAINT)
              .doesNotContain(STARTUP);
          assertThat(node.getMetadata().getLabels()).containsKey("node-role.kubernetes.io/gpu");
          assertThat(node.getMetadata().getAnnotations())
              .containsKey("example.com/owner")
              .doesNotContainKey(DelegateUse.REQUEST);
          return true;
        });
  }

  /**
   * Restarts the agent as systemd would, and has the rival write, until the Node passes the test.
   */
  private void contendUntil(Predicate<Node> test) {
    persist(
        () -> {
          keepAgentRunning();
          Node node = machine.node();
          assertThat(warm || TestMachine.taints(node).contains(STARTUP))
              .as("held while the file is missing")
              .isTrue();
          rivalWrite(node);
          return test.test(node);
        });
  }

  /**
   * The rival keeps its last few taints, and counts its writes in a label to know which they are.
   */
  private void rivalWrite(Node node) {
    int count = Integer.parseInt(node.getMetadata().getLabels().getOrDefault("rival", "0"));
    List<Taint> taints = node.getSpec().getTaints();
    assertThat(taints)
        .as("foreign taints")
        .containsAll(rivalTaints(count))
        .anyMatch(t -> t.getKey().endsWith("/not-ready"));
    taints.removeAll(rivalTaints(count));
    taints.addAll(script.nextInt(taints.size() + 1), rivalTaints(count + 1));
    node.getMetadata().getLabels().put("rival", String.valueOf(count + 1));
    plane.admin().nodes().resource(node).update();
    rivalWrites++;
    note("rival write");
  }

  private static List<Taint> rivalTaints(int count) {
    List<Taint> taints = new ArrayList<>();
    for (int i = Math.max(0, count - RIVAL_TAINTS); i < count; i++) {
      taints.add(new Taint("NoExecute", "rival.example.com/t" + i, "2020-01-01T00:00:00Z", "v"));
    }
    return taints;
  }

  private void keepAgentRunning() {
    if (agent == null || !agent.process().isAlive()) {
      assertThat(agent == null || agent.process().exitValue() == 137)
          .as("the agent ends only when killed:%n%s", machine.log())
          .isTrue();
      agent = machine.startAgentProcess(Map.of());
    }
  }

  private synchronized Fault choose(FaultProxy.Request request) {
    if (!request.certificate().equals(valid)) {
      return new Fault.Answer(401, 0);
    }
    if (faults >= FAULTS || dice.nextInt(10) >= 3) {
      return new Fault.None();
    }
    faults++;
    int roll = dice.nextInt(12);
    if (roll < 5 && request.isNodeWrite()) {
      Runnable kill = () -> agent.close();
      return roll % 2 == 0
          ? note("kill -9 after a write", new Fault.LoseAnswer(kill))
          : note("kill -9 before a write", new Fault.LoseRequest(kill));
    } else if (roll < 5 && request.isWatch()) {
      return note("expired watch", new Fault.Expire());
    }
    return switch (roll) {
      case 0, 5 -> note("lost answer", new Fault.LoseAnswer(() -> {}));
      case 3, 6 -> note("frozen connection", new Fault.Freeze());
      case 1, 7 -> {
        rotateCertificate();
        yield note("rotated certificate", new Fault.Answer(401, 0));
      }
      case 2, 8, 9 -> note("429", new Fault.Answer(429, 1));
      default -> note("5xx", new Fault.Answer(List.of(500, 502, 503, 504).get(dice.nextInt(4)), 0));
    };
  }

  private synchronized void rotateCertificate() {
    Identity identity = plane.pki().client("system:node:" + name, "system:nodes");
    valid = identity.certificate();
    machine.root().write(TestMachine.KUBECONFIG, plane.kubeconfig(proxy.url(), identity));
  }

  /** Repeats the test's own requests through conflicts and restarts of the API server. */
  private void persist(Callable<Boolean> attempt) {
    try {
      Wait.patiently()
          .atMost(Duration.ofMinutes(5))
          .pollInterval(Duration.ofMillis(400))
          .ignoreExceptionsMatching(
              e ->
                  e instanceof KubernetesClientException
                      || e instanceof ResourceNotFoundException
                      || e instanceof CompletionException)
          .until(attempt);
    } catch (ConditionTimeoutException stranded) {
      throw new AssertionError("stranded:\n" + machine.log(), stranded);
    }
  }

  private Fault note(String kind, Fault fault) {
    note(kind);
    return fault;
  }

  private void note(String kind) {
    injected.merge(kind, 1, Integer::sum);
  }
}
