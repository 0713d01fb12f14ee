package io.nodeprime.agent.sidecar.pacing;

import static org.assertj.core.api.Assertions.assertThat;

import io.nodeprime.agent.sidecar.decision.Brake.Standing;
import io.nodeprime.agent.sidecar.view.Place;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class PlaceTimerTest {
  private static final Standing FULL =
      new Standing(Optional.empty(), Optional.empty(), Optional.of("full"));
  private static final Standing FREE =
      new Standing(
          Optional.empty(),
          Optional.of(new Place("c", "c.taint-0", "n", "uid", Optional.empty(), "", "")),
          Optional.empty());

  @Test
  void aNodeThatFindsAPlaceFreeTakesItAtOnce() {
    assertThat(new PlaceTimer().takeAt(true, FREE, Duration.ZERO)).contains(Duration.ZERO);
  }

  @Test
  void ofTwoThousandNodesThatWaitForAPlaceFewTryBeforeTheyHearThatItIsGone() {
    List<Duration> turns = new ArrayList<>();
    for (int node = 0; node < 2000; node++) {
      PlaceTimer timer = new PlaceTimer();
      assertThat(timer.takeAt(true, FULL, Duration.ZERO)).isEmpty();
      turns.add(timer.takeAt(true, FREE, Duration.ZERO).orElseThrow());
    }
    Duration heard = Collections.min(turns).plusMillis(100);

    // 40 are expected, so 100 is nine standard deviations away.
    assertThat(turns).filteredOn(turn -> Times.reached(turn, heard)).hasSizeLessThan(100);
  }
}
