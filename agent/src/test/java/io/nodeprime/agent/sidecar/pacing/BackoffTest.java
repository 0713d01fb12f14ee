package io.nodeprime.agent.sidecar.pacing;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class BackoffTest {
  private final Backoff backoff = new Backoff(Duration.ofSeconds(2), Duration.ofSeconds(8));

  @Test
  void waitsDoubleUpToTheLimitAndStartOverOnReset() {
    for (int ceiling : new int[] {2, 4, 8, 8}) {
      assertThat(backoff.next(Duration.ZERO))
          .isBetween(Duration.ofSeconds(ceiling / 2), Duration.ofSeconds(ceiling));
    }
    backoff.reset();
    assertThat(backoff.next(Duration.ofSeconds(30)))
        .isBetween(Duration.ofSeconds(31), Duration.ofSeconds(32));
  }

  @Test
  void aRunOfFailuresKeepsItsStartAndItsLatestReasonUntilASuccess() {
    backoff.failed("first", Duration.ZERO, Duration.ofSeconds(10), Duration.ofSeconds(11));
    backoff.failed("second", Duration.ZERO, Duration.ofSeconds(13), Duration.ofSeconds(14));

    assertThat(backoff.failure())
        .contains(new Backoff.Failure("second", Duration.ofSeconds(10), Duration.ofSeconds(14)));
    assertThat(backoff.notBefore()).isBetween(Duration.ofSeconds(16), Duration.ofSeconds(18));

    backoff.reset();
    assertThat(backoff.failure()).isEmpty();
    assertThat(backoff.notBefore()).isZero();
  }

  @Test
  void nodesThatFailTogetherDoNotRetryTogether() {
    assertThat(Stream.generate(() -> Backoff.forOutage().next(Duration.ZERO)).limit(100).distinct())
        .hasSizeGreaterThan(50);
  }
}
