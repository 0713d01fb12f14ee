package io.nodeprime.reconcile;

import io.nodeprime.cluster.NodePatch;

/** Up to two writes: one as the node, which also holds the request, and then the change itself. */
record Step(Kind kind, NodePatch asNode, Change privileged) {
  /** In order of urgency. Each kind backs off by itself, so that one refusal blocks no other. */
  enum Kind {
    /** Puts the startup taint on a Node that did not register on this boot. */
    RETAINT("put the startup taint back"),
    SYNC("apply the class"),
    /** The part of a sync that holds the node, for when the whole is refused. */
    SYNC_REQUIRED("apply the class"),
    RELEASE("remove the startup taint"),
    /** Brings the condition and our record up to date. */
    REPORT("report on the Node");

    final String purpose;

    Kind(String purpose) {
      this.purpose = purpose;
    }
  }
}
