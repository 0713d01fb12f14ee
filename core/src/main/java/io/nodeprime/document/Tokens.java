package io.nodeprime.document;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.nodeprime.problem.Location;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Turns Jackson's stream of tokens into values and back, for JSON and YAML alike. Jackson's data
 * binding is left out because it would cost every node start-up time and memory.
 */
final class Tokens {
  /** How one format writes a scalar. */
  interface ScalarWriter {
    void write(Value.Scalar scalar) throws IOException;
  }

  private Tokens() {}

  /** Reads to the end. */
  static List<Value> read(Origin origin, JsonParser parser, TreeBuilder tree) throws IOException {
    try (parser) {
      for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
        Location location = locate(origin, parser.currentTokenLocation());
        if (token.isStructStart()) {
          tree.start(location, token == JsonToken.START_OBJECT, null);
        } else if (token.isStructEnd()) {
          tree.end();
        } else {
          boolean quoted = token == JsonToken.VALUE_STRING || token == JsonToken.FIELD_NAME;
          tree.scalar(new Value.Scalar(location, parser.getText(), !quoted), null);
        }
      }
    }
    return tree.documents();
  }

  static void write(Value value, JsonGenerator out, ScalarWriter scalars) throws IOException {
    if (value instanceof Value.Scalar scalar) {
      scalars.write(scalar);
    } else if (value instanceof Value.Sequence list) {
      out.writeStartArray();
      for (Value item : list.items()) {
        write(item, out, scalars);
      }
      out.writeEndArray();
    } else {
      out.writeStartObject();
      for (Map.Entry<String, Value> entry : value.map().entrySet()) {
        out.writeFieldName(entry.getKey());
        write(entry.getValue(), out, scalars);
      }
      out.writeEndObject();
    }
  }

  static Location locate(Origin origin, @Nullable JsonLocation at) {
    return at == null ? Location.of(origin.name()) : origin.at(at.getLineNr(), at.getColumnNr());
  }
}
