package io.nodeprime.source;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.nodeprime.machineclass.Location;
import io.nodeprime.source.YamlNode.Scalar;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** Reads JSON, some of which a YAML 1.1 parser refuses: tabs, {@code \/}, objects in a row. */
final class JsonEvents {
  private JsonEvents() {}

  /** The documents, or empty if the text is not JSON. It may still be YAML in flow style. */
  static Optional<List<YamlNode>> read(String name, String text, TreeBuilder tree) {
    String start = text.stripLeading();
    if (!start.startsWith("{") && !start.startsWith("[")) {
      return Optional.empty();
    }
    try (JsonParser parser = new JsonFactory().createParser(text)) {
      for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
        JsonLocation at = parser.currentTokenLocation();
        Location location = new Location(name, at.getLineNr(), at.getColumnNr());
        if (token.isStructStart()) {
          tree.start(location, token == JsonToken.START_OBJECT, null);
        } else if (token.isStructEnd()) {
          tree.end();
        } else {
          boolean quoted = token == JsonToken.VALUE_STRING || token == JsonToken.FIELD_NAME;
          tree.scalar(new Scalar(location, parser.getText(), !quoted), null);
        }
      }
    } catch (IOException notJson) {
      return Optional.empty();
    }
    return Optional.of(tree.documents());
  }
}
