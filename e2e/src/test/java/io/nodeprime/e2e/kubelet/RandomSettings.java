package io.nodeprime.e2e.kubelet;

import io.nodeprime.e2e.harness.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.regex.MatchResult;

/**
 * Makes sets of kubelet settings, valid and not. Any field or flag can come up with a value of its
 * type, and those that depend on each other also come up together.
 */
final class RandomSettings {
  static final String TABLES = "core/src/main/resources/io/nodeprime/source/spec/";

  /** One set. The host's part has only what its kubelet takes. */
  record Case(Map<String, Object> host, Map<String, Object> config, List<String> flags) {}

  /**
   * Asking the kubelet needs the first four. nodeprime writes the next two itself. The kubelet's
   * verdict on the last two depends on the cgroup version of the machine.
   */
  private static final String LEFT_OUT =
      "port|config|config-dir|help|node-labels|register-with-taints|(?i)fail-?cgroupv1|singleProcessOOMKill";

  /** Groups of settings, each with its values. A flag's name starts with dashes. */
  private static final String GROUPS =
      """
      imageGCHighThresholdPercent 50 70 80 81 100 101
      imageGCLowThresholdPercent -1 0 60 84 85
      --image-gc-high-threshold 60 0x5a 0120
      --image-gc-low-threshold 10 90

      imageMaximumGCAge 0s 1m 2m 1h -1s
      imageMinimumGCAge 0s 30s 2h
      --minimum-image-ttl-duration 0 5m
      featureGates.ImageMaximumGCAge true false

      maxParallelImagePulls 0 1 2 5
      serializeImagePulls true false
      --serialize-image-pulls true false

      cpuCFSQuotaPeriod 0s 500us 10ms 100ms 0.1s 1s 2s
      --cpu-cfs-quota-period 5ms 100ms
      featureGates.CustomCPUCFSQuotaPeriod true false
      --feature-gates CustomCPUCFSQuotaPeriod=true AllAlpha=true CustomCPUCFSQuotaPeriod=0

      enforceNodeAllocatable.[] pods none pods,none pods,pods kube-reserved pod - system-reserved,system-reserved-compressible kube-reserved-compressible
      --enforce-node-allocatable - pods system-reserved
      cgroupsPerQOS true false
      kubeReservedCgroup /kube -
      systemReservedCgroup /system -
      reservedSystemCPUs 0 0-1,4 1-0 0,,1 a

      systemCgroups /system -
      cgroupRoot / -
      --system-cgroups /system

      shutdownGracePeriod 0s 500ms 30s -5s
      shutdownGracePeriodCriticalPods 0s 10s 1m
      shutdownGracePeriodByPodPriority.[].priority 0 1000
      featureGates.GracefulNodeShutdown true false
      featureGates.GracefulNodeShutdownBasedOnPodPriority false
      featureGates.AllBeta false

      logging.format text json
      logging.vmodule.[].filePattern kubelet* a=b -
      logging.options.json.splitStream true false
      logging.options.json.infoBufferSize 0 1Ki
      logging.options.text.infoBufferSize 0 1Ki
      --log-text-split-stream true
      featureGates.LoggingAlphaOptions true
      featureGates.LoggingBetaOptions false
      --logging-format json text xml
      --vmodule a=1 a a=x =1 a=1,b=2

      enableSystemLogQuery true false
      enableSystemLogHandler true false
      featureGates.NodeLogQuery true

      serverTLSBootstrap true false
      --rotate-server-certificates true
      featureGates.RotateKubeletServerCertificate false

      crashLoopBackOff.maxContainerRestartPeriod 0s 1s 5m 301s
      featureGates.KubeletCrashLoopBackOffMax true false
      featureGates.AllAlpha true
      --feature-gates KubeletCrashLoopBackOffMax=true KubeletCrashLoopBackOffMax=false

      imagePullCredentialsVerificationPolicy AlwaysVerify NeverVerifyAllowlistedImages Never -
      preloadedImagesVerificationAllowlist.[] example.com/* example.com/a/b example.com:5000/a/* example.com/a:1 example.com/*/a busybox
      featureGates.KubeletEnsureSecretPulledImages true true false

      reservedMemory.[].limits.memory 0 1Gi
      reservedMemory.[].limits.cpu 1
      --reserved-memory 0:memory=1Gi 0:memory=0 0:memory=1Gi;0:memory=2Gi 0:cpu=1 memory=1Gi 0:hugepages-2Mi=4Mi,memory=1Gi;1:memory=1Gi
      memoryManagerPolicy Static None

      podLogsDir /logs /logs/ logs /a/../b /a//b /é / /a/.b -
      tracing.endpoint localhost:4317 http://a:1 unix:///a.sock a:b [::1]:4317 dns:///a:1 -
      showHiddenMetricsForVersion 1.33 1.34 -
      userNamespaces.idsPerPod 65536 131072 70000 0 4294967296
      memoryThrottlingFactor 0 0.5 1 1.5

      --hairpin-mode none veth -
      --topology-manager-policy restricted strict
      --topology-manager-scope pod node
      --container-runtime-endpoint - unix:///a.sock
      --version false raw true
      --eviction-hard memory.available<1Gi memory.available=1Gi -
      """;

  private final Random random;
  private final List<String[]> fields = new ArrayList<>();
  private final List<String> gates = new ArrayList<>();
  private final List<MatchResult> flags;

  RandomSettings(long seed) throws IOException {
    random = new Random(seed);
    for (String line : Files.readAllLines(Tools.CHECKOUT.resolve(TABLES + "kubelet-fields.txt"))) {
      String[] columns = line.split(" ", -1);
      if (!line.matches("#.*|featureGates.*") && !columns[0].matches(LEFT_OUT)) {
        fields.add(columns);
      }
    }
    for (String line :
        Files.readAllLines(Tools.CHECKOUT.resolve(TABLES + "kubelet-releases.txt"))) {
      if (line.startsWith("gate ")) {
        gates.add(line.split(" ", -1)[1]);
      }
    }
    flags =
        RealKubelet.flags().stream()
            .filter(flag -> !flag.group(1).matches(LEFT_OUT + "|version"))
            .toList();
  }

  Case next() {
    Case made = new Case(new TreeMap<>(), new TreeMap<>(), new ArrayList<>());
    List<String> group = pick(List.of(GROUPS.split("\n\n", -1))).lines().toList();
    for (int n = random.nextInt(4); n > 0; n--) {
      addFromGroup(group, made.config(), made.flags());
    }
    if (random.nextBoolean()) {
      addFromGroup(group, made.host(), new ArrayList<>());
    }
    for (int n = 1 + random.nextInt(2); n > 0; n--) {
      switch (random.nextInt(7)) {
        case 0 -> put(made.config(), "featureGates." + pick(gates), random.nextInt(4) > 0);
        case 1, 2 -> {
          MatchResult flag = pick(flags);
          made.flags()
              .add(
                  "--"
                      + flag.group(1)
                      + "="
                      + pick(flagValues(String.valueOf(flag.group(2)).strip())));
        }
        default -> {
          String[] field = pick(fields);
          put(
              made.config(),
              field[0].replace("*", "memory"),
              typed(field[0], pick(fieldValues(field[1]))));
        }
      }
    }
    return made;
  }

  private void addFromGroup(List<String> group, Map<String, Object> config, List<String> flagList) {
    List<String> words = List.of(pick(group).split(" ", -1));
    String name = words.get(0);
    // A lone dash stands for nothing.
    String value = pick(words.subList(1, words.size())).replaceFirst("^-$", "");
    if (name.startsWith("--")) {
      flagList.add(name + "=" + value);
    } else if (name.endsWith(".[]")) {
      put(
          config,
          name.replace(".[]", ""),
          Arrays.stream(value.split(",", -1)).filter(item -> !item.isEmpty()).toList());
    } else {
      put(config, name, typed(name, value));
    }
  }

  private static List<String> fieldValues(String type) {
    return List.of(
        (switch (type) {
              case "boolean" -> "true|false";
              case "int32", "int64" -> "-1001|-2|-1|0|1|2|5|31|32|90|101|1001|65535|65536|1000001";
              case "uint32" -> "0|4|2147483648";
              case "number" -> "0|0.9|2";
              case "duration" -> "-1s|0s|1ms|1s|+3s|100ms|1m30s|24h";
              case "quantity" -> "0|1|100m|10Mi";
              case "string" -> "|a|/a|1";
              default -> type + "|";
            })
            .split("\\|", -1));
  }

  private static List<String> flagValues(String type) {
    return List.of(
        (switch (type) {
              case "null", "RuntimeDefault" -> "true|false|T|0|yes|";
              case "int32", "int", "Level" ->
                  "-2|-1|0|1|5|90|101|0x10|010|08|1_000|70000|3000000000|1.5|";
              case "duration" -> "0|-1s|1s|100ms|1h30m|5|1d|";
              case "quantity" -> "0|1Ki|1KB";
              case "ip" -> "0.0.0.0|::1|localhost|";
              default -> "|a|/a|a=1|a=true,b=false|a<1|a:b";
            })
            .split("\\|", -1));
  }

  /** The value as JSON must have it. */
  private Object typed(String path, String text) {
    String type =
        fields.stream()
            .filter(field -> field[0].equals(path))
            .map(field -> field[1])
            .findFirst()
            .orElse(path.startsWith("featureGates") ? "boolean" : "string");
    return switch (type) {
      case "boolean" -> Boolean.valueOf(text);
      case "int32", "uint32", "int64" -> Long.valueOf(text);
      case "number" -> Double.valueOf(text);
      default -> text;
    };
  }

  /** Sets the value at a path, in which [] is the only item of a list. */
  static void put(Map<String, Object> fields, String path, Object value) {
    String[] parts = path.split("\\.", 2);
    if (parts.length == 1) {
      fields.put(path, value);
    } else if (parts[1].equals("[]")) {
      fields.put(parts[0], List.of(value));
    } else {
      Map<String, Object> inner = new HashMap<>();
      Object old = fields.get(parts[0]);
      if ((old instanceof List<?> list ? list.get(0) : old) instanceof Map<?, ?> map) {
        map.forEach((key, each) -> inner.put(key.toString(), each));
      }
      boolean inList = parts[1].startsWith("[].");
      put(inner, parts[1].substring(inList ? "[].".length() : 0), value);
      fields.put(parts[0], inList ? List.of(inner) : inner);
    }
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
