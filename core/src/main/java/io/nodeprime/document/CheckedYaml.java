package io.nodeprime.document;

import io.nodeprime.problem.BadInputException;
import java.io.IOException;
import java.io.Reader;
import org.yaml.snakeyaml.reader.StreamReader;

/** Passes text on to SnakeYAML, and refuses what it would be slow on or explain badly. */
final class CheckedYaml extends Reader {
  /**
   * SnakeYAML's time grows with the square of a line's length. This is the API server's limit on a
   * whole request, so no manifest that it accepts is refused.
   */
  private static final int MAX_LINE = 3 * 1024 * 1024;

  private final Origin origin;
  private final Reader text;
  private int line = 1;
  private int column;

  CheckedYaml(Origin origin, Reader text) {
    this.origin = origin;
    this.text = text;
  }

  /** Keeps one place free, so that it never has to stop between the halves of a character. */
  @Override
  public int read(char[] into, int offset, int length) throws IOException {
    int count = text.read(into, offset, Math.max(length - 1, 1));
    if (count > 0 && count < length && Character.isHighSurrogate(into[offset + count - 1])) {
      count += Math.max(text.read(into, offset + count, 1), 0);
    }
    for (int i = offset; i < offset + count; ) {
      int c = Character.codePointAt(into, i, offset + count);
      check(c);
      i += Character.charCount(c);
    }
    return count;
  }

  @Override
  public void close() throws IOException {
    text.close();
  }

  private void check(int c) {
    if (c == '\n') {
      line++;
      column = 0;
    } else if (++column > MAX_LINE || !StreamReader.isPrintable(c)) {
      throw new BadInputException(
          origin.at(line, column),
          "",
          StreamReader.isPrintable(c)
              ? "this line is longer than " + (MAX_LINE >> 20) + " MiB; break it, or write JSON"
              : "YAML does not allow the control character U+%04X; remove it".formatted(c));
    }
  }
}
