package io.nodeprime.agent.sidecar.report;

import io.nodeprime.agent.sidecar.report.Metrics.Fault;
import io.nodeprime.host.AtomicFiles;
import io.nodeprime.host.Clock;
import io.nodeprime.host.IoErrors;
import io.nodeprime.host.Root;
import io.nodeprime.host.Settings;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.channels.ClosedByInterruptException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Passes the agent's status to the log, systemd and the files. For use from one thread. */
public final class Reporter {
  /**
   * A link to the metrics, through which the unit's ExecStopPost= notes that the agent has ended.
   */
  private static final String METRICS_LINK = "/var/lib/nodeprime/metrics-file";

  private final Journal journal;
  private final SystemdNotifier systemd;
  private final Path statusFile;
  private final Path metricsFile;
  private final Path metricsLink;
  private final Instant started;
  private final Map<Fault, Long> faults = new EnumMap<>(Fault.class);
  private final Map<Path, String> written = new HashMap<>();
  private final Set<Path> unwritable = new HashSet<>();
  private @Nullable StatusFile status;
  private boolean changed;
  private boolean linked;
  private Metrics.Life life = Metrics.Life.RUNNING;

  /** Tells systemd that the agent is ready, if the environment is a unit's. */
  public Reporter(Root root, Clock clock, Map<String, String> environment, PrintWriter log)
      throws IOException {
    Settings settings = Settings.read(root, environment);
    journal =
        new Journal(
            log,
            environment.containsKey("JOURNAL_STREAM") && environment.containsKey("NOTIFY_SOCKET"));
    systemd = new SystemdNotifier(environment, clock, journal);
    statusFile = root.resolve(StatusFile.FILE);
    metricsFile =
        root.resolve(settings.get(Metrics.DIRECTORY_SETTING).orElse(Metrics.DEFAULT_DIRECTORY))
            .resolve(Metrics.FILE);
    started = clock.bootBegan().plus(clock.uptime());
    metricsLink = root.resolve(METRICS_LINK);
  }

  public Journal journal() {
    return journal;
  }

  /** Logs what has changed and feeds the watchdog. The rest waits for {@link #flush}. */
  public void update(StatusFile next) {
    alive();
    if (!next.equals(status)) {
      journal.changes(next.report());
      status = next;
      changed = true;
    }
  }

  /** Feeds the watchdog. */
  public void alive() {
    systemd.alive();
  }

  public void count(Fault fault, long times) {
    faults.merge(fault, times, Long::sum);
    changed |= times > 0;
  }

  /** Writes the files. It is called when the agent has nothing more urgent to do. */
  public void flush() {
    StatusFile current = status;
    if (current != null && (changed || !unwritable.isEmpty())) {
      changed = false;
      systemd.status(current.report().message());
      save(statusFile, current.text());
      save(metricsFile, Metrics.text(current, faults, started, life));
      if (!linked && !isUnwritable(metricsFile)) {
        linked = true;
        linkMetrics();
      }
    }
  }

  /** The next {@link #flush} is the last. */
  public void end(Metrics.Life how) {
    life = how;
    changed = true;
  }

  private void linkMetrics() {
    try {
      Files.createDirectories(metricsLink.getParent());
      Files.deleteIfExists(metricsLink);
      Files.createSymbolicLink(metricsLink, metricsFile.toAbsolutePath());
    } catch (IOException failure) {
      journal.warn(
          "cannot write "
              + metricsLink
              + " ("
              + IoErrors.describe(failure)
              + "), so the metrics will not show a crash");
    }
  }

  /** Whether the last try to {@link #save} this file failed. */
  public boolean isUnwritable(Path file) {
    return unwritable.contains(file);
  }

  /**
   * Writes a file if its text is new. A full or read-only disk must not keep a node from release.
   */
  public void save(Path file, String text) {
    if (text.equals(written.get(file))) {
      return;
    }
    try {
      AtomicFiles.write(file, text);
      written.put(file, text);
      unwritable.remove(file);
    } catch (ClosedByInterruptException stopping) {
      // The agent flushes once more on its way out.
      changed = true;
    } catch (IOException failure) {
      if (unwritable.add(file)) {
        journal.warn(
            "cannot write " + file + " (" + IoErrors.describe(failure) + "); going on without it");
      }
    }
  }
}
