package io.nodeprime.document;

import io.nodeprime.problem.Location;

/** Where a piece of text starts in its file. */
record Origin(String name, int linesBefore) {
  /** The place in the file of a line and column of the piece, which count from 1. */
  Location at(int line, int column) {
    return new Location(name, linesBefore + line, column);
  }
}
