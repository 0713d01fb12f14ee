package io.nodeprime.admin.publish;

import io.nodeprime.problem.Wording;

/** A number of nodes, or a share of a pool. */
public record Amount(int number, boolean percent) {
  /**
   * Reads {@code 5} or {@code 10%}, or throws an IllegalArgumentException that is fit for users.
   */
  public static Amount parse(String text) {
    if (!text.matches("\\d{1,9}|(100|\\d?\\d)%")) {
      throw new IllegalArgumentException(
          Wording.quote(text)
              + " is neither a number of nodes nor a share; write it as in 3 or 10%");
    }
    return new Amount(Integer.parseInt(text.replace("%", "")), text.endsWith("%"));
  }

  /** A share is rounded up, so that a small pool has a canary too. */
  int of(int nodes) {
    return percent ? (int) ((nodes * (long) number + 99) / 100) : number;
  }

  /** Whether it leaves out none of these nodes, nor any that may come. */
  boolean isAll(int nodes) {
    return percent ? number == 100 : nodes > 0 && number >= nodes;
  }
}
