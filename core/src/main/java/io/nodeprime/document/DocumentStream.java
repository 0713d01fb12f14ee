package io.nodeprime.document;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import io.nodeprime.problem.BadInputException;
import io.nodeprime.problem.Location;
import io.nodeprime.problem.Problems;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Optional;

/**
 * Reads YAML or JSON that is too large to hold, such as every pod of a cluster. Each document is
 * handed on as it ends, and so is each item of a list at its top: the document itself, or its
 * {@code items}. As for kubectl, the last of two equal keys counts.
 */
public final class DocumentStream {
  private static final long MAX_SIZE = 1L << 30;

  /** Aliases let a small file stand for a huge one, whose values a reader may have to visit. */
  private static final long MAX_ALIASED = 20_000_000;

  /** Jackson notices the end of cut-off text at most this far before it: the longest number. */
  private static final int LAST_TOKEN = 1000;

  private static final JsonFactory JSON = new JsonFactory();

  /** Takes what is read. */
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
    DecodedText text = new DecodedText(name, in);
    DocumentStream stream = new DocumentStream(warnings, receiver);
    try {
      while (text.peek(0) != DecodedText.END) {
        stream.read(new DocumentText(name, text));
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
      parse(document, new TreeBuilder(warnings, new Sink(document)));
    } catch (BadInputException failure) {
      if (!document.isWhole()) {
        throw failure;
      }
      receiver.unreadable(failure, document.head());
    }
  }

  /** A stream cannot be read twice, so its head decides between JSON and YAML. */
  private static void parse(DocumentText document, TreeBuilder tree) {
    Origin origin = document.origin();
    String head = document.head();
    Optional<IOException> notJson = Optional.empty();
    if (YamlReader.startsLikeJson(head)) {
      notJson = jsonFault(document);
      if (notJson.isEmpty()) {
        parseJson(document, tree);
        return;
      }
    }
    try {
      YamlEvents.read(origin, document, head, tree);
    } catch (BadInputException notYaml) {
      throw notJson.flatMap(fault -> YamlReader.brokenJson(origin, head, fault)).orElse(notYaml);
    }
  }

  private static Optional<IOException> jsonFault(DocumentText document) {
    try (JsonParser parser = JSON.createParser(document.head())) {
      while (parser.nextToken() != null) {
        parser.skipChildren();
      }
      return Optional.empty();
    } catch (IOException fault) {
      boolean onlyCutOff =
          !document.isWhole()
              && fault instanceof JsonParseException syntax
              && syntax.getLocation().getCharOffset() >= document.head().length() - LAST_TOKEN;
      return onlyCutOff ? Optional.empty() : Optional.of(fault);
    }
  }

  private static void parseJson(DocumentText document, TreeBuilder tree) {
    Origin origin = document.origin();
    try {
      Tokens.read(origin, JSON.createParser(document), tree);
    } catch (JsonParseException syntax) {
      throw YamlReader.notJson(origin, syntax);
    } catch (IOException pastJacksonsLimits) {
      throw new BadInputException(
          Location.of(origin.name()), "", "a key or value is too long; leave that object out");
    }
  }

  /** Keeps count of the limits as values go to the receiver. */
  private final class Sink implements TreeBuilder.Sink {
    private final DocumentText document;

    Sink(DocumentText document) {
      this.document = document;
    }

    @Override
    public boolean item(Value item, String path, String listKind) {

      boolean taken = receiver.item(item, path, listKind);
      if (taken) {
        document.objectEnded();
      }
      return taken;
    }

    @Override
    public void document(Value value) {

      receiver.document(value);
      document.objectEnded();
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
  }
}
