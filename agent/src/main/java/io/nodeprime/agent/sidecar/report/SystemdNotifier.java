package io.nodeprime.agent.sidecar.report;

import io.nodeprime.host.Clock;
import io.nodeprime.host.IoErrors;
import io.nodeprime.host.Subprocess;
import io.nodeprime.host.Subprocess.ProcessResult;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;

/**
 * Readiness, status text and watchdog for systemd, through its {@code systemd-notify} program, as
 * Java has no Unix datagram socket. Outside a unit it does nothing.
 */
final class SystemdNotifier {
  private static final Duration LIMIT = Duration.ofSeconds(10);

  private final String socket;
  private final long watchdogNanos;
  private final Clock clock;
  private final Journal journal;
  private final Semaphore due = new Semaphore(0);
  private volatile String text = "starting";
  private Duration lastSent;

  SystemdNotifier(Map<String, String> environment, Clock clock, Journal journal) {
    this.clock = clock;
    lastSent = clock.uptime();
    this.journal = journal;
    socket = environment.getOrDefault("NOTIFY_SOCKET", "");
    String micros = environment.getOrDefault("WATCHDOG_USEC", "");
    watchdogNanos = micros.matches("\\d{1,15}") ? 1000 * Long.parseLong(micros) : Long.MAX_VALUE;
    if (!socket.isEmpty()) {
      Thread sender = new Thread(this::send, "systemd-notify");
      sender.setDaemon(true);
      sender.start();
      due.release();
    }
  }

  void status(String line) {
    if (!line.equals(text)) {
      text = line;
      trigger();
    }
  }

  /** Only the agent's loop calls this, so systemd's watchdog restarts an agent whose loop hangs. */
  void alive() {
    if (clock.uptime().minus(lastSent).toNanos() > watchdogNanos / 4) {
      trigger();
    }
  }

  private void trigger() {
    lastSent = clock.uptime();
    due.release();
  }

  private void send() {
    String reported = "";
    try {
      while (true) {
        due.acquire();
        due.drainPermits();
        String failure = sendOnce();
        if (!failure.isEmpty() && !failure.equals(reported)) {
          journal.warn("cannot notify systemd: " + failure);
        }
        reported = failure;
      }
    } catch (InterruptedException stopped) {
      Thread.currentThread().interrupt();
    }
  }

  private String sendOnce() throws InterruptedException {
    List<String> command = List.of("systemd-notify", "READY=1", "WATCHDOG=1", "STATUS=" + text);
    try {
      ProcessResult result = Subprocess.run(command, Map.of("NOTIFY_SOCKET", socket), LIMIT);
      return result.status() == 0 ? "" : "systemd-notify failed: " + result.lastLine();
    } catch (IOException failure) {
      return IoErrors.describe(failure);
    }
  }
}
