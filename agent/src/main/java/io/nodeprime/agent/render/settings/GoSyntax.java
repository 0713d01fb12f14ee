package io.nodeprime.agent.render.settings;

import java.math.BigInteger;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** Reads numbers and booleans as the kubelet's Go libraries do. */
final class GoSyntax {
  private static final int MAX_LENGTH = 100;

  private GoSyntax() {}

  static Optional<Boolean> bool(String text) {
    boolean on = List.of("1", "t", "T", "true", "True", "TRUE").contains(text);
    return on || List.of("0", "f", "F", "false", "False", "FALSE").contains(text)
        ? Optional.of(on)
        : Optional.empty();
  }

  /** A whole number of this many bits. As in Go's source, 0x10 is hexadecimal and 010 octal. */
  static Optional<BigInteger> whole(String text, int bits) {
    String lower = text.toLowerCase(Locale.ROOT);
    if (text.length() > MAX_LENGTH
        || !lower.matches(
            "[+-]?(0x(_?[0-9a-f])+|0b(_?[01])+|0o(_?[0-7])+|0(_?[0-7])*|[1-9](_?\\d)*)")) {
      return Optional.empty();
    }
    int radix =
        lower.contains("x") ? 16 : lower.contains("b") ? 2 : lower.matches("[+-]?0.*") ? 8 : 10;
    BigInteger number = new BigInteger(lower.replaceFirst("0[xbo]", "").replace("_", ""), radix);
    return number.bitLength() < bits ? Optional.of(number) : Optional.empty();
  }
}
