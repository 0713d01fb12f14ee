package io.nodeprime.e2e.bench;

/** One line of the results table. */
record Row(String measure, String target, String measured, boolean met) {
  static final String HEADER = "| Measure | Target | Measured | Met |\n|---|---|---|---|";

  @Override
  public String toString() {
    return "| %s | %s | %s | %s |".formatted(measure, target, measured, met ? "yes" : "**no**");
  }
}
