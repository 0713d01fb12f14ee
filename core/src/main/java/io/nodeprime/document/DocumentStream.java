package io.nodeprime.document;

import io.nodeprime.problem.BadInputException;
import io.nodeprime.problem.Location;
import io.nodeprime.problem.Problems;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.io.UncheckedIOException;

/**
 * Reads YAML or JSON that is too large to hold, such as every pod of a cluster. Each document is
 * handed on as it ends, and so is each item of a list at its top: the document itself, or its
 * {@code items}. As for kubectl, the last of two equal keys counts.
 */
public final class DocumentStream {
  private static final long MAX_SIZE = 1L << 30;

  /** Aliases let a small file stand for a huge one, whose values a reader may have to visit. */
  private static final long MAX_ALIASED = 20_000_000;

  /** So much of a document is read ahead, as the head for {@link DocumentParser}. */
  private static final int HEAD = 1 << 20;

  /** Gets the items and documents as they are read. */
  public interface Receiver {
    /**
     * Offers one item of a list.
     *
     * @param path as {@link Field} writes it
     * @param listKind the document's {@code kind} if that came first, which kubectl's does not
     * @return false to leave the item in the document
     */
    boolean item(Value item, String path, String listKind);

    /** A document, with null in place of each item that was taken. */
    void document(Value document);

    /** A document that cannot be parsed. Those after it are still read. */
    void unreadable(BadInputException failure, String text);
  }

  /**
   * A stream of documents is past a limit. Unlike a fault in one document, this ends the reading at
   * once.
   */
  public static final class TooLargeException extends RuntimeException {
    private final Location location;

    public TooLargeException(Location location, String cause) {
      super(cause);
      this.location = location;
    }

    public BadInputException asBadInput() {
      return new BadInputException(location, String.valueOf(getMessage()));
    }
  }

  private final Problems warnings;
  private final Receiver receiver;
  private long aliased;

  private DocumentStream(Problems warnings, Receiver receiver) {
    this.warnings = warnings;
    this.receiver = receiver;
  }

  /**
   * Reads to the end.
   *
   * @throws BadInputException if the stream is not text, or a document of over 1 MiB is broken
   * @throws TooLargeException if the stream is past a limit
   */
  public static void read(String name, InputStream in, Problems warnings, Receiver receiver)
      throws IOException {
    DecodedText text = DecodedText.of(name, in);
    DocumentStream stream = new DocumentStream(warnings, receiver);
    try {
      while (text.peek(0) != DecodedText.END) {
        stream.read(stream.new DocumentText(name, text));
      }
    } catch (UncheckedIOException failure) {
      throw new IOException(failure.getMessage(), failure);
    }
  }

  /** Lets a caller that knows a file's size refuse it without reading it. */
  public static void requireReadableSize(Location file, long size) {
    if (size > MAX_SIZE) {
      throw new TooLargeException(
          file,
          "the input is larger than %d GiB; split it into several files, such as one for each namespace"
              .formatted(MAX_SIZE >> 30));
    }
  }

  private void read(DocumentText document) {
    try {
      document.parser.parse(document, new TreeBuilder(warnings, document));
    } catch (BadInputException failure) {
      if (!document.parser.whole()) {
        throw failure;
      }
      receiver.unreadable(failure, document.parser.head());
    }
  }

  /**
   * The text of a stream up to its next {@code ---} line. YAML allows such a line nowhere but
   * between documents, so each of these can be parsed alone, and one that is broken does not hide
   * the rest. It also keeps count of the limits as its values go to the receiver.
   */
  private final class DocumentText extends Reader implements TreeBuilder.Sink {
    private final DecodedText text;
    private final DocumentParser parser;

    private int headRead;
    private boolean started;
    private boolean afterDirective;

    /** The characters read since the receiver last took a value. */
    private long objectLength;

    DocumentText(String name, DecodedText text) throws IOException {
      this.text = text;
      int linesBefore = text.lines();
      StringBuilder start = new StringBuilder();
      int c = 0;
      while (start.length() < HEAD && (c = next()) != DecodedText.END) {
        start.append((char) c);
      }
      parser = new DocumentParser(name, linesBefore, start.toString(), c == DecodedText.END);
    }

    @Override
    public boolean item(Value item, String path, String listKind) {
      boolean taken = receiver.item(item, path, listKind);
      if (taken) {
        objectLength = 0;
      }
      return taken;
    }

    @Override
    public void document(Value value) {
      receiver.document(value);
      objectLength = 0;
    }

    @Override
    public void aliased(Location location, long values) {
      aliased += values;
      if (aliased > MAX_ALIASED) {
        throw new TooLargeException(
            location,
            "the file's aliases stand for more than %d keys and values; keep only what is needed"
                .formatted(MAX_ALIASED));
      }
    }

    @Override
    public int read(char[] into, int offset, int length) {
      String head = parser.head();
      int count = Math.min(length, head.length() - headRead);
      head.getChars(headRead, headRead + count, into, offset);
      headRead += count;
      try {
        int c;
        while (!parser.whole() && count < length && (c = next()) != DecodedText.END) {
          into[offset + count++] = (char) c;
        }
      } catch (IOException failure) {
        // The parsers would report a checked one as a syntax error.
        throw new UncheckedIOException(failure);
      }
      objectLength += count;
      if (objectLength > YamlReader.MAX_BYTES) {
        throw new TooLargeException(
            new Location(parser.file(), text.lines() + 1, 0),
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
      return text.peek(0) == '-'
          && text.peek(1) == '-'
          && text.peek(2) == '-'
          && text.peek(3) <= ' ';
    }
  }
}
