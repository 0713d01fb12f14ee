package io.nodeprime.agent.sidecar.view;

/** The result of a dry-run write through the delegate that the policy should refuse. */
public enum Protection {
  /** Our policy refused it. */
  IN_FORCE,
  /** Another policy or a webhook refused it, which shows nothing. */
  UNKNOWN,
  /** Nodes may not use the delegate. */
  NO_GRANT,
  /** It was admitted, so any node can change any node. */
  MISSING
}
