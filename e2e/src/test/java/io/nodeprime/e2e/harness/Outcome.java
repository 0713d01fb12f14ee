package io.nodeprime.e2e.harness;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** How a program that ran to its end went. */
public record Outcome(List<String> command, int status, String out, String err) {
  private static final int LIMIT_MINUTES = 15;

  public static Outcome of(List<?> command) {
    return of(command, "", Map.of());
  }

  public static Outcome of(List<?> command, String stdin, Map<String, String> environment) {
    List<String> words = command.stream().map(String::valueOf).toList();
    try (Scratch scratch = new Scratch()) {
      Path out = scratch.resolve("out");
      Path err = scratch.resolve("err");
      ProcessBuilder builder =
          new ProcessBuilder(words)
              .redirectInput(scratch.write("in", stdin).toFile())
              .redirectOutput(out.toFile())
              .redirectError(err.toFile());
      builder.environment().putAll(environment);
      Process process = builder.start();
      if (!process.waitFor(LIMIT_MINUTES, TimeUnit.MINUTES)) {
        Daemon.kill(process);
        throw new IllegalStateException(words + " did not end:\n" + text(err));
      }
      return new Outcome(words, process.exitValue(), text(out), text(err));
    } catch (IOException e) {
      throw new UncheckedIOException("cannot run " + words.get(0) + "; is it installed?", e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException(e);
    }
  }

  /** The standard output, if the program succeeded. */
  public String ok() {
    if (status != 0) {
      throw new IllegalStateException(command + " exited with " + status + ":\n" + err + out);
    }
    return out;
  }

  static String text(Path file) {
    try {
      return new String(Files.readAllBytes(file), StandardCharsets.UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
