package io.nodeprime.agent.sidecar.gate;

/**
 * What one look at a gate found.
 *
 * @param cause why it does not pass, and what to look at if we can tell
 */
record CheckResult(State state, String cause) {
  static final CheckResult PASSING = new CheckResult(State.PASSING, "");
  static final CheckResult UNCHECKED = new CheckResult(State.UNCHECKED, "not checked yet");

  /** After a reboot the Node still says Ready, and lists its GPUs, until the kubelet writes it. */
  static final CheckResult FORMER_BOOT = blind("the kubelet has not reported from this boot yet");

  /** The node waits for an unchecked gate, but its deadline waits a moment for the first answer. */
  enum State {
    PASSING,
    FAILING,
    /** The check could not look. That releases no node, and makes none unhealthy. */
    BLIND,
    UNCHECKED
  }

  static CheckResult failing(String cause) {
    return new CheckResult(State.FAILING, cause);
  }

  static CheckResult blind(String cause) {
    return new CheckResult(State.BLIND, cause);
  }

  boolean hasLooked() {
    return state == State.PASSING || state == State.FAILING;
  }

  boolean passes() {
    return state == State.PASSING;
  }
}
