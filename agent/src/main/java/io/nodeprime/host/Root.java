package io.nodeprime.host;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * The directory that stands for {@code /}: the real one on a node, another under {@code --root}.
 */
public record Root(Path directory) {
  public static final Root SYSTEM = new Root(Path.of("/"));

  public Root {
    directory = directory.toAbsolutePath().normalize();
  }

  /** Where a path of the machine really is. {@code ..} cannot climb out of the root. */
  public Path resolve(String machinePath) {
    Path top = Path.of("/");
    return directory.resolve(top.relativize(top.resolve(machinePath).normalize()));
  }

  /** The text of a file under /proc: the root's own where it has one, else the running kernel's. */
  public String kernelValue(String procPath) throws IOException {
    Path own = resolve(procPath);
    return Files.readString(Files.exists(own) ? own : Path.of(procPath)).strip();
  }
}
