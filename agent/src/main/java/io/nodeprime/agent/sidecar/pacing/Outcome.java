package io.nodeprime.agent.sidecar.pacing;

import io.nodeprime.agent.sidecar.view.Protection;
import java.time.Duration;

/** What came of an {@link Action}. */
public sealed interface Outcome {
  record Done() implements Outcome {}

  /** The first write of a step has put the report on the Node. Another outcome follows. */
  record Reported() implements Outcome {}

  record Checked(Protection protection) implements Outcome {}

  /** The API server, or systemd, understood and said no. */
  record Refused(String advice) implements Outcome {}

  /** The Node has changed or gone since it was read. */
  record Conflict() implements Outcome {}

  /** The API server is away, busy or broken. */
  record Unavailable(String reason, Duration retryAfter) implements Outcome {}

  /** The same, for the second write of a step. The node's own writes may still work. */
  record DelegateUnavailable(String reason, Duration retryAfter) implements Outcome {}
}
