package io.nodeprime.host;

import java.util.regex.Pattern;

/** Makes another program's output safe for a log line or a Node condition. */
public final class Redaction {
  private static final int MAX_LENGTH = 200;
  private static final Pattern CREDENTIAL =
      Pattern.compile(
          "(?i)((?:bearer|basic) |--[\\w-]{0,40}(?:token|secret|password|passwd|key) |(?:token|secret|password|passwd|key|signature)\"?\\s*[=:]\\s*)(?:\"[^\"]*\"|\\S+)"
              + "|(://)[^/\\s]+(?=@)"
              + "|\\b[a-z0-9]{6}\\.[a-z0-9]{16}\\b"
              + "|[A-Z0-9_+=-]{32,}[A-Z0-9_.+=/-]*");

  private Redaction() {}

  /** One short line, without control characters or anything shaped like a credential. */
  public static String of(String text) {
    String line = text.substring(0, Math.min(text.length(), 10 * MAX_LENGTH));
    line = CREDENTIAL.matcher(line.replaceAll("[\\p{Cc}\\s]+", " ")).replaceAll("$1$2***").strip();
    return line.length() > MAX_LENGTH ? line.substring(0, MAX_LENGTH) + "..." : line;
  }
}
