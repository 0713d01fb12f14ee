package io.nodeprime.agent.install;

import io.nodeprime.host.AtomicFiles;
import io.nodeprime.host.AtomicFiles.Content;
import io.nodeprime.host.Directories;
import io.nodeprime.host.IoErrors;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;

/** File operations whose result depends on neither the umask nor the owner of the source. */
public final class Trees {
  private Trees() {}

  static void write(Path file, String text, String permissions) throws IOException {
    createParent(file);
    AtomicFiles.write(List.of(new Content(file, text, permissions)));
  }

  static void link(Path link, Path target) throws IOException {
    createParent(link);
    Path draft = link.resolveSibling("." + link.getFileName() + ".tmp");
    Files.deleteIfExists(draft);
    Files.move(Files.createSymbolicLink(draft, target), link, StandardCopyOption.ATOMIC_MOVE);
  }

  /** Copies a file, link or directory. Files keep their times, by which a cache knows its jar. */
  public static void copy(Path from, Path to) throws IOException {
    createParent(to);
    if (Files.isSymbolicLink(from)) {
      link(to, Files.readSymbolicLink(from));
    } else if (Files.isDirectory(from)) {
      for (String name : Directories.names(from)) {
        copy(from.resolve(name), to.resolve(name));
      }
    } else {
      try {
        Files.copy(from, to);
      } catch (IOException failure) {
        throw IoErrors.whileWriting(to, failure);
      }
      boolean runs =
          Files.getPosixFilePermissions(from).contains(PosixFilePermission.OWNER_EXECUTE);
      permit(to, runs ? "rwxr-xr-x" : "rw-r--r--");
      Files.setLastModifiedTime(to, Files.getLastModifiedTime(from));
    }
  }

  /** Deletes whatever is there, following no link. */
  public static void delete(Path path) throws IOException {
    if (Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS)) {
      for (String name : Directories.names(path)) {
        delete(path.resolve(name));
      }
    }
    Files.deleteIfExists(path);
  }

  private static void createParent(Path path) throws IOException {
    Path parent = path.toAbsolutePath().getParent();
    if (parent != null && !Files.isDirectory(parent)) {
      createParent(parent);
      permit(Files.createDirectory(parent), "rwxr-xr-x");
    }
  }

  private static void permit(Path path, String permissions) throws IOException {
    Files.setPosixFilePermissions(path, PosixFilePermissions.fromString(permissions));
  }
}
