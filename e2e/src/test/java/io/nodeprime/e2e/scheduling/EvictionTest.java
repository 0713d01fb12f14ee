package io.nodeprime.e2e.scheduling;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.nodeprime.e2e.harness.TestMachine;
import io.nodeprime.e2e.harness.Wait;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/** Publishes a class change to a running agent, and compares the evictions with fit's forecast. */
class EvictionTest {
  private static final int PODS = 100;
  private static final int BYSTANDERS = 10;
  private static final List<Integer> SECONDS = List.of(0, 3, 6);
  private static final Duration LONGEST = Duration.ofSeconds(Collections.max(SECONDS));

  private static final Pool BEFORE = new Pool("pool", Map.of(), List.of());
  private static final Pool AFTER =
      new Pool("pool", Map.of(), List.of(Pool.taint("dedicated", "a", "NoExecute")));

  @Test
  void aPublishedNoExecuteTaintEvictsExactlyThePodsThatFitNamedAndNoSooner() {
    // Taint eviction evicts nothing unless the node lifecycle controller runs beside it.
    try (Cluster cluster = new Cluster("taint-eviction-controller,node-lifecycle-controller");
        TestMachine machine = new TestMachine(cluster.plane, "pool", "sync: Always")) {
      machine.publish().register().reportReady().startAgentProcess(Map.of());
      machine.awaitReleased();
      cluster.schedule(List.of(new Pool("other", Map.of(), List.of()).node()));
      cluster.create("default", pods());
      Map<String, String> placed = cluster.placements("default", PODS + BYSTANDERS);
      assertThat(placed.values()).containsOnly("pool", "other");
      Map<String, Duration> named = forecast(cluster);

      long start = System.nanoTime();
      TestMachine.publish(cluster.plane, Manifests.text(List.of(AFTER.machineClass())));

      Map<String, Duration> gone = new TreeMap<>();
      Wait.throughout(LONGEST)
          .untilAsserted(
              () -> {
                Set<String> missing = new TreeSet<>(placed.keySet());
                cluster.pods("default").forEach(pod -> missing.remove(pod.getMetadata().getName()));
                Duration now = Duration.ofNanos(System.nanoTime() - start);
                missing.forEach(name -> gone.putIfAbsent(name, now));
                assertThat(missing).as(machine.log()).isEqualTo(named.keySet());
              });
      Map<Duration, Long> tally =
          named.values().stream()
              .collect(Collectors.groupingBy(delay -> delay, TreeMap::new, Collectors.counting()));
      System.out.printf("%d pods, %d evicted: %s%n", placed.size(), named.size(), tally);
      named.forEach((name, delay) -> assertThat(gone.get(name)).isGreaterThanOrEqualTo(delay));
      assertThat(tally).hasSameSizeAs(SECONDS);
      assertThat(named).hasSizeLessThan(PODS - 10);
    }
  }

  /** Nothing in a pod says which class it is on: fit must learn that from the Nodes. */
  private static List<JsonNode> pods() {
    Dice dice = new Dice(Long.getLong("nodeprime.seed", 1));
    List<JsonNode> pods = new ArrayList<>();
    for (int i = 0; i < PODS + BYSTANDERS; i++) {
      Map<String, Object> fields =
          Map.of(
              "tolerations", dice.tolerations(AFTER, SECONDS),
              "nodeSelector", Map.of("kubernetes.io/hostname", i < PODS ? "pool" : "other"));
      pods.add(Manifests.workload("Pod", "p" + i, fields));
    }
    return pods;
  }

  private static Map<String, Duration> forecast(Cluster cluster) {
    String live = cluster.plane.kubectl("", "get", "nodes,pods", "-A", "-o", "yaml").ok();
    JsonNode report =
        Cluster.fit(
            cluster.file(List.of(AFTER.machineClass())),
            cluster.scratch.write("live.yaml", live),
            List.of("--against=" + cluster.file(List.of(BEFORE.machineClass()))));
    Map<String, Duration> named = new TreeMap<>();
    for (JsonNode finding : report.get("evicted")) {
      assertThat(finding.get("certain").asBoolean()).isTrue();
      named.put(
          finding.get("name").asText(), Duration.ofSeconds(finding.get("afterSeconds").asLong()));
    }
    return named;
  }
}
