package io.nodeprime.e2e.agent;

import io.nodeprime.e2e.harness.ControlPlane;
import io.nodeprime.e2e.harness.FaultProxy;
import io.nodeprime.e2e.harness.FaultProxy.Fault;
import io.nodeprime.e2e.harness.SideBySide;
import io.nodeprime.e2e.harness.TestMachine;
import io.nodeprime.e2e.harness.Tools;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The draDriver gate on real ResourceSlices. */
@SideBySide
class DraGateTest {
  private static final String SPEC =
      "startup: {gates: [{draDriver: {name: gpu.example.com, atLeast: 3}}]}";

  private final ControlPlane plane = ControlPlane.shared();

  @Test
  @Tag("dra")
  void itCountsThisNodesDevicesOfThisDriverInTheNewestGeneration() {
    try (TestMachine machine =
            new TestMachine(plane, "dra", SPEC).publish().register().reportReady();
        TestMachine neighbour = new TestMachine(plane, "dra-neighbour", SPEC).register()) {
      putSlice(plane, neighbour, "a", "gpu.example.com", 1, 8);
      putSlice(plane, machine, "nic", "nic.example.com", 1, 8);
      machine.startAgent();
      machine.awaitWaitingFor("draDriver gpu.example.com: it has no ResourceSlice");
      putSlice(plane, machine, "old", "gpu.example.com", 1, 2);
      machine.awaitWaitingFor("only 2 of 3 devices");
      putSlice(plane, machine, "new", "gpu.example.com", 2, 1);
      machine.awaitWaitingFor("only 1 of 3 devices");
      putSlice(plane, machine, "first", "gpu.example.com", 3, 8, 2);
      machine.awaitWaitingFor("only 0 of 3 devices are usable; the pool dra has 1 of its 2 slices");
      putSlice(plane, machine, "second", "gpu.example.com", 3, 1, 2);
      machine.awaitReleased();
    }
  }

  @Test
  @Tag("dra")
  void itUsesTheBetaApiWhereThatIsAllThereIs() {
    try (ControlPlane beta = ControlPlane.start("--runtime-config=resource.k8s.io/v1beta1=true");
        FaultProxy proxy = new FaultProxy(beta);
        TestMachine machine =
            new TestMachine(beta, "dra-beta", SPEC).publish().register().reportReady()) {
      proxy.inject(
          request ->
              request.line().contains("resource.k8s.io/v1/")
                  ? new Fault.Answer(404, 0)
                  : new Fault.None());
      machine.connectTo(proxy.url());
      machine.startAgent();
      machine.awaitWaitingFor("it has no ResourceSlice");
      putSlice(beta, machine, "a", "gpu.example.com", 1, 3);
      machine.awaitReleased();
    }
  }

  @Test
  void aClusterWithoutResourceSlicesIsNamedAsTheCause() {
    try (FaultProxy proxy = new FaultProxy(plane);
        TestMachine machine =
            new TestMachine(plane, "dra-none", SPEC).publish().register().reportReady()) {
      if (Tools.kubernetesMinor() >= 34) {
        proxy.inject(
            request ->
                request.line().contains("resource.k8s.io")
                    ? new Fault.Answer(404, 0)
                    : new Fault.None());
      }
      machine.connectTo(proxy.url());
      machine.startAgent();
      machine.awaitWaitingFor("the cluster serves no ResourceSlices");
    }
  }

  /** Creates or replaces a slice of the node's one pool of this driver. */
  static void putSlice(
      ControlPlane plane,
      TestMachine machine,
      String name,
      String driver,
      int generation,
      int devices) {
    putSlice(plane, machine, name, driver, generation, devices, 1);
  }

  private static void putSlice(
      ControlPlane plane,
      TestMachine machine,
      String name,
      String driver,
      int generation,
      int devices,
      int slicesInPool) {
    String fullName = machine.name() + "-" + name;
    String slice =
        """
        apiVersion: resource.k8s.io/v1
        kind: ResourceSlice
        metadata: {name: %s}
        spec:
          nodeName: %s
          driver: %s
          pool: {name: %s, generation: %d, resourceSliceCount: %d}
          devices: [%s]
        """
            .formatted(
                fullName,
                machine.name(),
                driver,
                machine.name(),
                generation,
                slicesInPool,
                IntStream.range(0, devices)
                    .mapToObj(
                        i -> "{name: %s-%d, attributes: {model: {string: x}}}".formatted(name, i))
                    .collect(Collectors.joining(", ")));
    plane.apply(slice);
  }
}
