package io.nodeprime.admin.scheduling;

import java.util.Optional;
import java.util.function.Predicate;

/**
 * What is known of one label on the nodes of a class.
 *
 * @param value empty when the label is absent or its value is known only at run time
 */
record NodeLabel(Truth present, Optional<String> value) {
  static final NodeLabel ABSENT = new NodeLabel(Truth.NO, Optional.empty());
  static final NodeLabel ANY_VALUE = new NodeLabel(Truth.YES, Optional.empty());
  static final NodeLabel UNKNOWN = new NodeLabel(Truth.MAYBE, Optional.empty());

  static NodeLabel of(String value) {
    return new NodeLabel(Truth.YES, Optional.of(value));
  }

  /** Whether the label is there with a value that passes the test. */
  Truth has(Predicate<String> test) {
    return present.and(value.map(text -> Truth.of(test.test(text))).orElse(Truth.MAYBE));
  }
}
