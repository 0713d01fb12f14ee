package io.nodeprime.e2e.owner;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Node;
import io.nodeprime.e2e.harness.Scratch;
import io.nodeprime.e2e.harness.TestMachine;
import java.util.ArrayList;
import java.util.List;

/**
 * One row of the table: a pool is edited, some of its copies are refreshed, and a new machine
 * boots. An owner always has the edit.
 */
record EditCase(StandInOwner owner, Edit edit, Refreshed refreshed, Timing timing, String sync) {
  static final Template BEFORE = Template.of("tier=1 team=a dedicated=a:NoSchedule");

  /** Five release a node. The rest follow an owner that comes after the agent. */
  private static final int MOST_WRITES = 10;

  enum Edit {
    ADD_TAINT("tier=1 team=a dedicated=a:NoSchedule extra=x:NoSchedule"),
    CHANGE_TAINT("tier=1 team=a dedicated=b:NoSchedule"),
    DROP_TAINT("tier=1 team=a"),
    CHANGE_LABEL("tier=1 team=b dedicated=a:NoSchedule"),
    DROP_LABEL("tier=1 dedicated=a:NoSchedule");

    private final String after;

    Edit(String after) {
      this.after = after;
    }
  }

  enum Refreshed {
    PUBLISHED,
    USER_DATA,
    BOTH
  }

  /** When the owner first sees the Node. */
  enum Timing {
    /** Before the agent does. */
    QUICK,
    /** After the agent's first writes, and before the gates pass. */
    LATE,
    /** Only after the agent has done all that it can. */
    DOWN
  }

  static List<EditCase> all() {
    List<EditCase> all = new ArrayList<>();
    for (StandInOwner owner : StandInOwner.values()) {
      for (Edit edit : Edit.values()) {
        for (Refreshed refreshed : Refreshed.values()) {
          for (Timing timing : Timing.values()) {
            for (String sync : List.of("Always", "UntilReady")) {
              all.add(new EditCase(owner, edit, refreshed, timing, sync));
            }
          }
        }
      }
    }
    return all;
  }

  Template after() {
    return Template.of(edit.after);
  }

  Template published() {
    return refreshed == Refreshed.USER_DATA ? BEFORE : after();
  }

  /** The pool's file, with the class's own settings. */
  String file(String name, Template pool) {
    return owner.file(name, pool) + "\n---\n" + TestMachine.classYaml(name, "sync: " + sync);
  }

  /** Gives the machine its user data, and its kubelet the owner's flags. */
  void prepare(Scratch root, String name) {
    PoolMachine.prepare(
        root,
        file(name, refreshed == Refreshed.PUBLISHED ? BEFORE : after()),
        owner.flags(name, after()));
  }

  /**
   * The keys that the node must end with: the pool's present ones. But a published class that was
   * left as it was outranks the user data, until an owner says otherwise.
   */
  Template expected() {
    boolean unheard =
        owner == StandInOwner.NONE
            // With no flags it has no way to show a taint's value.
            || (owner == StandInOwner.KARPENTER_CUSTOM && edit == Edit.CHANGE_TAINT)
            // The agent has stopped by then, so nothing tells Cluster API what it added.
            || (owner == StandInOwner.CLUSTER_API
                && timing == Timing.DOWN
                && !sync.equals("Always")
                && edit.name().startsWith("DROP"));
    // A node may not remove a taint that its published class never had.
    return refreshed == Refreshed.USER_DATA && unheard && edit != Edit.ADD_TAINT ? BEFORE : after();
  }

  /** Whether a pod for the pool as it was must not land. A dropped taint turns no pod away. */
  boolean forbidsTheOldPod() {
    boolean onlyUserDataKnows =
        refreshed == Refreshed.USER_DATA
            && (expected().equals(BEFORE)
                || (timing == Timing.DOWN
                    && (owner == StandInOwner.MCM
                        || (owner == StandInOwner.CLUSTER_API && edit == Edit.DROP_LABEL))));
    return edit == Edit.ADD_TAINT || (edit != Edit.DROP_TAINT && !onlyUserDataKnows);
  }

  /** What must hold of every version that the Node has had, the last one last. */
  void check(List<Node> versions, int writes) {
    Node last = versions.get(versions.size() - 1);
    assertThat(Template.on(last)).isEqualTo(expected());
    assertThat(expected().admitsItsPod(last))
        .as("open, with %s", TestMachine.taints(last))
        .isTrue();
    assertThat(TestMachine.condition(last).orElseThrow().getReason()).isEqualTo("Released");
    assertThat(writes).as("the agent's writes").isBetween(3, MOST_WRITES);
    if (forbidsTheOldPod()) {
      assertThat(versions).noneMatch(BEFORE::admitsItsPod);
    }
  }

  /** What must hold once the agent has done all that it can with no owner. */
  void checkWhileDown(Node node) {
    if (owner.isKarpenter()) {
      assertThat(TestMachine.taints(node)).contains(TestMachine.STARTUP);
    } else {
      assertThat(TestMachine.taints(node))
          .doesNotContain(TestMachine.STARTUP, StandInOwner.MCM_HOLD);
    }
    if (refreshed != Refreshed.USER_DATA && owner != StandInOwner.KARPENTER_CUSTOM) {
      assertThat(Template.on(node)).as("while the owner is down").isEqualTo(after());
    }
  }
}
