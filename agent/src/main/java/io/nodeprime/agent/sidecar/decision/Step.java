package io.nodeprime.agent.sidecar.decision;

import io.nodeprime.model.node.NodePatch;

/** Up to two writes: one as the node, which also holds the request, and then the change itself. */
public record Step(Kind kind, NodePatch asNode, PrivilegedChange privileged) {
  /** In order of urgency. Each kind backs off by itself, so that one refusal blocks no other. */
  public enum Kind {
    /**
     * Writes the condition alone, while other writes fail: it needs no delegate and no room among
     * the annotations.
     */
    EXPLAIN("report on the Node"),
    /** Puts the startup taint on a Node that did not register on this boot. */
    RETAINT("put the startup taint back"),
    SYNC("apply the class"),
    /** Only what the node must have before release, for when the whole sync is refused. */
    SYNC_REQUIRED("apply the class"),
    RELEASE("remove the startup taint"),
    /** Adds or removes the unhealthy taint of a released node. */
    HEALTH("change the unhealthy taint"),
    /** Brings the conditions and our record up to date. */
    REPORT("report on the Node");

    public final String purpose;

    Kind(String purpose) {
      this.purpose = purpose;
    }

    public boolean isReport() {
      return this == EXPLAIN || this == REPORT;
    }
  }
}
