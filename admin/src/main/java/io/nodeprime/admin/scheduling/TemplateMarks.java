package io.nodeprime.admin.scheduling;

import io.nodeprime.document.Value;
import io.nodeprime.problem.Problem;
import java.util.regex.Pattern;

/** Recognises a template that is still to be filled in, as by Helm, Jinja or envsubst. */
final class TemplateMarks {
  private static final String TAG = "\\{\\{|\\{%|<%|%\\{";
  private static final Pattern MARK = Pattern.compile(TAG + "|\\$[{(A-Z_]");

  /** A variable is plain text to YAML, unless it has a line to itself or stands inside brackets. */
  private static final Pattern BREAKING =
      Pattern.compile("(?m)" + TAG + "|^ *+\\$[{A-Z_]|[\\[{][^\\n\"'\\[{$]{0,200}+\\$\\{");

  private TemplateMarks() {}

  /** Whether a placeholder may be why this text cannot be parsed. */
  static boolean mayBreakYaml(String text) {
    return BREAKING.matcher(text).find();
  }

  /** Whether the error is about a key or value of this object that holds a placeholder. */
  static boolean cause(Problem error, Value object) {
    return object
        .find(
            scalar ->
                scalar.location().equals(error.location()) && MARK.matcher(scalar.text()).find())
        .isPresent();
  }
}
