package io.nodeprime.source.pool;

import io.nodeprime.document.MimePart;
import io.nodeprime.document.YamlReader;
import io.nodeprime.problem.BadInputException;
import io.nodeprime.problem.Location;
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

  /**
   * The parts of this user data. Other text is one part, and so is MIME that is nested too deep.
   */
  public static List<UserDataPart> of(String userData) {
    List<UserDataPart> parts = new ArrayList<>();
    unwrap("", userData, 0, parts);
    return parts;
  }

  private static void unwrap(String type, String wrapped, int depth, List<UserDataPart> parts) {
    String text = decoded(wrapped);
    if (depth >= DEEPEST || !isMime(text)) {
      parts.add(new UserDataPart(type, text));
      return;
    }
    MimePart message = MimePart.parse(YamlReader.normalize(text).stripLeading());
    List<String> pieces = message.split().map(MimePart.Split::parts).orElse(List.of());
    if (pieces.isEmpty()) {
      unwrap(message.type(), message.body(), depth + 1, parts);
    }
    for (String piece : pieces) {
      MimePart part = MimePart.parse(piece);
      // A nested multipart's headers may come in any order, and isMime goes by the first.
      unwrap(
          part.type(),
          part.isMultipart() ? "MIME-Version: 1.0\n" + piece : part.body(),
          depth + 1,
          parts);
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
      byte[] bytes = gunzip("", Base64.getMimeDecoder().decode(text));
      return YamlReader.normalize(new String(bytes, StandardCharsets.UTF_8));
    } catch (IllegalArgumentException | BadInputException somethingElse) {
      return text;
    }
  }

  /** The bytes with gzip undone, if that is what they are. Messages call them by this name. */
  public static byte[] gunzip(String name, byte[] bytes) {
    if (bytes.length < 2 || bytes[0] != 0x1f || bytes[1] != (byte) 0x8b) {
      return bytes;
    }
    try (InputStream in = new GZIPInputStream(new ByteArrayInputStream(bytes))) {
      return YamlReader.bytes(name, in);
    } catch (IOException damaged) {
      throw new BadInputException(
          Location.of(name), "this gzip file is damaged; give the text that it was made from");
    }
  }
}
