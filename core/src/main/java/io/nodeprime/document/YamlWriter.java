package io.nodeprime.document;

import com.fasterxml.jackson.dataformat.yaml.YAMLFactory;
import com.fasterxml.jackson.dataformat.yaml.YAMLGenerator;
import com.fasterxml.jackson.dataformat.yaml.YAMLGenerator.Feature;
import com.fasterxml.jackson.dataformat.yaml.util.StringQuotingChecker;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.regex.Pattern;

/** Writes block YAML in which text stays text for every YAML 1.1 and 1.2 reader. */
public final class YamlWriter {
  private static final Pattern SURELY_TEXT =
      Pattern.compile(
          "(?!(?i:y|n|yes|no|on|off|true|false|null)$|.*: )(?:[A-Za-z/]|--[A-Za-z])[\\w./=:,+ -]*+(?<![: ])");

  /** An unquoted word or number, which must stay unquoted to keep its type. */
  private static final Pattern TYPED = Pattern.compile("[-+]?[\\w.][\\w.+-]*");

  /** Lines that a {@code |} block holds without an indicator, and that all readers count alike. */
  private static final Pattern FITS_BLOCK =
      Pattern.compile("(?!\\s)[^\\u0085\\u2028\\u2029\\ufeff]*+(?<!\\s\\n|[ \\t])");

  private static final YAMLFactory FACTORY =
      YAMLFactory.builder()
          .disable(Feature.WRITE_DOC_START_MARKER, Feature.SPLIT_LINES)
          .enable(Feature.INDENT_ARRAYS_WITH_INDICATOR, Feature.ALLOW_LONG_KEYS)
          .stringQuotingChecker(new QuoteIfInDoubt())
          .build();

  private YamlWriter() {}

  /** One document from whatever {@link Value#of} takes, ending in a newline. */
  public static String write(Object document) {
    return write(document, false);
  }

  /** The text in double quotes, on one line. */
  public static String quoted(String text) {
    return write(text, true).strip();
  }

  private static String write(Object document, boolean quoted) {
    StringWriter text = new StringWriter();
    try (YAMLGenerator yaml = FACTORY.createGenerator(text)) {
      Json.generate(Value.of(document), yaml, scalar -> write(scalar, yaml, quoted));
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
    return text.toString();
  }

  private static void write(Value.Scalar scalar, YAMLGenerator yaml, boolean quoted)
      throws IOException {
    String text = scalar.text();
    if (scalar.isNull() || (scalar.plain() && TYPED.matcher(text).matches())) {
      // Jackson writes a number that is given as text just as it stands.
      yaml.writeNumber(text);
    } else {
      // With this feature it asks QuoteIfInDoubt about one line, and puts several in a block.
      yaml.configure(Feature.MINIMIZE_QUOTES, !quoted && FITS_BLOCK.matcher(text).matches());
      yaml.writeString(text);
    }
  }

  /** Jackson's own checker lets through text that other readers take for a date or a number. */
  private static final class QuoteIfInDoubt extends StringQuotingChecker {
    @Override
    public boolean needToQuoteName(String name) {
      return needToQuoteValue(name);
    }

    @Override
    public boolean needToQuoteValue(String value) {
      return !SURELY_TEXT.matcher(value).matches();
    }
  }
}
