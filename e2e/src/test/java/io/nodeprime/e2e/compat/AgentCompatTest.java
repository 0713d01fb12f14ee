package io.nodeprime.e2e.compat;

import static io.nodeprime.e2e.compat.Build.TODAY;
import static io.nodeprime.e2e.compat.Meaning.PROSE;
import static io.nodeprime.e2e.compat.Meaning.assertKeeps;
import static io.nodeprime.e2e.harness.TestMachine.STARTUP;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.NodeCondition;
import io.nodeprime.e2e.harness.AgentThread;
import io.nodeprime.e2e.harness.AuditLog;
import io.nodeprime.e2e.harness.ControlPlane;
import io.nodeprime.e2e.harness.Documents;
import io.nodeprime.e2e.harness.Fleet;
import io.nodeprime.e2e.harness.NodeHistory;
import io.nodeprime.e2e.harness.Outcome;
import io.nodeprime.e2e.harness.Patches;
import io.nodeprime.e2e.harness.Scratch;
import io.nodeprime.e2e.harness.SideBySide;
import io.nodeprime.e2e.harness.StandInKubelet;
import io.nodeprime.e2e.harness.TestMachine;
import io.nodeprime.e2e.harness.Wait;
import io.nodeprime.model.Names;
import java.nio.file.Files;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * A release's agent and today's on the real API server: side by side, and one taking over a machine
 * from the other. A comment names the stored field that the next assertion depends on.
 */
@SideBySide
class AgentCompatTest {
  private static final String STATE = "var/lib/nodeprime/state.json";
  private static final String RECORD = "nodeprime.io/applied";
  private static final String STATUS = "run/nodeprime/status.json";
  private static final String APPLIED = "nodeprime.io/applied";
  private static final String REQUEST = "nodeprime.io/request";
  private static final String OWNED = "nodeprime.io/owned";
  private static final String GATE = "run/warm";
  private static final String ROLE = "node-role.kubernetes.io/gpu";
  private static final String GPU_TAINT = "gpu=present:NoSchedule";
  private static final String SPEC =
      """
      labels: {team: ml, node-role.kubernetes.io/gpu: ""}
      annotations: {owner: ML platform}
      initialAnnotations: {once: "true"}
      taints: ["gpu=present:NoSchedule"]
      """;
  private static final String GATED = "startup: {timeout: 1h, gates: [{file: /run/warm}]}\n";

  /** The cluster-wide objects differ by release, so each build's manifests get a cluster. */
  private static final Map<Build, ControlPlane> PLANES = new ConcurrentHashMap<>();

  private static final AtomicInteger NAMES = new AtomicInteger();

  private final String className = "class-" + NAMES.incrementAndGet();
  private final List<TestMachine> machines = new ArrayList<>();

  /** Two builds, and the one whose manifests the cluster has. */
  record Mix(Build from, Build to, Build manifests) {
    ControlPlane plane() {
      return PLANES.computeIfAbsent(manifests, AgentCompatTest::startPlane);
    }

    @Override
    public String toString() {
      return from + " and then " + to + ", under the manifests of " + manifests;
    }
  }

  static Stream<Mix> upgrades() {
    return Build.releases().stream()
        .flatMap(old -> Stream.of(new Mix(old, TODAY, old), new Mix(old, TODAY, TODAY)));
  }

  static Stream<Mix> upgradesAndDowngrades() {
    return upgrades().flatMap(up -> Stream.of(up, new Mix(up.to(), up.from(), up.manifests())));
  }

  /** For what the manifests have no part in. */
  static Stream<Mix> bothWays() {
    return upgradesAndDowngrades().filter(mix -> mix.manifests() == mix.from());
  }

  @AfterEach
  void closeMachines() {
    machines.forEach(TestMachine::close);
  }

  @AfterAll
  static void closePlanes() {
    PLANES.values().forEach(ControlPlane::close);
    PLANES.clear();
  }

  @ParameterizedTest
  @MethodSource("upgrades")
  void bothAgentsReleaseTheirNodesAlikeAndFollowAPublishedChange(Mix mix) {
    String perInstance =
        """
        labels: {host: "${local.hostname}", %s}
        annotations: {host: "${local.hostname}", %s}
        taints: ["host=${local.hostname}:PreferNoSchedule", %s]
        """;
    // The machines have a taint that is never published, as if from older user data.
    String first = perInstance.formatted("team: ml, " + ROLE + ": ''", "owner: ML", "%s") + GATED;
    publish(mix, first.formatted("'" + GPU_TAINT + "'"));
    String local = first.formatted("'" + GPU_TAINT + "', 'trial:NoSchedule'");
    Map<Build, JsonNode> seen = new HashMap<>();
    List<AgentThread> agents = new ArrayList<>();
    for (Build build : List.of(mix.from(), mix.to())) {
      TestMachine machine = machine(mix, build, local);
      machine.root().write(GATE, "");
      try (NodeHistory history = new NodeHistory(mix.plane(), machine.name())) {
        runOnce(machine, build, 0, "Released");
        seen.put(build, everythingOf(machine, build, history));
      }
      agents.add(machine.startAgentOf(build));
    }
    assertKeeps("a release", seen.get(mix.from()), seen.get(mix.to()), AgentCompatTest::varies);

    publish(
        mix,
        perInstance.formatted("node-role.kubernetes.io/batch: ''", "pager: '1.10'", "'b:NoExecute'")
            + "retiredTaints: ['trial:NoSchedule']");
    for (TestMachine machine : machines) {
      // A change may take several writes.
      Wait.patiently().untilAsserted(() -> assertFollowedEveryPublishedField(machine));
    }
    assertThat(agents).allMatch(AgentThread::isRunning);

    // Some fields cannot change once applied, such as the role of a binding.
    String others = manifests(mix.manifests() == TODAY ? mix.from() : TODAY, className, SPEC);
    mix.plane().kubectl(others, "apply", "--dry-run=server", "-f", "-").ok();
  }

  @ParameterizedTest
  @MethodSource("upgradesAndDowngrades")
  void aNodeTakenOverInMidWaitKeepsItsTaintAndItsDeadline(Mix mix) {
    String custom = "example.com/booting=:NoSchedule";
    String spec = SPEC + GATED.replace("{timeout", "{taint: '" + custom + "', timeout");
    publish(mix, spec);
    TestMachine machine = machine(mix, mix.from(), spec);
    AgentThread first = machine.startAgentOf(mix.from());
    machine.await(
        node -> node.getMetadata().getAnnotations().getOrDefault(OWNED, "").contains(GPU_TAINT));
    awaitStatus(machine, mix.from(), status -> status.at("/gates/0/passedAfterSeconds").isNumber());
    first.close();
    assertBothReadTheStatusAlike(mix, machine, 1);

    // applied.startupTaint: only that says that the taint holds the node, now that it is renamed.
    String renamed = SPEC + GATED + "retiredTaints: ['" + custom + "']";
    publish(mix, renamed);
    machine.root().write(TestMachine.CLASS_FILE, TestMachine.classYaml(className, renamed));
    // status.json's timeline: the hour counts from when the first agent saw the Node.
    passTwoHours(machine);
    takeOverQuietly(mix, machine, 3, "DeadlinePassed");
    assertBothReadTheStatusAlike(mix, machine, 3);

    machine.root().write(GATE, "");
    machine.startAgentOf(mix.to());
    assertThat(ownTaints(machine.awaitReleased())).containsExactly(GPU_TAINT);
  }

  @ParameterizedTest
  @MethodSource("upgradesAndDowngrades")
  void aNodeTakenOverAfterReleaseIsLeftAloneAndLaterLosesOnlyWhatWasOurs(Mix mix) {
    String spec = SPEC + "startup: {gates: [{file: /run/warm, timeout: 1s, onTimeout: Release}]}";
    publish(mix, spec);
    TestMachine machine = machine(mix, mix.from(), spec);
    runOnce(machine, mix.from(), 0, "ReleasedOnTimeout");
    assertBothReadTheStatusAlike(mix, machine, 0);
    JsonNode waited = status(machine, mix.from()).required("waitedSeconds");

    // applied.synced: without it, the initial annotation would come back.
    edit(mix, machine, "{labels: {theirs: x}, annotations: {theirs: x, once: null}}");
    // applied.boot: without it or the state file, this would be a new VM under an old Node's name.
    machine.root().delete(STATE);
    // applied.waived gives the reason.
    takeOverQuietly(mix, machine, 0, "ReleasedOnTimeout");
    assertThat(condition(machine.node()).getMessage()).contains("file /run/warm");
    assertThat(status(machine, mix.to()).required("waitedSeconds")).isEqualTo(waited);

    // applied.labels, applied.annotations and the owned annotation.
    publish(mix, "labels: {tier: web}");
    machine.startAgentOf(mix.to());
    Node node = machine.await(later -> ownTaints(later).isEmpty());
    assertThat(node.getMetadata().getLabels())
        .containsKeys("tier", "theirs")
        .doesNotContainKeys("team", ROLE);
    assertThat(node.getMetadata().getAnnotations())
        .containsKey("theirs")
        .doesNotContainKeys("owner", "once");
  }

  @ParameterizedTest
  @MethodSource("upgradesAndDowngrades")
  void aRequestThatOneAgentLeftPendingIsServedByTheOther(Mix mix) {
    // With a taint to claim too, a refused agent would take turns with a longer request.
    String spec = "labels: {" + ROLE + ": ''}\n" + GATED;
    // The class is readable, but the delegate may not act for it yet.
    publish(mix, spec, "--only", "classes");
    TestMachine machine = machine(mix, mix.from(), spec);
    AgentThread first = machine.startAgentOf(mix.from());
    machine.await(node -> node.getMetadata().getAnnotations().containsKey(REQUEST));
    awaitStatus(machine, mix.from(), status -> !status.required("problems").isEmpty());
    first.close();
    assertBothReadTheStatusAlike(mix, machine, 1);

    passTwoHours(machine);
    takeOverQuietly(mix, machine, 3, "DeadlinePassed");

    publish(mix, spec);
    machine.root().write(GATE, "");
    machine.startAgentOf(mix.to());
    Node node = machine.awaitReleased();
    assertThat(node.getMetadata().getLabels()).containsKey(ROLE);
    assertThat(node.getMetadata().getAnnotations()).doesNotContainKey(REQUEST);
  }

  @ParameterizedTest
  @MethodSource("bothWays")
  void theStateFileOfOneAgentTellsTheOtherOfTheReleaseAndTheLastGoodClass(Mix mix) {
    publish(mix, "labels: {tier: published}");
    TestMachine machine = machine(mix, mix.from(), GATED);
    machine.root().write(GATE, "");
    runOnce(machine, mix.from(), 0, "Released");
    machine.root().delete(GATE);
    String state = machine.root().read(STATE);
    mix.plane().admin().configMaps().inNamespace("nodeprime").withName(className).delete();

    try (NodeHistory history = new NodeHistory(mix.plane(), machine.name())) {
      // released.bootID: the Node no longer says that this boot has been through the gates.
      String again = GATED.replace("{timeout: 1h", "{onReboot: Gate, timeout: 1s");
      machine.root().write(TestMachine.CLASS_FILE, TestMachine.classYaml(className, again));
      edit(mix, machine, "{labels: {tier: null}, annotations: {" + APPLIED + ": null}}");
      runOnce(machine, mix.to(), 0, "ReleasedByOther");
      // class and published: the ConfigMap is gone, and the machine's own class lacks this label.
      assertThat(machine.node().getMetadata().getLabels()).containsEntry("tier", "published");
      assertThat(status(machine, mix.to()).required("warnings")).isNotEmpty();
      assertBothReadTheStatusAlike(mix, machine, 0);

      // released.nodeUID: this is a reboot, not a new VM.
      String keep = again.replace("Gate", "Keep");
      machine.root().write(TestMachine.CLASS_FILE, TestMachine.classYaml(className, keep));
      machine.root().write(STATE, state);
      machine.reboot();
      runOnce(machine.reportReady(), mix.to(), 0, "ReleasedByOther");
      assertThat(history.versions())
          .isNotEmpty()
          .noneMatch(node -> TestMachine.taints(node).contains(STARTUP));
    }
  }

  @ParameterizedTest
  @MethodSource("bothWays")
  void theAgentsSettingsKeepTheirNames(Mix mix) {
    TestMachine machine = machine(mix, mix.from(), SPEC + "startup: {enabled: false}");
    Scratch root = machine.root();
    ControlPlane plane = mix.plane();
    root.write(
        "etc/admin.conf",
        plane.kubeconfig(plane.url(), plane.pki().client("admin", "system:masters")));
    root.write(
        "etc/nodeprime/settings.env",
        "NODEPRIME_TAINT_KUBECONFIG=/etc/admin.conf\nNODEPRIME_METRICS_DIR=/var/textfiles\n");

    // The class is not published, so only the other credential can set the reserved label.
    runOnce(machine, mix.from(), 0, "Applied");
    assertThat(machine.node().getMetadata().getLabels()).containsKey(ROLE);
    assertThat(root.read("var/textfiles/nodeprime.prom")).contains("nodeprime_released");
    takeOverQuietly(mix, machine, 0, "Applied");
  }

  /** Leaves out systemdUnit, which would ask the host's own systemd. */
  @ParameterizedTest
  @MethodSource("io.nodeprime.e2e.compat.Build#releases")
  void gatesAreReadAndNamedAsBefore(Build old) {
    Mix mix = new Mix(old, TODAY, TODAY);
    String spec =
        """
        sync: UntilReady
        startup:
          timeout: 1s
          gates:
            - {daemonSet: kube-system/cni, timeout: 500ms, onTimeout: Release}
            - resource: {name: cpu, atLeast: 65}
            - csiDriver: disk.example.com
            - condition: {type: Ready, status: "True"}
            - condition: {type: NetworkUnavailable, status: "False"}
            - taintGone: example.com/wait
            - {exec: ["false", ignored], checkTimeout: 5s}
            - http: %s/no-such-page
            - {file: /etc/nodeprime/class.yaml, stableFor: 1h}
        """
            .formatted(mix.plane().url());
    List<JsonNode> gates = new ArrayList<>();
    for (Build build : List.of(old, TODAY)) {
      TestMachine machine = machine(mix, build, spec);
      machine.startAgentOf(build);
      awaitStatus(
          machine,
          build,
          status -> {
            List<String> states = status.required("gates").findValuesAsText("state");
            return Collections.frequency(states, "passed") == 2 && !states.contains("waiting");
          });
      gates.add(status(machine, build).required("gates"));
    }

    assertThat(gates.get(0)).hasSize(9);
    assertKeeps("the gates", gates.get(0), gates.get(1), AgentCompatTest::varies);
  }

  /** Waits until the policies are in force, or the first agents would warn that they are not. */
  private static ControlPlane startPlane(Build build) {
    ControlPlane plane = ControlPlane.start();
    plane.apply(manifests(build, "first", SPEC));
    try (StandInKubelet kubelet = new StandInKubelet(plane, "first")) {
      Node forged = kubelet.nodeFrom(List.of());
      forged.getMetadata().getAnnotations().put(OWNED, "label:a");
      Wait.patiently()
          .untilAsserted(
              () ->
                  assertThatThrownBy(
                          () -> kubelet.client().nodes().resource(forged).dryRun().create())
                      .hasMessageContaining("ValidatingAdmissionPolicy"));
    }
    return plane;
  }

  /** A machine of this test's class, whose Node has registered with this build's flags. */
  private TestMachine machine(Mix mix, Build build, String spec) {
    TestMachine machine = new TestMachine(mix.plane(), "node-" + NAMES.incrementAndGet() + "-a");
    machines.add(machine);
    machine.root().write("proc/uptime", "1000.00 0.00\n");
    machine.root().write(TestMachine.CLASS_FILE, TestMachine.classYaml(className, spec));
    machine.kubelet().register(machine.kubeletArgsOf(build));
    return machine.reportReady();
  }

  private void publish(Mix mix, String spec, String... flags) {
    mix.plane().apply(manifests(mix.manifests(), className, spec, flags));
  }

  private static String manifests(Build build, String className, String spec, String... flags) {
    try (Scratch scratch = new Scratch()) {
      Object file = scratch.write("class.yaml", TestMachine.classYaml(className, spec));
      return build
          .call(Stream.concat(Stream.of("manifests", "-c", file), Stream.of(flags)).toArray())
          .ok();
    }
  }

  private static void assertFollowedEveryPublishedField(TestMachine machine) {
    Node node = machine.node();
    assertThat(ownTaints(node))
        .as(machine.log())
        .containsExactlyInAnyOrder("b=:NoExecute", "host=" + machine.name() + ":PreferNoSchedule");
    assertThat(node.getMetadata().getLabels())
        .containsEntry("host", machine.name())
        .containsKey("node-role.kubernetes.io/batch")
        .doesNotContainKeys("team", ROLE);
    assertThat(node.getMetadata().getAnnotations())
        .containsAllEntriesOf(Map.of("host", machine.name(), "pager", "1.10"))
        .doesNotContainKey("owner");
  }

  private static void runOnce(TestMachine machine, Build build, int status, String reason) {
    AgentThread agent = machine.startAgentOf(build, "--once");
    assertThat(agent.awaitExit()).as("%s: %s", build, agent.log()).isEqualTo(status);
    assertThat(condition(machine.node()).getReason()).as(agent.log()).isEqualTo(reason);
  }

  /**
   * Runs the second agent, which may write the Node only to change its condition, or to note its
   * revision and version.
   */
  private static void takeOverQuietly(Mix mix, TestMachine machine, int status, String reason) {
    try (NodeHistory history = new NodeHistory(mix.plane(), machine.name())) {
      Node before = history.versions().get(0);
      Instant start = Instant.now();
      runOnce(machine, mix.to(), status, reason);

      int news = 0;
      for (Node node : history.versions()) {
        assertThat(marks(node)).as(machine.log()).isEqualTo(marks(before));
        news += said(node).equals(said(before)) ? 0 : 1;
        before = node;
      }
      List<AuditLog.Request> requests =
          Wait.patiently()
              .until(
                  () ->
                      AuditLog.of(mix.plane(), machine.name()).stream()
                          .filter(request -> request.received().isAfter(start))
                          .toList(),
                  found -> !found.isEmpty());
      assertThat(requests)
          .filteredOn(
              each -> each.isWrite() && each.resource().equals("nodes") && each.code() == 200)
          .hasSizeLessThanOrEqualTo(news);
    }
  }

  /** {@code status} shows every field of status.json that the agent itself does not read back. */
  private static void assertBothReadTheStatusAlike(Mix mix, TestMachine machine, int exit) {
    List<JsonNode> read = new ArrayList<>();
    Build old = mix.from() == TODAY ? mix.to() : mix.from();
    JsonNode stored = Documents.json(machine.root().read(STATUS));
    for (Build build : List.of(old, TODAY)) {
      Outcome check =
          build.call("status", "--root", machine.root().path(), "--check", "-o", "json");
      assertThat(check.status()).as("%s: %s", build, check.err()).isEqualTo(exit);
      JsonNode status = Documents.json(check.out());
      assertThat(status.required("message").asText())
          .contains(stored.required("headline").asText());
      // The agent ran in this JVM, so its process is still alive.
      assertThat(status.required("agentRunning").booleanValue()).isTrue();
      read.add(status);
    }
    // Both read one file, so even the causes and the timings agree, apart from a running clock.
    assertKeeps(
        "status",
        read.get(0),
        read.get(1),
        field -> field.equals("message") || (exit != 0 && field.equals("waitedSeconds")));
  }

  private static JsonNode status(TestMachine machine, Build build) {
    return Documents.json(build.call("status", "--root", machine.root().path(), "-o", "json").ok());
  }

  private static void awaitStatus(TestMachine machine, Build build, Predicate<JsonNode> test) {
    Wait.until(() -> Files.exists(machine.root().resolve(STATUS)), machine::log);
    Wait.until(() -> test.test(status(machine, build)), machine::log);
  }

  /** All that an agent has shown or stored, with the machine's own names taken out. */
  private static JsonNode everythingOf(TestMachine machine, Build build, NodeHistory history) {
    Node node = machine.node();
    Set<String> requests = new TreeSet<>();
    for (Node version : history.versions()) {
      String words = version.getMetadata().getAnnotations().getOrDefault(REQUEST, "");
      requests.addAll(List.of(words.split(" ", -1)));
    }
    assertThat(requests).contains("-taint:" + STARTUP);
    Map<String, Boolean> metrics = new TreeMap<>();
    for (String line :
        machine.root().read("var/lib/nodeprime/metrics/nodeprime.prom").lines().toList()) {
      if (!line.startsWith("# HELP")) {
        metrics.put(line.startsWith("#") ? line : line.substring(0, line.lastIndexOf(' ')), true);
      }
    }
    Map<String, Object> all = new TreeMap<>(marks(node));
    all.put("condition", condition(node).getStatus());
    all.put("requests", requests);
    all.put("metrics", metrics);
    all.put("status", status(machine, build));
    all.put("status.json", Documents.json(machine.root().read(STATUS)));
    all.put("state.json", Documents.json(machine.root().read(STATE)));
    return Documents.json(
        Documents.toJson(all)
            .replace(machine.name(), "NAME")
            .replace(machine.bootId(), "BOOT")
            .replace(node.getMetadata().getUid(), "UID"));
  }

  /** Whether a field differs from one run to the next, or may be reworded. */
  private static boolean varies(String field) {
    return PROSE.contains(field) || field.matches("(?!timeout).*(Seconds|Millis)");
  }

  private static Map<String, Object> marks(Node node) {
    Map<String, String> annotations = new TreeMap<>(node.getMetadata().getAnnotations());
    annotations.remove(Names.REVISION);
    annotations.remove(Names.RELEASED_BOOT);
    // Release 0.1.0 knows only these fields of the record.
    annotations.put(
        RECORD,
        ((ObjectNode) record(node))
            .retain("format", "boot", "startupTaint", "labels", "annotations", "synced", "waived")
            .toString());
    return Map.of(
        "labels",
        node.getMetadata().getLabels(),
        "annotations",
        annotations,
        "taints",
        new TreeSet<>(TestMachine.taints(node)));
  }

  private static List<String> ownTaints(Node node) {
    return TestMachine.taints(node).stream()
        .filter(taint -> !taint.startsWith("node.kubernetes.io/"))
        .toList();
  }

  private static NodeCondition condition(Node node) {
    return TestMachine.condition(node).orElseThrow();
  }

  private static String said(Node node) {
    return condition(node).getReason()
        + ": "
        + condition(node).getMessage()
        + Fleet.revision(node)
        + record(node).path("agent");
  }

  private static JsonNode record(Node node) {
    return Documents.json(node.getMetadata().getAnnotations().getOrDefault(RECORD, "{}"));
  }

  /** Merges this YAML into the Node's metadata, as an operator. */
  private static void edit(Mix mix, TestMachine machine, String metadata) {
    Patches.strategic(
        mix.plane().admin(),
        "/api/v1/nodes/" + machine.name(),
        Documents.toJson(Map.of("metadata", Documents.yaml(metadata).get(0))));
  }

  private static void passTwoHours(TestMachine machine) {
    machine.root().write("proc/uptime", "8200.00 0.00\n");
  }
}
