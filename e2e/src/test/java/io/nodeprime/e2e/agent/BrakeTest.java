package io.nodeprime.e2e.agent;

import static io.nodeprime.e2e.harness.TestMachine.UNHEALTHY;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.client.Watch;
import io.fabric8.kubernetes.client.Watcher;
import io.fabric8.kubernetes.client.WatcherException;
import io.nodeprime.e2e.harness.AuditLog;
import io.nodeprime.e2e.harness.ControlPlane;
import io.nodeprime.e2e.harness.Documents;
import io.nodeprime.e2e.harness.Fleet;
import io.nodeprime.e2e.harness.Patches;
import io.nodeprime.e2e.harness.SideBySide;
import io.nodeprime.e2e.harness.TestMachine;
import io.nodeprime.e2e.harness.Wait;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/**
 * {@code maxUnhealthy}, with the real garbage collector. BrakeGuardTest has what a node may not do
 * to it.
 */
@SideBySide
class BrakeTest {
  private static final String TAINTING =
      "startup: {gates: [{file: /run/ok, afterRelease: Taint, failFor: 1s}]}\n";
  private static final String HEALTHY = "NodeprimeHealthy";
  private static ControlPlane plane;

  @BeforeAll
  static void start() {
    plane = ControlPlane.start();
    plane.startControllerManager("garbage-collector-controller");
  }

  @AfterAll
  static void stop() {
    plane.close();
  }

  @Test
  void ofFiftyFailingNodesNeverMoreThanFiveAreTaintedWhileAgentsAreKilledAndNodesDeleted() {
    Random random = new Random(24);
    try (Fleet fleet = new Fleet(plane, "fifty");
        TaintCount count = new TaintCount("fifty")) {
      List<TestMachine> alive = new ArrayList<>(released(fleet, "fifty", 50, TAINTING));
      alive.forEach(machine -> machine.root().delete("run/ok"));
      Wait.until(
          () -> {
            restart(alive.get(random.nextInt(alive.size())));
            return count.now().size() == 5;
          },
          count::toString);

      for (int round = 0; round < 3; round++) {
        List<TestMachine> tainted =
            alive.stream().filter(machine -> count.now().contains(machine.name())).toList();
        TestMachine deleted = tainted.get(0);
        TestMachine mended = tainted.get(1);
        deleted.stopAgent();
        alive.remove(deleted);
        plane.admin().nodes().withName(deleted.name()).delete();
        mended.root().write("run/ok", "");
        restart(tainted.get(2));
        Wait.patiently()
            .pollInterval(Duration.ofMillis(200))
            .until(
                () -> {
                  restart(alive.get(random.nextInt(alive.size())));
                  Set<String> now = count.now();
                  return now.size() == 5
                      && !now.contains(deleted.name())
                      && !now.contains(mended.name());
                });
      }

      Wait.until(() -> saying(fleet, HEALTHY, "maxUnhealthy is 5") == 50 - 5 - 6, count::toString);
      assertThat(holders("fifty")).isEqualTo(count.now());
      assertThat(count.most).hasValue(5);
      TestMachine waiting =
          alive.stream()
              .filter(
                  machine ->
                      !count.now().contains(machine.name())
                          && !Files.exists(machine.root().resolve("run/ok")))
              .findFirst()
              .orElseThrow();
      Wait.until(
          () ->
              waiting
                  .root()
                  .read("var/lib/nodeprime/metrics/nodeprime.prom")
                  .contains("nodeprime_braked{class=\"fifty\"} 1"),
          waiting::log);
      // Its agent may just have been restarted, and the metrics be those of the one before.
      Wait.until(
          () ->
              Documents.json(waiting.status("-o", "json").out())
                  .at("/withheld/by")
                  .asText()
                  .equals("brake"),
          waiting::log);
    }
  }

  @Test
  void aRestartedAgentMendsWhatAKilledOneLeftAndOnceHealthyMakesNoRequest() throws IOException {
    try (Fleet fleet = new Fleet(plane, "killed")) {
      TestMachine machine = released(fleet, "killed", 1, TAINTING).get(0);
      machine.root().delete("run/ok");
      machine.await(BrakeTest::isTainted);

      machine.stopAgent();
      plane.admin().resourceList(places("killed")).delete();
      machine.startAgent();
      Wait.until(() -> holders("killed").contains(machine.name()), machine::log);
      assertThat(machine.taints()).contains(UNHEALTHY);

      machine.stopAgent();
      Patches.editTaints(
          plane.admin(),
          machine.name(),
          taints -> taints.removeIf(taint -> taint.getKey().equals("nodeprime.io/unhealthy")));
      machine
          .kubelet()
          .patchStatus("{\"conditions\":[{\"type\":\"NodeprimeHealthy\",\"status\":\"True\"}]}");
      machine.root().write("run/ok", "");
      long pid = machine.startAgentProcess(Map.of()).process().pid();
      Wait.until(() -> places("killed").isEmpty(), machine::log);
      machine.root().delete("run/ok");
      machine.await(BrakeTest::isTainted);
      assertThat(watchers(pid)).as("the Node, the class, its waivers and its places").isEqualTo(4);
      machine.root().write("run/ok", "");
      Wait.until(() -> places("killed").isEmpty() && watchers(pid) == 2, machine::log);

      AtomicInteger requests = new AtomicInteger();
      Wait.throughout(Duration.ofSeconds(4))
          .atMost(Duration.ofSeconds(20))
          .until(
              () -> {
                int now = AuditLog.of(plane, machine.name()).size();
                return requests.getAndSet(now) == now;
              });
      assertThat(watchers(pid)).isEqualTo(2);
    }
  }

  @Test
  void aLowerPublishedLimitTakesTaintsOff() {
    try (Fleet fleet = new Fleet(plane, "lowered")) {
      released(fleet, "lowered", 3, TAINTING).forEach(machine -> machine.root().delete("run/ok"));
      Wait.until(() -> fleet.having(UNHEALTHY).size() == 3, () -> fleet.nodes().toString());

      for (int limit : List.of(1, 0)) {
        TestMachine.publish(
            plane, TestMachine.classYaml("lowered", TAINTING + "maxUnhealthy: " + limit));
        Wait.until(
            () ->
                fleet.having(UNHEALTHY).size() == limit
                    && places("lowered").size() == limit
                    && saying(fleet, HEALTHY, "maxUnhealthy is " + limit) == 3 - limit,
            () -> places("lowered").toString());
      }
    }
  }

  @Test
  void onHeldFiresTwiceInAnHourAlthoughTheNodesAreDeleted() {
    String spec =
        "maxUnhealthy: 2\nstartup: {timeout: 1s, onHeld: {condition: Works}, gates: [{file: /run/ok}]}";
    try (Fleet fleet = new Fleet(plane, "replaced")) {
      TestMachine.publish(plane, TestMachine.classYaml("replaced", spec));
      for (int i = 0; i < 6; i++) {
        fleet.register(spec).startAgent();
      }
      awaitFired(fleet, 2, 4);
      for (TestMachine machine : fleet.machines()) {
        if (TestMachine.condition(machine.node(), "Works").isPresent()) {
          machine.stopAgent();
          plane.admin().nodes().withName(machine.name()).delete();
        }
      }
      fleet.register(spec).startAgent();
      awaitFired(fleet, 2, 5);

      ConfigMap place = places("replaced").get(0);
      Instant lapse = Instant.now().plusSeconds(3).truncatedTo(ChronoUnit.SECONDS);
      place.getData().put("time", lapse.minus(Duration.ofHours(1)).toString());
      plane.admin().resource(place).update();
      awaitFired(fleet, 3, 4);
      assertThat(places("replaced"))
          .hasSize(2)
          .anyMatch(each -> Instant.parse(each.getData().get("time")).isAfter(lapse));
    }
  }

  @Test
  void withoutTheBrakeANodeOnlyReportsAndTheClassesPartBringsIt() {
    try (TestMachine machine = new TestMachine(plane, "bare", TAINTING).register().reportReady()) {
      machine.root().write("run/ok", "");
      machine.startAgent("--taint-kubeconfig", GrantTest.tainter(plane, machine));
      machine.awaitReleased();
      machine.root().delete("run/ok");

      Node node =
          machine.await(
              found ->
                  says(
                      found,
                      HEALTHY,
                      "run: nodeprime manifests -c CLASS_FILE --class bare --only brake"));
      assertThat(isTainted(node)).isFalse();
      machine.publish("--only", "classes").await(BrakeTest::isTainted);
    }
  }

  private static List<TestMachine> released(Fleet fleet, String name, int count, String spec) {
    TestMachine.publish(plane, TestMachine.classYaml(name, spec));
    for (int i = 0; i < count; i++) {
      TestMachine machine = fleet.register(spec);
      machine.root().write("run/ok", "");
      machine.startAgent();
    }
    fleet.machines().forEach(TestMachine::awaitReleased);
    return fleet.machines();
  }

  private static void restart(TestMachine machine) {
    machine.stopAgent();
    machine.startAgent();
  }

  /** Waits until so many nodes say that they may not fire, and counts all that ever did. */
  private static void awaitFired(Fleet fleet, int fired, int braked) {
    Supplier<Long> ever =
        () ->
            fleet.versions().stream()
                .filter(node -> TestMachine.condition(node, "Works").isPresent())
                .map(node -> node.getMetadata().getName())
                .distinct()
                .count();
    Wait.until(
        () ->
            ever.get() >= fired
                && saying(fleet, "NodeprimeHeld", "onHeld does not fire: maxUnhealthy is 2")
                    == braked,
        () -> fleet.nodes().toString());
    assertThat(ever.get()).isEqualTo(fired);
  }

  private static long saying(Fleet fleet, String type, String text) {
    return fleet.nodes().stream().filter(node -> says(node, type, text)).count();
  }

  private static boolean says(Node node, String type, String text) {
    return TestMachine.condition(node, type)
        .filter(found -> found.getMessage().contains(text))
        .isPresent();
  }

  private static List<ConfigMap> places(String className) {
    return plane
        .admin()
        .configMaps()
        .inNamespace("nodeprime-brake")
        .withLabel("nodeprime.io/class", className)
        .list()
        .getItems();
  }

  private static Set<String> holders(String className) {
    return places(className).stream()
        .map(place -> place.getData().get("node"))
        .collect(Collectors.toSet());
  }

  /** How many watches this agent process has, by the names of its threads. */
  private static int watchers(long pid) throws IOException {
    int count = 0;
    try (Stream<Path> threads = Files.list(Path.of("/proc/" + pid + "/task"))) {
      for (Path thread : threads.toList()) {
        try {
          count += Files.readString(thread.resolve("comm")).equals("watcher\n") ? 1 : 0;
        } catch (IOException justEnded) {
          // It is no longer a watch.
        }
      }
    }
    return count;
  }

  private static boolean isTainted(Node node) {
    return TestMachine.taints(node).contains(UNHEALTHY);
  }

  /**
   * Which Nodes of a class are tainted after each event of a watch, and the most that ever were.
   */
  private static final class TaintCount implements Watcher<Node>, AutoCloseable {
    final AtomicInteger most = new AtomicInteger();
    private final Set<String> tainted = ConcurrentHashMap.newKeySet();
    private final Watch watch;

    TaintCount(String className) {
      watch = plane.admin().nodes().withLabel("nodeprime.io/class", className).watch(this);
    }

    Set<String> now() {
      return Set.copyOf(tainted);
    }

    @Override
    public void eventReceived(Action action, Node node) {
      if (action != Action.DELETED && isTainted(node)) {
        tainted.add(node.getMetadata().getName());
      } else {
        tainted.remove(node.getMetadata().getName());
      }
      most.accumulateAndGet(tainted.size(), Math::max);
    }

    @Override
    public void onClose(WatcherException cause) {
      most.set(Integer.MAX_VALUE);
    }

    @Override
    public void close() {
      watch.close();
    }

    @Override
    public String toString() {
      return "tainted: " + tainted;
    }
  }
}
