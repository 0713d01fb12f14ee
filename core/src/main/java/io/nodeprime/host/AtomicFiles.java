package io.nodeprime.host;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;

/** Replaces files so that a reader sees the old content or the new, never a part. */
public final class AtomicFiles {
  /** A file to write, with permissions such as {@code rw-r--r--}. */
  public record Content(Path path, String text, String permissions) {}

  private AtomicFiles() {}

  /** Writes one file that everyone may read. */
  public static void write(Path path, String text) throws IOException {
    write(List.of(new Content(path, text, "rw-r--r--")));
  }

  /**
   * Writes every file beside its target before the first is moved into place, so a full disk leaves
   * all the old ones. A file that is already right is not touched.
   */
  public static void write(List<Content> files) throws IOException {
    Map<Path, Path> staged = new LinkedHashMap<>();
    try {
      for (Content file : files) {
        Path target = file.path().toAbsolutePath();
        byte[] bytes = file.text().getBytes(StandardCharsets.UTF_8);
        Set<PosixFilePermission> permissions = PosixFilePermissions.fromString(file.permissions());
        if (Files.isDirectory(target)) {
          throw new IOException(target + " is a directory; move it away");
        }
        if (!holds(target, bytes, permissions)) {
          // The suffix keeps it from those who read *.conf or *.prom in the same directory.
          String unique = Long.toHexString(ThreadLocalRandom.current().nextLong());
          Path draft = target.resolveSibling("." + target.getFileName() + "." + unique + ".tmp");
          Files.createDirectories(draft.getParent());
          staged.put(draft, target);
          try {
            stage(draft, bytes, permissions);
          } catch (IOException failure) {
            throw IoErrors.whileWriting(target, failure);
          }
        }
      }
      for (Map.Entry<Path, Path> move : staged.entrySet()) {
        Files.move(move.getKey(), move.getValue(), StandardCopyOption.ATOMIC_MOVE);
      }
    } finally {
      for (Path draft : staged.keySet()) {
        Files.deleteIfExists(draft);
      }
    }
  }

  private static boolean holds(Path path, byte[] bytes, Set<PosixFilePermission> permissions)
      throws IOException {
    return Files.isRegularFile(path)
        && Files.getPosixFilePermissions(path).equals(permissions)
        && Arrays.equals(Files.readAllBytes(path), bytes);
  }

  private static void stage(Path draft, byte[] bytes, Set<PosixFilePermission> permissions)
      throws IOException {
    try (FileChannel channel =
        FileChannel.open(
            draft,
            Set.of(StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE),
            PosixFilePermissions.asFileAttribute(permissions))) {
      ByteBuffer buffer = ByteBuffer.wrap(bytes);
      while (buffer.hasRemaining()) {
        channel.write(buffer);
      }
      channel.force(true);
    }
    // Creation is subject to the umask.
    Files.setPosixFilePermissions(draft, permissions);
  }
}
