package io.nodeprime.template;

import java.util.Collection;
import java.util.stream.Collectors;

/** Literals for the CEL expressions of admission policies. */
public final class Cel {
  private Cel() {}

  /** A string literal in printable ASCII on one line, so it is also safe in a YAML block scalar. */
  public static String quote(String text) {
    StringBuilder out = new StringBuilder("'");
    for (int c : text.codePoints().toArray()) {
      if (c == '\'' || c == '\\') {
        out.append('\\').append((char) c);
      } else if (c >= ' ' && c <= '~') {
        out.append((char) c);
      } else {
        out.append(c > 0xffff ? String.format("\\U%08x", c) : String.format("\\u%04x", c));
      }
    }
    return out.append('\'').toString();
  }

  /** A list of string literals. */
  public static String list(Collection<String> texts) {
    return texts.stream().map(Cel::quote).collect(Collectors.joining(", ", "[", "]"));
  }
}
