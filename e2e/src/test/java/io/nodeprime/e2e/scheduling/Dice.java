package io.nodeprime.e2e.scheduling;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Seeded classes and pods, over so few keys and values that near misses are common. */
final class Dice {
  static final String ARCH = "kubernetes.io/arch";
  static final String ZONE = "topology.kubernetes.io/zone";

  private static final String REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution";
  private static final List<String> TAINT_KEYS = List.of("dedicated", "example.com/gpu");
  private static final List<String> TAINT_VALUES = List.of("", "a", "true");
  private static final List<String> EFFECTS =
      List.of("NoSchedule", "PreferNoSchedule", "NoExecute");
  private static final List<String> CLASS_KEYS =
      List.of("team", "example.com/size", "node-role.kubernetes.io/worker");
  private static final List<String> VALUES = List.of("", "ml", "8", "016", "64");

  private final Random random;

  Dice(long seed) {
    random = new Random(seed);
  }

  Pool pool(String name) {
    Map<String, String> labels = new TreeMap<>();
    for (String key : CLASS_KEYS) {
      if (chance(70)) {
        labels.put(key, pick(VALUES));
      }
    }
    List<Map<String, String>> taints = new ArrayList<>();
    for (String key : TAINT_KEYS) {
      for (String effect : EFFECTS) {
        if (chance(effect.startsWith("Prefer") ? 35 : 20)) {
          taints.add(Pool.taint(key, pick(TAINT_VALUES), effect));
        }
      }
    }
    return new Pool(name, labels, taints);
  }

  /** What the kubelet and the cloud add. Some nodes have no zone. */
  Map<String, String> runtimeLabels() {
    Map<String, String> labels = new TreeMap<>(Map.of(ARCH, pick(List.of("amd64", "arm64"))));
    if (chance(70)) {
      labels.put(ZONE, pick(VALUES));
    }
    return labels;
  }

  /**
   * The fields of a pod spec that can match no class but this one. Rules about other pods name only
   * the pod itself, so the topology key alone decides them.
   */
  Map<String, Object> podFields(String name, Pool pool, List<?> preferred) {
    Map<String, String> selector = new HashMap<>(Map.of("nodeprime.io/class", pool.name()));
    if (chance(25)) {
      String key = labelKey();
      selector.put(key, labelValue(key, pool));
    }
    Map<String, Object> nodeAffinity = new HashMap<>();
    nodeAffinity.put("preferredDuringSchedulingIgnoredDuringExecution", preferred);
    if (chance(60)) {
      nodeAffinity.put(REQUIRED, Map.of("nodeSelectorTerms", some(1, 3, () -> term(pool))));
    }
    Map<String, Object> affinity = new HashMap<>(Map.of("nodeAffinity", nodeAffinity));
    Map<String, Object> fields = new HashMap<>();
    Map<String, Object> topology = new HashMap<>();
    topology.put("topologyKey", labelKey());
    topology.put("labelSelector", Map.of("matchLabels", Map.of("app", name)));
    if (chance(12)) {
      String kind = pick(List.of("podAffinity", "podAntiAffinity"));
      affinity.put(kind, Map.of(REQUIRED, List.of(topology)));
    } else if (chance(6)) {
      topology.putAll(Map.of("maxSkew", 1, "whenUnsatisfiable", "DoNotSchedule"));
      fields.put("topologySpreadConstraints", List.of(topology));
    }
    fields.put("nodeSelector", selector);
    fields.put("affinity", affinity);
    fields.put("tolerations", tolerations(pool, List.of(600, 3600)));
    return fields;
  }

  /** Mostly aimed at the pool's taints, each part now and then left out or wrong. */
  List<Map<String, Object>> tolerations(Pool pool, List<Integer> seconds) {
    return some(
        0,
        4,
        () -> {
          Map<String, String> aim =
              pool.taints().isEmpty() || chance(15)
                  ? Pool.taint(pick(TAINT_KEYS), pick(TAINT_VALUES), pick(EFFECTS))
                  : pick(pool.taints());
          Map<String, Object> toleration = new HashMap<>();
          if (chance(35)) {
            toleration.put("operator", "Exists");
            toleration.put("key", chance(25) ? "" : aim.get("key"));
          } else {
            toleration.put("operator", chance(50) ? "" : "Equal");
            toleration.put("key", aim.get("key"));
            toleration.put("value", chance(80) ? aim.get("value") : pick(TAINT_VALUES));
          }
          toleration.put(
              "effect", chance(25) ? "" : chance(85) ? aim.get("effect") : pick(EFFECTS));
          if (toleration.get("effect").equals("NoExecute") && chance(50)) {
            toleration.put("tolerationSeconds", pick(seconds));
          }
          toleration.values().removeIf(""::equals);
          return toleration;
        });
  }

  private Map<String, Object> term(Pool pool) {
    return chance(5) ? Map.of() : Map.of("matchExpressions", some(1, 2, () -> requirement(pool)));
  }

  private Map<String, Object> requirement(Pool pool) {
    String key = labelKey();
    String operator = pick(List.of("In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"));
    List<String> values =
        switch (operator) {
          case "In", "NotIn" -> some(1, 2, () -> labelValue(key, pool));
          case "Gt", "Lt" -> List.of(pick(List.of("8", "16", "0", "100", "ml")));
          default -> List.of();
        };
    return Map.of("key", key, "operator", operator, "values", values);
  }

  private String labelKey() {
    return chance(75) ? pick(CLASS_KEYS) : pick(List.of(ARCH, ZONE, "kubernetes.io/os"));
  }

  private String labelValue(String key, Pool pool) {
    return switch (key) {
      case ARCH -> pick(List.of("amd64", "arm64"));
      case "kubernetes.io/os" -> pick(List.of("linux", "linux", "windows"));
      default -> chance(60) ? pool.labels().getOrDefault(key, "") : pick(VALUES);
    };
  }

  private <T> List<T> some(int least, int most, Supplier<T> next) {
    return Stream.generate(next).limit(random.nextInt(least, most + 1)).toList();
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  private boolean chance(int percent) {
    return random.nextInt(100) < percent;
  }
}
