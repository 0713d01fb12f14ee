package io.nodeprime.agent.render.systemd;

import io.nodeprime.host.EnvironmentFile;
import io.nodeprime.host.Root;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The {@code %} specifiers of a system service's unit file, as in
 * https://github.com/systemd/systemd/blob/main/src/core/unit-printf.c
 */
record Specifiers(Root root, String unit, String fragment) {
  /**
   * The text with its specifiers replaced; empty if one is unknown, since systemd then drops it.
   */
  Optional<String> expand(String text) throws IOException {
    StringBuilder out = new StringBuilder();
    int i = 0;
    while (i < text.length()) {
      char c = text.charAt(i++);
      char next = i < text.length() ? text.charAt(i) : ' ';
      if (c == '%' && (next == '%' || (next < 0x80 && Character.isLetterOrDigit(next)))) {
        String value = value(next);
        if (value == null) {
          return Optional.empty();
        }
        out.append(value);
        i++;
      } else {
        out.append(c);
      }
    }
    return Optional.of(out.toString());
  }

  private @Nullable String value(char specifier) throws IOException {
    String stem = unit.substring(0, unit.lastIndexOf('.'));
    int at = stem.indexOf('@');
    String prefix = at < 0 ? stem : stem.substring(0, at);
    String instance = at < 0 ? "" : stem.substring(at + 1);
    return switch (specifier) {
      case '%' -> "%";
      case 'n' -> unit;
      case 'N' -> stem;
      case 'p' -> prefix;
      case 'P' -> prefix.replace('-', '/');
      case 'i' -> instance;
      case 'I' -> instance.replace('-', '/');
      case 'j', 'J' -> prefix.substring(prefix.lastIndexOf('-') + 1);
      case 'f' -> "/" + (at < 0 ? prefix : instance).replace('-', '/');
      case 'y' -> fragment;
      case 'Y' -> fragment.substring(0, Math.max(fragment.lastIndexOf('/'), 0));
      case 'H' -> root.kernelValue("/proc/sys/kernel/hostname");
      case 'l' -> root.kernelValue("/proc/sys/kernel/hostname").split("\\.", -1)[0];
      case 'q' -> {
        String pretty = variable("/etc/machine-info", "PRETTY_HOSTNAME");
        yield pretty.isEmpty() ? value('l') : pretty;
      }
      case 'v' -> root.kernelValue("/proc/sys/kernel/osrelease");
      case 'b' -> root.kernelValue("/proc/sys/kernel/random/boot_id").replace("-", "");
      case 'm' -> text("/etc/machine-id").strip();
      case 'a' -> System.getProperty("os.arch").replace("amd64", "x86-64").replace("aarch", "arm");
      case 'o' -> release("ID");
      case 'w' -> release("VERSION_ID");
      case 'W' -> release("VARIANT_ID");
      case 'B' -> release("BUILD_ID");
      case 'M' -> release("IMAGE_ID");
      case 'A' -> release("IMAGE_VERSION");
      case 'C' -> "/var/cache";
      case 'D' -> "/usr/share";
      case 'E' -> "/etc";
      case 'L' -> "/var/log";
      case 'S' -> "/var/lib";
      case 't' -> "/run";
      case 'T' -> "/tmp";
      case 'V' -> "/var/tmp";
      case 'd' -> "/run/credentials/" + unit;
      case 'h' -> "/root";
      case 's' -> "/bin/sh";
      case 'u', 'g' -> "root";
      case 'U', 'G' -> "0";
      default -> null;
    };
  }

  private String release(String name) throws IOException {
    boolean inEtc = Files.exists(root.follow("/etc/os-release"));
    return variable(inEtc ? "/etc/os-release" : "/usr/lib/os-release", name);
  }

  private String variable(String machinePath, String name) throws IOException {
    return EnvironmentFile.valueOf(text(machinePath), name);
  }

  private String text(String machinePath) throws IOException {
    Path file = root.follow(machinePath);
    return Files.isRegularFile(file) ? Files.readString(file) : "";
  }
}
