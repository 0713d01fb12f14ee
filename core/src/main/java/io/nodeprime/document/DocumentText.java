package io.nodeprime.document;

import io.nodeprime.problem.Location;
import java.io.IOException;
import java.io.Reader;
import java.io.UncheckedIOException;

/**
 * The text of a stream up to its next {@code ---} line. YAML allows such a line nowhere but between
 * documents, so each of these can be parsed alone, and one that is broken does not hide the rest.
 */
final class DocumentText extends Reader {
  /** So much is read ahead, to tell JSON from YAML and to explain a syntax error. */
  private static final int HEAD = 1 << 20;

  private final DecodedText text;
  private final Origin origin;
  private final String head;
  private final boolean whole;
  private int headRead;
  private boolean started;
  private boolean afterDirective;
  private long objectLength;

  DocumentText(String name, DecodedText text) throws IOException {
    this.text = text;
    origin = new Origin(name, text.lines());
    StringBuilder start = new StringBuilder();
    int c = 0;
    while (start.length() < HEAD && (c = next()) != DecodedText.END) {
      start.append((char) c);
    }
    head = start.toString();
    whole = c == DecodedText.END;
  }

  Origin origin() {
    return origin;
  }

  String head() {
    return head;
  }

  /** Whether the head is all of it. */
  boolean isWhole() {
    return whole;
  }

  /** Says that what was read so far has been handed on, and takes up no memory here. */
  void objectEnded() {
    objectLength = 0;
  }

  @Override
  public int read(char[] into, int offset, int length) {
    int count = Math.min(length, head.length() - headRead);
    head.getChars(headRead, headRead + count, into, offset);
    headRead += count;
    try {
      int c;
      while (!whole && count < length && (c = next()) != DecodedText.END) {
        into[offset + count++] = (char) c;
      }
    } catch (IOException failure) {
      // The parsers would report a checked one as a syntax error.
      throw new UncheckedIOException(failure);
    }
    objectLength += count;
    if (objectLength > YamlReader.MAX_BYTES) {
      throw new TooLargeException(
          new Location(origin.name(), text.lines() + 1, 0),
          "one object is larger than %d MiB; leave it out".formatted(YamlReader.MAX_BYTES >> 20));
    }
    return count == 0 && length > 0 ? -1 : count;
  }

  /** The stream stays open for the next document. */
  @Override
  public void close() {}

  private int next() throws IOException {
    if (text.atLineStart()) {
      if (atMarker()) {
        // A directive such as %YAML belongs to the document after it.
        if (started && !afterDirective) {
          return DecodedText.END;
        }
        afterDirective = false;
      }
      afterDirective |= text.peek(0) == '%';
    }
    started = true;
    return text.next();
  }

  private boolean atMarker() throws IOException {
    return text.peek(0) == '-' && text.peek(1) == '-' && text.peek(2) == '-' && text.peek(3) <= ' ';
  }
}
