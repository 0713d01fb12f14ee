package io.nodeprime.e2e.scheduling;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.nodeprime.e2e.harness.Nodeprime;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Asks fit and the real components the same questions. */
class SchedulerAgreementTest {
  private static final int CLASSES = 50;
  private static final int PODS_PER_CLASS = 20;
  private static final int DAEMONSETS_PER_CLASS = 2;
  private static final String TWIN = "-twin";

  /**
   * Each class has a second Node without its PreferNoSchedule taints. Every pod prefers the first,
   * but the scheduler weighs a taint more, so only a discouraged pod goes to the twin.
   */
  private static final List<?> AVOID_TWIN =
      List.of(
          Manifests.parse(
              "{weight: 1, preference: {matchExpressions: [{key: twin, operator: DoesNotExist}]}}"));

  private static final List<String> CONDITION_TAINTS =
      List.of(
          "not-ready:NoExecute",
          "not-ready:NoSchedule",
          "unreachable:NoExecute",
          "unreachable:NoSchedule",
          "disk-pressure:NoSchedule",
          "memory-pressure:NoSchedule",
          "pid-pressure:NoSchedule",
          "unschedulable:NoSchedule",
          "network-unavailable:NoSchedule");

  private static final long SEED = Long.getLong("nodeprime.seed", 1);
  private static final Dice DICE = new Dice(SEED);
  private static final List<Pool> POOLS =
      IntStream.range(0, CLASSES).mapToObj(i -> DICE.pool("c" + i)).toList();
  private static final Map<String, List<String>> LABEL_OPTIONS = new HashMap<>();
  private static Cluster cluster;

  @BeforeAll
  static void start() {
    cluster = new Cluster("daemonset");
    List<Object> nodes = new ArrayList<>();
    for (Pool pool : POOLS) {
      Map<String, String> runtime = DICE.runtimeLabels();
      String zone = runtime.containsKey(Dice.ZONE) ? "=" + runtime.get(Dice.ZONE) : "-";
      LABEL_OPTIONS.put(
          pool.name(),
          List.of(
              "--label=" + Dice.ARCH + "=" + runtime.get(Dice.ARCH),
              "--label=" + Dice.ZONE + zone));
      nodes.add(pool.node(pool.name(), runtime));
      runtime.put("twin", "");
      List<Map<String, String>> hard =
          pool.taints().stream().filter(one -> !one.containsValue("PreferNoSchedule")).toList();
      nodes.add(new Pool(pool.name(), pool.labels(), hard).node(pool.name() + TWIN, runtime));
    }
    for (int i = 0; i < CONDITION_TAINTS.size(); i++) {
      String[] parts = CONDITION_TAINTS.get(i).split(":", 2);
      Map<String, String> taint = Pool.taint("node.kubernetes.io/" + parts[0], "", parts[1]);
      nodes.add(new Pool("sick" + i, Map.of(), List.of(taint)).node());
    }
    cluster.schedule(nodes);
  }

  @AfterAll
  static void stop() {
    cluster.close();
  }

  @Test
  void onRandomClassesAndPodsFitSaysWhatTheSchedulerDoes() {
    Map<String, String> predicted = new TreeMap<>();
    Map<String, String> predictedUntold = new TreeMap<>();
    List<JsonNode> all = new ArrayList<>();
    for (Pool pool : POOLS) {
      List<JsonNode> pods = workloads("Pod", pool, PODS_PER_CLASS);
      all.addAll(pods);
      answers(pool, pods, LABEL_OPTIONS.get(pool.name()))
          .forEach((name, answer) -> predicted.put(name, outcome(answer)));
      answers(pool, pods, List.of())
          .forEach(
              (name, answer) -> {
                if (!answer.get("verdict").asText().equals("depends")) {
                  predictedUntold.put(name, outcome(answer));
                }
              });
    }

    cluster.create("pairs", all);
    Map<String, String> actual = cluster.placements("pairs", all.size());
    actual.replaceAll(
        (pod, node) ->
            node.equals(Cluster.NOWHERE)
                ? "blocked"
                : node.endsWith(TWIN) ? "discouraged" : "lands");

    Map<String, Integer> tally = new TreeMap<>();
    actual.values().forEach(outcome -> tally.merge(outcome, 1, Integer::sum));
    System.out.printf(
        "%d pairs: %s; %d decided without run-time labels%n",
        actual.size(), tally, predictedUntold.size());
    assertThat(predicted).containsExactlyInAnyOrderEntriesOf(actual);
    assertThat(actual).containsAllEntriesOf(predictedUntold);
    assertThat(tally.values()).hasSize(3).allMatch(count -> count >= 50);
  }

  @Test
  void onRandomClassesAndDaemonSetsFitSaysWhatTheControllerDoes() {
    Map<String, Boolean> predicted = new TreeMap<>();
    List<JsonNode> all = new ArrayList<>();
    for (Pool pool : POOLS) {
      List<JsonNode> daemonSets =
          new ArrayList<>(workloads("DaemonSet", pool, DAEMONSETS_PER_CLASS));
      // The controller counts a node before the scheduler looks at topology keys.
      daemonSets.removeIf(one -> one.findValue("topologyKey") != null);
      all.addAll(daemonSets);
      answers(pool, daemonSets, LABEL_OPTIONS.get(pool.name()))
          .forEach((name, answer) -> predicted.put(name, !outcome(answer).equals("blocked")));
    }

    assertControllerAgrees("daemons", all, predicted);
  }

  @Test
  void daemonSetPodsGetTheTolerationsThatTheControllerGivesThem() {
    Map<String, Boolean> predicted = new TreeMap<>();
    List<JsonNode> all = new ArrayList<>();
    for (int i = 0; i < CONDITION_TAINTS.size(); i++) {
      Pool pool = new Pool("sick" + i, Map.of(), List.of());
      List<JsonNode> daemonSets = new ArrayList<>();
      for (boolean hostNetwork : List.of(true, false)) {
        Map<String, Object> fields =
            Map.of(
                "hostNetwork",
                hostNetwork,
                "nodeSelector",
                Map.of("nodeprime.io/class", pool.name()));
        daemonSets.add(Manifests.workload("DaemonSet", pool.name() + "-" + hostNetwork, fields));
      }
      all.addAll(daemonSets);
      answers(pool, daemonSets, List.of("--taint=node.kubernetes.io/" + CONDITION_TAINTS.get(i)))
          .forEach((name, answer) -> predicted.put(name, outcome(answer).equals("lands")));
    }

    assertControllerAgrees("conditions", all, predicted);
  }

  @Test
  void fitRejectsExactlyTheTolerationsThatTheApiServerRejects() {
    List<String> specs = new ArrayList<>();
    for (String key : List.of("", "key: a.io/b,", "key: a b,")) {
      for (String operator :
          List.of("", "operator: Equal,", "operator: Exists,", "operator: In,")) {
        for (String value : List.of("", "value: v,", "value: -v,")) {
          for (String effect : List.of("", "effect: NoSchedule,", "effect: NoExecute,")) {
            for (String seconds : List.of("", "tolerationSeconds: -1")) {
              specs.add(String.join(" ", key, operator, value, effect, seconds));
            }
          }
        }
      }
    }
    for (String value :
        List.of(
            "true", "'true'", "yes", "N", "8", "'8'", "1.5", "1e3", "0x1F", "1_0", "1.2.3", "08")) {
      specs.add("key: k, value: " + value);
    }
    for (String seconds : List.of("'5'", "5s", "1.5", "5.0", "0x10", "null", "1e3", "1e30")) {
      specs.add("operator: Exists, effect: NoExecute, tolerationSeconds: " + seconds);
    }
    specs.addAll(
        List.of(
            "key: k, value: null",
            "key: k, value: 2026-01-02",
            "key: k, value: !!str 8",
            "key: k, value: [v]",
            "key: k, efect: NoSchedule",
            "key: k, effect: noschedule",
            "key: k, operator: exists",
            "key: k, operator: '', effect: ''"));

    assertSameRejections(specs.stream().map(one -> "tolerations: [{" + one + "}]").toList());
  }

  @Test
  void fitRejectsExactlyTheSelectorsThatTheApiServerRejects() {
    List<String> specs = new ArrayList<>();
    String required = "requiredDuringSchedulingIgnoredDuringExecution";
    String terms = "affinity: {nodeAffinity: {" + required + ": {nodeSelectorTerms: [%s]}}}";
    for (String list : List.of("matchExpressions", "matchFields")) {
      for (String key : List.of("metadata.name", "team", "a b")) {
        for (String operator : List.of("In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt", "Is")) {
          for (String values : List.of("", "a", "a, b")) {
            String requirement =
                "{key: %s, operator: %s, values: [%s]}".formatted(key, operator, values);
            specs.add(terms.formatted("{" + list + ": [" + requirement + "]}"));
          }
        }
      }
    }
    String preferred =
        "affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [%s]}}";
    specs.addAll(
        List.of(
            terms.formatted(""),
            terms.formatted("{}"),
            terms.formatted("{matchExpression: []}"),
            preferred.formatted("{weight: 0, preference: {}}"),
            preferred.formatted("{weight: 100}"),
            preferred.formatted("{weight: 101, preference: {}}"),
            "affinity: {nodeAfinity: {}}",
            "affinity: {podAffinity: {" + required + ": [{labelSelector: {}}]}}",
            "affinity: {podAntiAffinity: {" + required + ": [{topologyKey: a b}]}}",
            "affinity: {podAntiAffinity: {" + required + ": [{topologyKey: zone}]}}",
            "topologySpreadConstraints: [{maxSkew: 1, topologyKey: zone}]",
            "nodeSelector: {gpu: true}",
            "nodeSelector: {gpu: 'true'}",
            "nodeSelector: {gpu: null}",
            "nodeSelector: {a b: c}",
            "nodeSelector: [gpu]"));

    assertSameRejections(specs);
  }

  private static void assertSameRejections(List<String> specs) {
    Path classes = cluster.file(List.of(POOLS.get(0).machineClass()));
    Map<String, Boolean> byFit = new TreeMap<>();
    StringBuilder all = new StringBuilder();
    for (int i = 0; i < specs.size(); i++) {
      String pod =
          """
          ---
          apiVersion: v1
          kind: Pod
          metadata: {name: p%d}
          spec: {containers: [{name: main, image: app}], %s}
          """
              .formatted(i, specs.get(i));
      all.append(pod);
      Path file = cluster.scratch.write("pod.yaml", pod);
      byFit.put(specs.get(i), Nodeprime.call("fit", "-c", classes, "-f", file).status() != 2);
    }

    List<String> accepted =
        cluster
            .plane
            .kubectl(all.toString(), "create", "--dry-run=server", "-oname", "-f", "-")
            .out()
            .lines()
            .toList();

    Map<String, Boolean> byServer = new TreeMap<>();
    for (int i = 0; i < specs.size(); i++) {
      byServer.put(specs.get(i), accepted.contains("pod/p" + i));
    }
    System.out.printf("%d specs, %d accepted%n", specs.size(), accepted.size());
    assertThat(byFit).containsAllEntriesOf(byServer).containsValues(true, false);
  }

  private static void assertControllerAgrees(
      String namespace, List<JsonNode> daemonSets, Map<String, Boolean> predicted) {
    cluster.create(namespace, daemonSets);
    Map<String, Boolean> actual = new TreeMap<>();
    cluster.desiredDaemons(namespace).forEach((name, pods) -> actual.put(name, pods > 0));
    System.out.printf("%d DaemonSets%n", actual.size());
    assertThat(predicted).containsExactlyInAnyOrderEntriesOf(actual).containsValues(true, false);
  }

  private static List<JsonNode> workloads(String kind, Pool pool, int count) {
    Dice dice = new Dice(SEED * 1_000_003 + (pool.name() + kind).hashCode());
    return IntStream.range(0, count)
        .mapToObj(i -> pool.name() + "-" + i)
        .<JsonNode>map(
            name -> Manifests.workload(kind, name, dice.podFields(name, pool, AVOID_TWIN)))
        .toList();
  }

  private static Map<String, JsonNode> answers(
      Pool pool, List<JsonNode> workloads, List<String> options) {
    Map<String, JsonNode> answers = new HashMap<>();
    if (!workloads.isEmpty()) {
      Cluster.fit(cluster.file(List.of(pool.machineClass())), cluster.file(workloads), options)
          .get("workloads")
          .forEach(row -> answers.put(row.get("name").asText(), row.at("/classes/0")));
    }
    return answers;
  }

  /**
   * With every label given, only the other pods are unknown, and here they never stand in the way.
   */
  private static String outcome(JsonNode answer) {
    List<String> verdicts = answer.findValuesAsText("verdict");
    for (JsonNode reason : answer.get("reasons")) {
      if (!verdicts.contains("blocked") && reason.get("verdict").asText().equals("depends")) {
        assertThat(reason.get("message").asText()).endsWith("depends on the cluster");
      }
    }
    return verdicts.contains("blocked")
        ? "blocked"
        : verdicts.contains("discouraged") ? "discouraged" : "lands";
  }
}
