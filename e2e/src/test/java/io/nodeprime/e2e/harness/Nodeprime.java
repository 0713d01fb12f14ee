package io.nodeprime.e2e.harness;

import io.nodeprime.cli.Main;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The product, as the built jar or called in this JVM. */
public final class Nodeprime {
  public static final Path JAR = Tools.CHECKOUT.resolve("admin/target/nodeprime.jar");
  public static final Path JAVA = Path.of(System.getProperty("java.home"), "bin", "java");

  static final Program PROGRAM = Main::execute;

  private Nodeprime() {}

  /**
   * The command line that runs the built jar, for an {@link Outcome} or a {@link Daemon}. The
   * property {@code launcher} names a package's launcher to run instead.
   */
  public static List<Object> command(Object... args) {
    if (!Files.exists(JAR)) {
      throw new IllegalStateException(JAR + " is missing; run the tests with scripts/test");
    }
    String launcher = System.getProperty("launcher");
    List<Object> command =
        new ArrayList<>(
            launcher != null
                ? List.of(launcher)
                : List.of(JAVA, "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-jar", JAR));
    command.addAll(List.of(args));
    return command;
  }

  /** Runs a short command in this JVM, which saves starting another. */
  public static Outcome call(Object... args) {
    return PROGRAM.call(args);
  }
}
