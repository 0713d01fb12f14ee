package io.nodeprime.problem;

import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Collects problems, so that the user hears of them all at once and of each only once. */
public final class Problems {
  /** Past this many, more would only cost memory. */
  public static final int LIMIT = 1000;

  private boolean overflowed;
  private final Set<Problem> found = new LinkedHashSet<>();
  private final Map<String, Integer> fileOrder = new HashMap<>();

  /** Past the limit, only a first error still counts. */
  public void add(Problem problem) {
    if (found.size() >= LIMIT && !found.contains(problem) && (!problem.isError() || hasErrors())) {
      overflowed = true;
      return;
    }
    fileOrder.putIfAbsent(problem.location().file(), fileOrder.size());
    found.add(problem);
  }

  /** Adds an error that is in no one field. */
  public void error(Location location, String message) {
    add(Problem.error(location, "", message));
  }

  /** Adds a warning that is about no one field. */
  public void warn(Location location, String message) {
    add(Problem.warning(location, "", message));
  }

  public void addAll(List<Problem> problems) {
    problems.forEach(this::add);
  }

  /** File by file, from top to bottom. */
  public List<Problem> list() {
    List<Problem> list = new ArrayList<>(found);
    if (list.isEmpty()) {
      // The usual case on the boot path, where linking the comparator takes milliseconds.
      return list;
    }
    list.sort(
        Comparator.<Problem>comparingInt(p -> fileOrder.getOrDefault(p.location().file(), 0))
            .thenComparingInt(p -> p.location().line())
            .thenComparingInt(p -> p.location().column()));
    if (overflowed) {
      list.add(
          Problem.warning(
              Location.of(list.get(list.size() - 1).location().file()),
              "",
              "there are more problems than these " + LIMIT + "; mend some and run it again"));
    }
    return list;
  }

  public boolean hasErrors() {
    return found.stream().anyMatch(Problem::isError);
  }

  /** As {@link #throwIfErrors}, and then prints the warnings. */
  public void report(PrintWriter warnings) {
    throwIfErrors();
    list().forEach(warnings::println);
  }

  /** Throws a {@link BadInputException} with every problem if any is an error. */
  public void throwIfErrors() {
    if (hasErrors()) {
      throw new BadInputException(list());
    }
  }
}
