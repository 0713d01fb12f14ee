package io.nodeprime.source.spec;

import io.nodeprime.problem.Spelling;
import io.nodeprime.problem.Wording;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/**
 * The flags and feature gates that kubelets have and had, from kubelet-releases.txt, which
 * scripts/kubelet-table writes. Flags are named without their dashes.
 */
public final class KubeletReleases {
  /** The type of a flag that takes no value unless it follows an equals sign. */
  public static final String SWITCH = "switch";

  private static final String TABLE = resource("kubelet-releases.txt");

  private KubeletReleases() {}

  /** The latest release that was asked, such as 1.34. */
  public static String newest() {
    int start = TABLE.indexOf("\nnewest ") + "\nnewest ".length();
    return TABLE.substring(start, TABLE.indexOf('\n', start));
  }

  /** The type that the kubelet's help gives for a flag. */
  public static Optional<String> typeOfFlag(String name) {
    List<String> row = row("flag", name);
    return row.isEmpty() ? Optional.empty() : Optional.of(row.get(0));
  }

  /** Whether the flag, given without an equals sign, takes the next argument as its value. */
  public static boolean takesValue(String name) {
    return !typeOfFlag(name).orElse("").equals(SWITCH) && !name.equals("h");
  }

  /** A warning for a flag that has gone, or that we do not know. */
  public static Optional<String> doubtAboutFlag(String name) {
    return doubt("flag", name, "such flag");
  }

  /** A warning for a feature gate that has gone, that we do not know, or that cannot be so. */
  public static Optional<String> doubtAboutGate(String name, boolean on) {
    return row("gate", name).contains("locked-" + !on)
        ? Optional.of(
            "Kubernetes %s locks the feature gate %s to %s, and its kubelet exits on any other value; remove it"
                .formatted(newest(), name, !on))
        : doubt("gate", name, "feature gate " + Wording.quote(name));
  }

  public static boolean knowsGate(String name) {
    return !row("gate", name).isEmpty();
  }

  /** Whether the newest kubelet has this feature gate on when nothing sets it. */
  public static boolean isOnByDefault(String gate) {
    return !stateOf(gate).endsWith("-false");
  }

  /** The gate that sets this one along with all others of its stage: AllAlpha or AllBeta. */
  public static Optional<String> groupOf(String gate) {
    String state = stateOf(gate);
    return state.startsWith("alpha")
        ? Optional.of("AllAlpha")
        : state.startsWith("beta") ? Optional.of("AllBeta") : Optional.empty();
  }

  public static List<String> ciphers() {
    return names("cipher");
  }

  static String resource(String name) {
    try (InputStream in = KubeletReleases.class.getResourceAsStream(name)) {
      return new String(Objects.requireNonNull(in).readAllBytes(), StandardCharsets.UTF_8);
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  private static String stateOf(String gate) {
    List<String> row = row("gate", gate);
    return row.isEmpty() ? "" : row.get(0);
  }

  private static Optional<String> doubt(String kind, String name, String what) {
    List<String> row = row(kind, name);
    if (row.size() == 1) {
      return Optional.empty();
    }
    String exits = ", and a kubelet exits on one that it lacks; ";
    return Optional.of(
        row.isEmpty()
            ? "Kubernetes up to "
                + newest()
                + " has no "
                + what
                + exits
                + Spelling.fix(name, names(kind))
            : "Kubernetes " + row.get(1) + " and later have no " + what + exits + "remove it");
  }

  /** The columns after the name. The text is searched, as a boot looks up only a few rows. */
  private static List<String> row(String kind, String name) {
    String head = "\n" + kind + " " + name + " ";
    int start = name.contains(" ") || name.contains("\n") ? -1 : TABLE.indexOf(head);
    return start < 0
        ? List.of()
        : List.of(
            TABLE.substring(start + head.length(), TABLE.indexOf('\n', start + 1)).split(" ", -1));
  }

  /** The names that no release has dropped. */
  private static List<String> names(String kind) {
    List<String> names = new ArrayList<>();
    for (String line : TABLE.split("\n", -1)) {
      String[] columns = line.split(" ", -1);
      if (columns[0].equals(kind) && columns.length < 4) {
        names.add(columns[1]);
      }
    }
    return names;
  }
}
