package io.nodeprime.admin.scheduling;

/** An answer that may rest on something known only at run time. */
public enum Truth {
  NO,
  MAYBE,
  YES;

  static Truth of(boolean value) {
    return value ? YES : NO;
  }

  public Truth and(Truth other) {
    return compareTo(other) <= 0 ? this : other;
  }

  public Truth or(Truth other) {
    return compareTo(other) >= 0 ? this : other;
  }

  Truth not() {
    return this == MAYBE ? MAYBE : of(this == NO);
  }
}
