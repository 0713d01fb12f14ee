package io.nodeprime.agent.sidecar.client;

import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.Optional;

/**
 * Notes the API server's time from its answers, and tells the agent's loop that it is only waiting.
 */
final class Observer {
  private final Thread loop = Thread.currentThread();
  private final Runnable whileWaiting;
  private Optional<Instant> date = Optional.empty();
  private long heardAt;

  /**
   * {@code whileWaiting} runs on this thread, every second that one of its requests is unanswered.
   */
  Observer(Runnable whileWaiting) {
    this.whileWaiting = whileWaiting;
  }

  void waiting() {
    if (Thread.currentThread().equals(loop)) {
      whileWaiting.run();
    }
  }

  synchronized void heard(List<String> dateHeader) {
    try {
      for (String text : dateHeader) {
        date = Optional.of(DateTimeFormatter.RFC_1123_DATE_TIME.parse(text, Instant::from));
        heardAt = System.nanoTime();
      }
    } catch (DateTimeParseException fromAnOddProxy) {
      // The earlier answer stands.
    }
  }

  /** The time of day by the API server's clock, up to a second behind. */
  synchronized Optional<Instant> serverTime() {
    return date.map(then -> then.plusNanos(System.nanoTime() - heardAt));
  }
}
