package io.nodeprime.model;

import io.nodeprime.document.Json;
import io.nodeprime.document.Value;
import io.nodeprime.problem.Wording;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * An operator's order to do without a gate for a while. {@code waive} writes it, and agents obey it
 * under every {@code sync}, before and after release.
 *
 * <p>A node's waivers are those of its class ({@link #in}) and its own ({@link #on}). While one
 * {@link #isOpenAt is open} and {@link #covers} a gate, that gate does not hold the node, taint it
 * or fire {@code onHeld}. A gate with {@code waivable: false} is exempt, which the caller must
 * check. Labels and taints are never waived. Nothing is written when a waiver runs out, so the
 * reader must wake at {@link #until} by itself. A node that was released stays released.
 *
 * <p>Both places hold the same text:
 *
 * <pre>{@code
 * {"format":1,"waivers":[{"gate":"kube-system/x","until":"2030-01-01T05:00:00Z","reason":"why"}]}
 * }</pre>
 *
 * @param gate as for {@link #covers}; empty for every gate but Ready
 * @param until its end by the API server's clock, which a machine's own clock may be far from
 * @param reason for people; may be empty
 */
public record Waiver(Optional<String> gate, Instant until, String reason) {
  /** The one data key of a class's waiver ConfigMap. */
  public static final String KEY = "waivers.json";

  /** The annotation that holds a single Node's waivers. */
  public static final String ANNOTATION = Names.OWN_PREFIX + "waivers";

  /** The most waivers in one list. */
  public static final int MOST = 32;

  /** The most characters in a gate's name, and in a reason. */
  public static final int LONGEST_TEXT = 400;

  /** Any name of up to 63 characters could be a class's, so this alone is longer than that. */
  private static final String SUFFIX =
      ".waivers.written-by-nodeprime-waive.not-part-of-any-sync.nodeprime.io";

  /** Enough for a full list in which every character is escaped with a backslash. */
  private static final int LONGEST_LIST = MOST * (4 * LONGEST_TEXT + 100);

  /**
   * The name of the ConfigMap, in {@link Delegate#NAMESPACE}, that holds a class's waivers. It has
   * the label {@link MachineClass#CLASS_LABEL}. It may be absent, or hold an empty list.
   */
  public static String configMapName(String className) {
    return className + SUFFIX;
  }

  /** The class whose waivers a ConfigMap of this name holds, if it is such a one. */
  public static Optional<String> classOf(String configMapName) {
    return configMapName.endsWith(SUFFIX)
        ? Optional.of(configMapName.substring(0, configMapName.length() - SUFFIX.length()))
        : Optional.empty();
  }

  /** The waivers in a class's waiver ConfigMap, ended ones too. */
  public static List<Waiver> in(Value configMap) {
    return read(configMap.string("data", KEY));
  }

  /** The waivers in a Node's annotations, ended ones too. */
  public static List<Waiver> on(Map<String, String> annotations) {
    return read(annotations.getOrDefault(ANNOTATION, ""));
  }

  /**
   * Never fails. Whatever is damaged, too large or of another format waives nothing. A reason comes
   * back fit to print.
   */
  public static List<Waiver> read(String text) {
    if (text.isEmpty() || text.length() > LONGEST_LIST) {
      return List.of();
    }
    Value json = Json.read(text);
    if (Json.isOfAnotherFormat(json)) {
      return List.of();
    }
    List<Waiver> waivers = new ArrayList<>();
    for (Value item : json.list("waivers")) {
      Optional<Instant> until = item.time("until");
      Optional<String> gate = item.textAt("gate");
      // A gate that cannot be read must not turn into every gate.
      if (until.isPresent() && gate.isPresent() == item.has("gate") && waivers.size() < MOST) {
        waivers.add(
            new Waiver(
                gate.map(name -> Wording.printable(name, LONGEST_TEXT)),
                until.get(),
                Wording.printable(item.string("reason"), LONGEST_TEXT)));
      }
    }
    return waivers;
  }

  /** The text that {@link #read} reads. */
  public static String write(List<Waiver> waivers) {
    return Json.compact(
        Value.object("format", 1).and("waivers", waivers.stream().map(Waiver::json).toList()));
  }

  /** {@code now} is by the API server's clock. */
  public boolean isOpenAt(Instant now) {
    return now.isBefore(until);
  }

  /**
   * Whether it is for the gate of this name, open or not.
   *
   * @param name as in {@code GateStatus.name()}: the check's title, numbered from the second gate
   *     with that title on
   */
  public boolean covers(String name) {
    return gate.isPresent() ? names(gate.get(), name) : !name.equals(Gate.READY.check().title());
  }

  /**
   * Whether a user's word means the gate of this name. The whole name, such as {@code exec
   * nvidia-smi #2}, means that gate alone. What it checks, such as {@code nvidia-smi}, means every
   * gate that checks it. The value that a condition or label must have may be left out.
   */
  public static boolean names(String word, String name) {
    String title = name.replaceFirst(" #\\d+$", "");
    String checked = title.substring(title.indexOf(' ') + 1);
    if (word.equals(name) || word.equals(checked)) {
      return true;
    }
    boolean hasValue = title.startsWith("condition ") || title.startsWith("label ");
    return hasValue
        && title.contains("=")
        && (word.equals(title.substring(0, title.indexOf('=')))
            || word.equals(checked.substring(0, checked.indexOf('='))));
  }

  private Value json() {
    Value.Mapping json = gate.isPresent() ? Value.object("gate", gate.get()) : Value.Mapping.EMPTY;
    return json.and("until", until).and("reason", reason);
  }
}
