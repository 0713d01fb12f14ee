package io.nodeprime.host;

import java.util.ArrayList;
import java.util.List;

/**
 * The format of systemd's {@code EnvironmentFile=}, which is like a shell's but expands nothing.
 * See https://github.com/systemd/systemd/blob/main/src/basic/env-file.c
 */
public final class EnvironmentFile {
  /** One {@code NAME=value}, and the line on which it starts. */
  public record Assignment(String name, String value, int line) {}

  private static final String SPECIAL_IN_QUOTES = "\"\\`$";

  private final String text;
  private int position;
  private int line = 1;

  private EnvironmentFile(String text) {
    this.text = text;
  }

  /** Every assignment, in order. As for systemd, no text is malformed. */
  public static List<Assignment> parse(String text) {
    return new EnvironmentFile(text).assignments();
  }

  /** The value that a variable ends up with, or the empty text. */
  public static String valueOf(String text, String name) {
    String value = "";
    for (Assignment assignment : parse(text)) {
      value = assignment.name().equals(name) ? assignment.value() : value;
    }
    return value;
  }

  /** The right-hand side that reads back as exactly this value. */
  public static String quote(String value) {
    StringBuilder out = new StringBuilder("\"");
    for (int i = 0; i < value.length(); i++) {
      char c = value.charAt(i);
      out.append(SPECIAL_IN_QUOTES.indexOf(c) >= 0 ? "\\" : "").append(c);
    }
    return out.append('"').toString();
  }

  /** Whether systemd accepts the name. It skips, for one, {@code export NAME}. */
  public static boolean isVariableName(String name) {
    for (int i = 0; i < name.length(); i++) {
      char c = name.charAt(i);
      boolean letter = c == '_' || (c >= 'A' && c <= 'Z') || (c >= 'a' && c <= 'z');
      if (!letter && !(i > 0 && c >= '0' && c <= '9')) {
        return false;
      }
    }
    return !name.isEmpty();
  }

  private List<Assignment> assignments() {
    List<Assignment> all = new ArrayList<>();
    while (position < text.length()) {
      skipBlanks();
      int start = position;
      int startLine = line;
      boolean comment = at('#') || at(';');
      while (!atLineEnd() && (comment || position == start || !at('='))) {
        position++;
      }
      if (at('=')) {
        String name = text.substring(start, position++).trim();
        all.add(new Assignment(name, value(), startLine));
      }
      if (position < text.length()) {
        next();
      }
    }
    return all;
  }

  /** Quotes count only until the first unquoted character. */
  private String value() {
    StringBuilder value = new StringBuilder();
    for (skipBlanks(); at('"') || at('\''); skipBlanks()) {
      quoted(next(), value);
    }
    int kept = value.length();
    while (!atLineEnd()) {
      char c = next();
      if (c != '\\') {
        value.append(c);
      } else if (!atLineEnd()) {
        value.append(next());
      } else if (position < text.length()) {
        next();
      }
      kept = c == ' ' || c == '\t' ? kept : value.length();
    }
    return value.substring(0, kept);
  }

  private void quoted(char quote, StringBuilder value) {
    while (position < text.length()) {
      char c = next();
      if (c == quote) {
        return;
      }
      if (c != '\\' || quote == '\'') {
        value.append(c);
      } else if (position < text.length()) {
        char escaped = next();
        if (escaped != '\n') {
          value.append(SPECIAL_IN_QUOTES.indexOf(escaped) >= 0 ? "" : "\\").append(escaped);
        }
      }
    }
  }

  private void skipBlanks() {
    while (at(' ') || at('\t')) {
      position++;
    }
  }

  private boolean atLineEnd() {
    return position == text.length() || at('\n') || at('\r');
  }

  private boolean at(char c) {
    return position < text.length() && text.charAt(position) == c;
  }

  private char next() {
    line += at('\n') ? 1 : 0;
    return text.charAt(position++);
  }
}
