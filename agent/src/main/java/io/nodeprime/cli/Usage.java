package io.nodeprime.cli;

import java.util.function.Function;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;

/** Faults in a command line that picocli cannot see. They end in exit status 2. */
public final class Usage {
  private Usage() {}

  /** The type is general so that a caller does not load picocli, which the units' commands skip. */
  public static RuntimeException error(CommandSpec spec, String message) {
    return new ParameterException(spec.commandLine(), message);
  }

  /** Reads an option's value with a parser that throws {@link IllegalArgumentException}. */
  public static <T> T parse(
      CommandSpec spec, String option, String text, Function<String, T> parser) {
    try {
      return parser.apply(text);
    } catch (IllegalArgumentException bad) {
      throw error(spec, option + ": " + bad.getMessage());
    }
  }
}
