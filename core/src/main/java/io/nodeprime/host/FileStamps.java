package io.nodeprime.host;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** A cheap fingerprint of some files, which differs once any is written, replaced or removed. */
public record FileStamps(List<String> stamps) {
  /** Follows links. A directory stands for its entries. */
  public static FileStamps of(Collection<Path> paths) {
    List<String> stamps = new ArrayList<>();
    for (Path path : paths) {
      stamp(path, true, stamps);
    }
    return new FileStamps(List.copyOf(stamps));
  }

  private static void stamp(Path path, boolean enter, List<String> stamps) {
    try {
      BasicFileAttributes file = Files.readAttributes(path, BasicFileAttributes.class);
      if (enter && file.isDirectory()) {
        for (String name : Directories.names(path)) {
          stamp(path.resolve(name), false, stamps);
        }
      } else {
        long modified = file.lastModifiedTime().to(TimeUnit.NANOSECONDS);
        stamps.add(path + " " + file.fileKey() + " " + file.size() + " " + modified);
      }
    } catch (IOException absent) {
      stamps.add(path + " absent");
    }
  }
}
