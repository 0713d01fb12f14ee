package io.nodeprime.agent.sidecar.gate;

import static org.assertj.core.api.Assertions.assertThat;

import io.nodeprime.agent.sidecar.gate.Poller.Pauses;
import io.nodeprime.agent.sidecar.view.TestNode;
import io.nodeprime.host.ManualClock;
import io.nodeprime.model.Check;
import io.nodeprime.model.Gate;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class PollerTest {
  private final ManualClock clock = new ManualClock();
  private final AtomicInteger wakes = new AtomicInteger();

  @Test
  void onlyAChangeBeyondNumbersWakesTheAgent() throws InterruptedException {
    Iterator<CheckResult> answers =
        List.of(
                CheckResult.failing("it failed: at 10:01"),
                CheckResult.failing("it failed: at 10:02"),
                CheckResult.failing("it failed: for good"),
                CheckResult.PASSING,
                CheckResult.PASSING)
            .iterator();
    Poller poller = poller(answers::next);
    List<Integer> seen = new ArrayList<>();
    while (answers.hasNext()) {
      poller.poll();
      seen.add(wakes.get());
    }
    assertThat(seen).containsExactly(1, 1, 2, 3, 3);
  }

  @Test
  void aStuckNodeIsCheckedLessOftenAndAReleasedOneLessStill() {
    Gate exec = Gate.of(new Check.Exec(List.of("true")));
    Gate csi = Gate.of(new Check.CsiDriver("d"));
    assertThat(Pauses.whileWaiting(exec, Duration.ZERO)).hasSeconds(1);
    assertThat(Pauses.whileWaiting(exec, Duration.ofMinutes(11))).hasSeconds(5);
    assertThat(Pauses.afterRelease(exec, CheckResult.PASSING)).hasSeconds(10);
    assertThat(Pauses.afterRelease(csi, CheckResult.PASSING)).hasMinutes(5);
    assertThat(Pauses.afterRelease(csi, CheckResult.failing("no"))).hasSeconds(10);
  }

  @Test
  void aLookThatWasAskedForIsTakenOnTimeAndWakesTheAgentOnce() throws InterruptedException {
    Poller poller = poller(() -> CheckResult.PASSING);
    poller.lookAt(Duration.ofMillis(300));
    assertThat(poller.poll()).hasMillis(300);
    clock.advance(Duration.ofMillis(300));
    assertThat(poller.poll()).hasMillis(1300);
    poller.poll();
    assertThat(wakes).hasValue(2);
  }

  @Test
  void aCheckThatThrowsIsBlindWithoutQuotingTheMessage() throws InterruptedException {
    Poller poller =
        poller(
            () -> {
              throw new IllegalStateException("secret");
            });
    poller.poll();
    assertThat(poller.result(new TestNode().view()))
        .isEqualTo(
            CheckResult.blind("the check itself failed with java.lang.IllegalStateException"));
  }

  private Poller poller(Probe.Slow check) {
    return new Poller(check, last -> Duration.ofSeconds(1), clock, wakes::incrementAndGet);
  }
}
