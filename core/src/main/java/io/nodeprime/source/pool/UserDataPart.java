package io.nodeprime.source.pool;

import io.nodeprime.document.MimePart;
import io.nodeprime.document.YamlReader;
import io.nodeprime.problem.BadInputException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.regex.Pattern;
import java.util.zip.GZIPInputStream;

/**
 * One script, cloud-config or NodeConfig of some user data, with MIME, base64 and gzip undone.
 *
 * @param type its MIME type; empty if it has none
 */
public record UserDataPart(String type, String text) {
  private static final Pattern BASE64 = Pattern.compile("[A-Za-z0-9+/\\s]{40,}+=*+\\s*+");
  private static final int DEEPEST = 8;

  /** The parts of this user data. Any other text is one part. */
  static List<UserDataPart> of(String userData) {
    List<UserDataPart> parts = new ArrayList<>();
    unwrap("", userData, 0, parts);
    return parts;
  }

  private static void unwrap(String type, String wrapped, int depth, List<UserDataPart> parts) {
    String text = decoded(wrapped);
    if (depth < DEEPEST && isMime(text)) {
      unwrap(MimePart.parse(text.stripLeading()), depth + 1, parts);
    } else {
      parts.add(new UserDataPart(type, text));
    }
  }

  private static void unwrap(MimePart message, int depth, List<UserDataPart> parts) {
    if (depth < DEEPEST && message.isMultipart() && !message.parts().isEmpty()) {
      message.parts().forEach(part -> unwrap(part, depth + 1, parts));
    } else {
      unwrap(message.type(), message.body(), depth, parts);
    }
  }

  /** Whether the text starts with the headers of a MIME message. */
  public static boolean isMime(String text) {
    String start = text.stripLeading();
    return (start.regionMatches(true, 0, "MIME-", 0, 5)
            || start.regionMatches(true, 0, "Content-", 0, 8))
        && MimePart.looksLike(start);
  }

  /** The text with base64 and gzip undone, if that is what it is. */
  public static String decoded(String text) {
    if (!BASE64.matcher(text).matches()) {
      return text;
    }
    try {
      byte[] bytes = Base64.getMimeDecoder().decode(text);
      boolean packed = bytes.length > 1 && bytes[0] == 0x1f && bytes[1] == (byte) 0x8b;
      try (InputStream in =
          packed
              ? new GZIPInputStream(new ByteArrayInputStream(bytes))
              : new ByteArrayInputStream(bytes)) {
        return YamlReader.normalize(new String(YamlReader.bytes("", in), StandardCharsets.UTF_8));
      }
    } catch (IllegalArgumentException | IOException | BadInputException somethingElse) {
      return text;
    }
  }
}
