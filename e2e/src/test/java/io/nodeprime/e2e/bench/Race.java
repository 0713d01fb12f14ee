package io.nodeprime.e2e.bench;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.Quantity;
import io.nodeprime.e2e.bench.Sightings.Sighting;
import io.nodeprime.e2e.harness.AuditLog;
import io.nodeprime.e2e.harness.ControlPlane;
import io.nodeprime.e2e.harness.Patches;
import io.nodeprime.e2e.harness.TestMachine;
import io.nodeprime.e2e.harness.Wait;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;

/**
 * A burst of nodes under the real scheduler, counting the pods bound to one that was not finished.
 */
final class Race {
  static final int NODES_A_SECOND = 8;
  static final Duration READY_AFTER = Duration.ofSeconds(2);
  static final Duration GPU_AFTER = Duration.ofSeconds(10);

  /** Each node brings one GPU pod that fills it, and every fifth also a pod that must stay off. */
  static final int NODES_AN_INTRUDER = 5;

  static final String GPU_TAINT = "nvidia.com/gpu=present:NoSchedule";

  /** How the Node gets its taints and labels. */
  enum Way {
    CONTROLLER("Controller after registration (a model)"),
    FLAGS("Kubelet flags alone"),
    NODEPRIME("nodeprime");

    final String title;

    Way(String title) {
      this.title = title;
    }
  }

  /** The outcome of one race. Requests are the agents', and empty for the other ways. */
  record Result(Way way, int nodes, int pods, int misplaced, List<AuditLog.Request> requests) {}

  private final ControlPlane plane;
  private final Way way;
  private final List<TestMachine> machines = new ArrayList<>();
  private final List<String> pods = new ArrayList<>();
  private final Predicate<Node> finished = this::isFinished;
  private final Predicate<Pod> bound = Race::isBound;

  private Race(ControlPlane plane, Way way) {
    this.plane = plane;
    this.way = way;
  }

  static Result run(Way way, int nodes) {
    // No controller manager runs to remove the not-ready taint. Until it is Ready a Node has no
    // room.
    try (ControlPlane plane =
        ControlPlane.start("--disable-admission-plugins=TaintNodesByCondition")) {
      plane.startScheduler();
      Race race = new Race(plane, way);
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
    try (Sightings<Node> seenNodes = new Sightings<>(plane.admin().nodes(), List.of(finished));
        Sightings<Pod> seenPods = new Sightings<>(plane.admin().pods(), List.of(bound));
        ControllerModel controller = new ControllerModel(plane, nodes)) {
      List<CompletableFuture<Void>> boots = new ArrayList<>();
      for (int i = 0; i < nodes; i++) {
        boots.add(boot(i, flags, controller, clock));
      }
      boots.forEach(CompletableFuture::join);
      machines.forEach(machine -> seenNodes.await(machine.name(), finished));
      // Had no GPU pod been bound, none could have been misplaced.
      machines.forEach(machine -> seenPods.await("gpu-" + machine.name(), bound));
      if (way == Way.NODEPRIME) {
        machines.forEach(TestMachine::awaitReleased);
      }
      int misplaced = 0;
      for (String pod : pods) {
        Sighting<Pod> binding = seenPods.peek(pod, bound);
        if (binding != null
            && binding.revision()
                < seenNodes.await(binding.object().getSpec().getNodeName(), finished).revision()) {
          misplaced++;
        }
      }
      return new Result(way, nodes, pods.size(), misplaced, AuditLog.all(plane));
    } finally {
      clock.shutdownNow();
    }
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
        machine.startAgent();
        Wait.patiently()
            .pollInterval(Duration.ofMillis(5))
            .until(() -> machine.log().contains("to register"));
      }
    }
    return switch (way) {
      case CONTROLLER -> List.of();
      case FLAGS -> List.of("--node-labels=team=ml", "--register-with-taints=" + GPU_TAINT);
      case NODEPRIME -> machines.get(0).kubeletArgs();
    };
  }

  private CompletableFuture<Void> boot(
      int index, List<String> flags, ControllerModel controller, ExecutorService clock) {
    TestMachine machine = machines.get(index);
    List<Pod> arrivals =
        new ArrayList<>(List.of(pod("gpu-" + machine.name(), "40", "nvidia.com/gpu")));
    if (index % NODES_AN_INTRUDER == 0) {
      arrivals.add(pod("web-" + machine.name(), "10m", "example.com/unrelated"));
    }
    arrivals.forEach(pod -> pods.add(pod.getMetadata().getName()));
    String ready =
        """
        {"nodeInfo": {"bootID": "%s"}, "allocatable": {"cpu": "64", "pods": "110"},
         "conditions": [{"type": "Ready", "status": "True"}]}
        """
            .formatted(machine.bootId());
    Runnable register =
        () -> {
          arrivals.forEach(pod -> plane.admin().pods().resource(pod).create());
          plane.admin().nodes().resource(machine.kubelet().nodeFrom(flags)).create();
          if (way == Way.CONTROLLER) {
            controller.enqueue(machine.name());
          }
        };
    return after(Duration.ofMillis(1000L * index / NODES_A_SECOND), register, clock)
        .thenCompose(unused -> after(READY_AFTER, () -> report(machine, ready), clock))
        .thenCompose(
            unused ->
                after(
                    GPU_AFTER.minus(READY_AFTER),
                    () -> report(machine, Subject.GPU_APPEARS),
                    clock));
  }

  /** Flags can set neither an annotation nor a reserved label, so that way is not held to them. */
  private boolean isFinished(Node node) {
    return TestMachine.taints(node).contains(GPU_TAINT)
        && node.getMetadata().getLabels().containsKey("team")
        && node.getStatus().getAllocatable().containsKey("nvidia.com/gpu")
        && (way == Way.FLAGS
            || (node.getMetadata().getLabels().containsKey("node-role.kubernetes.io/gpu")
                && node.getMetadata().getAnnotations().containsKey("example.com/owner")));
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

  private static CompletableFuture<Void> after(
      Duration delay, Runnable work, ExecutorService clock) {
    return CompletableFuture.runAsync(
        work, CompletableFuture.delayedExecutor(delay.toMillis(), TimeUnit.MILLISECONDS, clock));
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
