package io.nodeprime.e2e.publish;

import static io.nodeprime.e2e.publish.BusyCluster.daemonSet;
import static io.nodeprime.e2e.publish.BusyCluster.named;
import static io.nodeprime.e2e.publish.BusyCluster.pod;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.nodeprime.document.Json;
import io.nodeprime.e2e.harness.ControlPlane;
import io.nodeprime.e2e.harness.Documents;
import io.nodeprime.e2e.harness.Fleet;
import io.nodeprime.e2e.harness.Outcome;
import io.nodeprime.e2e.harness.TestMachine;
import io.nodeprime.e2e.harness.Wait;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/**
 * Makes random changes to a class under random pods, DaemonSets and node states, and lets
 * Kubernetes itself say what they did. The properties {@code nodeprime.seed} and {@code rounds}
 * give other and longer runs.
 */
class RandomChangeTest {
  private static final List<String> KEYS = List.of("a", "b");
  private static final List<String> VALUES = List.of("x", "y");
  private static final List<String> EFFECTS =
      List.of("NoSchedule", "NoExecute", "PreferNoSchedule");

  private final long seed = Long.getLong("nodeprime.seed", 1);
  private final Random random = new Random(seed);
  private final BusyCluster cluster = new BusyCluster();
  private final ControlPlane plane = cluster.plane;
  private final Fleet fleet = new Fleet(plane, "pool");
  private final Map<String, String> labels = new TreeMap<>(Map.of("a", "x", "b", "x"));

  /** The value of each taint, by its key and effect. */
  private final Map<String, String> taints = new TreeMap<>();

  @AfterEach
  void close() {
    fleet.close();
    cluster.close();
  }

  @Test
  void whatNeedsNoYesHarmsNoPodAndWhatDoesEvictsExactlyThePodsThatWereNamed() {
    fleet.start(3, spec());
    fleet.boot(1, spec() + "sync: UntilReady");
    int unasked = 0;
    int evicted = 0;
    int rounds = Integer.getInteger("rounds", 12);
    for (int round = 0; round < rounds; round++) {
      shakeNodes();
      Map<String, String> apps = new TreeMap<>();
      for (int i = 0; i < 6; i++) {
        apps.put("r%d-%s%d".formatted(round, i < 2 ? "daemon" : "pod", i), rules());
      }
      Set<String> placed = place(apps);
      Set<String> before = cluster.running("");
      edit();

      Outcome run = fleet.publish(spec(), "-o", "json");
      boolean asked = run.status() != 0;
      if (asked) {
        assertThat(run.err()).contains("Nothing was written");
        run = fleet.publish(spec(), "-o", "json", "--yes");
      }
      JsonNode preview = Documents.json(run.ok());
      String story = "seed %d, round %d:%n%s%n%s".formatted(seed, round, apps, run.err());
      Set<String> named = named(preview, "evicted");
      awaitEveryNodeChanged(preview.at("/classes/0/to").asText());
      Wait.until(() -> cluster.pods.gone().containsAll(named), () -> story);
      Map<String, String> again = new TreeMap<>();
      placed.forEach(name -> again.put(name + "-again", apps.get(name)));
      Set<String> placedAgain = place(again);

      assertThat(cluster.pods.gone().stream().filter(before::contains))
          .as(story)
          .containsExactlyInAnyOrderElementsOf(named);
      Set<String> stranded = named(preview, "stranded");
      assertThat(placed.stream().filter(name -> !placedAgain.contains(name + "-again")))
          .as(story)
          .allMatch(stranded::contains);
      if (!asked) {
        assertThat(preview.at("/classes/0/pods")).as(story).isEmpty();
        unasked++;
      }
      evicted += named.size();
      plane.kubectl("", "delete", "daemonset,pod", "--all", "--wait=false").ok();
    }
    System.out.printf(
        "seed %d: %d changes, %d unasked, %d pods evicted%n", seed, rounds, unasked, evicted);
    assertThat(unasked).isPositive();
    assertThat(evicted).isPositive();
  }

  /** Starts these, and returns the plain pods among them that the scheduler has placed. */
  private Set<String> place(Map<String, String> apps) {
    // The controllers have dealt with all before it once this one's pods run on every node.
    String marker = "marker" + random.nextInt(1_000_000);
    StringBuilder yaml = new StringBuilder();
    apps.forEach(
        (name, rules) ->
            yaml.append(name.contains("daemon") ? daemonSet(name, rules) : pod(name, rules)));
    plane.apply(yaml + daemonSet(marker, "tolerations: [{operator: Exists}]"));
    cluster.awaitRunning(marker, fleet.machines().size());
    Wait.patiently()
        .until(
            () ->
                plane.admin().pods().list().getItems().stream()
                    .allMatch(RandomChangeTest::isJudged));
    Set<String> placed = cluster.running("");
    placed.retainAll(apps.keySet());
    return placed;
  }

  private static boolean isJudged(Pod pod) {
    return pod.getStatus().getPhase().equals("Running")
        || pod.getStatus().getConditions().stream()
            .anyMatch(each -> "Unschedulable".equals(each.getReason()));
  }

  /** The agents of nodes that are not Ready follow too, but publish does not wait for them. */
  private void awaitEveryNodeChanged(String revision) {
    Wait.patiently().until(fleet::revisions, Set.of("", revision)::equals);
  }

  private void shakeNodes() {
    for (TestMachine machine : fleet.machines()) {
      int state = random.nextInt(8);
      machine
          .kubelet()
          .patchStatus(
              "{\"conditions\": [{\"type\": \"Ready\", \"status\": \"%s\"}]}"
                  .formatted(state == 0 ? "False" : "True"));
      Map<String, String> byHand = new HashMap<>();
      KEYS.stream()
          .filter(key -> state == 1 && !labels.containsKey(key))
          .forEach(key -> byHand.put(key, pick(VALUES)));
      String patch =
          Json.compact(
              Map.of(
                  "metadata",
                  Map.of("labels", byHand),
                  "spec",
                  Map.of("unschedulable", state == 2)));
      plane
          .admin()
          .nodes()
          .withName(machine.name())
          .patch(PatchContext.of(PatchType.JSON_MERGE), patch);
      machine.await(
          node ->
              TestMachine.taints(node).contains("node.kubernetes.io/not-ready=:NoSchedule")
                      == (state == 0)
                  && TestMachine.taints(node)
                          .contains("node.kubernetes.io/unschedulable=:NoSchedule")
                      == (state == 2));
    }
  }

  private void edit() {
    String before = spec();
    while (spec().equals(before) || random.nextInt(4) == 0) {
      boolean label = random.nextBoolean();
      Map<String, String> entries = label ? labels : taints;
      String key = pick(KEYS) + (label ? "" : ":" + pick(EFFECTS));
      if (entries.size() > 1 && random.nextBoolean()) {
        entries.remove(pick(List.copyOf(entries.keySet())));
      } else {
        entries.put(key, pick(VALUES));
      }
    }
  }

  private String spec() {
    List<String> written = new ArrayList<>();
    taints.forEach((slot, value) -> written.add(slot.replace(":", "=" + value + ":")));
    return "labels: %s\ntaints: %s\n".formatted(Json.compact(labels), Json.compact(written));
  }

  /** Most pods tolerate the pool as it is, so that they run there. */
  private String rules() {
    List<String> tolerations = new ArrayList<>();
    taints.forEach(
        (slot, value) ->
            tolerations.add(
                "{key: %s, value: '%s', effect: %s}"
                    .formatted(slot.substring(0, 1), value, slot.substring(2))));
    for (String key : KEYS) {
      if (random.nextInt(3) == 0) {
        tolerations.add(
            pick(List.of(
                    "{key: %s, operator: Exists}",
                    "{key: %s, value: 'x'}", "{key: %s, operator: Exists, effect: NoSchedule}"))
                .formatted(key));
      }
    }
    String key = pick(KEYS);
    String term =
        "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: %s, operator: %s}]}]}}}, ";
    String selection =
        switch (random.nextInt(7)) {
          case 0 -> "nodeSelector: {%s: '%s'}, ".formatted(key, labels.getOrDefault(key, "x"));
          case 1 -> term.formatted(key, labels.containsKey(key) ? "Exists" : "DoesNotExist");
          case 2 -> term.formatted(key, "NotIn, values: ['" + pick(VALUES) + "']");
          default -> "";
        };
    return selection + "tolerations: " + tolerations;
  }

  private String pick(List<String> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
