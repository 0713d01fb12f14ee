package io.nodeprime.admin.scheduling;

import io.nodeprime.document.Value;
import io.nodeprime.document.YamlReader;
import io.nodeprime.problem.BadInputException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Recognises Kustomize's patches. We do not apply them, and a patch is no whole workload. */
final class Kustomizations {
  private static final List<String> PATCHES =
      List.of("patches", "patchesStrategicMerge", "patchesJson6902");

  private Kustomizations() {}

  /** Whether this is a kustomization with patches. */
  static boolean changesObjects(Path file, Value document) {
    return isKustomization(file) && PATCHES.stream().anyMatch(key -> !document.list(key).isEmpty());
  }

  /** The files that the kustomizations among these name as patches, with normalized paths. */
  static Set<Path> patchFiles(Collection<Path> files) {
    Set<Path> patches = new HashSet<>();
    for (Path file : files.stream().filter(Kustomizations::isKustomization).toList()) {
      for (Value document : read(file)) {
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

  private static List<Value> read(Path file) {
    try {
      return YamlReader.read(file);
    } catch (BadInputException reportedWhenItsTurnComes) {
      return List.of();
    }
  }
}
