package io.nodeprime.e2e.harness;

import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.awaitility.core.ConditionTimeoutException;

/** Waiting, with a limit that only a real failure reaches, even on a loaded machine. */
public final class Wait {
  private Wait() {}

  public static ConditionFactory patiently() {
    return Awaitility.await()
        .atMost(Duration.ofMinutes(2))
        .pollDelay(Duration.ZERO)
        .pollInterval(Wait::pause)
        .pollInSameThread()
        .dontCatchUncaughtExceptions();
  }

  /** For a condition that must hold all this time. It never slows down, lest it miss a lapse. */
  public static ConditionFactory throughout(Duration time) {
    return patiently().during(time).pollInterval(Duration.ofMillis(50));
  }

  /** A long wait asks less often, since most polls cost the API server a request. */
  private static Duration pause(int polls, Duration last) {
    return Duration.ofMillis(Math.min(40 + 10L * polls, 250));
  }

  /** Waits for the condition, and shows the evidence if it never holds. */
  public static void until(Callable<Boolean> condition, Supplier<String> evidence) {
    try {
      patiently().until(condition);
    } catch (ConditionTimeoutException e) {
      throw new AssertionError("waited in vain:\n" + evidence.get(), e);
    }
  }
}
