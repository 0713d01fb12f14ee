package io.nodeprime.e2e.bench;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.Quantity;
import io.nodeprime.e2e.bench.Sightings.Sighting;
import io.nodeprime.e2e.harness.AuditLog;
import io.nodeprime.e2e.harness.ControlPlane;
import io.nodeprime.e2e.harness.Patches;
import io.nodeprime.e2e.harness.SteppedClock;
import io.nodeprime.e2e.harness.TestMachine;
import io.nodeprime.e2e.harness.Wait;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;

/**
 * A burst of nodes under the real scheduler. It counts the pods that land where or when they must
 * not. It gives no waits, which would only measure how the agents queue for the same cores.
 */
final class Race {
  static final int NODES_A_SECOND = 8;
  static final Duration READY_AFTER = Duration.ofSeconds(2);
  static final Duration GPU_AFTER = Duration.ofSeconds(10);

  /** How long a process that crashes is away: the default lease of Kubernetes' leader election. */
  static final Duration OUTAGE = Duration.ofSeconds(15);

  /** Each node brings one GPU pod that fills it, and every fifth also a pod that must stay off. */
  static final int NODES_AN_INTRUDER = 5;

  static final String GPU_TAINT = "nvidia.com/gpu=present:NoSchedule";

  /** How the Node gets its taints and labels, and who releases it. */
  enum Way {
    CONTROLLER("Machine controller (model)"),
    FLAGS("Kubelet flags alone"),
    READINESS("node-readiness-controller (model)"),
    NODEPRIME("nodeprime");

    private final String title;

    Way(String title) {
      this.title = title;
    }
  }

  /**
   * The outcome of one race.
   *
   * @param wrongPool pods that do not tolerate the pool's taint, and were bound to one of its nodes
   * @param tooEarly the pool's own pods that were bound before their node was finished
   * @param requests the agents'; empty for the other ways
   */
  record Result(
      Way way, int nodes, int pods, int wrongPool, int tooEarly, List<AuditLog.Request> requests) {
    String title() {
      return way.title;
    }
  }

  private final ControlPlane plane;
  private final Way way;
  private final int crashAt;
  private final List<TestMachine> machines = new ArrayList<>();
  private final Map<TestMachine, SteppedClock> agentClocks = new HashMap<>();
  private final List<String> intruders = new ArrayList<>();

  private final Predicate<Node> finished = this::isFinished;

  private final Predicate<Pod> bound = Race::isBound;

  private Race(ControlPlane plane, Way way, int crashAt) {
    this.plane = plane;
    this.way = way;
    this.crashAt = crashAt;
  }

  static Result run(Way way, int nodes) {
    // No controller manager runs to remove the not-ready taint. Until it is Ready a Node has no
    // room.
    try (ControlPlane plane =
        ControlPlane.start("--disable-admission-plugins=TaintNodesByCondition")) {
      plane.startScheduler();
      Race race = new Race(plane, way, nodes / 4);
      try {
        return race.run(nodes);
      } finally {
        race.machines.forEach(TestMachine::close);
      }
    }
  }

  private Result run(int nodes) {
    List<String> flags = prepare(nodes);
    ExecutorService clock = Executors.newFixedThreadPool(16);
    Optional<ControllerModel> controller = startController();
    try (Sightings<Node> seenNodes = new Sightings<>(plane.admin().nodes(), List.of(finished));
        Sightings<Pod> seenPods = new Sightings<>(plane.admin().pods(), List.of(bound))) {
      List<CompletableFuture<Void>> boots = new ArrayList<>();
      for (int i = 0; i < nodes; i++) {
        boots.add(boot(i, flags, clock));
      }
      boots.forEach(CompletableFuture::join);
      return count(seenNodes, seenPods);
    } finally {
      controller.ifPresent(ControllerModel::close);
      clock.shutdownNow();
    }
  }

  private Optional<ControllerModel> startController() {
    return switch (way) {
      case CONTROLLER -> Optional.of(ControllerModel.ofMachines(plane, crashAt));
      case READINESS -> Optional.of(ControllerModel.ofReadiness(plane, Race::hasGpu, crashAt));
      case FLAGS, NODEPRIME -> Optional.empty();
    };
  }

  private Result count(Sightings<Node> seenNodes, Sightings<Pod> seenPods) {
    int tooEarly = 0;

    for (TestMachine machine : machines) {
      // Every GPU pod must land in the end, or a way could win by letting none in.
      Sighting<Pod> binding = seenPods.await("gpu-" + machine.name(), bound);
      String node = binding.object().getSpec().getNodeName();
      if (binding.revision() < seenNodes.await(node, finished).revision()) {
        tooEarly++;
      }
    }
    if (way == Way.NODEPRIME) {
      machines.forEach(TestMachine::awaitReleased);
    }
    int wrongPool =
        (int) intruders.stream().filter(pod -> seenPods.peek(pod, bound) != null).count();
    return new Result(
        way,
        machines.size(),
        machines.size() + intruders.size(),
        wrongPool,
        tooEarly,
        AuditLog.all(plane));
  }

  /** Makes the machines, starts their agents as a boot would, and returns the kubelet's flags. */
  private List<String> prepare(int nodes) {
    String yaml = TestMachine.classYaml("gpu", Subject.SPEC);
    if (way == Way.NODEPRIME) {
      TestMachine.publish(plane, yaml);
    }
    for (int i = 0; i < nodes; i++) {
      TestMachine machine = new TestMachine(plane, "node-" + i);
      machines.add(machine);
      machine.root().write(TestMachine.CLASS_FILE, yaml);
      if (way == Way.NODEPRIME) {
        startAhead(machine);
      }
    }
    return switch (way) {
      case CONTROLLER -> List.of();
      case FLAGS -> List.of("--node-labels=team=ml", "--register-with-taints=" + GPU_TAINT);
      case READINESS ->
          List.of(
              "--node-labels=team=ml",
              "--register-with-taints=" + GPU_TAINT + "," + TestMachine.STARTUP);
      case NODEPRIME -> machines.get(0).kubeletArgs();
    };
  }

  /**
   * Until its Node registers, an agent looks for the kubelet's unit every few seconds. A thousand
   * doing so would fill the cores that they share with the control plane, so each sleeps until
   * then.
   */
  private void startAhead(TestMachine machine) {
    SteppedClock agentClock = new SteppedClock(machine);
    agentClock.holdTimers(true);
    agentClocks.put(machine, agentClock);
    machine.startAgentOf(agentClock.agent());
    Wait.patiently()
        .pollInterval(Duration.ofMillis(5))
        .until(() -> machine.log().contains("to register"));
  }

  private CompletableFuture<Void> boot(int index, List<String> flags, ExecutorService clock) {
    TestMachine machine = machines.get(index);
    List<Pod> arrivals =
        new ArrayList<>(List.of(pod("gpu-" + machine.name(), "40", "nvidia.com/gpu")));
    if (index % NODES_AN_INTRUDER == 0) {
      arrivals.add(pod("web-" + machine.name(), "10m", "example.com/unrelated"));
      intruders.add("web-" + machine.name());
    }
    String status =
        """
        {"nodeInfo": {"bootID": "%s"}, "allocatable": {"cpu": "64", "pods": "110"},
         "conditions": [{"type": "Ready", "status": "True"}]}
        """
            .formatted(machine.bootId());
    Runnable register =
        () -> {
          if (way == Way.NODEPRIME) {
            agentClocks.get(machine).holdTimers(false);
          }
          arrivals.forEach(pod -> plane.admin().pods().resource(pod).create());
          plane.admin().nodes().resource(machine.kubelet().nodeFrom(flags)).create();
        };
    CompletableFuture<Void> booted =
        CompletableFuture.runAsync(
                register, after(Duration.ofMillis(1000L * index / NODES_A_SECOND), clock))
            .thenRunAsync(() -> report(machine, status), after(READY_AFTER, clock));
    // An agent's crash comes at its worst moment, as a controller's does: just as there is work.
    boolean crashes = way == Way.NODEPRIME && index == crashAt;
    return booted.thenComposeAsync(
        unused -> {
          CompletableFuture<Void> agentRuns =
              crashes ? crash(machine) : CompletableFuture.completedFuture(null);
          report(machine, Subject.GPU_APPEARS);
          return agentRuns;
        },
        after(GPU_AFTER.minus(READY_AFTER), clock));
  }

  /**
   * The restart has a thread of its own. On full cores the kubelets' requests queue for the others,
   * and that would make the outage longer than a controller's.
   */
  private static CompletableFuture<Void> crash(TestMachine machine) {
    machine.stopAgent();
    return CompletableFuture.runAsync(
        machine::startAgent, after(OUTAGE, work -> new Thread(work).start()));
  }

  /** Flags can set neither an annotation nor a reserved label, so their ways are not held to it. */
  private boolean isFinished(Node node) {
    return TestMachine.taints(node).contains(GPU_TAINT)
        && node.getMetadata().getLabels().containsKey("team")
        && hasGpu(node)
        && (way == Way.FLAGS
            || way == Way.READINESS
            || (node.getMetadata().getLabels().containsKey("node-role.kubernetes.io/gpu")
                && node.getMetadata().getAnnotations().containsKey("example.com/owner")));
  }

  /** The GPU comes last, so a node that has it is ready for work. */
  private static boolean hasGpu(Node node) {
    return node.getStatus().getAllocatable().containsKey("nvidia.com/gpu");
  }

  private static boolean isBound(Pod pod) {
    return pod.getSpec().getNodeName() != null;
  }

  private void report(TestMachine machine, String status) {
    Patches.strategic(
        plane.admin(),
        "/api/v1/nodes/" + machine.name() + "/status",
        "{\"status\": " + status + "}");
  }

  private static Executor after(Duration delay, Executor threads) {
    return CompletableFuture.delayedExecutor(delay.toMillis(), TimeUnit.MILLISECONDS, threads);
  }

  private static Pod pod(String name, String cpu, String tolerated) {
    return new PodBuilder()
        .withNewMetadata()
        .withName(name)
        .endMetadata()
        .withNewSpec()
        .addNewToleration()
        .withKey(tolerated)
        .withOperator("Exists")
        .endToleration()
        .addNewContainer()
        .withName("main")
        .withImage("unused")
        .withNewResources()
        .withRequests(Map.of("cpu", new Quantity(cpu)))
        .endResources()
        .endContainer()
        .endSpec()
        .build();
  }
}
