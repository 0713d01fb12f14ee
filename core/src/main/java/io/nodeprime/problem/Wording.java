package io.nodeprime.problem;

import java.util.Collection;
import java.util.List;
import java.util.stream.Collectors;

/** Puts values into messages for users. */
public final class Wording {
  private static final int MAX_QUOTED = 80;

  private Wording() {}

  /**
   * A user's text for a one-line message: quoted, cut short, with invisible characters shown, and
   * without the user and password of a URL.
   */
  public static String quote(String given) {
    String text = given.contains("://") ? given.replaceAll("://[^/\\s]+@", "://***@") : given;
    StringBuilder out = new StringBuilder("\"");
    for (int i = 0; i < Math.min(text.length(), MAX_QUOTED); i++) {
      char c = text.charAt(i);
      boolean invisible =
          Character.isISOControl(c)
              || Character.getType(c) == Character.FORMAT
              || (c != ' ' && Character.isSpaceChar(c));
      out.append(c == '\n' ? "\\n" : invisible ? String.format("\\u%04x", (int) c) : c);
    }
    return out.append(text.length() > MAX_QUOTED ? "...\"" : "\"").toString();
  }

  /**
   * Text from the cluster as one line of at most this length, with a space for whatever cannot be
   * seen. Every node can write its own conditions and annotations, so these may be of any length
   * and may hold a terminal's control sequences.
   */
  public static String printable(String text, int most) {
    String kept = text.length() > most ? text.substring(0, most - 3) + "..." : text;
    return kept.replaceAll("[\\p{Cc}\\p{Cf}\\p{Cs}\\p{Zl}\\p{Zp}]+", " ");
  }

  /** {@code a, b and 7 more}. */
  public static String some(Collection<String> items, int most) {
    return items.stream().limit(most).collect(Collectors.joining(", "))
        + (items.size() > most ? " and " + (items.size() - most) + " more" : "");
  }

  /** {@code a, b or c}. */
  public static String either(Collection<String> words) {
    List<String> list = List.copyOf(words);
    int last = list.size() - 1;
    return last < 1
        ? String.join("", list)
        : String.join(", ", list.subList(0, last)) + " or " + list.get(last);
  }

  /** {@code 1 taint}, {@code 2 taints}. */
  public static String count(int number, String noun) {
    return number + " " + noun + (number == 1 ? "" : "s");
  }
}
