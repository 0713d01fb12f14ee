package io.nodeprime.host;

import io.nodeprime.model.Durations;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;

/** Runs a program with no shell, within a time limit, and with its output bounded. */
public final class Subprocess {
  /** Variables with which a child could send systemd notifications as if it were the agent. */
  public static final List<String> NOT_INHERITED =
      List.of("NOTIFY_SOCKET", "WATCHDOG_USEC", "WATCHDOG_PID");

  private static final int MAX_BYTES = 64 * 1024;

  /**
   * The pipes are polled: a thread that read one would hang for as long as any child kept it open.
   */
  private static final long POLL_MILLIS = 20;

  /** How a program ended, with the start of its standard output and of its standard error. */
  public record ProcessResult(int status, String out, String err) {
    /** The last line that it printed, preferring standard error; empty if it printed nothing. */
    public String lastLine() {
      String text = (err.isBlank() ? out : err).strip();
      return text.substring(text.lastIndexOf('\n') + 1).strip();
    }
  }

  /** The program was killed at its limit, though one that is stuck in the kernel lives on. */
  public static final class TimedOut extends IOException {
    private final transient Process process;

    private TimedOut(Process process, Duration limit) {
      super("did not end within " + Durations.format(limit) + " and was killed");
      this.process = process;
    }

    public boolean isStillRunning() {
      return process.isAlive();
    }
  }

  private Subprocess() {}

  /**
   * Runs a command. At the limit, or on interrupt, it is killed with all its descendants.
   *
   * @param environment added to ours, from which systemd's notification variables are removed
   * @throws IOException if it cannot start or does not end in time; the message omits its arguments
   */
  public static ProcessResult run(
      List<String> command, Map<String, String> environment, Duration limit)
      throws IOException, InterruptedException {
    return finish(start(command, environment), limit, false);
  }

  /** As {@link #run}, in a session of its own, all of which is killed at the end. */
  public static ProcessResult runAsGroup(List<String> command, Duration limit)
      throws IOException, InterruptedException {
    List<String> leader = new ArrayList<>(List.of("setsid", "--"));
    leader.addAll(command);
    return finish(start(leader, Map.of()), limit, true);
  }

  /**
   * Kills the leader's process group with one signal. Other groups, as {@code timeout} makes, are
   * looked for among the processes that have started since.
   */
  private static void killSession(long leader) throws IOException {
    // Java can signal only one process at a time.
    long latest =
        start(List.of("/bin/sh", "-c", "kill -s KILL -- -" + leader), Map.of())
            .onExit()
            .join()
            .pid();
    for (String name : Objects.requireNonNullElse(new File("/proc").list(), new String[0])) {
      long pid = Character.isDigit(name.charAt(0)) ? Long.parseLong(name) : leader;
      // Process IDs wrap around.
      boolean younger =
          latest > leader ? pid > leader && pid < latest : pid > leader || pid < latest;
      if (younger && sessionOf(pid).equals(String.valueOf(leader))) {
        ProcessHandle.of(pid).ifPresent(ProcessHandle::destroyForcibly);
      }
    }
  }

  private static String sessionOf(long pid) {
    try {
      String stat =
          Files.readString(Path.of("/proc/" + pid + "/stat"), StandardCharsets.ISO_8859_1);
      return stat.substring(stat.lastIndexOf(')')).split(" ", -1)[4];
    } catch (IOException | IndexOutOfBoundsException gone) {
      return "";
    }
  }

  private static Process start(List<String> command, Map<String, String> environment)
      throws IOException {
    ProcessBuilder builder = new ProcessBuilder(command).redirectInput(new File("/dev/null"));
    builder.environment().keySet().removeAll(NOT_INHERITED);
    builder.environment().putAll(environment);
    return builder.start();
  }

  private static ProcessResult finish(Process process, Duration limit, boolean leadsSession)
      throws IOException, InterruptedException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    long started = System.nanoTime();
    // The JDK closes the pipes when the program ends.
    InputStream outPipe = process.getInputStream();
    InputStream errPipe = process.getErrorStream();
    try {
      for (int read = 0; !process.waitFor(read > 0 ? 1 : POLL_MILLIS, TimeUnit.MILLISECONDS); ) {
        if (System.nanoTime() - started > limit.toNanos()) {
          throw new TimedOut(process, limit);
        }
        read = drain(outPipe, out) + drain(errPipe, err);
      }
    } finally {
      if (process.isAlive()) {
        List<ProcessHandle> descendants = process.descendants().toList();
        process.toHandle().destroyForcibly();
        descendants.forEach(ProcessHandle::destroyForcibly);
      }
      // This comes before the last read, since the JDK buffers all that a child goes on writing.
      if (leadsSession) {
        killSession(process.pid());
      }
    }
    drain(outPipe, out);
    drain(errPipe, err);
    return new ProcessResult(
        process.exitValue(),
        out.toString(StandardCharsets.UTF_8),
        err.toString(StandardCharsets.UTF_8));
  }

  /** Takes what is in a pipe now, so that the writer never blocks, and keeps only the start. */
  private static int drain(InputStream pipe, ByteArrayOutputStream kept) throws IOException {
    byte[] bytes = pipe.readNBytes(pipe.available());
    kept.write(bytes, 0, Math.min(bytes.length, MAX_BYTES - kept.size()));
    return bytes.length;
  }
}
