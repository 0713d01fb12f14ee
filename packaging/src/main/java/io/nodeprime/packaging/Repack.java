package io.nodeprime.packaging;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.function.Predicate;
import java.util.zip.CRC32;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;

/**
 * Copies a jar with its entries stored, which spares inflating them at each start and lets the
 * package's own compression work across them.
 */
final class Repack {
  /** The time of everything that is shipped, so that a build does not depend on the clock. */
  static final FileTime TIME = FileTime.from(Instant.parse("2026-01-01T00:00:00Z"));

  private Repack() {}

  /** Copies the entries whose names pass the test. */
  static void copy(Path from, Path to, Predicate<String> wanted) throws IOException {
    try (ZipFile in = new ZipFile(from.toFile());
        ZipOutputStream out =
            new ZipOutputStream(new BufferedOutputStream(Files.newOutputStream(to)))) {
      for (ZipEntry entry : in.stream().filter(each -> wanted.test(each.getName())).toList()) {
        try (InputStream content = in.getInputStream(entry)) {
          store(out, entry.getName(), content.readAllBytes());
        }
      }
    }
    Files.setLastModifiedTime(to, TIME);
  }

  private static void store(ZipOutputStream out, String name, byte[] bytes) throws IOException {
    CRC32 checksum = new CRC32();
    checksum.update(bytes);
    ZipEntry entry = new ZipEntry(name);
    entry.setMethod(ZipEntry.STORED);
    entry.setSize(bytes.length);
    entry.setCrc(checksum.getValue());
    entry.setTimeLocal(LocalDateTime.ofInstant(TIME.toInstant(), ZoneOffset.UTC));
    out.putNextEntry(entry);
    out.write(bytes);
  }
}
