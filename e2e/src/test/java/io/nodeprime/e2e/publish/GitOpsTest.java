package io.nodeprime.e2e.publish;

import static org.assertj.core.api.Assertions.assertThat;

import io.nodeprime.e2e.harness.ControlPlane;
import io.nodeprime.e2e.harness.Fleet;
import io.nodeprime.e2e.harness.Nodeprime;
import io.nodeprime.e2e.harness.Outcome;
import io.nodeprime.e2e.harness.Scratch;
import io.nodeprime.e2e.harness.TestMachine;
import io.nodeprime.e2e.harness.Tools;
import io.nodeprime.e2e.harness.Wait;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** examples/gitops, used as docs/changing.md says, in a repository of its own. */
class GitOpsTest {
  private static final String GPU_TAINT = "nvidia.com/gpu=present:NoSchedule";

  private final Scratch scratch = new Scratch();

  @BeforeEach
  void copyTheExample() {
    String program =
        Nodeprime.command().stream().map(word -> "'" + word + "'").collect(Collectors.joining(" "));
    assertThat(
            scratch
                .write("bin/nodeprime", "#!/bin/sh\nexec " + program + " \"$@\"\n")
                .toFile()
                .setExecutable(true))
        .isTrue();
    Outcome.of(
            List.of("cp", "-r", Tools.CHECKOUT.resolve("examples/gitops"), scratch.resolve("repo")))
        .ok();
    sh("git init -q && git add . && git -c user.name=test -c user.email=test@example.com commit -qm live")
        .ok();
  }

  @AfterEach
  void close() {
    scratch.close();
  }

  @Test
  void theCheckPassesAsShippedAndCatchesEachKindOfMistake() {
    sh("./check HEAD").ok();

    assertFails("sed -i 's/team: ml/tema: ml/' classes/gpu.yaml", "inference");
    assertFails(
        "sed -i 's/team: data/team: data, kubernetes.io\\/hostname: a/' classes/batch.yaml",
        "warning");
    assertFails("sed -i 's/production/staging/' classes/company.yaml", "run ./generate");
  }

  @Test
  void theCheckFailsOnAGateThatNamesNoDaemonSet() {
    String addGate = "echo '      - daemonSet: kube-system/%s' >>classes/gpu.yaml && ./generate";
    String dropDaemonSets =
        "sed -i '/^kind: DaemonSet/,$d' workloads/* && sed -i '$d' workloads/* && ";

    sh(addGate.formatted("device-plugin") + " && ./check HEAD").ok();
    assertFails(
        addGate.formatted("device-plugn"), "did you mean DaemonSet kube-system/device-plugin?");
    sh("git checkout -q . && " + dropDaemonSets + "./check HEAD").ok();
    assertFails(dropDaemonSets + addGate.formatted("device-plugn"), "names no DaemonSet");
  }

  @Test
  void aStagingFileThatNamesNoPoolIsAnError() {
    assertThat(sh("mkdir rollouts && cp classes/gpu.yaml rollouts/gup@10.yaml && ./generate").err())
        .contains("rollouts/gup@10.yaml stages nothing", "batch gpu");
  }

  @Test
  void noNodeCanChangeAnotherDuringTheInstallAndPruningOnePoolLeavesTheRest() {
    try (ControlPlane plane = ControlPlane.start();
        Intruder intruder = new Intruder(plane, "gpu")) {
      apply(plane);
      intruder.assertNeverGotThrough();
      Set<String> before = objects(plane);

      sh("rm classes/batch.yaml && ./generate").ok();
      apply(plane);
      Set<String> pruned = new TreeSet<>(before);
      pruned.removeAll(objects(plane));
      assertThat(pruned).hasSize(7).allMatch(name -> name.endsWith("batch"));
      for (String name : pruned) {
        plane
            .kubectl(
                "", "delete", "-n", name.startsWith("role") ? "nodeprime-brake" : "nodeprime", name)
            .ok();
      }

      try (TestMachine machine = gpuMachine(plane, "after-pruning")) {
        assertThat(TestMachine.taints(machine.awaitReleased())).contains(GPU_TAINT);
      }
    }
  }

  @Test
  void aFileUnderRolloutsHoldsAChangeAtAShareOfThePool() {
    List<TestMachine> machines = new ArrayList<>();
    try (ControlPlane plane = ControlPlane.start();
        Fleet fleet = new Fleet(plane, "gpu")) {
      apply(plane);
      for (int i = 0; i < 8; i++) {
        machines.add(gpuMachine(plane, "gpu-" + i));
      }
      machines.forEach(TestMachine::awaitReleased);
      String old = Fleet.revision(machines.get(0).node());

      sh("""
          mkdir rollouts
          nodeprime convert --merged -c classes --class gpu >rollouts/gpu@50.yaml
          sed -i 's/taints: \\[/&"new:NoSchedule", /' classes/gpu.yaml
          ./generate
          """)
          .ok();
      apply(plane);

      // The first hexadecimal digit of the SHA-256 of these names is below 8.
      List<String> half =
          machines.stream()
              .map(TestMachine::name)
              .filter(name -> sh("printf %s " + name + " | sha256sum").ok().charAt(0) < '8')
              .toList();
      assertThat(half).hasSizeBetween(1, 7);
      Wait.throughout(Duration.ofSeconds(1))
          .until(() -> fleet.having("new=:NoSchedule"), half::equals);
      assertThat(fleet.revisions()).hasSize(2).contains(old);

      sh("rm rollouts/gpu@50.yaml && ./generate").ok();
      apply(plane);
      Wait.patiently().until(() -> fleet.having("new=:NoSchedule").size() == 8);
      assertThat(fleet.versions()).allMatch(node -> TestMachine.taints(node).contains(GPU_TAINT));
    } finally {
      machines.forEach(TestMachine::close);
    }
  }

  private TestMachine gpuMachine(ControlPlane plane, String name) {
    TestMachine machine = new TestMachine(plane, name);
    machine
        .root()
        .write(
            TestMachine.CLASS_FILE,
            scratch.read("repo/classes/company.yaml")
                + "---\n"
                + scratch.read("repo/classes/gpu.yaml"));
    machine
        .register()
        .reportReady()
        .kubelet()
        .patchStatus("{\"allocatable\": {\"nvidia.com/gpu\": \"1\"}}");
    machine.startAgent();
    return machine;
  }

  private void apply(ControlPlane plane) {
    sh("""
        export KUBECONFIG='%s' KUBECACHEDIR=$PWD/../cache
        kubectl apply -k cluster/policies && sleep 2 && kubectl apply -k cluster/grants
        """
            .formatted(plane.adminKubeconfig()))
        .ok();
  }

  /** What the repository holds now. */
  private Set<String> objects(ControlPlane plane) {
    Set<String> names = new TreeSet<>();
    for (String part : List.of("policies", "grants")) {
      plane
          .kubectl(
              "", "get", "-o", "name", "-k", scratch.resolve("repo/cluster/" + part).toString())
          .ok()
          .lines()
          .forEach(names::add);
    }
    return names;
  }

  private void assertFails(String edit, String words) {
    Outcome check = sh("git checkout -q . && " + edit + " && ./check HEAD");
    assertThat(check.status()).isNotZero();
    assertThat(check.out() + check.err()).contains(words);
  }

  private Outcome sh(String script) {
    String path =
        scratch.resolve("bin")
            + ":"
            + Tools.path("kubectl").getParent()
            + ":"
            + System.getenv("PATH");
    return Outcome.of(
        List.of("bash", "-ec", "cd '" + scratch.resolve("repo") + "'\n" + script),
        "",
        Map.of("PATH", path));
  }
}
