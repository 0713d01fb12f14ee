package io.nodeprime.document;

import io.nodeprime.problem.BadInputException;
import io.nodeprime.problem.Location;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.nio.charset.CharacterCodingException;
import java.util.Arrays;
import org.snakeyaml.engine.v2.api.YamlUnicodeReader;

/** The characters of a file, one at a time, with LF line ends and no byte order marks. */
final class DecodedText {
  static final int END = -1;

  /** Files joined with cat have this mark at the start of each part. */
  private static final char BOM = '\uFEFF';

  private final String name;
  private final Reader reader;
  private final char[] buffer = new char[1 << 13];
  private int position;
  private int filled;
  private long total;
  private int lines;
  private boolean atLineStart = true;

  DecodedText(String name, Reader reader) throws IOException {
    this.name = name;
    this.reader = reader;
    skipMark();
  }

  /** UTF-8, unless a byte order mark says otherwise. */
  static DecodedText of(String name, InputStream in) throws IOException {
    return new DecodedText(name, new YamlUnicodeReader(in));
  }

  /** The next character, or {@link #END}. */
  int next() throws IOException {
    int c = peek(0);
    if (c == END) {
      return END;
    }
    int length = c == '\r' && peek(1) == '\n' ? 2 : 1;
    position += length;
    atLineStart = c == '\n' || c == '\r';
    if (!atLineStart) {
      return c;
    }
    lines++;
    skipMark();
    return '\n';
  }

  private void skipMark() throws IOException {
    if (peek(0) == BOM) {
      position++;
    }
  }

  /** A character a few places ahead, as it is in the file, or {@link #END}. */
  int peek(int ahead) throws IOException {
    while (position + ahead >= filled) {
      if (!fill()) {
        return END;
      }
    }
    return buffer[position + ahead];
  }

  String rest() throws IOException {
    StringBuilder text = new StringBuilder();
    for (int c = next(); c != END; c = next()) {
      text.append((char) c);
    }
    return text.toString();
  }

  boolean atLineStart() {
    return atLineStart;
  }

  /** How many lines have ended so far. */
  int lines() {
    return lines;
  }

  private boolean fill() throws IOException {
    System.arraycopy(buffer, position, buffer, 0, filled - position);
    filled -= position;
    position = 0;
    Arrays.fill(buffer, filled, buffer.length, '\0');
    try {
      int count = reader.read(buffer, filled, buffer.length - filled);
      if (count < 0) {
        return false;
      }
      filled += count;
      total += count;
    } catch (CharacterCodingException badBytes) {
      // The buffer holds what came before them, and then zeros.
      int line = lines + (int) (new String(buffer) + ' ').lines().count();
      String encoding =
          reader instanceof YamlUnicodeReader bytes ? bytes.getEncoding().name() : "Unicode";
      throw new BadInputException(
          new Location(name, line, 0),
          "the text is not valid " + encoding + "; save the file as UTF-8, uncompressed");
    }
    DocumentStream.requireReadableSize(Location.of(name), total);
    return true;
  }
}
