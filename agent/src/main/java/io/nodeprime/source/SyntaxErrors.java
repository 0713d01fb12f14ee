package io.nodeprime.source;

import org.yaml.snakeyaml.error.Mark;
import org.yaml.snakeyaml.error.MarkedYAMLException;

/** The likely cause of a YAML syntax error. It never quotes the line, which may hold a secret. */
final class SyntaxErrors {
  private SyntaxErrors() {}

  static String explain(MarkedYAMLException failure, String text) {
    String problem = String.valueOf(failure.getProblem());
    String context = String.valueOf(failure.getContext());
    String line = line(text, failure.getProblemMark());
    Mark opening = failure.getContextMark();
    String from = opening == null ? "" : " on line " + (opening.getLine() + 1);
    if (problem.contains("(TAB)") || line.stripLeading().length() < line.length() - indent(line)) {
      return "YAML does not allow a tab here; use spaces";
    }
    if (line.startsWith("<<<<<<<") || line.startsWith("=======")) {
      return "this is the marker of a merge conflict; resolve the conflict";
    }
    if (line.contains("\u00a0")) {
      return "the line holds a no-break space (U+00A0); replace it with an ordinary space";
    }
    if (line.contains("{{") || line.contains("{%")) {
      return "not valid YAML; if this is a template, fill it in first";
    }
    if (context.contains("flow") && line.contains("${")) {
      return "inside [ ] or { }, a value with ${...} needs quotes; put it in quotes";
    }
    return "not valid YAML: "
        + problem.replaceAll("\\s+", " ")
        + "; "
        + fix(problem, context, from);
  }

  private static String fix(String problem, String context, String from) {
    if (problem.contains("escape")) {
      return "double the backslash, or use single quotes";
    }
    if (context.contains("quoted scalar")) {
      return "close the quote that opens" + from;
    }
    if (context.contains("flow")) {
      return "check the commas and brackets of what opens" + from;
    }
    if (context.contains("simple key")) {
      return "write key: value, with a space after the colon," + from;
    }
    return "check the indentation, and quote a value that holds ': ' or starts with a symbol";
  }

  private static int indent(String line) {
    int spaces = 0;
    while (spaces < line.length() && line.charAt(spaces) == ' ') {
      spaces++;
    }
    return spaces;
  }

  private static String line(String text, Mark mark) {
    return text.lines().skip(mark.getLine()).findFirst().orElse("");
  }
}
