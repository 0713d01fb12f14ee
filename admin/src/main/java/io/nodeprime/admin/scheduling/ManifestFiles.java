package io.nodeprime.admin.scheduling;

import io.nodeprime.document.DocumentStream;
import io.nodeprime.document.Value;
import io.nodeprime.document.YamlReader;
import io.nodeprime.host.IoErrors;
import io.nodeprime.problem.BadInputException;
import io.nodeprime.problem.Location;
import io.nodeprime.problem.Problems;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.FileSystemLoopException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/** Finds and opens the manifests in some files, directory trees and standard input. */
final class ManifestFiles {
  private static final Path STDIN = Path.of("-");

  private static final List<String> PATCHES =
      List.of("patches", "patchesStrategicMerge", "patchesJson6902");

  /**
   * One file.
   *
   * @param inTree it was found in a directory, and the user did not name it
   */
  record File(Path path, boolean inTree) {
    String name() {
      return ManifestFiles.name(path);
    }

    void read(Problems problems, DocumentStream.Receiver receiver) {
      try {
        if (path.equals(STDIN)) {
          DocumentStream.read(name(), System.in, problems, receiver);
          return;
        }
        DocumentStream.requireReadableSize(Location.of(name()), Files.size(path));
        try (InputStream in = Files.newInputStream(path)) {
          DocumentStream.read(name(), in, problems, receiver);
        }
      } catch (IOException failure) {
        problems.addAll(YamlReader.unreadable(name(), failure).problems());
      } catch (BadInputException bad) {
        problems.addAll(bad.problems());
      }
    }
  }

  private ManifestFiles() {}

  static List<File> list(List<Path> paths, Exclusions exclusions) {
    Set<Path> files = new LinkedHashSet<>();
    for (Path path : paths) {
      if (!path.equals(STDIN) && Files.isDirectory(path)) {
        List<Path> tree = below(path);
        Set<Path> patches = patchFiles(tree);
        tree.stream()
            .filter(file -> !exclusions.names(path, file) && !patches.contains(file.normalize()))
            .forEach(files::add);
      } else {
        files.add(path);
      }
    }
    Set<Path> named = Set.copyOf(paths);
    return files.stream().map(file -> new File(file, !named.contains(file))).toList();
  }

  static String name(Path path) {
    return path.equals(STDIN) ? "<stdin>" : path.toString();
  }

  /**
   * Whole trees, since helm template and kustomize write nested ones. Hidden entries are skipped.
   */
  private static List<Path> below(Path directory) {
    try (Stream<Path> all = Files.walk(directory, FileVisitOption.FOLLOW_LINKS)) {
      return all.filter(path -> !Files.isDirectory(path))
          .filter(path -> path.toString().matches("(?is).*\\.(yaml|yml|json)"))
          .filter(path -> !("/" + directory.relativize(path)).contains("/."))
          .sorted()
          .toList();
    } catch (IOException failure) {
      throw unreadable(directory, failure);
    } catch (UncheckedIOException failure) {
      throw unreadable(directory, Objects.requireNonNull(failure.getCause()));
    }
  }

  private static BadInputException unreadable(Path directory, IOException failure) {
    String what =
        IoErrors.describe(failure)
            + (failure instanceof FileSystemLoopException ? ": the links form a loop" : "");
    return new BadInputException(
        Location.of(directory.toString()), "", "cannot read " + what + "; name the files instead");
  }

  static boolean isKustomizationWithPatches(Path file, Value document) {
    return isKustomization(file) && PATCHES.stream().anyMatch(key -> !document.list(key).isEmpty());
  }

  /**
   * The files that the kustomizations among these name as patches, with normalized paths. We do not
   * apply patches, and a patch is not a whole workload.
   */
  private static Set<Path> patchFiles(Collection<Path> files) {
    Set<Path> patches = new HashSet<>();
    for (Path file : files.stream().filter(ManifestFiles::isKustomization).toList()) {
      for (Value document : readKustomization(file)) {
        PATCHES.stream()
            .flatMap(key -> document.list(key).stream())
            .map(patch -> patch.textAt("path").orElse(patch.string()))
            .filter(path -> path.matches("\\P{Cntrl}+"))
            .forEach(path -> patches.add(file.resolveSibling(path).normalize()));
      }
    }
    return patches;
  }

  private static boolean isKustomization(Path file) {
    return String.valueOf(file.getFileName()).matches("kustomization\\.ya?ml");
  }

  private static List<Value> readKustomization(Path file) {
    try {
      return YamlReader.read(file);
    } catch (BadInputException reportedWhenItsTurnComes) {
      return List.of();
    }
  }
}
