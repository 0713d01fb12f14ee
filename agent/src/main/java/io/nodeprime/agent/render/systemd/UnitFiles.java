package io.nodeprime.agent.render.systemd;

import io.nodeprime.host.Directories;
import io.nodeprime.host.Root;
import io.nodeprime.problem.Location;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * Finds a service's unit file and drop-ins as systemd does, and reads their [Service] lines. See
 * https://github.com/systemd/systemd/blob/main/src/shared/dropin.c
 */
public final class UnitFiles {
  /** One {@code Name=value}, with its continuation lines joined. */
  record Directive(String name, String value, Location location) {}

  private static final List<String> SEARCH_PATH =
      List.of(
          "/etc/systemd/system.control",
          "/run/systemd/system.control",
          "/run/systemd/transient",
          "/run/systemd/generator.early",
          "/etc/systemd/system",
          "/etc/systemd/system.attached",
          "/run/systemd/system",
          "/run/systemd/system.attached",
          "/run/systemd/generator",
          "/usr/local/lib/systemd/system",
          "/lib/systemd/system",
          "/usr/lib/systemd/system",
          "/run/systemd/generator.late");

  private UnitFiles() {}

  /** The unit's main file. A mask is skipped: some images mask the kubelet until setup ends. */
  public static Optional<String> fragment(Root root, String unit) throws IOException {
    for (String name : withTemplate(unit)) {
      for (String directory : SEARCH_PATH) {
        if (Files.isRegularFile(root.follow(directory + "/" + name))) {
          return Optional.of(directory + "/" + name);
        }
      }
    }
    return Optional.empty();
  }

  /** The name of every service, templates apart. */
  public static Set<String> services(Root root) throws IOException {
    Set<String> names = new TreeSet<>();
    for (String directory : SEARCH_PATH) {
      for (String name : Directories.names(root.follow(directory))) {
        if (name.endsWith(".service")
            && !name.endsWith("@.service")
            && Files.isReadable(root.follow(directory + "/" + name))) {
          names.add(name);
        }
      }
    }
    return names;
  }

  /**
   * Whether this is the root of a machine with systemd, rather than a few files that stand for one.
   */
  public static boolean hasSystemd(Root root) throws IOException {
    return isBooted(root)
        || Files.exists(root.follow("/usr/lib/systemd/systemd"))
        || Files.exists(root.follow("/lib/systemd/systemd"));
  }

  public static boolean isBooted(Root root) {
    return Files.isDirectory(root.resolve("/run/systemd/units"));
  }

  /** systemd keeps this link from a unit's start until it stops. */
  public static boolean isRunning(Root root, String unit) {
    return Files.isSymbolicLink(root.resolve("/run/systemd/units/invocation:" + unit));
  }

  public static boolean isEnabled(Root root, String unit) throws IOException {
    Path wanted = root.follow("/etc/systemd/system/multi-user.target.wants");
    return Files.exists(wanted.resolve(unit), LinkOption.NOFOLLOW_LINKS);
  }

  /** The directives of the main file, then those of the drop-ins in the order of their names. */
  static List<Directive> directives(Root root, String unit, Optional<String> fragment)
      throws IOException {
    List<Directive> all = new ArrayList<>();
    Set<String> names = new LinkedHashSet<>();
    if (fragment.isPresent()) {
      read(root, fragment.get(), all);
      // Where the unit is an alias, the drop-ins of both names apply.
      String target = root.follow(fragment.get()).getFileName().toString();
      if (target.endsWith(".service") && !target.endsWith("@.service")) {
        names.add(target);
      }
    }
    names.add(unit);
    List<List<String>> groups = new ArrayList<>();
    for (String name : names) {
      groups.add(withPrefixes(name));
    }
    groups.add(List.of("service"));
    SortedMap<String, String> dropIns = new TreeMap<>();
    for (List<String> group : groups) {
      for (String directory : SEARCH_PATH) {
        for (String name : group) {
          addDropIns(root, directory + "/" + name + ".d", dropIns);
        }
      }
    }
    for (String dropIn : dropIns.values()) {
      read(root, dropIn, all);
    }
    return all;
  }

  private static void addDropIns(Root root, String directory, SortedMap<String, String> dropIns)
      throws IOException {
    for (String name : Directories.names(root.follow(directory))) {
      if (name.endsWith(".conf") && !name.startsWith(".")) {
        dropIns.putIfAbsent(name, directory + "/" + name);
      }
    }
  }

  private static List<String> withTemplate(String unit) {
    int at = unit.indexOf('@');
    return at < 0 ? List.of(unit) : List.of(unit, unit.substring(0, at) + "@.service");
  }

  /** {@code a-b.service} also takes the drop-ins of {@code a-.service}. */
  private static List<String> withPrefixes(String unit) {
    List<String> names = new ArrayList<>(withTemplate(unit));
    int end = unit.indexOf('@') < 0 ? unit.length() : unit.indexOf('@');
    for (int dash = unit.lastIndexOf('-', end); dash > 0; dash = unit.lastIndexOf('-', dash - 1)) {
      names.add(unit.substring(0, dash) + "-.service");
    }
    return names;
  }

  private static void read(Root root, String machinePath, List<Directive> into) throws IOException {
    Path file = root.follow(machinePath);
    if (!Files.isRegularFile(file)) {
      return;
    }
    String text = new String(Files.readAllBytes(file), StandardCharsets.UTF_8);
    text = text.startsWith("\ufeff") ? text.substring(1) : text;
    String[] lines = text.replace("\r\n", "\n").replace('\r', '\n').split("\n", -1);
    boolean inService = false;
    StringBuilder joined = new StringBuilder();
    int first = 0;
    // The pass beyond the last line ends a continuation that the file leaves open.
    for (int i = 0; i <= lines.length; i++) {
      String line = i < lines.length ? lines[i] : "";
      if (line.trim().startsWith("#") || line.trim().startsWith(";")) {
        continue;
      }
      first = joined.isEmpty() ? i + 1 : first;
      if (continues(line)) {
        joined.append(line, 0, line.length() - 1).append(' ');
        continue;
      }
      String whole = joined.append(line).toString().trim();
      joined.setLength(0);
      int equals = whole.indexOf('=');
      if (whole.startsWith("[")) {
        inService = whole.equals("[Service]");
      } else if (inService && equals > 0) {
        into.add(
            new Directive(
                whole.substring(0, equals).trim(),
                whole.substring(equals + 1).trim(),
                new Location(root.resolve(machinePath).toString(), first, 0)));
      }
    }
  }

  private static boolean continues(String line) {
    int backslashes = 0;
    while (backslashes < line.length() && line.charAt(line.length() - 1 - backslashes) == '\\') {
      backslashes++;
    }
    return backslashes % 2 == 1;
  }
}
