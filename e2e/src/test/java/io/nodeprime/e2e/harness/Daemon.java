package io.nodeprime.e2e.harness;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** A program running in the background, with its output in a file. It never outlives this JVM. */
public final class Daemon implements AutoCloseable {
  private static final Set<Process> RUNNING = ConcurrentHashMap.newKeySet();

  static {
    Runtime.getRuntime().addShutdownHook(new Thread(() -> RUNNING.forEach(Daemon::kill)));
  }

  private final Process process;
  private final Path log;

  public Daemon(List<?> command, Path log) {
    this(command, log, Map.of());
  }

  public Daemon(List<?> command, Path log, Map<String, String> environment) {
    this.log = log;
    ProcessBuilder builder =
        new ProcessBuilder(command.stream().map(String::valueOf).toList())
            .redirectErrorStream(true)
            .redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile()));
    builder.environment().putAll(environment);
    try {
      process = builder.start();
    } catch (IOException e) {
      throw new UncheckedIOException("cannot run " + command.get(0) + "; is it installed?", e);
    }
    RUNNING.add(process);
  }

  public Process process() {
    return process;
  }

  /** All that it has printed so far. */
  public String log() {
    return Outcome.text(log);
  }

  /** Waits for it to end by itself. */
  public int awaitExit() {
    Wait.until(() -> !process.isAlive(), this::log);
    return process.exitValue();
  }

  /** Sends SIGKILL and waits for the end. */
  @Override
  public void close() {
    kill(process);
    RUNNING.remove(process);
  }

  static void kill(Process process) {
    // What follows goes by the process ID, which another may have by now.
    if (!process.isAlive()) {
      return;
    }
    List<ProcessHandle> children = process.descendants().toList();
    process.destroyForcibly().onExit().join();
    children.forEach(ProcessHandle::destroyForcibly);
  }
}
