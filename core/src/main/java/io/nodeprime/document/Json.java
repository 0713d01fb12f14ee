package io.nodeprime.document;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.util.DefaultIndenter;
import com.fasterxml.jackson.core.util.DefaultPrettyPrinter;
import com.fasterxml.jackson.core.util.Separators;
import java.io.IOException;
import java.io.StringReader;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The JSON that programs exchange. {@link YamlReader} reads the JSON that people write. Jackson's
 * data binding is left out because it would cost every node start-up time and memory.
 */
public final class Json {
  private static final JsonFactory FACTORY = new JsonFactory();
  private static final Pattern LITERAL =
      Pattern.compile("true|false|-?(?:0|[1-9]\\d*)(?:\\.\\d+)?(?:[eE][-+]?\\d+)?");

  /** How one format writes a scalar. */
  interface ScalarWriter {
    void write(Value.Scalar scalar) throws IOException;
  }

  private Json() {}

  /** Returns {@code Scalar.NULL} unless the text is exactly one JSON value. */
  public static Value read(String text) {
    try {
      JsonStream values = new JsonStream(new StringReader(text), List.of());
      Value first = values.next().orElse(Value.Scalar.NULL);
      return values.next().isEmpty() ? first : Value.Scalar.NULL;
    } catch (IOException notJson) {

      return Value.Scalar.NULL;
    }
  }

  /** Whether a stored record is of a format that only a later release knows. Ours are all 1. */
  public static boolean isOfAnotherFormat(Value record) {
    return record.has("format") && !record.string("format").equals("1");
  }

  /** Whatever {@link Value#of} takes, indented, with no newline at the end. */
  public static String pretty(Object value) {
    return write(value, indented());
  }

  /** As {@link #pretty} for an object. A field that is a stream becomes a list, item by item. */
  public static void printPretty(Map<String, Object> fields, Writer out) {
    try (JsonGenerator json = FACTORY.createGenerator(out).setPrettyPrinter(indented())) {
      json.disable(JsonGenerator.Feature.AUTO_CLOSE_TARGET);
      json.writeStartObject();
      for (Map.Entry<String, Object> field : fields.entrySet()) {
        json.writeFieldName(field.getKey());
        if (field.getValue() instanceof Stream<?> items) {
          json.writeStartArray();
          items.forEachOrdered(item -> writeValue(item, json));
          json.writeEndArray();
        } else {
          writeValue(field.getValue(), json);
        }
      }
      json.writeEndObject();
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  /** The layout of all the JSON that we print. */
  public static DefaultPrettyPrinter indented() {
    Separators separators =
        Separators.createDefaultInstance()
            .withObjectFieldValueSpacing(Separators.Spacing.AFTER)
            .withObjectEmptySeparator("")
            .withArrayEmptySeparator("");
    return new DefaultPrettyPrinter(separators)
        .withArrayIndenter(DefaultIndenter.SYSTEM_LINEFEED_INSTANCE);
  }

  /** On one line. */
  public static String compact(Object value) {
    return write(value, null);
  }

  private static String write(Object value, @Nullable DefaultPrettyPrinter printer) {
    StringWriter text = new StringWriter();
    try (JsonGenerator json = FACTORY.createGenerator(text).setPrettyPrinter(printer)) {
      writeValue(value, json);
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
    return text.toString();
  }

  private static void writeValue(Object value, JsonGenerator json) {
    try {
      generate(Value.of(value), json, scalar -> writeScalar(scalar, json));
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  private static void writeScalar(Value.Scalar scalar, JsonGenerator json) throws IOException {
    if (scalar.isNull()) {
      json.writeNull();
    } else if (scalar.plain() && LITERAL.matcher(scalar.text()).matches()) {
      json.writeRawValue(scalar.text());
    } else {
      json.writeString(scalar.text());
    }
  }

  /** Walks a value for a generator of JSON or of YAML. */
  static void generate(Value value, JsonGenerator out, ScalarWriter scalars) throws IOException {
    if (value instanceof Value.Scalar scalar) {
      scalars.write(scalar);
    } else if (value instanceof Value.Sequence list) {
      out.writeStartArray();
      for (Value item : list.items()) {
        generate(item, out, scalars);
      }
      out.writeEndArray();
    } else {
      out.writeStartObject();
      for (Map.Entry<String, Value> entry : value.map().entrySet()) {
        out.writeFieldName(entry.getKey());
        generate(entry.getValue(), out, scalars);
      }
      out.writeEndObject();
    }
  }
}
