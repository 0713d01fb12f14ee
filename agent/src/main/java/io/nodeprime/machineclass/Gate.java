package io.nodeprime.machineclass;

import io.nodeprime.machineclass.Startup.OnTimeout;
import java.time.Duration;
import java.util.Optional;

/**
 * Something that must hold before the node is released.
 *
 * @param stableFor how long the check must pass without a break
 * @param timeout replaces the startup's timeout for this gate
 * @param onTimeout replaces the startup's onTimeout for this gate
 */
public record Gate(
    Check check, Duration stableFor, Optional<Duration> timeout, Optional<OnTimeout> onTimeout) {
  /** A gate with no settings of its own. */
  public static Gate of(Check check) {
    return new Gate(check, Duration.ZERO, Optional.empty(), Optional.empty());
  }
}
