package io.nodeprime.e2e.harness;

import io.nodeprime.cli.Main;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** The product, as the built jar or called in this JVM. */
public final class Nodeprime {
  public static final Path JAR = Tools.CHECKOUT.resolve("admin/target/nodeprime.jar");
  public static final Path JAVA = Path.of(System.getProperty("java.home"), "bin", "java");

  /** A package's launcher, which then runs every command of a node in a process of its own. */
  private static final String LAUNCHER = System.getProperty("launcher");

  static final Program PROGRAM =
      (out, err, args) -> isPackaged(args) ? spawn(out, err, args) : Main.execute(out, err, args);

  private Nodeprime() {}

  /** The command line that runs the built jar, for an {@link Outcome} or a {@link Daemon}. */
  public static List<Object> command(Object... args) {
    if (!Files.exists(JAR)) {
      throw new IllegalStateException(JAR + " is missing; run the tests with scripts/test");
    }

    List<Object> command =
        new ArrayList<>(
            isPackaged(args)
                ? List.of(LAUNCHER)
                : List.of(JAVA, "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-jar", JAR));
    command.addAll(List.of(args));
    return command;
  }

  /** Runs a short command in this JVM, which saves starting another. */
  public static Outcome call(Object... args) {
    return PROGRAM.call(args);
  }

  /** Runs {@code publish} as the administrator, with no question or pause. It must succeed. */
  public static String publish(ControlPlane plane, Path file) {
    return call(
            "publish", "--kubeconfig", plane.adminKubeconfig(), "-c", file, "--yes", "--pause=0s")
        .ok();
  }

  private static boolean isPackaged(Object[] args) {
    return LAUNCHER != null
        && args.length > 0
        && List.of("render", "run", "status").contains(String.valueOf(args[0]));
  }

  /** An interrupt becomes SIGTERM. */
  private static int spawn(OutputStream out, OutputStream err, String[] args) {
    try {
      Process process =
          new ProcessBuilder(command((Object[]) args).stream().map(String::valueOf).toList())
              .start();
      process.getOutputStream().close();
      CompletableFuture<Void> copied =
          CompletableFuture.allOf(
              copy(process.getInputStream(), out), copy(process.getErrorStream(), err));
      try {
        process.waitFor();
      } catch (InterruptedException stopped) {
        process.toHandle().destroy();
      }
      copied.join();
      return process.onExit().join().exitValue();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static CompletableFuture<Void> copy(InputStream from, OutputStream to) {
    return CompletableFuture.runAsync(
        () -> {
          try {
            from.transferTo(to);
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        },
        work -> new Thread(work).start());
  }
}
