package io.nodeprime.packaging;

import io.nodeprime.agent.install.Program;
import io.nodeprime.agent.install.Trees;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * Makes the launcher's two start-up caches by watching a real {@code render} and a real {@code
 * run}: AOT caches from Java 25 on, class-data archives before.
 */
final class Training {
  private static final int FIRST_WITH_AOT = 25;
  private static final int LIMIT_MINUTES = 5;

  private final Program program;
  private final Path runtime;
  private final boolean movable;
  private final int feature;
  private final Path scratch;

  Training(Path home, boolean movable) throws IOException {
    this.program = new Program(home);
    this.runtime = home.resolve("runtime");
    this.movable = movable;
    this.feature = JavaRelease.of(runtime).version().feature();
    this.scratch = Files.createTempDirectory("nodeprime-training-");
  }

  void run() throws IOException, InterruptedException, GeneralSecurityException {
    try {
      TrainingMachine machine = new TrainingMachine(scratch);
      String root = "--root=" + machine.root();
      // With an option, so that the cache also holds what parsing needs. picocli itself is too old
      // for it.
      train("offline", List.of("render", "--output=text", root));
      TrainingServer server = machine.join();
      try (server) {
        train("cluster", List.of("run", root, "--once"));
      }
    } finally {
      Trees.delete(scratch);
    }
  }

  private void train(String profile, List<String> args) throws IOException, InterruptedException {
    String launcher = program.launcher().toString();
    Path jar = program.jar();
    // A cache keeps the path of its jar. The launcher makes this one valid wherever it is.
    String nearby = "/proc/self/fd/9/" + jar.getFileName();
    if (feature >= FIRST_WITH_AOT) {
      String record = " -XX:AOTConfiguration=record -cp " + nearby;
      execute(scratch, launcher, args, "-XX:AOTMode=record" + record);
      execute(scratch, launcher, args, "-XX:AOTMode=create -XX:AOTCache=cache" + record);
    } else {
      execute(scratch, launcher, args, "-XX:DumpLoadedClassList=record");
      List<String> dump =
          new ArrayList<>(
              List.of(
                  "-Xshare:dump", "-XX:SharedClassListFile=record", "-XX:SharedArchiveFile=cache"));
      // Java 17 refuses an archive whose jar has moved. One of the runtime's classes alone is valid
      // anywhere.
      if (!movable) {
        dump.addAll(List.of("-cp", jar.toString()));
      }
      execute(scratch, runtime.resolve("bin/java").toString(), dump, "");
    }
    String suffix = "-" + profile + (feature >= FIRST_WITH_AOT ? ".aot" : ".jsa");
    Path cache = jar.resolveSibling(jar.getFileName().toString().replace(".jar", suffix));
    Files.move(scratch.resolve("cache"), cache, StandardCopyOption.REPLACE_EXISTING);
    // The launcher takes a cache only from now on.
    Files.setLastModifiedTime(cache, Files.getLastModifiedTime(jar));
  }

  /** Runs a program with none of our environment, so that no proxy or setting can redirect it. */
  static void execute(Path directory, String program, List<String> args, String javaOptions)
      throws IOException, InterruptedException {
    Path log = directory.resolve("log");
    ProcessBuilder builder = new ProcessBuilder(program).directory(directory.toFile());
    builder.command().addAll(args);
    builder.environment().keySet().retainAll(List.of("PATH"));
    builder.environment().put("NODEPRIME_JAVA_OPTS", javaOptions);
    Process process = builder.redirectErrorStream(true).redirectOutput(log.toFile()).start();
    try {
      if (!process.waitFor(LIMIT_MINUTES, TimeUnit.MINUTES) || process.exitValue() != 0) {
        throw new IOException(builder.command() + " failed:\n" + Files.readString(log));
      }
    } finally {
      process.destroyForcibly();
    }
  }
}
