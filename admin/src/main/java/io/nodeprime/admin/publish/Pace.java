package io.nodeprime.admin.publish;

import io.nodeprime.model.node.NodeView;
import io.nodeprime.problem.Wording;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;

/**
 * How a change goes through a pool.
 *
 * @param to where to stop; empty to finish
 * @param wave empty for one node, and then a tenth at a time
 * @param pause between waves; empty to wait only after the canary, until any harm would have shown
 * @param timeout how long a node may take to follow
 * @param recovery how long a PodDisruptionBudget may take to allow the next wave
 * @param skipped the names of nodes not to wait for
 */
public record Pace(
    Optional<Amount> to,
    Optional<Amount> wave,
    Optional<Duration> pause,
    Duration timeout,
    Duration recovery,
    Set<String> skipped) {
  private static final Amount TENTH = new Amount(10, true);

  /** A number of nodes, or a share of a pool. */
  public record Amount(int number, boolean percent) {
    /**
     * Reads {@code 5} or {@code 10%}, or throws an IllegalArgumentException that is fit for users.
     */
    public static Amount parse(String text) {
      if (!text.matches("\\d{1,9}|(100|\\d?\\d)%")) {
        throw new IllegalArgumentException(
            Wording.quote(text)
                + " is neither a number of nodes nor a share; write it as in 3 or 10%");
      }
      return new Amount(Integer.parseInt(text.replace("%", "")), text.endsWith("%"));
    }

    /** A share is rounded up, so that a small pool has a canary too. */
    int of(int nodes) {
      return percent ? (int) ((nodes * (long) number + 99) / 100) : number;
    }

    /** Whether it means the whole pool, including nodes that join later. */
    boolean isAll(int nodes) {
      return percent ? number == 100 : nodes > 0 && number >= nodes;
    }
  }

  boolean finishes(int nodes) {
    return to.map(amount -> amount.isAll(nodes)).orElse(true);
  }

  /** How many more nodes this run may change before it reaches {@code --to}. */
  int room(int nodes, int done) {
    return finishes(nodes) ? Integer.MAX_VALUE : Math.max(0, to.orElseThrow().of(nodes) - done);
  }

  int waveSize(int nodes) {
    return Math.max(1, wave.orElse(TENTH).of(nodes));
  }

  boolean skips(NodeView node) {
    return skipped.contains(node.name());
  }
}
