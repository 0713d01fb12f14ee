package io.nodeprime.problem;

import java.util.Collection;
import java.util.List;

/** Puts values into messages for users. */
public final class Wording {
  private static final int MAX_QUOTED = 80;

  private Wording() {}

  /** A user's text for a one-line message: quoted, cut short, with invisible characters shown. */
  public static String quote(String text) {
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
