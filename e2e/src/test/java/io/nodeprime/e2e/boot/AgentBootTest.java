package io.nodeprime.e2e.boot;

import static io.nodeprime.e2e.harness.TestMachine.STARTUP;
import static io.nodeprime.e2e.harness.TestMachine.UNHEALTHY;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.nodeprime.e2e.harness.ControlPlane;
import io.nodeprime.e2e.harness.Daemon;
import io.nodeprime.e2e.harness.Documents;
import io.nodeprime.e2e.harness.NodeHistory;
import io.nodeprime.e2e.harness.SideBySide;
import io.nodeprime.e2e.harness.TestMachine;
import io.nodeprime.e2e.harness.Wait;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The packaged agent in its sandbox under real systemd, against a real API server. */
@Tag("boot")
@SideBySide
class AgentBootTest {
  private static final String ON_HELD =
      "startup: {timeout: 4s, onHeld: {startUnit: %s}, gates: [{file: /run/ok}]}";
  private static final String METRICS = "/var/lib/nodeprime/metrics/nodeprime.prom";

  private final ControlPlane plane = ControlPlane.start();
  private final GuestImage image = new GuestImage(GuestImage.DEBIAN_12, "container");

  /** Stands in for the guest's kubelet. Its own agent never runs. */
  private final TestMachine machine = new TestMachine(plane, "worker-1");

  private Container guest;
  private List<Daemon> route = List.of();

  @AfterEach
  void close() {
    try (plane;
        image;
        machine) {
      route.forEach(Daemon::close);
      if (guest != null) {
        guest.close();
      }
    }
  }

  @Test
  void onHeldStartsItsUnitOnceAndNeverOnAMissingGrantAnOutageOrAReleasedNode() throws IOException {
    image.write(
        "/etc/systemd/system/replace.service",
        "[Service]\nType=oneshot\nExecStart=/bin/sh -c 'echo started >>/run/replaced'\n");
    boot(ON_HELD.formatted("replace.service"));
    register();
    machine.awaitCondition("NodeprimeHeld", "True");
    machine.awaitMessage("lacks nodeprime's one-time grant");
    theStartsStayAt(0);

    route.forEach(Daemon::close);
    machine.publish();
    guest.await("grep -q 'cannot reach' /run/nodeprime/status.json");
    theStartsStayAt(0);

    route = guest.forward(plane.port(), image.scratch());
    guest.await("test -s /run/replaced");
    guest.sh("systemctl restart nodeprime");
    theStartsStayAt(1);

    // Without the mark of that start, only the release keeps it from another.
    guest.sh("touch /run/ok");
    machine.awaitReleased();
    guest.sh("rm /run/ok /run/nodeprime/on-held; systemctl restart nodeprime");
    plane.kubectl("", "taint", "node", machine.name(), STARTUP).ok();
    machine.awaitCondition("NodeprimeHealthy", "False");
    theStartsStayAt(1);
    plane.kubectl("", "delete", "node", machine.name()).ok();
    register();
    machine.awaitCondition("NodeprimeHealthy", "False");
    theStartsStayAt(1);
  }

  @Test
  void onHeldCanPowerTheMachineOff() throws IOException {
    boot(ON_HELD.formatted("poweroff.target"));
    machine.publish();
    register();

    Wait.until(() -> guest.console().contains("Powering off"), guest::console);
    assertThat(machine.awaitCondition("NodeprimeHeld", "True")).contains("file /run/ok");
  }

  @Test
  void aUnitThatFailsAfterReleaseIsReportedOrTaintsAndTheMetricsShowAKilledAgent()
      throws IOException {
    String gate = "{systemdUnit: %s.service, afterRelease: %<s, failFor: 1s}";
    for (String unit : List.of("Report", "Taint")) {
      image.write(
          "/etc/systemd/system/" + unit + ".service", "[Service]\nExecStart=/bin/sleep infinity\n");
    }
    boot("startup: {gates: [" + gate.formatted("Report") + ", " + gate.formatted("Taint") + "]}");
    guest.sh("systemctl start Report Taint");
    machine.publish();
    register();
    machine.awaitReleased();

    for (String unit : List.of("Report", "Taint")) {
      guest.sh("systemctl stop " + unit);
      assertThat(machine.awaitCondition("NodeprimeHealthy", "False"))
          .startsWith("systemdUnit " + unit + ".service: it is inactive");
      machine.await(node -> TestMachine.taints(node).contains(UNHEALTHY) == unit.equals("Taint"));
      guest.sh("systemctl start " + unit);
      machine.awaitCondition("NodeprimeHealthy", "True");
      machine.await(node -> !TestMachine.taints(node).contains(UNHEALTHY));
    }

    guest.sh(
        "grep -q '^nodeprime_agent_up.* 1$' "
            + METRICS
            + "; kill -KILL "
            + guest.pidOf("nodeprime"));
    guest.await("grep -q '^nodeprime_agent_up.* 0$' " + METRICS);
    assertThat(guest.sh("stat -c %a " + METRICS)).isEqualTo("644");
    guest.await("grep -q '^nodeprime_agent_up.* 1$' " + METRICS);
  }

  @Test
  void anIdleAgentFeedsTheWatchdogFromItsSandbox() throws IOException {
    boot("labels: {team: ml}");
    machine.publish();
    register();
    machine.awaitReleased();
    guest.await("systemctl show -P StatusText nodeprime | grep -i released");

    assertThat(guest.sh("systemctl show -P WatchdogUSec nodeprime")).isEqualTo("1min 30s");
    String fed = "systemctl show -P WatchdogTimestampMonotonic nodeprime";
    // The first may still come from the release.
    for (int i = 0; i < 2; i++) {
      guest.await("test $(%s) -gt %s".formatted(fed, guest.sh(fed)));
    }
    assertThat(guest.sh("systemctl show -P NRestarts nodeprime")).isEqualTo("0");
  }

  @Test
  void aServingNodeIsAdoptedUntaintedAndUnderSyncOnceItsAgentLeavesUntilTheKubeletsNextStart()
      throws IOException {
    image.add(Packages.deb(), "/srv/nodeprime.deb");
    start("sync: Once\nlabels: {team: ml}\nstartup: {gates: [{file: /run/late}]}");
    machine.publish().kubelet().register(List.of());
    try (NodeHistory history = new NodeHistory(plane, machine.name())) {
      guest.sh("dpkg -i /srv/nodeprime.deb; systemctl start nodeprime");
      reportReady();
      machine.awaitReason("Adopted");
      plane.kubectl("", "label", "node", machine.name(), "nodeprime.io/class=worker-1").ok();
      machine.await(node -> node.getMetadata().getLabels().containsKey("team"));

      // It stays until it has seen the gate pass.
      guest.sh("touch /run/late");
      guest.await("test $(systemctl show -P ActiveState nodeprime) = inactive");
      assertThat(guest.sh("cat " + METRICS)).containsPattern("nodeprime_agent_finished\\S+ 1\n");
      assertThat(history.versions()).noneMatch(node -> TestMachine.taints(node).contains(STARTUP));
    }
    guest.sh("kill -KILL " + guest.pidOf("kubelet"));
    guest.await("systemctl is-active nodeprime");
  }

  private void boot(String spec) throws IOException {
    image.bake(Packages.deb());
    start(spec);
  }

  private void start(String spec) throws IOException {
    machine.writeClass(spec + "\nkubelet: {hostnameOverride: worker-1}");
    image.add(machine.root().resolve(TestMachine.CLASS_FILE), "/" + TestMachine.CLASS_FILE);
    image.write("/" + TestMachine.KUBECONFIG, machine.root().read(TestMachine.KUBECONFIG));
    image.enable("kubelet");
    guest = Container.boot(image, PlatformImage.NO_USER_DATA.getBytes(UTF_8));
    route = guest.forward(plane.port(), image.scratch());
    guest.await("test -s /run/kubelet-starts");
  }

  private void register() {
    machine.register();
    reportReady();
  }

  /** In a container, the agent's sandbox has a /proc of its own, with another boot ID. */
  private void reportReady() {
    guest.await("test -s /run/nodeprime/status.json");
    machine
        .kubelet()
        .reportReady(
            Documents.json(guest.sh("cat /run/nodeprime/status.json")).required("bootID").asText());
  }

  /** For twice the gate's timeout. */
  private void theStartsStayAt(int count) {
    Wait.throughout(Duration.ofSeconds(8))
        .atMost(Duration.ofSeconds(30))
        .pollInterval(Duration.ofMillis(500))
        .until(() -> guest.run("cat /run/replaced").out().lines().count() == count);
  }
}
