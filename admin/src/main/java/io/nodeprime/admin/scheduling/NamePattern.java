package io.nodeprime.admin.scheduling;

import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Names joined by slashes, in which {@code *} stands for any part of one name. */
final class NamePattern {
  private final String text;
  private final Pattern pattern;
  private boolean used;

  NamePattern(String text, int flags) {
    this.text = text;
    pattern =
        Pattern.compile(
            Arrays.stream(text.split("\\*+", -1))
                .map(Pattern::quote)
                .collect(Collectors.joining("[^/]*")),
            flags);
  }

  /** Whether one of the patterns matches one of the names. Each that does counts as used. */
  static boolean anyMatches(List<NamePattern> patterns, List<String> names) {
    boolean any = false;
    for (NamePattern one : patterns) {
      if (names.stream().anyMatch(one.pattern.asMatchPredicate())) {
        one.used = true;
        any = true;
      }
    }
    return any;
  }

  boolean isUsed() {
    return used;
  }

  @Override
  public String toString() {
    return text;
  }
}
