package io.nodeprime.e2e.publish;

import static io.nodeprime.e2e.publish.BusyCluster.CLOSED;
import static io.nodeprime.e2e.publish.BusyCluster.ONE_A_NODE;
import static io.nodeprime.e2e.publish.BusyCluster.budget;
import static io.nodeprime.e2e.publish.BusyCluster.daemonSet;
import static io.nodeprime.e2e.publish.BusyCluster.named;
import static io.nodeprime.e2e.publish.BusyCluster.pod;
import static org.assertj.core.api.Assertions.assertThat;

import io.nodeprime.e2e.harness.ControlPlane;
import io.nodeprime.e2e.harness.Daemon;
import io.nodeprime.e2e.harness.Documents;
import io.nodeprime.e2e.harness.Fleet;
import io.nodeprime.e2e.harness.Nodeprime;
import io.nodeprime.e2e.harness.Outcome;
import io.nodeprime.e2e.harness.Scratch;
import io.nodeprime.e2e.harness.TestMachine;
import io.nodeprime.e2e.harness.Wait;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Rolls out a taint that evicts, under the real scheduler and controller manager. */
class BudgetTest {
  private static final String BEFORE = "labels: {team: ml}";
  private static final String TAINT = "dedicated=ml:NoExecute";
  private static final String AFTER = BEFORE + "\ntaints: ['" + TAINT + "']";
  private static final String IN_POOL = "nodeSelector: {nodeprime.io/class: pool}";

  private final BusyCluster cluster = new BusyCluster();
  private final ControlPlane plane = cluster.plane;
  private final PodRunner pods = cluster.pods;
  private final Fleet fleet = new Fleet(plane, "pool");

  @AfterEach
  void close() {
    fleet.close();
    cluster.close();
  }

  @Test
  void fiftyNodesTakeANoExecuteTaintWithinTheBudgetAndThePreviewNamesThePodsThatGo() {
    int replicas = 12;
    fleet.start(50, BEFORE);
    cluster.deployWeb(replicas, ONE_A_NODE);
    cluster.addSpareNodes(replicas);
    plane.apply(
        pod("bare", IN_POOL)
            + pod("tolerant", IN_POOL + ", tolerations: [{key: dedicated, operator: Exists}]")
            + pod("other-value", IN_POOL + ", tolerations: [{key: dedicated, value: web}]")
            + pod(
                "for-a-while",
                IN_POOL
                    + ", tolerations: [{key: dedicated, operator: Exists, effect: NoExecute, tolerationSeconds: 2}]")
            + pod("elsewhere", "nodeSelector: {kubernetes.io/hostname: spare-0}"));
    Set<String> before = cluster.awaitRunning("", replicas + 5);

    Outcome preview = fleet.publish(AFTER, "--dry-run", "-o", "json");

    Set<String> named = named(Documents.json(preview.ok()), "evicted");
    assertThat(named)
        .as(preview.err())
        .hasSize(replicas + 3)
        .contains("bare", "other-value", "for-a-while");
    assertThat(named(Documents.json(preview.ok()), "stranded"))
        .containsExactly("bare", "other-value");
    assertThat(preview.err())
        .contains("PodDisruptionBudget default/web covers 12 of them and allows 1 now");
    assertThat(preview.err().lines().filter(line -> line.contains("lost for good"))).hasSize(3);
    assertThat(fleet.having(TAINT)).isEmpty();

    fleet.publish(AFTER, "--yes").ok();

    assertThat(fleet.having(TAINT)).hasSize(50);
    assertThat(fleet.having(CLOSED)).isEmpty();
    Wait.until(() -> pods.gone().containsAll(named), () -> "only these went: " + pods.gone());
    pods.awaitReady(replicas);
    // A replacement may land on a node whose turn is still to come, and be evicted in its turn.
    assertThat(pods.gone().stream().filter(before::contains))
        .containsExactlyInAnyOrderElementsOf(named);
    assertThat(pods.fewestReady()).isEqualTo(replicas - 1);
  }

  @Test
  void twoPoolsThatArePublishedAtOnceNeverExceedTheirOneBudget() {
    try (Fleet second = new Fleet(plane, "second")) {
      fleet.start(4, BEFORE);
      second.start(4, BEFORE);
      cluster.deployWeb(12, "");
      cluster.addSpareNodes(2);

      List<CompletableFuture<Outcome>> runs =
          Stream.of(fleet, second)
              .map(
                  each ->
                      PublishTest.inBackground(() -> each.publish(AFTER, "--yes", "--wave", "2")))
              .toList();

      runs.forEach(run -> run.join().ok());
      assertThat(List.of(fleet, second))
          .allMatch(each -> each.having(TAINT).size() == 4 && each.having(CLOSED).isEmpty());
      pods.awaitReady(12);
      assertThat(pods.gone()).hasSizeGreaterThanOrEqualTo(12);
      assertThat(pods.fewestReady()).isEqualTo(11);
    }
  }

  @Test
  void itHaltsWhenTheEvictedPodFindsNoOtherNodeAndOpensWhatItHadClosed() {
    fleet.start(3, BEFORE);
    cluster.deployWeb(3, ONE_A_NODE);

    Outcome run = fleet.publish(AFTER, "--yes", "--recovery", "3s", "--wave", "100%");

    assertThat(run.status()).isEqualTo(1);
    assertThat(run.err()).contains("default/web has had no room for 3s", "needs 2 healthy pods");
    assertThat(fleet.having(TAINT)).isEmpty();
    assertThat(fleet.having(CLOSED)).isEmpty();
    pods.awaitReady(3);
    assertThat(pods.fewestReady()).isEqualTo(2);
  }

  @Test
  void aRunningPodThatIsNotReadyStaysWhileItsBudgetIsShort() {
    fleet.start(1, BEFORE);
    cluster.deployWeb(2, "");
    cluster.addSpareNodes(1);
    for (String name : cluster.running("web")) {
      pods.report(name, "False");
    }
    cluster.awaitBudget("web", "currentHealthy", 0);

    Outcome run = fleet.publish(AFTER, "--yes", "--recovery", "1s");

    assertThat(run.err()).contains("has had no room");
    assertThat(fleet.having(TAINT)).isEmpty();
    assertThat(pods.gone()).isEmpty();
  }

  @Test
  void aPodThatIsDownAlongWithItsNodeHoldsNothingUp() {
    List<TestMachine> machines = fleet.start(2, BEFORE);
    plane.apply(
        pod("db", "nodeSelector: {kubernetes.io/hostname: pool-0}")
                .replace("{name: db}", "{name: db, labels: {app: db}}")
            + budget("db", "minAvailable: 1"));
    cluster.awaitBudget("db", "currentHealthy", 1);
    machines.get(0).powerOff();
    plane
        .kubectl(
            "",
            "patch",
            "pod/db",
            "--subresource=status",
            "-p",
            "{\"status\": {\"conditions\": [{\"type\": \"Ready\", \"status\": \"False\"}]}}")
        .ok();
    cluster.awaitBudget("db", "currentHealthy", 0);

    assertThat(fleet.publish(AFTER, "--yes", "--recovery", "1s").ok()).contains("1 of 2 nodes");
  }

  @Test
  void aNodeWhoseAgentIsDeadCanBeSkippedUnderABudget() {
    List<TestMachine> machines = fleet.start(3, BEFORE);
    cluster.deployWeb(3, ONE_A_NODE);
    cluster.addSpareNodes(3);
    TestMachine dead = machines.get(0);
    dead.stopAgent();

    assertThat(fleet.publish(AFTER, "--yes", "--timeout", "3s").err())
        .contains(dead.name() + " did not follow");
    assertThat(fleet.having(CLOSED)).isEmpty();

    assertThat(fleet.publish(AFTER, "--yes", "--skip", dead.name()).ok())
        .contains("2 of 3 nodes on revision");
    assertThat(pods.fewestReady()).isEqualTo(2);
  }

  @Test
  void aBudgetThatCanNeverHaveRoomIsForetoldAndSkipGetsPastIt() {
    fleet.start(2, BEFORE);
    plane.apply(
        daemonSet("driver", "nodeSelector: {team: ml}") + budget("driver", "minAvailable: 2"));
    cluster.awaitRunning("driver", 2);
    cluster.awaitBudget("driver", "currentHealthy", 2);

    Outcome blocked = fleet.publish("labels: {}", "--yes", "--recovery", "1s");
    plane.apply(budget("driver", "minAvailable: 0").replace("name: driver", "name: second"));
    Outcome twice = fleet.publish("labels: {}", "--yes");

    assertThat(blocked.out()).contains("you may have to loosen or delete it first");
    assertThat(blocked.err()).contains("has had no room", "--skip");
    assertThat(twice.out()).contains("while two budgets cover it");
    assertThat(twice.err()).contains("will not evict default/driver-", "narrow or delete one");
    assertThat(pods.gone()).isEmpty();
    fleet.publish("labels: {}", "--yes", "--skip", "pool-0,pool-1").ok();
    cluster.awaitRunning("driver", 0);
  }

  @Test
  void aSecondRunOfTheSameFileTakesOverFromOneThatIsDraining() {
    fleet.start(2, BEFORE);
    cluster.deployWeb(2, ONE_A_NODE);
    CompletableFuture<Outcome> first =
        PublishTest.inBackground(() -> fleet.publish(AFTER, "--yes", "--wave", "2"));
    Wait.patiently().until(() -> pods.gone().size() == 1);

    CompletableFuture<Outcome> second =
        PublishTest.inBackground(() -> fleet.publish(AFTER, "--yes", "--wave", "2"));
    assertThat(first.join().err()).contains("someone else is publishing");
    cluster.addSpareNodes(2);

    second.join().ok();
    assertThat(fleet.having(TAINT)).hasSize(2);
    assertThat(fleet.having(CLOSED)).isEmpty();
    assertThat(pods.fewestReady()).isEqualTo(1);
  }

  @Test
  void aPodThatWouldStayAWhileIsEvictedWithinItsBudgetToo() {
    fleet.start(2, BEFORE);
    cluster.deployWeb(
        2,
        "tolerations: [{key: dedicated, operator: Exists, effect: NoExecute, tolerationSeconds: 600}], "
            + ONE_A_NODE);

    Outcome run = fleet.publish(AFTER, "--yes", "--recovery", "1s", "--wave", "2");

    assertThat(run.out()).contains("at once").doesNotContain("after 10m");
    assertThat(run.err()).contains("has had no room");
    assertThat(pods.fewestReady()).isEqualTo(1);
  }

  @Test
  void aRunThatIsInterruptedOpensItsNodesAndOneThatIsKilledLeavesThatToTheNext()
      throws InterruptedException {
    fleet.start(2, BEFORE);
    cluster.deployWeb(2, ONE_A_NODE);
    List<Object> command =
        Nodeprime.command(
            fleet.command("publish", List.of("-c", fleet.file(AFTER), "--yes", "--wave", "2")));
    try (Scratch logs = new Scratch()) {
      for (boolean killed : List.of(false, true)) {
        try (Daemon run = new Daemon(command, logs.resolve(killed + ".log"))) {
          Wait.until(() -> run.log().contains("waiting for PodDisruptionBudget"), run::log);
          assertThat(fleet.having(CLOSED)).hasSize(2);
          if (killed) {
            run.process().destroyForcibly();
          } else {
            run.process().destroy();
          }
          run.process().waitFor();
          assertThat(fleet.having(CLOSED)).hasSize(killed ? 2 : 0);
        }
      }
    }

    assertThat(fleet.undo().ok()).contains("closed by another run");
    assertThat(fleet.having(CLOSED)).isEmpty();
    pods.awaitReady(2);
    assertThat(pods.fewestReady()).isEqualTo(1);
  }
}
