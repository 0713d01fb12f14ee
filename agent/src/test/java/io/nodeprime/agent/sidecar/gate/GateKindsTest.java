package io.nodeprime.agent.sidecar.gate;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import io.nodeprime.agent.sidecar.client.WatchCache;
import io.nodeprime.agent.sidecar.gate.HostProbes.ExecProbe;
import io.nodeprime.agent.sidecar.gate.HostProbes.FileProbe;
import io.nodeprime.agent.sidecar.gate.HostProbes.HttpProbe;
import io.nodeprime.agent.sidecar.gate.NodeProbes.ConditionProbe;
import io.nodeprime.agent.sidecar.gate.NodeProbes.ResourceProbe;
import io.nodeprime.agent.sidecar.gate.NodeProbes.TaintGoneProbe;
import io.nodeprime.agent.sidecar.gate.WatchProbes.DaemonSetProbe;
import io.nodeprime.agent.sidecar.gate.WatchProbes.DraDriverProbe;
import io.nodeprime.agent.sidecar.view.PodView;
import io.nodeprime.agent.sidecar.view.SliceView;
import io.nodeprime.agent.sidecar.view.TestNode;
import io.nodeprime.document.Json;
import io.nodeprime.document.Value;
import io.nodeprime.host.ClockHistory;
import io.nodeprime.host.ManualClock;
import io.nodeprime.login.ApiException;
import io.nodeprime.model.Check;
import io.nodeprime.model.Taint;
import io.nodeprime.model.node.NodeCondition;
import java.io.IOException;
import java.math.BigDecimal;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each kind of gate that needs no API server to answer, failing and passing. */
class GateKindsTest {
  private static final Duration LIMIT = Duration.ofSeconds(30);

  private final TestNode node = new TestNode();
  private final WatchCache<PodView> pods = new WatchCache<>(PodView::of);
  private Instant localBeginning = ManualClock.BEGAN;

  private final ManualClock clock =
      new ManualClock() {
        @Override
        public Instant bootBegan() {
          return localBeginning;
        }
      };

  private final ClockHistory history = new ClockHistory(clock, ClockHistory.Seen.NOTHING);
  private final Probe daemonSet = daemonSet(history);

  @BeforeEach
  void twoMinutesPass() {
    clock.advance(Duration.ofMinutes(2));
  }

  @Test
  void condition() {
    Probe gate = new ConditionProbe(new Check.Condition("Disk", "False"));
    assertThat(look(gate).cause()).contains("no such condition");
    node.conditions.put("Disk", new NodeCondition("Disk", "True", "Full", "no room"));
    assertThat(look(gate)).isEqualTo(CheckResult.failing("it is True: no room"));
    node.conditions.put("Disk", new NodeCondition("Disk", "False", "", ""));
    assertThat(look(gate).passes()).isTrue();
  }

  @Test
  void resource() {
    Probe gate = new ResourceProbe(new Check.Resource("a.io/r", new BigDecimal(2048)));
    assertThat(look(gate).cause()).startsWith("none is allocatable");
    node.allocatable.put("a.io/r", "2k");
    assertThat(look(gate)).isEqualTo(CheckResult.failing("only 2k of 2048 allocatable"));
    node.allocatable.put("a.io/r", "2Ki");
    assertThat(look(gate).passes()).isTrue();
  }

  @Test
  void taintGone() {
    Probe gate = new TaintGoneProbe(new Check.TaintGone("cni"));
    node.taints.add(Taint.parse("other:NoSchedule"));
    assertThat(look(gate).passes()).isTrue();
    node.taints.add(Taint.parse("cni=x:NoExecute"));
    assertThat(look(gate).cause()).startsWith("the taint is still there");
  }

  @Test
  void daemonSetWithoutAPodNamesTheTaintsThatMayKeepItOff() {
    assertThat(look(daemonSet)).isEqualTo(CheckResult.UNCHECKED);
    list(List.of(pod("a", "other", "True", "2030-01-01T00:01:00Z")));
    Stream.of("gpu=1:NoSchedule", "soft:PreferNoSchedule", "node.kubernetes.io/not-ready:NoExecute")
        .map(Taint::parse)
        .forEach(node.taints::add);
    assertThat(look(daemonSet).cause()).contains("does not tolerate gpu:NoSchedule; else");
  }

  @Test
  void daemonSetNeedsOneReadyPodFromThisBoot() {
    Value unready = pod("a", "cni", "False", "2030-01-01T00:01:00Z");
    list(List.of(unready));
    assertThat(look(daemonSet).cause()).isEqualTo("its pod a is not ready (Running)");
    list(List.of(pod("b", "cni", "True", "2029-12-31T23:59:00Z")));
    assertThat(look(daemonSet).cause()).endsWith("on an earlier boot");
    list(List.of(unready, pod("b", "cni", "True", "2030-01-01T00:01:00Z")));
    assertThat(look(daemonSet).passes()).isTrue();
    pods.failed(new ApiException(500, "broken", Duration.ZERO));
    assertThat(look(daemonSet).cause()).isEqualTo("cannot follow this node's pods: broken");
  }

  /** The boot began at midnight. The former one ended just before. */
  @ParameterizedTest
  @CsvSource({
    "-10, 2029-12-31T23:55:00Z, false",
    "-10, 2029-12-31T23:51:30Z, true",
    "-10, 2029-12-31T23:50:10Z, false",
    "0, 2030-01-01T00:30:00Z, false",
    "60, 2030-01-01T01:01:30Z, true",
    "60, 2030-01-01T01:00:05Z, true",
    "60, 2030-01-01T00:01:30Z, true"
  })
  void daemonSetUnderAWrongClock(int minutesAhead, String started, boolean ofThisBoot) {
    localBeginning = ManualClock.BEGAN.plus(Duration.ofMinutes(minutesAhead));
    list(List.of(pod("a", "cni", "True", started)));

    assertThat(look(daemonSet).passes()).isEqualTo(ofThisBoot);
    clock.advance(Duration.ofHours(1));
    assertThat(look(daemonSet(new ClockHistory(clock, history.look()))).passes())
        .as("an hour and a restart later")
        .isEqualTo(ofThisBoot);
  }

  @Test
  void daemonSetRemembersASlowClockThroughItsCorrectionAndARestart() {
    localBeginning = ManualClock.BEGAN.minus(Duration.ofHours(1));
    ClockHistory.Seen kept = history.look();
    list(List.of(pod("a", "cni", "True", "2029-12-31T23:01:30Z")));
    localBeginning = ManualClock.BEGAN;

    assertThat(look(daemonSet(new ClockHistory(clock, kept))).passes()).isTrue();
    assertThat(look(daemonSet(new ClockHistory(clock, ClockHistory.Seen.NOTHING))).passes())
        .isFalse();
  }

  @Test
  void draDriverCountsTheUntaintedDevicesOfEachPoolsNewestSlices() {
    WatchCache<SliceView> slices = new WatchCache<>(SliceView::of);
    Probe gate = new DraDriverProbe(new Check.DraDriver("gpu", 4), slices);
    assertThat(look(gate)).isEqualTo(CheckResult.UNCHECKED);
    List<Value> items = new ArrayList<>(List.of(slice("nic", "a", 9, "{}, {}, {}, {}")));
    slices.replace(items, slices.mark());
    assertThat(look(gate).cause()).startsWith("it has no ResourceSlice");

    items.add(slice("gpu", "a", 1, "{}, {}, {}, {}"));
    items.add(slice("gpu", "a", 2, "{}, {\"taints\": [{\"effect\": \"NoExecute\"}]}"));
    items.add(
        slice("gpu", "b", 1, "{}, {}, {\"basic\": {\"taints\": [{\"effect\": \"NoSchedule\"}]}}"));
    slices.replace(items, slices.mark());
    assertThat(look(gate)).isEqualTo(CheckResult.failing("only 3 of 4 devices are usable"));
    items.add(slice("gpu", "a", 2, "{}"));
    slices.replace(items, slices.mark());
    assertThat(look(gate).passes()).isTrue();
    slices.failed(new ApiException(404, "", Duration.ZERO));
    assertThat(look(gate).hasLooked()).isFalse();
  }

  private static Value slice(String driver, String pool, int generation, String devices) {
    String spec =
        "{\"driver\": \"%s\", \"pool\": {\"name\": \"%s\", \"generation\": %d}, \"devices\": [%s]}"
            .formatted(driver, pool, generation, devices);
    return Value.object("metadata", Map.of("name", spec)).and("spec", Json.read(spec));
  }

  @Test
  void file(@TempDir Path directory) throws IOException {
    FileProbe gate = new FileProbe(directory.resolve("ready"));
    assertThat(gate.check()).isEqualTo(CheckResult.failing("it does not exist"));
    Files.createFile(directory.resolve("ready"));
    assertThat(gate.check().passes()).isTrue();
  }

  @Test
  void exec() throws InterruptedException {
    assertThat(run("sh", "-c", "echo first; echo last; exit 4"))
        .isEqualTo(CheckResult.failing("it exited with status 4; its output: last"));
    assertThat(run("sh", "-c", "echo login --password hunter2; false").cause())
        .endsWith("--password ***");
    assertThat(run("curl -u admin:hunter2 http://localhost/").cause())
        .contains("curl")
        .doesNotContain("hunter2");
    assertThat(run("/no/such/program").passes()).isFalse();
    assertThat(run("test", "a b", "=", "a b").passes()).isTrue();
  }

  @Test
  void httpFollowsNoRedirect() throws IOException, InterruptedException {
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/",
        exchange -> {
          exchange.getResponseHeaders().add("Location", "/204");
          exchange.sendResponseHeaders(
              Integer.parseInt(exchange.getRequestURI().getPath().substring(1)), -1);
          exchange.close();
        });
    server.start();
    String url = "http://localhost:" + server.getAddress().getPort();
    try {
      assertThat(get(url + "/204").passes()).isTrue();
      assertThat(get(url + "/302")).isEqualTo(CheckResult.failing("it answered 302"));
    } finally {
      server.stop(0);
    }
    assertThat(get(url + "/204").cause()).startsWith("cannot connect");
  }

  private Probe daemonSet(ClockHistory clocks) {
    return new DaemonSetProbe(
        new Check.DaemonSet("ns", "cni"),
        pods,
        new BootSpan(clock, clocks, () -> ManualClock.BEGAN, Duration.ofSeconds(90)));
  }

  private void list(List<Value> items) {
    pods.replace(items, pods.mark());
  }

  private CheckResult look(Probe probe) {
    return probe.result(node.view());
  }

  private static CheckResult run(String... command) throws InterruptedException {
    return new ExecProbe(new Check.Exec(List.of(command)), LIMIT, false).check();
  }

  private static CheckResult get(String url) throws InterruptedException {
    return new HttpProbe(new Check.Http(URI.create(url)), LIMIT).check();
  }

  private static Value pod(String name, String owner, String ready, String started) {
    return Json.read(
        """
        {"metadata": {"namespace": "ns", "name": "%s",
                      "ownerReferences": [{"kind": "DaemonSet", "name": "%s"}]},
         "status": {"phase": "Running", "conditions": [{"type": "Ready", "status": "%s"}],
                    "containerStatuses": [{"state": {"running": {"startedAt": "%s"}}}]}}
        """
            .formatted(name, owner, ready, started));
  }
}
