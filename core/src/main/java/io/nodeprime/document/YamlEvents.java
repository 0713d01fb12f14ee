package io.nodeprime.document;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.dataformat.yaml.YAMLAnchorReplayingFactory;
import io.nodeprime.document.Value.Scalar;
import io.nodeprime.problem.BadInputException;
import io.nodeprime.problem.Location;
import io.nodeprime.problem.Wording;
import java.io.IOException;
import java.io.Reader;
import java.util.List;
import java.util.Set;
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
 * Reads YAML from SnakeYAML's events. Jackson's tokens do not say whether a value was quoted, and
 * we must know: kubectl reads {@code on} as a boolean, and {@code "on"} as text.
 */
final class YamlEvents {
  private static final String CORE = "tag:yaml.org,2002:";
  private static final Set<String> TYPES = Set.of("int", "float", "bool", "null", "merge");
  private static final Set<String> SHAPES = Set.of("str", "map", "seq", "timestamp");

  private YamlEvents() {}

  static List<Value> readByJackson(Origin origin, String text) {
    try {
      JsonParser parser = new YAMLAnchorReplayingFactory().createParser(text);
      return Tokens.read(origin, parser, TreeBuilder.lenient());
    } catch (IOException failure) {
      Location at =
          failure.getCause() instanceof MarkedYAMLException marked
              ? locate(origin, marked.getProblemMark())
              : Location.of(origin.name());
      throw new BadInputException(at, "", "not valid YAML; write the file again");
    }
  }

  /** The head is the text, or as much of its start as is at hand to explain an error. */
  static List<Value> read(Origin origin, Reader text, String head, TreeBuilder tree) {
    LoaderOptions options = new LoaderOptions();
    options.setCodePointLimit(Integer.MAX_VALUE);
    StreamReader reader = new StreamReader(new CheckedYaml(origin, text));
    Parser parser = new ParserImpl(reader, options);
    try {
      while (!parser.checkEvent(Event.ID.StreamEnd)) {
        Event event = parser.getEvent();
        accept(event, locate(origin, event.getStartMark()), tree);
      }
    } catch (MarkedYAMLException failure) {
      throw new BadInputException(
          locate(origin, failure.getProblemMark()),
          "",
          SyntaxErrors.explain(failure, head, origin));
    } catch (YAMLException | IllegalArgumentException failure) {
      throw new BadInputException(
          locate(origin, reader.getMark()),
          "",
          "not valid YAML; check the quotes and escapes here");
    }
    return tree.documents();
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
          "",
          "the tag "
              + Wording.quote(tag.replace(CORE, "!!"))
              + " is not supported; write the value itself, in quotes if it starts with '!'");
    }
    return type;
  }

  private static Location locate(Origin origin, @Nullable Mark mark) {
    return mark == null
        ? Location.of(origin.name())
        : origin.at(mark.getLine() + 1, mark.getColumn() + 1);
  }
}
