package io.nodeprime.source.facts;

import io.nodeprime.host.Root;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The facts that the machine knows of itself, with or without cloud-init. */
public final class LocalFacts {
  static final String ROOT = "local";
  static final List<String> PATHS =
      List.of(
          "local.arch",
          "local.cores",
          "local.memoryMiB",
          "local.memoryGiB",
          "local.hostname",
          "local.kernel");

  private LocalFacts() {}

  static Optional<String> find(String path, Root root) throws IOException {
    return switch (path) {
      case "local.arch" -> Optional.of(architecture(System.getProperty("os.arch")));
      case "local.cores" -> Optional.of(Long.toString(cores(root)));
      case "local.memoryMiB" -> memoryKiB(root).map(kib -> Long.toString(kib >> 10));
      case "local.memoryGiB" ->
          memoryKiB(root).map(kib -> Long.toString((kib + (1 << 20) - 1) >> 20));
      case "local.hostname" ->
          Optional.of(root.kernelValue("/proc/sys/kernel/hostname").toLowerCase(Locale.ROOT));
      case "local.kernel" -> Optional.of(root.kernelValue("/proc/sys/kernel/osrelease"));
      default -> Optional.empty();
    };
  }

  /** Kubernetes' name for an architecture. */
  static String architecture(String name) {
    return switch (name) {
      case "x86_64" -> "amd64";
      case "aarch64" -> "arm64";
      default -> name;
    };
  }

  /** The JVM's own count follows the unit's CPU limits, so it could differ between commands. */
  public static long cores(Root root) throws IOException {
    return root.kernelValue("/proc/stat").lines().filter(line -> line.matches("cpu\\d.*")).count();
  }

  public static Optional<Long> memoryKiB(Root root) throws IOException {
    Matcher total =
        Pattern.compile("MemTotal:\\s*(\\d{1,15}) kB").matcher(root.kernelValue("/proc/meminfo"));
    return total.find() ? Optional.of(Long.parseLong(total.group(1))) : Optional.empty();
  }
}
