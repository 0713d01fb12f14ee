package io.nodeprime.agent.sidecar.gate;

import io.nodeprime.model.node.NodeView;
import java.time.Duration;

/** Answers at once, from what has already been observed. */
interface Probe {
  CheckResult result(NodeView node);

  /**
   * Whether the result rests on a look taken at this uptime or later. A watch is always current.
   */
  default boolean hasLookedSince(Duration uptime) {
    return true;
  }

  /** Asks for a check at this uptime, which wakes the agent even if its result is the same. */
  default void lookAt(Duration uptime) {}

  /** A check that takes time, which a {@link Poller} repeats on a thread of its own. */
  interface Slow {
    CheckResult check() throws InterruptedException;
  }
}
