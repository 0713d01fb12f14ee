package io.nodeprime.host;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Lists drop-in directories. */
public final class Directories {
  private Directories() {}

  /** The names in a directory, sorted; none if there is no such directory. */
  public static List<String> names(Path directory) throws IOException {
    List<String> names = new ArrayList<>();
    if (Files.isDirectory(directory)) {
      try (DirectoryStream<Path> entries = Files.newDirectoryStream(directory)) {
        for (Path entry : entries) {
          names.add(entry.getFileName().toString());
        }
      }
    }
    Collections.sort(names);
    return names;
  }
}
