package io.nodeprime.document;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParseException;
import io.nodeprime.problem.BadInputException;
import io.nodeprime.problem.Location;
import io.nodeprime.problem.Problems;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads YAML or JSON, however it was saved, into its documents, leaving out the empty ones. Every
 * failure is a {@link BadInputException}.
 */
public final class YamlReader {
  static final int MAX_BYTES = 32 * 1024 * 1024;

  private static final Pattern QUOTED_KEY = Pattern.compile("[\\s\\[]*+\\{\\s*+\"");

  private YamlReader() {}

  /** Reads a file that another program wrote, such as a kubeconfig or the instance data. */
  public static List<Value> read(Path file) {
    return parse(file.toString(), text(file), null);
  }

  /**
   * Parses what a person wrote, which may still have a byte order mark or CRLF line ends. An escape
   * for half of a character is refused, since we could only write it out again as {@code ?}.
   */
  public static List<Value> parse(String name, String text) {
    return read(name, text, false, tree(null).withWholeCharacters());
  }

  /**
   * Given {@code warnings}, this reads as kubectl does: the last of two equal keys counts, and the
   * duplicate is only a warning.
   */
  public static List<Value> parse(String name, String text, @Nullable Problems warnings) {
    return read(name, text, false, tree(warnings));
  }

  /**
   * As {@link #parse(String, String)}, for text that has no reason to hold more keys and values
   * than this.
   */
  public static List<Value> parseSmall(String name, String text, int maxNodes) {
    return read(name, text, false, new TreeBuilder(null, maxNodes));
  }

  /**
   * Reads a file of our own that has no anchors, such as the schema. Jackson's YAML parser is
   * enough for that, since nobody needs to know how a value was quoted. The message of a failure
   * quotes none of the text.
   */
  public static List<Value> parseGenerated(String name, String text) {
    return read(name, text, true, tree(null));
  }

  private static TreeBuilder tree(@Nullable Problems warnings) {
    return new TreeBuilder(warnings, TreeBuilder.MAX_NODES);
  }

  /**
   * JSON is tried first, as a YAML 1.1 parser refuses some of it: tabs, {@code \/}, objects in a
   * row.
   */
  private static List<Value> read(String name, String given, boolean generated, TreeBuilder tree) {
    String text = normalize(given);
    Origin origin = new Origin(name, 0);
    Optional<BadInputException> brokenJson = Optional.empty();
    if (startsLikeJson(text)) {
      try {
        return withoutEmpty(Tokens.read(origin, new JsonFactory().createParser(text), tree));
      } catch (IOException notJson) {
        brokenJson = brokenJson(origin, text, notJson);
      }
    }
    try {
      return withoutEmpty(
          generated
              ? YamlEvents.readByJackson(origin, text)
              : YamlEvents.read(origin, new StringReader(text), text, tree.restarted()));
    } catch (BadInputException notYaml) {
      throw brokenJson.orElse(notYaml);
    }
  }

  static boolean startsLikeJson(String text) {
    String start = text.stripLeading();
    return start.startsWith("{") || start.startsWith("[");
  }

  /** The error for text that is neither JSON nor YAML, if it was meant as JSON. */
  static Optional<BadInputException> brokenJson(Origin origin, String text, IOException fault) {
    boolean meantAsJson = QUOTED_KEY.matcher(text).lookingAt() && !text.contains("\n---");
    return meantAsJson && fault instanceof JsonParseException syntax
        ? Optional.of(notJson(origin, syntax))
        : Optional.empty();
  }

  static BadInputException notJson(Origin origin, JsonParseException syntax) {
    return new BadInputException(
        Tokens.locate(origin, syntax.getLocation()),
        "",
        "not valid JSON; check the commas, quotes and brackets here, and that nothing is cut off");
  }

  private static List<Value> withoutEmpty(List<Value> documents) {
    documents.removeIf(
        each -> each.isNull() || (each instanceof Value.Mapping && each.map().isEmpty()));
    return documents;
  }

  /** The decoded text of a file, with no byte order mark and LF line ends. */
  public static String text(Path file) {
    return decode(file.toString(), bytes(file));
  }

  /** The bytes of a file that is not too large to read. */
  public static byte[] bytes(Path file) {
    try (InputStream in = Files.newInputStream(file)) {
      return bytes(file.toString(), in);
    } catch (IOException failure) {
      throw unreadable(file.toString(), failure);
    }
  }

  /** The decoded text of a stream, with no byte order mark and LF line ends. */
  public static String text(String name, InputStream in) {
    return decode(name, bytes(name, in));
  }

  /** The bytes of a stream that is not too large to read. */
  public static byte[] bytes(String name, InputStream in) {
    try {
      byte[] bytes = in.readNBytes(MAX_BYTES + 1);
      if (bytes.length > MAX_BYTES) {
        throw new BadInputException(
            Location.of(name),
            "",
            "the file is larger than " + (MAX_BYTES >> 20) + " MiB; keep only what is needed");
      }
      return bytes;
    } catch (IOException failure) {
      throw unreadable(name, failure);
    }
  }

  private static String decode(String name, byte[] bytes) {
    try {
      return new DecodedText(name, new ByteArrayInputStream(bytes)).rest();
    } catch (IOException failure) {
      throw unreadable(name, failure);
    }
  }

  /** Text that was never a file, made to look like that of {@link #text}. */
  public static String normalize(String text) {
    return text.replaceAll("\\r\\n?", "\n").replaceAll("(?md)^" + DecodedText.BOM, "");
  }

  public static BadInputException unreadable(String name, IOException failure) {
    String message = "cannot be read: " + failure.getMessage();
    if (failure instanceof NoSuchFileException) {
      message = "no such file or directory; check the path";
    } else if (failure instanceof AccessDeniedException) {
      message = "permission denied; run as a user who may read it";
    }
    return new BadInputException(Location.of(name), "", message);
  }
}
