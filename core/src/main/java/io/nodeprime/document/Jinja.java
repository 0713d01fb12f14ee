package io.nodeprime.document;

import java.util.function.UnaryOperator;

/**
 * Masks the Jinja in a cloud-config, so that the rest can be read as YAML. A tag counts only if it
 * closes on its line. A regular expression would search the whole line again from each tag that
 * never closes, which takes quadratic time.
 */
public final class Jinja {
  private Jinja() {}

  /** The text without its statements and comments, and with each expression replaced. */
  public static String mask(String text, UnaryOperator<String> expression) {
    String bare = replace(replace(text, "{#", "#}", tag -> ""), "{%", "%}", tag -> "");
    return replace(bare, "{{", "}}", expression);
  }

  private static String replace(String text, String open, String close, UnaryOperator<String> by) {
    StringBuilder out = new StringBuilder();
    for (String line : text.split("\n", -1)) {
      int done = 0;
      for (int start = line.indexOf(open); start >= 0; start = line.indexOf(open, done)) {
        int end = line.indexOf(close, start + open.length());
        if (end < 0) {
          break;
        }
        out.append(line, done, start);
        done = end + close.length();
        out.append(by.apply(line.substring(start, done)));
      }
      out.append(line, done, line.length()).append('\n');
    }
    return out.substring(0, out.length() - 1);
  }
}
