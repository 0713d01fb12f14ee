package io.nodeprime.document;

import java.util.Optional;

/** How a {@link Field} fills in the placeholders in its text. */
public interface Interpolation {
  /** Whether the text has a placeholder. */
  boolean occursIn(String text);

  /** Whether placeholders get made-up values, because the real ones are not at hand. */
  boolean givesStandIns();

  /** The same, for text that must come out as the value of a label or a taint. */
  Interpolation forLabelValues();

  /** The text filled in, or empty once the reason is reported on the field. */
  Optional<String> expand(String text, Field field);
}
