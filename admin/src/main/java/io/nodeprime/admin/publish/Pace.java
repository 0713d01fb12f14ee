package io.nodeprime.admin.publish;

import java.time.Duration;
import java.util.Optional;
import java.util.Set;

/**
 * How a change goes through a pool.
 *
 * @param to where to stop; empty to finish
 * @param wave empty for one node, and then a tenth at a time
 * @param timeout how long a node may take to follow
 * @param recovery how long a PodDisruptionBudget may take to allow the next wave
 * @param skipped the names of nodes not to wait for
 */
public record Pace(
    Optional<Amount> to,
    Optional<Amount> wave,
    Duration pause,
    Duration timeout,
    Duration recovery,
    Set<String> skipped) {
  private static final Amount TENTH = new Amount(10, true);

  boolean finishes(int nodes) {
    return to.map(amount -> amount.isAll(nodes)).orElse(true);
  }

  /** How many more nodes this run may change. */
  int room(int nodes, int done) {
    return finishes(nodes) ? Integer.MAX_VALUE : Math.max(0, to.orElseThrow().of(nodes) - done);
  }

  int waveSize(int nodes, int done) {
    return Math.min(
        room(nodes, done),
        Math.max(1, wave.map(amount -> amount.of(nodes)).orElse(done == 0 ? 1 : TENTH.of(nodes))));
  }
}
