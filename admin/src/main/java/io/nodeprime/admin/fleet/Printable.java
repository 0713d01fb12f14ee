package io.nodeprime.admin.fleet;

import java.util.Collection;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Makes text from the cluster fit to print. Every node can write its own conditions and
 * annotations, so these may be of any length and may hold a terminal's control sequences.
 */
final class Printable {
  private static final Pattern UNSEEN = Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Cs}\\p{Zl}\\p{Zp}]+");

  private Printable() {}

  /** One line of at most so many characters, with a space for whatever cannot be seen. */
  static String line(String text, int most) {
    String kept = text.length() > most ? text.substring(0, most - 3) + "..." : text;
    return UNSEEN.matcher(kept).replaceAll(" ");
  }

  /** {@code a, b and 7 more}. */
  static String some(Collection<String> items, int most) {
    return items.stream().limit(most).collect(Collectors.joining(", "))
        + (items.size() > most ? " and " + (items.size() - most) + " more" : "");
  }
}
