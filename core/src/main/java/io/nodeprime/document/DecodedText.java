package io.nodeprime.document;

import io.nodeprime.problem.Location;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PushbackInputStream;
import java.io.Reader;
import java.nio.charset.Charset;
import java.nio.charset.CodingErrorAction;

/**
 * The characters of a stream, one at a time, as {@link Encodings#decode} gives them for a whole
 * file: with LF line ends and no byte order marks.
 */
final class DecodedText {
  /** Stands for bytes that cannot be decoded. Unicode keeps this code point for such uses. */
  static final char UNDECODABLE = '\uFDD0';

  static final int END = -1;

  private static final int SIGNATURE_BYTES = 4;

  private final String name;
  private final Charset charset;
  private final Reader reader;
  private final char[] buffer = new char[1 << 16];
  private int position;
  private int filled;
  private long total;
  private int lines;
  private boolean atLineStart = true;
  private boolean damaged;

  DecodedText(String name, InputStream in) throws IOException {
    this.name = name;
    byte[] signature = in.readNBytes(SIGNATURE_BYTES);
    charset = Encodings.charset(name, signature);
    PushbackInputStream whole = new PushbackInputStream(in, SIGNATURE_BYTES);
    whole.unread(signature);
    reader =
        new InputStreamReader(
            whole,
            charset
                .newDecoder()
                .onMalformedInput(CodingErrorAction.REPLACE)
                .replaceWith(String.valueOf(UNDECODABLE)));
    skip(Encodings.BOM);
  }

  /** The next character, or {@link #END}. */
  int next() throws IOException {
    int c = peek(0);
    if (c == END) {
      return END;
    }
    position++;
    damaged |= c == UNDECODABLE;
    atLineStart = c == '\n' || c == '\r';
    if (!atLineStart) {
      return c;
    }
    if (c == '\r') {
      skip('\n');
    }
    skip(Encodings.BOM);
    lines++;
    return '\n';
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

  boolean atLineStart() {
    return atLineStart;
  }

  /** How many lines have ended so far. */
  int lines() {
    return lines;
  }

  /** Whether {@link #UNDECODABLE} has been given. */
  boolean isDamaged() {
    return damaged;
  }

  Charset charset() {
    return charset;
  }

  private void skip(char unwanted) throws IOException {
    if (peek(0) == unwanted) {
      position++;
    }
  }

  private boolean fill() throws IOException {
    System.arraycopy(buffer, position, buffer, 0, filled - position);
    filled -= position;
    position = 0;
    int count = reader.read(buffer, filled, buffer.length - filled);
    if (count < 0) {
      return false;
    }
    filled += count;
    total += count;
    DocumentStream.requireReadableSize(Location.of(name), total);
    return true;
  }
}
