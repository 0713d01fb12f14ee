package io.nodeprime.cli;

/** The values of {@code -o}. */
enum Output {
  TEXT,
  JSON
}
