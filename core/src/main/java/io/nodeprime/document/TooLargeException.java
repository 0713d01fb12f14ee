package io.nodeprime.document;

import io.nodeprime.problem.BadInputException;
import io.nodeprime.problem.Location;

/**
 * A stream of documents is past a limit. Unlike a fault in one document, this ends the reading at
 * once.
 */
public final class TooLargeException extends RuntimeException {
  private final Location location;
  private final String cause;

  public TooLargeException(Location location, String cause) {
    super(cause);
    this.location = location;
    this.cause = cause;
  }

  public BadInputException asBadInput() {
    return new BadInputException(location, "", cause);
  }
}
