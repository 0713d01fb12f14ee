package io.nodeprime.agent.render.settings;

import static io.nodeprime.agent.render.settings.Findings.When.ALWAYS;
import static io.nodeprime.agent.render.settings.Findings.When.BY_RELEASE;

import io.nodeprime.document.Value;
import io.nodeprime.model.Quantity;
import io.nodeprime.problem.Spelling;
import io.nodeprime.source.spec.KubeletReleases;
import java.math.BigDecimal;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What the kubelet's validation asks beyond the tables: settings that depend on each other, and
 * values with a form of their own. See
 * https://github.com/kubernetes/kubernetes/tree/master/pkg/kubelet/apis/config/validation
 */
record ValidationRules(EffectiveSettings settings, Findings findings) {
  private static final BigDecimal SECOND = BigDecimal.valueOf(1_000_000_000);
  private static final BigDecimal ID_BLOCK = BigDecimal.valueOf(65_536);
  private static final List<String> ENFORCEMENTS =
      List.of(
          "pods",
          "none",
          "system-reserved",
          "kube-reserved",
          "system-reserved-compressible",
          "kube-reserved-compressible");

  void check() {
    oneShotFlags();
    gatesWithDefaults();
    images();
    pullCredentials();
    cgroups();
    enforcement();
    reservedCpus();
    reservedMemory();
    shutdown();
    logging();
    logFiles();
    telemetry();
  }

  private void oneShotFlags() {
    for (Setting flag : List.of(settings.get("--help"), settings.get("--version"))) {
      if (flag.isOn() || flag.text().equals("raw")) {
        findings.add(ALWAYS, "it only prints a text", "remove the flag", flag);
      }
    }
    Setting once = settings.get("runOnce");
    if (once.isOn()) {
      findings.add(BY_RELEASE, "it no longer has a run-once mode", "remove the setting", once);
    }
  }

  /**
   * While one of these gates is on, the kubelet gives the gate's field a default as it reads a
   * file. If something later turns the gate off, it exits on the field that it has filled in
   * itself.
   */
  private void gatesWithDefaults() {
    for (String name : List.of("KubeletCrashLoopBackOffMax", "KubeletEnsureSecretPulledImages")) {
      Setting last = settings.gate(name);
      for (Setting earlier : settings.everyGate()) {
        boolean turnsOn =
            earlier.isOn()
                && List.of(name, "AllAlpha").contains(earlier.keyIn(EffectiveSettings.GATES));
        boolean overridden = earlier.setBy() != last.setBy() || earlier.isFlag() != last.isFlag();
        if (turnsOn && overridden && !earlier.isFlag() && !last.isOn()) {
          findings.add(
              BY_RELEASE,
              "the feature gate "
                  + name
                  + " is turned on at "
                  + earlier.location()
                  + " and off again later",
              "set it in one place",
              last,
              earlier);
        }
      }
    }
  }

  private void images() {
    Setting low = settings.get("imageGCLowThresholdPercent");
    Setting high = settings.get("imageGCHighThresholdPercent");
    if (low.amount().compareTo(high.amount()) >= 0) {
      findings.add(
          ALWAYS, low.shown() + " must be less than " + high.shown(), "set both", high, low);
    }
    Setting oldest = settings.get("imageMaximumGCAge");
    Setting youngest = settings.get("imageMinimumGCAge");
    if (oldest.amount().signum() > 0 && oldest.amount().compareTo(youngest.amount()) <= 0) {
      findings.add(
          settings.isZeroedByClass(youngest.path()) ? BY_RELEASE : ALWAYS,
          oldest.shown() + " must be longer than " + youngest.shown(),
          "set both",
          oldest,
          youngest);
    }
    Setting pulls = settings.get("maxParallelImagePulls");
    Setting serial = settings.get("serializeImagePulls");
    // A main file that has no such field gets false beside several pulls, and the class adds it.
    if (serial.isOn()
        && serial.setBy() != Setting.SetBy.DEFAULT
        && pulls.amount().compareTo(BigDecimal.ONE) > 0) {
      findings.add(
          ALWAYS,
          pulls.shown() + " needs " + serial.shown() + " to be false",
          "change one of them",
          pulls,
          serial);
    }
    Setting endpoint = settings.get("containerRuntimeEndpoint");
    if (!endpoint.isSet()) {
      findings.add(ALWAYS, "the endpoint is empty", "give the runtime's socket", endpoint);
    }
  }

  private void pullCredentials() {
    Setting policy = settings.get("imagePullCredentialsVerificationPolicy");
    Setting allowed = settings.get("preloadedImagesVerificationAllowlist");
    String withList = "NeverVerifyAllowlistedImages";
    List<String> policies =
        List.of("NeverVerify", "NeverVerifyPreloadedImages", withList, "AlwaysVerify");
    if (policy.isSet() && !policies.contains(policy.text())) {
      findings.add(
          BY_RELEASE, "it has no such policy", Spelling.fix(policy.text(), policies), policy);
    }
    if (allowed.isSet() && !policy.text().equals(withList)) {
      findings.add(
          BY_RELEASE,
          allowed.shown() + " needs " + policy.shown() + " to be " + withList,
          "set both",
          allowed,
          policy);
    }
    for (String image : allowed.strings()) {
      if (!image.matches(
          "[\\w.-]+(:\\d+)?/(\\*|[a-z0-9][a-z0-9._/-]*(?<=[a-z0-9])(/\\*)?)|[a-z0-9][a-z0-9._-]*")) {
        findings.add(
            BY_RELEASE,
            "an item is not an image's name",
            "write it with no tag or digest, and with * only as a last /*",
            allowed);
      }
    }
  }

  private void cgroups() {
    Setting system = settings.get("systemCgroups");
    Setting root = settings.get("cgroupRoot");
    if (system.isSet() && !root.isSet()) {
      findings.add(ALWAYS, system.shown() + " needs a cgroupRoot", "set both", system, root);
    }
    Setting factor = settings.get("memoryThrottlingFactor");
    if (factor.isSet()
        && (factor.amount().signum() <= 0 || factor.amount().compareTo(BigDecimal.ONE) > 0)) {
      findings.add(ALWAYS, factor.shown() + " is out of range", "use more than 0, up to 1", factor);
    }
    Setting ids = settings.get("userNamespaces.idsPerPod");
    if (ids.amount().remainder(ID_BLOCK).signum() != 0) {
      findings.add(BY_RELEASE, ids.shown() + " is not a multiple of " + ID_BLOCK, "round it", ids);
    }
  }

  private void enforcement() {
    Setting list = settings.get("enforceNodeAllocatable");
    Setting perQos = settings.get("cgroupsPerQOS");
    List<String> items = list.strings();
    if (!perQos.isOn() && !items.stream().allMatch("none"::equals)) {
      findings.add(
          ALWAYS,
          list.shown() + " needs " + perQos.shown() + " to be true",
          "turn that on, or write enforceNodeAllocatable: []",
          perQos,
          list);
    }
    if (items.contains("none") && items.size() > 1) {
      findings.add(ALWAYS, "none is listed beside other items", "remove it or them", list);
    } else if (Set.copyOf(items).size() < items.size()) {
      findings.add(BY_RELEASE, "an item is listed twice", "remove one", list);
    }
    for (String item : items) {
      if (!ENFORCEMENTS.contains(item)) {
        findings.add(
            ALWAYS,
            "it cannot enforce an item of the list",
            Spelling.fix(item, ENFORCEMENTS),
            list);
      }
    }
    for (String owner : List.of("system", "kube")) {
      String whole = owner + "-reserved";
      String cpuOnly = whole + "-compressible";
      Setting cgroup = settings.get(owner + "ReservedCgroup");
      if ((items.contains(whole) || items.contains(cpuOnly)) && !cgroup.isSet()) {
        findings.add(
            ALWAYS, "enforcing " + whole + " needs a " + cgroup.path(), "set both", list, cgroup);
      }
      if (items.contains(whole) && items.contains(cpuOnly)) {
        findings.add(ALWAYS, whole + " and " + cpuOnly + " exclude each other", "remove one", list);
      }
    }
  }

  private void reservedCpus() {
    Setting cpus = settings.get("reservedSystemCPUs");
    if (!cpus.isSet()) {
      return;
    }
    for (Setting cgroup :
        List.of(settings.get("systemReservedCgroup"), settings.get("kubeReservedCgroup"))) {
      if (cgroup.isSet()) {
        findings.add(
            ALWAYS,
            cpus.shown() + " and " + cgroup.shown() + " exclude each other",
            "remove one",
            cpus,
            cgroup);
      }
    }
    for (String range : cpus.text().split(",", -1)) {
      String[] ends = range.split("-", -1);
      if (!range.matches("\\+?\\d{1,9}(-\\+?\\d{1,9})?")
          || Integer.parseInt(ends[0]) > Integer.parseInt(ends[ends.length - 1])) {
        findings.add(
            ALWAYS, "it is not a set of CPUs", "write one such as 0-1,4, with no spaces", cpus);
      }
    }
  }

  private void reservedMemory() {
    Setting reserved = settings.get("reservedMemory");
    Set<String> seen = new HashSet<>();
    for (Value node : reserved.value().list()) {
      for (Map.Entry<String, String> limit : node.stringMap("limits").entrySet()) {
        if (!FlagValues.isMemory(limit.getKey())) {
          findings.add(
              ALWAYS, "a limit is not of memory", "use memory or hugepages-SIZE", reserved);
        } else if (Quantity.parse(limit.getValue()).orElse(BigDecimal.ONE).signum() == 0) {
          findings.add(ALWAYS, "a limit is zero", "remove it", reserved);
        } else if (!seen.add(node.number("numaNode").orElse(0L) + " " + limit.getKey())) {
          findings.add(ALWAYS, "a NUMA node has the same limit twice", "remove one", reserved);
        }
      }
    }
  }

  private void shutdown() {
    Setting whole = settings.get("shutdownGracePeriod");
    Setting critical = settings.get("shutdownGracePeriodCriticalPods");
    Setting byPriority = settings.get("shutdownGracePeriodByPodPriority");
    Setting gate = settings.gate("GracefulNodeShutdown");
    for (Setting period : List.of(whole, critical)) {
      boolean used = period.amount().signum() > 0;
      if (used) {
        requireGate("GracefulNodeShutdown", period);
      }
      if (gate.isOn() && period.amount().signum() != 0 && period.amount().compareTo(SECOND) < 0) {
        findings.add(ALWAYS, period.shown() + " is too short", "use 0s, or 1s or more", period);
      }
      if (used && byPriority.isSet()) {
        findings.add(
            ALWAYS,
            period.shown() + " and " + byPriority.shown() + " exclude each other",
            "remove one, or set the first to 0s",
            byPriority,
            period);
      }
    }
    if (gate.isOn() && critical.amount().compareTo(whole.amount()) > 0) {
      findings.add(
          ALWAYS,
          critical.shown() + " must not be longer than " + whole.shown(),
          "set both",
          critical,
          whole);
    }
  }

  private void logging() {
    Setting format = settings.get("logging.format");
    Setting modules = settings.get("logging.vmodule");
    if (format.text().equals("json")) {
      requireGate("LoggingBetaOptions", format);
      if (modules.isSet()) {
        findings.add(
            ALWAYS,
            modules.shown() + " needs " + format.shown() + " to be text",
            "change one of them",
            modules,
            format);
      }
    }
    for (Value module : modules.value().list()) {
      if (!module.string("filePattern").matches("[^=,]+")
          || module.number("verbosity").orElse(0L) > Integer.MAX_VALUE) {
        findings.add(
            ALWAYS,
            "an item is malformed",
            "give a filePattern with no = or comma, and a verbosity",
            modules);
      }
    }
    for (String options : List.of("logging.options.text.", "logging.options.json.")) {
      for (Setting option :
          List.of(
              settings.get(options + "splitStream"), settings.get(options + "infoBufferSize"))) {
        if (option.isOn() || option.amount().signum() != 0) {
          requireGate("LoggingAlphaOptions", option);
        }
      }
    }
  }

  private void logFiles() {
    Setting directory = settings.get("podLogsDir");
    if (!directory.text().matches("/|(/(?!\\.\\.?(/|$))[\\p{ASCII}&&[^/]]+)+")) {
      findings.add(
          ALWAYS,
          "it is not a plain absolute path",
          "write it in ASCII, with no . or .. and no slash at the end",
          directory);
    }
    Setting query = settings.get("enableSystemLogQuery");
    Setting handler = settings.get("enableSystemLogHandler");
    if (query.isOn() && !handler.isOn()) {
      findings.add(
          ALWAYS,
          query.shown() + " needs " + handler.shown() + " to be true",
          "change one of them",
          query,
          handler);
    }
  }

  private void telemetry() {
    Setting endpoint = settings.get("tracing.endpoint");
    if (endpoint.text().contains("//")
        ? !endpoint.text().matches("(?i)(dns|unix|unix-abstract):.*")
        : !endpoint.text().matches("(\\[[^\\]]*]|[^\\s:/]*)(:\\d*)?(/.*)?")) {
      findings.add(
          ALWAYS,
          "it is not an address for gRPC",
          "write HOST:PORT or unix:///PATH, with no http://",
          endpoint);
    }
    Setting hidden = settings.get("showHiddenMetricsForVersion");
    String previous =
        "1." + (Integer.parseInt(KubeletReleases.newest().substring("1.".length())) - 1);
    if (hidden.isSet() && !hidden.text().equals(previous)) {
      findings.add(
          BY_RELEASE,
          "it takes only the release before its own",
          "write " + previous + " for that one, or remove the field",
          hidden);
    }
  }

  private void requireGate(String name, Setting setting) {
    new TableRules(settings, findings).requireGate(name, setting);
  }
}
