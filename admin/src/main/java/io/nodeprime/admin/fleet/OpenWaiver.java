package io.nodeprime.admin.fleet;

import io.nodeprime.model.Durations;
import io.nodeprime.model.Waiver;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/**
 * A waiver that has not ended, and whom it is for.
 *
 * @param node empty if it is for the whole class
 * @param now by the API server's clock
 */
public record OpenWaiver(
    Optional<String> className, Optional<String> node, Waiver waiver, Instant now) {
  /** {@code class gpu, of every gate but Ready, until …}. */
  @Override
  public String toString() {
    return "%s, of %s, until %s (%s from now)%s"
        .formatted(
            node.map("node "::concat).orElseGet(() -> "class " + className.orElseThrow()),
            waiver.gate().map("the gate "::concat).orElse("every gate but Ready"),
            waiver.until(),
            Durations.format(Duration.between(now, waiver.until())),
            waiver.reason().isEmpty() ? "" : ": " + waiver.reason());
  }
}
