package io.nodeprime.document;

import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A MIME message, or one part of it, as typed.
 *
 * @param gap the blank line after the headers, or nothing if it was left out
 */
public record MimePart(String headers, String gap, String body) {
  /**
   * As in Python's parser, which cloud-init uses, the first line that is no header starts the body.
   * The first line of a NodeConfig would pass for a header, but is never meant as one.
   */
  private static final Pattern HEADERS =
      Pattern.compile("(?d)(?:(?!apiVersion:|kind:)(?:From |[!-9;-~]+:|[ \\t]).*\n)*+");

  private static final Pattern BOUNDARY =
      Pattern.compile("(?i)\\bboundary\\s*=\\s*(?:\"([^\"]+)\"|([^\\s;]+))");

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

  /** The parts of a multipart, each with the line end before its boundary. */
  public List<MimePart> parts() {
    return boundary().stream()
        .flatMap(
            boundary ->
                Stream.of(body.split("(?md)^--" + Pattern.quote(boundary) + ".*\n?", -1)).skip(1))
        .filter(text -> !text.isBlank())
        .map(MimePart::parse)
        .toList();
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

  /** This part with other content, encoded as its headers say. */
  public MimePart with(String content) {
    Base64.Encoder encoder = Base64.getMimeEncoder(76, new byte[] {'\n'});
    byte[] bytes = content.getBytes(StandardCharsets.UTF_8);
    return new MimePart(headers, gap, isBase64() ? encoder.encodeToString(bytes) + "\n" : content);
  }

  private boolean isBase64() {
    return header("Content-Transfer-Encoding").orElse("").equalsIgnoreCase("base64");
  }
}
