package io.nodeprime.document;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.nodeprime.document.Value.Scalar;
import io.nodeprime.problem.BadInputException;
import io.nodeprime.problem.Location;
import io.nodeprime.problem.Wording;
import java.io.IOException;
import java.io.Reader;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.error.Mark;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.events.AliasEvent;
import org.yaml.snakeyaml.events.CollectionEndEvent;
import org.yaml.snakeyaml.events.CollectionStartEvent;
import org.yaml.snakeyaml.events.Event;
import org.yaml.snakeyaml.events.MappingStartEvent;
import org.yaml.snakeyaml.events.ScalarEvent;
import org.yaml.snakeyaml.parser.Parser;
import org.yaml.snakeyaml.parser.ParserImpl;
import org.yaml.snakeyaml.reader.StreamReader;

/**
 * Parses JSON or YAML into a {@link TreeBuilder}, for whole files and for streams alike. YAML is
 * read from SnakeYAML's events, because Jackson's tokens do not say whether a value was quoted, and
 * we must know: kubectl reads {@code on} as a boolean, and {@code "on"} as text.
 *
 * @param linesBefore how many lines of the file come before the text
 * @param head the start of the text, which tells JSON from YAML and explains a syntax error
 * @param whole whether the head is all of the text
 */
record DocumentParser(String file, int linesBefore, String head, boolean whole) {
  private static final JsonFactory JSON = new JsonFactory();
  private static final Pattern QUOTED_KEY = Pattern.compile("[\\s\\[]*+\\{\\s*+\"");

  /** Jackson notices the end of cut-off text at most this far before it: the longest number. */
  private static final int LAST_TOKEN = 1000;

  /**
   * SnakeYAML's time grows with the square of a line's length. This is the API server's limit on a
   * whole request, so no manifest that it accepts is refused.
   */
  private static final int MAX_LINE = 3 * 1024 * 1024;

  private static final String CORE = "tag:yaml.org,2002:";
  private static final Set<String> TYPES = Set.of("int", "float", "bool", "null", "merge");
  private static final Set<String> SHAPES = Set.of("str", "map", "seq", "timestamp");

  /**
   * Reads the text, head included, to its end. JSON is tried first, as a YAML 1.1 parser refuses
   * some of it: tabs, {@code \/}, objects in a row.
   */
  void parse(Reader text, TreeBuilder tree) {
    String start = head.stripLeading();
    if (!start.startsWith("{") && !start.startsWith("[")) {
      parseYaml(text, tree);
      return;
    }
    Optional<IOException> jsonError = jsonErrorInHead();
    if (jsonError.isEmpty()) {
      parseJson(text, tree);
      return;
    }
    try {
      parseYaml(text, tree);
    } catch (BadInputException notYaml) {
      boolean meantAsJson = QUOTED_KEY.matcher(head).lookingAt() && !head.contains("\n---");
      throw meantAsJson && jsonError.get() instanceof JsonParseException syntax
          ? notJson(syntax)
          : notYaml;
    }
  }

  /** A stream cannot be read twice, so its head decides whether it is JSON. */
  private Optional<IOException> jsonErrorInHead() {
    try (JsonParser parser = JSON.createParser(head)) {
      while (parser.nextToken() != null) {
        parser.skipChildren();
      }
      return Optional.empty();
    } catch (IOException error) {
      boolean onlyCutOff =
          !whole
              && error instanceof JsonParseException syntax
              && syntax.getLocation().getCharOffset() >= head.length() - LAST_TOKEN;
      return onlyCutOff ? Optional.empty() : Optional.of(error);
    }
  }

  private void parseJson(Reader text, TreeBuilder tree) {
    try (JsonParser parser = JSON.createParser(text)) {
      for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
        Location location = locate(parser.currentTokenLocation());
        if (token.isStructStart()) {
          tree.start(location, token == JsonToken.START_OBJECT, null);
        } else if (token.isStructEnd()) {
          tree.end();
        } else {
          boolean quoted = token == JsonToken.VALUE_STRING || token == JsonToken.FIELD_NAME;
          tree.scalar(new Scalar(location, parser.getText(), !quoted), null);
        }
      }
    } catch (JsonParseException syntax) {
      throw notJson(syntax);
    } catch (IOException pastJacksonsLimits) {
      throw new BadInputException(
          Location.of(file), "a key or value is too long; leave that object out");
    }
  }

  private BadInputException notJson(JsonParseException syntax) {
    return new BadInputException(
        locate(syntax.getLocation()),
        "not valid JSON; check the commas, quotes and brackets here, and that nothing is cut off");
  }

  private void parseYaml(Reader text, TreeBuilder tree) {
    LoaderOptions options = new LoaderOptions();
    options.setCodePointLimit(Integer.MAX_VALUE);
    StreamReader reader = new StreamReader(new CheckedYaml(text));
    Parser parser = new ParserImpl(reader, options);
    try {
      while (!parser.checkEvent(Event.ID.StreamEnd)) {
        Event event = parser.getEvent();
        accept(event, locate(event.getStartMark()), tree);
      }
    } catch (MarkedYAMLException failure) {
      throw new BadInputException(
          locate(failure.getProblemMark()), SyntaxErrors.explain(failure, head, linesBefore));
    } catch (YAMLException | IllegalArgumentException failure) {
      throw new BadInputException(
          locate(reader.getMark()), "not valid YAML; check the quotes and escapes here");
    }
  }

  private static void accept(Event event, Location location, TreeBuilder tree) {
    if (event instanceof ScalarEvent scalar) {
      String type = type(scalar.getTag(), location);
      boolean plain = type.isEmpty() ? scalar.isPlain() : TYPES.contains(type);
      tree.scalar(new Scalar(location, scalar.getValue(), plain), scalar.getAnchor());
    } else if (event instanceof AliasEvent alias) {
      tree.alias(location, alias.getAnchor());
    } else if (event instanceof CollectionStartEvent start) {
      type(start.getTag(), location);
      tree.start(location, start instanceof MappingStartEvent, start.getAnchor());
    } else if (event instanceof CollectionEndEvent) {
      tree.end();
    }
  }

  /** Any other tag would change what the text means, and dropping it would be a misreading. */
  private static String type(@Nullable String tag, Location location) {
    if (tag == null) {
      return "";
    }
    String type = tag.startsWith(CORE) ? tag.substring(CORE.length()) : "";
    if (!TYPES.contains(type) && !SHAPES.contains(type)) {
      throw new BadInputException(
          location,
          "the tag "
              + Wording.quote(tag.replace(CORE, "!!"))
              + " is not supported; write the value itself, in quotes if it starts with '!'");
    }
    return type;
  }

  private Location locate(@Nullable Mark mark) {
    return mark == null ? Location.of(file) : at(mark.getLine() + 1, mark.getColumn() + 1);
  }

  private Location locate(@Nullable JsonLocation token) {
    return token == null ? Location.of(file) : at(token.getLineNr(), token.getColumnNr());
  }

  /** The place in the file of a line and column of the text, which count from 1. */
  private Location at(int line, int column) {
    return new Location(file, linesBefore + line, column);
  }

  /** Passes text on to SnakeYAML, and refuses what it would be slow on or explain badly. */
  private final class CheckedYaml extends Reader {
    private final Reader text;
    private int line = 1;
    private int column;

    CheckedYaml(Reader text) {
      this.text = text;
    }

    /** Reads one char less than asked for, so that there is room to complete a surrogate pair. */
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
            at(line, column),
            StreamReader.isPrintable(c)
                ? "this line is longer than " + (MAX_LINE >> 20) + " MiB; break it, or write JSON"
                : "YAML does not allow the control character U+%04X; remove it".formatted(c));
      }
    }
  }
}
