package io.nodeprime.e2e.bench;

/** One line of the results table. */
record Row(String measure, String target, String measured, boolean met) {
  static final String HEADER = "| Measure | Target | Measured | Met |\n|---|---|---|---|";

  /** A figure that has no target. */
  static Row forComparison(String measure, String measured) {
    return new Row(measure, "", measured, true);
  }

  @Override
  public String toString() {
    String verdict = met ? "yes" : "**no**";
    return "| %s | %s | %s | %s |"
        .formatted(measure, target, measured, target.isEmpty() ? "" : verdict);
  }
}
