package io.nodeprime.e2e.owner;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Node;
import io.nodeprime.e2e.harness.AuditLog;
import io.nodeprime.e2e.harness.ControlPlane;
import io.nodeprime.e2e.harness.NodeHistory;
import io.nodeprime.e2e.harness.TestMachine;
import io.nodeprime.e2e.harness.Wait;
import io.nodeprime.e2e.owner.EditCase.Edit;
import io.nodeprime.e2e.owner.EditCase.Refreshed;
import io.nodeprime.e2e.owner.EditCase.Timing;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * A new node after each edit of its pool. The whole table runs on the agent's decision alone, and a
 * seeded share of it on the real API server and scheduler. {@code -Dedits=N} takes a larger share.
 */
class EditTableTest {
  private static final AtomicInteger COUNT = new AtomicInteger();
  private static ControlPlane plane;

  @BeforeAll
  static void start() {
    plane = ControlPlane.start();
    plane.startScheduler();
  }

  @AfterAll
  static void stop() {
    plane.close();
  }

  static List<EditCase> all() {
    return EditCase.all();
  }

  /** The rows in which the real owners were seen to go wrong, and others by lot. */
  static List<EditCase> share() {
    List<EditCase> lot = new ArrayList<>(EditCase.all());
    Collections.shuffle(lot, new Random(Long.getLong("seed", 1)));
    return Stream.concat(
            Stream.of(
                new EditCase(
                    StandInOwner.MCM,
                    Edit.ADD_TAINT,
                    Refreshed.PUBLISHED,
                    Timing.DOWN,
                    "UntilReady"),
                new EditCase(
                    StandInOwner.KARPENTER,
                    Edit.CHANGE_LABEL,
                    Refreshed.PUBLISHED,
                    Timing.QUICK,
                    "UntilReady"),
                new EditCase(
                    StandInOwner.KARPENTER,
                    Edit.DROP_TAINT,
                    Refreshed.PUBLISHED,
                    Timing.QUICK,
                    "UntilReady"),
                new EditCase(
                    StandInOwner.MCM, Edit.DROP_TAINT, Refreshed.PUBLISHED, Timing.QUICK, "Always"),
                new EditCase(
                    StandInOwner.CLUSTER_API,
                    Edit.DROP_LABEL,
                    Refreshed.PUBLISHED,
                    Timing.LATE,
                    "UntilReady"),
                new EditCase(
                    StandInOwner.CLUSTER_API,
                    Edit.CHANGE_TAINT,
                    Refreshed.PUBLISHED,
                    Timing.QUICK,
                    "UntilReady"),
                new EditCase(
                    StandInOwner.KARPENTER,
                    Edit.CHANGE_TAINT,
                    Refreshed.USER_DATA,
                    Timing.QUICK,
                    "Always"),
                new EditCase(
                    StandInOwner.CLUSTER_API,
                    Edit.DROP_TAINT,
                    Refreshed.USER_DATA,
                    Timing.LATE,
                    "Always")),
            lot.stream().limit(Integer.getInteger("edits", 12)))
        .distinct()
        .toList();
  }

  @ParameterizedTest
  @MethodSource("all")
  void onTheDecision(EditCase row) {
    PaperNode node = new PaperNode(row);
    node.settle(false, row.timing() == Timing.QUICK);
    node.settle(false, row.timing() != Timing.DOWN);
    node.settle(true, row.timing() != Timing.DOWN);
    if (row.timing() == Timing.DOWN) {
      row.checkWhileDown(node.now());
      node.settle(true, true);
    }

    row.check(node.versions, node.writes);
  }

  @ParameterizedTest
  @MethodSource("share")
  @Execution(ExecutionMode.CONCURRENT)
  void onTheServer(EditCase row) {
    String name = "edit-" + COUNT.incrementAndGet();
    try (TestMachine machine = new TestMachine(plane, name);
        NodeHistory history = new NodeHistory(plane, name)) {
      for (Template pool : List.of(EditCase.BEFORE, row.published())) {
        PoolMachine.publish(plane, machine.root(), row.file(name, pool));
      }
      plane.apply(
          EditCase.BEFORE.pod(name + "-old", name)
              + "---\n"
              + row.expected().pod(name + "-new", name));
      row.prepare(machine.root(), name);
      machine.register().kubelet().clearNotReadyTaint();

      try (OwnerLoop owner = boot(machine, row)) {
        Wait.until(() -> isAtRest(owner.look(), row), machine::log);
        Wait.until(() -> nodeOf(name + "-new") != null, machine::log);
      }

      row.check(
          history.versions(),
          (int) AuditLog.of(plane, name).stream().filter(EditTableTest::changesTheNode).count());
      assertThat(machine.log()).doesNotContain("403");
      if (row.forbidsTheOldPod()) {
        assertThat(nodeOf(name + "-old")).isNull();
      }
    }
  }

  /** Starts the agent and passes its gate, and starts the owner when its time has come. */
  private static OwnerLoop boot(TestMachine machine, EditCase row) {
    Supplier<OwnerLoop> start =
        () -> new OwnerLoop(plane, row.owner(), machine.name(), row.after());
    OwnerLoop owner = row.timing() == Timing.QUICK ? start.get() : null;
    machine.startAgent();
    machine.await(node -> TestMachine.condition(node).isPresent() && !hasRequest(node));
    owner = row.timing() == Timing.LATE ? start.get() : owner;
    if (owner != null) {
      // A real node takes longer to become Ready than a running owner takes to answer.
      OwnerLoop running = owner;
      Wait.until(() -> Template.on(running.look()).equals(row.expected()), machine::log);
    }
    machine.reportReady();
    if (owner == null) {
      row.checkWhileDown(
          row.owner().isKarpenter()
              ? machine.await(EditTableTest::waitsOnlyForKarpenter)
              : machine.awaitReleased());
      owner = start.get();
    }
    return owner;
  }

  private static boolean waitsOnlyForKarpenter(Node node) {
    String message = TestMachine.condition(node).orElseThrow().getMessage();
    return message.contains("karpenter.sh/unregistered") && !message.contains("Ready=True");
  }

  private static boolean isAtRest(Node node, EditCase row) {
    return Template.on(node).equals(row.expected())
        && !hasRequest(node)
        && TestMachine.condition(node).orElseThrow().getReason().equals("Released");
  }

  private static boolean hasRequest(Node node) {
    return node.getMetadata().getAnnotations().containsKey("nodeprime.io/request");
  }

  private static boolean changesTheNode(AuditLog.Request request) {
    return request.isWrite() && request.resource().equals("nodes") && request.code() == 200;
  }

  private static String nodeOf(String pod) {
    return plane
        .admin()
        .pods()
        .inNamespace("default")
        .withName(pod)
        .require()
        .getSpec()
        .getNodeName();
  }
}
