package io.nodeprime.problem;

import java.util.List;
import java.util.stream.Collectors;

/** The user's input cannot be used. Commands print every problem and exit with status 2. */
public final class BadInputException extends RuntimeException {
  private final List<Problem> problems;

  public BadInputException(List<Problem> problems) {
    super(problems.stream().map(Problem::toString).collect(Collectors.joining("\n")));
    this.problems = List.copyOf(problems);
  }

  public BadInputException(Location location, String field, String message) {
    this(List.of(Problem.error(location, field, message)));
  }

  /** For an error that is in no one field. */
  public BadInputException(Location location, String message) {
    this(location, "", message);
  }

  /** For a report of one line. */
  public String firstError() {
    return problems.stream()
        .filter(Problem::isError)
        .map(Problem::toString)
        .findFirst()
        .orElse("invalid");
  }

  public List<Problem> problems() {
    return problems;
  }
}
