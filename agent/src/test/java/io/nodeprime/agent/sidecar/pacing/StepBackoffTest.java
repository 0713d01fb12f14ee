package io.nodeprime.agent.sidecar.pacing;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;

class StepBackoffTest {
  private final StepBackoff attempts = new StepBackoff();

  @Test
  void aTugOfWarSlowsToOneWriteInTenSeconds() {
    Duration now = Duration.ofHours(1);
    Duration end = now.plusMinutes(10);
    int writes = 0;
    for (; now.compareTo(end) < 0; now = Times.later(now, attempts.notBefore())) {
      attempts.succeeded(now);
      writes++;
    }

    assertThat(writes).isBetween(60, 80);
  }

  @Test
  void aRefusalIsReportedOnlyOnceItHasLastedAndEndsWithASuccess() {
    attempts.refused("no", Duration.ofSeconds(10));
    assertThat(attempts.refusal()).isEmpty();
    attempts.refused("no", Duration.ofSeconds(12));
    assertThat(attempts.refusal()).contains("no");
    attempts.succeeded(Duration.ofSeconds(13));
    assertThat(attempts.refusal()).isEmpty();
  }
}
