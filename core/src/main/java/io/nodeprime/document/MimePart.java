package io.nodeprime.document;

import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A MIME message, or one part of it, as typed. It is split where Python's parser splits it, since
 * cloud-init uses that.
 *
 * @param gap the blank line after the headers, or nothing if it was left out
 */
public record MimePart(String headers, String gap, String body) {
  /**
   * The first line that is no header starts the body. The first line of a NodeConfig would pass for
   * a header, but is never meant as one.
   */
  private static final Pattern HEADERS =
      Pattern.compile("(?d)(?:(?!apiVersion:|kind:)(?:From |[!-9;-~]+:|[ \\t]).*\n)*+");

  private static final Pattern BOUNDARY =
      Pattern.compile("(?i)\\bboundary\\s*=\\s*(?:\"([^\"]+)\"|([^\\s;]+))");

  /**
   * The body of a multipart, cut at its boundary lines.
   *
   * @param parts each with the line end before the next boundary; some may be blank
   * @param epilogue what follows the closing boundary, starting with that line's end
   */
  public record Split(String preamble, List<String> parts, String epilogue) {}

  public static MimePart parse(String text) {
    Matcher found = HEADERS.matcher(text);
    int end = found.lookingAt() ? found.end() : 0;
    String gap = text.startsWith("\n", end) ? "\n" : "";
    return new MimePart(text.substring(0, end), gap, text.substring(end + gap.length()));
  }

  /** Whether this text starts as a MIME message does. */
  public static boolean looksLike(String text) {
    MimePart message = parse(text.stripLeading());
    return message.header("MIME-Version").or(() -> message.header("Content-Type")).isPresent();
  }

  /** Empty unless this is a multipart that names its boundary. Its closing line may be missing. */
  public Optional<Split> split() {
    if (!isMultipart() || boundary().isEmpty()) {
      return Optional.empty();
    }
    String delimiter = "(?md)^--" + Pattern.quote(boundary().get());
    // The example in the documentation of AWS's CDK has a stray backslash after the closing line.
    String[] halves = body.split(delimiter + "--[ \\t\\\\]*$", 2);
    List<String> pieces = List.of(halves[0].split(delimiter + "[ \\t]*(?:\n|\\z)", -1));
    return Optional.of(
        new Split(
            pieces.get(0),
            pieces.subList(1, pieces.size()),
            halves.length == 2 ? halves[1] : "\n"));
  }

  public String text() {
    return headers + gap + body;
  }

  /** The value of a header, which may go on over several lines. */
  public Optional<String> header(String name) {
    Matcher found =
        Pattern.compile("(?imd)^" + name + ":(.*)").matcher(headers.replaceAll("\n(?=[ \\t])", ""));
    return found.find() ? Optional.of(found.group(1).strip()) : Optional.empty();
  }

  /** Such as {@code text/cloud-config}, with no parameters. */
  public String type() {
    return header("Content-Type").orElse("").split(";", 2)[0].strip().toLowerCase(Locale.ROOT);
  }

  public boolean isMultipart() {
    return type().startsWith("multipart/");
  }

  public Optional<String> boundary() {
    Matcher found = BOUNDARY.matcher(header("Content-Type").orElse(""));
    return found.find()
        ? Optional.of(found.group(1) != null ? found.group(1) : found.group(2))
        : Optional.empty();
  }

  /** The body, with any base64 undone. */
  public String content() {
    try {
      return isBase64()
          ? new String(Base64.getMimeDecoder().decode(body), StandardCharsets.UTF_8)
              .replace("\r\n", "\n")
          : body;
    } catch (IllegalArgumentException notBase64) {
      return body;
    }
  }

  /**
   * This part with edited content, encoded as its headers say. It is refused under this name if the
   * old content was not text, since {@link #content} has then lost some of its bytes.
   */
  public MimePart with(String content, String name) {
    if (isBase64()) {
      YamlReader.decode(name, Base64.getMimeDecoder().decode(body));
    }
    Base64.Encoder encoder = Base64.getMimeEncoder(76, new byte[] {'\n'});
    byte[] bytes = content.getBytes(StandardCharsets.UTF_8);
    return new MimePart(headers, gap, isBase64() ? encoder.encodeToString(bytes) + "\n" : content);
  }

  private boolean isBase64() {
    return header("Content-Transfer-Encoding").orElse("").equalsIgnoreCase("base64");
  }
}
