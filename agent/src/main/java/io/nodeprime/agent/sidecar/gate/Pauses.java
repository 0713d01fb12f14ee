package io.nodeprime.agent.sidecar.gate;

import io.nodeprime.agent.sidecar.pacing.Times;
import io.nodeprime.model.Check;
import io.nodeprime.model.Gate;
import java.time.Duration;

/** How often a polled gate is checked. */
final class Pauses {
  private static final Duration FILE = Duration.ofMillis(100);
  private static final Duration LOCAL = Duration.ofSeconds(1);
  private static final Duration API = Duration.ofSeconds(3);

  /** After this long the node is stuck rather than starting. */
  private static final Duration EAGER = Duration.ofMinutes(10);

  private static final int SLOWDOWN = 5;
  private static final Duration LONGEST_WATCHED = Duration.ofSeconds(10);

  private static final Duration LONGEST_FOR_API_SERVER = Duration.ofSeconds(30);

  private Pauses() {}

  /** For a gate that a node has waited for this long. */
  static Duration whileWaiting(Gate gate, Duration waited) {
    Duration pause = gate.check() instanceof Check.File ? FILE : gate.isLocal() ? LOCAL : API;
    return waited.compareTo(EAGER) > 0 ? pause.multipliedBy(SLOWDOWN) : pause;
  }

  /**
   * For a released node, which pays for it all its life. A whole fleet would poll the API server,
   * so a check of the cluster that passes relies on being poked, and otherwise looks seldom.
   */
  static Duration afterRelease(Gate gate, CheckResult last) {
    Duration pause = Times.earlier(gate.failFor().dividedBy(4), LONGEST_WATCHED);
    if (gate.isLocal()) {
      return Times.later(pause, LOCAL);
    }
    return Times.later(last.passes() ? gate.failFor().multipliedBy(SLOWDOWN) : pause, API);
  }

  /** For the API server's own probe, while a failure must last this long to count. */
  static Duration ofApiServer(Duration failFor) {
    return Times.later(LOCAL, Times.earlier(failFor.dividedBy(6), LONGEST_FOR_API_SERVER));
  }
}
