package io.nodeprime.machineclass;

/** How long the agent keeps the Node in line with its class. */
public enum Sync {
  /** For the node's whole life, following the published class. */
  ALWAYS,
  /** Until release; a machine controller owns later changes. */
  UNTIL_READY
}
