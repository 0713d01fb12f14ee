package io.nodeprime.agent.render.systemd;

import io.nodeprime.problem.Location;
import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;

/**
 * Splits text into words as systemd does. A backslash escapes inside either kind of quote. See
 * https://github.com/systemd/systemd/blob/main/src/basic/extract-word.c
 */
public final class Words {
  /** systemd's rules differ a little with the place. */
  public enum Syntax {
    /** The value of a {@code $VARIABLE} in a command: no C escapes, and nothing is malformed. */
    VARIABLE,
    /** {@code ExecStart=}: C escapes, of which an unknown one stays as typed. */
    COMMAND,
    /** {@code Environment=}: C escapes, of which an unknown one drops the rest of the line. */
    ENVIRONMENT
  }

  private static final String BLANKS = " \t\n\r";
  private static final String ESCAPES = "abfnrtv\\\"'s";
  private static final String ESCAPED = "\u0007\b\f\n\r\t\u000b\\\"' ";

  private final byte[] text;
  private final Syntax syntax;
  private final ByteArrayOutputStream word = new ByteArrayOutputStream();
  private int position;

  private Words(String text, Syntax syntax) {
    // Octal and hexadecimal escapes stand for bytes, not characters.
    this.text = text.getBytes(StandardCharsets.UTF_8);
    this.syntax = syntax;
  }

  /** The words, up to the first malformed one. */
  public static List<String> split(String text, Syntax syntax) {
    return new Words(text, syntax).all();
  }

  /** The text that splits into exactly this word as a {@link Syntax#VARIABLE}. */
  public static String quote(String word) {
    boolean plain = !word.isEmpty();
    for (int i = 0; i < word.length(); i++) {
      plain &= (BLANKS + "\"'\\").indexOf(word.charAt(i)) < 0;
    }
    return plain ? word : "'" + word.replace("\\", "\\\\").replace("'", "\\'") + "'";
  }

  private List<String> all() {
    List<String> words = new ArrayList<>();
    while (position < text.length) {
      if (BLANKS.indexOf(text[position]) >= 0) {
        position++;
      } else if (readWord()) {
        words.add(word.toString(StandardCharsets.UTF_8));
      } else {
        break;
      }
    }
    return words;
  }

  private boolean readWord() {
    word.reset();
    int quote = 0;
    while (position < text.length && (quote != 0 || BLANKS.indexOf(text[position]) < 0)) {
      byte c = text[position++];
      if (c == '\\') {
        if (!readEscape()) {
          return false;
        }
      } else if (quote == 0 ? c == '"' || c == '\'' : c == quote) {
        quote = quote == 0 ? c : 0;
      } else {
        word.write(c);
      }
    }
    return quote == 0 || syntax == Syntax.VARIABLE;
  }

  private boolean readEscape() {
    if (syntax != Syntax.VARIABLE) {
      if (position < text.length && readCEscape()) {
        return true;
      }
      word.write('\\');
    }
    if (position < text.length) {
      word.write(text[position++]);
    }
    return syntax != Syntax.ENVIRONMENT;
  }

  private boolean readCEscape() {
    byte c = text[position];
    if (ESCAPES.indexOf(c) >= 0) {
      word.write(ESCAPED.charAt(ESCAPES.indexOf(c)));
      position++;
      return true;
    }
    boolean unicode = c == 'u' || c == 'U';
    int radix = unicode || c == 'x' ? 16 : 8;
    int start = radix == 16 ? position + 1 : position;
    int end = start + (c == 'U' ? 8 : c == 'u' ? 4 : c == 'x' ? 2 : 3);
    long code = 0;
    for (int i = start; i < end; i++) {
      int digit = i < text.length ? Character.digit(text[i], radix) : -1;
      if (digit < 0) {
        return false;
      }
      code = code * radix + digit;
    }
    if (code == 0 || code > (unicode ? Character.MAX_CODE_POINT : 0xff)) {
      return false;
    }
    word.writeBytes(
        unicode
            ? Character.toString((int) code).getBytes(StandardCharsets.UTF_8)
            : new byte[] {(byte) code});
    position = end;
    return true;
  }

  /** A piece of text from the machine's configuration, and where it is set. */
  public record Word(String text, Location location) {}
}
