package io.nodeprime.document;

import io.nodeprime.problem.BadInputException;
import io.nodeprime.problem.Location;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;

/** Bytes to text, in the encodings that YAML allows. */
public final class Encodings {
  static final char BOM = '\uFEFF';

  private Encodings() {}

  /** The text with LF line ends and no byte order marks. Nothing is replaced or guessed. */
  static String decode(String name, byte[] bytes) {
    Charset charset = charset(name, bytes);
    CharBuffer chars = CharBuffer.allocate(bytes.length);
    boolean failed = charset.newDecoder().decode(ByteBuffer.wrap(bytes), chars, true).isError();
    String text = normalize(chars.flip().toString());
    if (failed) {
      throw undecodable(locate(name, text, text.length()), charset);
    }
    return text;
  }

  static BadInputException undecodable(Location location, Charset charset) {
    return new BadInputException(
        location, "", "the text is not valid " + charset + "; save the file as UTF-8");
  }

  /** The encoding of a file that starts with these four bytes or more, unless it is compressed. */
  static Charset charset(String name, byte[] bytes) {
    if (at(bytes, 0) == 0x1f && at(bytes, 1) == 0x8b) {
      throw new BadInputException(Location.of(name), "", "the file is compressed; gunzip it first");
    }
    return charset(bytes);
  }

  /** As {@link #decode}, with one character in place of each that cannot be decoded. */
  static String decodeReplacing(byte[] bytes, String replacement) {
    return normalize(new String(bytes, charset(bytes)).replace("\uFFFD", replacement));
  }

  public static String normalize(String given) {
    String text = given.replace("\r\n", "\n").replace('\r', '\n');
    // Files joined with cat have a mark at the start of each part.
    return (text.startsWith("" + BOM) ? text.substring(1) : text).replace("\n" + BOM, "\n");
  }

  /** The line and column of an index into the text. */
  private static Location locate(String name, String text, int index) {
    int line = 1;
    for (int i = 0; i < index; i++) {
      line += text.charAt(i) == '\n' ? 1 : 0;
    }
    return new Location(name, line, index - text.lastIndexOf('\n', index - 1));
  }

  /** By the byte order mark, or else by the zero bytes around a first ASCII character. */
  private static Charset charset(byte[] bytes) {
    boolean littleMark = at(bytes, 0) == 0xff && at(bytes, 1) == 0xfe;
    if (at(bytes, 0) == 0 && at(bytes, 1) == 0) {
      return Charset.forName("UTF-32BE");
    }
    if (littleMark || at(bytes, 1) == 0) {
      boolean wide = at(bytes, 2) == 0 && at(bytes, 3) == 0;
      return wide ? Charset.forName("UTF-32LE") : StandardCharsets.UTF_16LE;
    }
    boolean bigMark = at(bytes, 0) == 0xfe && at(bytes, 1) == 0xff;
    return bigMark || at(bytes, 0) == 0 ? StandardCharsets.UTF_16BE : StandardCharsets.UTF_8;
  }

  private static int at(byte[] bytes, int index) {
    return index < bytes.length ? bytes[index] & 0xff : -1;
  }
}
