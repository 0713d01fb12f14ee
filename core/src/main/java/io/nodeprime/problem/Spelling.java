package io.nodeprime.problem;

import java.util.Collection;
import java.util.Locale;
import java.util.Optional;

/** Finds what a misspelt word was meant to be. */
public final class Spelling {
  private static final int MAX_LISTED = 14;

  private Spelling() {}

  /** The candidate within a few slips of the word, whatever its letter case. */
  public static Optional<String> closest(String word, Collection<String> candidates) {
    String best = null;
    int limit = word.length() > 8 ? 3 : word.length() > 4 ? 2 : 1;
    for (String candidate : candidates) {
      if (Math.abs(candidate.length() - word.length()) <= limit) {
        int distance = distance(word.toLowerCase(Locale.ROOT), candidate.toLowerCase(Locale.ROOT));
        if (distance <= limit) {
          best = candidate;
          limit = distance - 1;
        }
      }
    }
    return Optional.ofNullable(best);
  }

  /** The fix for a word that is none of the candidates. */
  public static String fix(String word, Collection<String> candidates) {
    Optional<String> meant = closest(word, candidates);
    if (meant.isPresent()) {
      return (meant.get().equalsIgnoreCase(word) ? "letter case matters: " : "")
          + "did you mean \""
          + meant.get()
          + "\"?";
    }
    return candidates.isEmpty() || candidates.size() > MAX_LISTED
        ? "check the spelling"
        : "use " + Wording.either(candidates);
  }

  /** Insertions, deletions, replacements and swaps of neighbours. */
  private static int distance(String a, String b) {
    int[][] cost = new int[a.length() + 1][b.length() + 1];
    for (int i = 0; i <= a.length(); i++) {
      for (int j = 0; j <= b.length(); j++) {
        if (i == 0 || j == 0) {
          cost[i][j] = i + j;
          continue;
        }
        int replace = cost[i - 1][j - 1] + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1);
        cost[i][j] = Math.min(replace, Math.min(cost[i - 1][j], cost[i][j - 1]) + 1);
        if (i > 1
            && j > 1
            && a.charAt(i - 1) == b.charAt(j - 2)
            && a.charAt(i - 2) == b.charAt(j - 1)) {
          cost[i][j] = Math.min(cost[i][j], cost[i - 2][j - 2] + 1);
        }
      }
    }
    return cost[a.length()][b.length()];
  }
}
