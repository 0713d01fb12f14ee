package io.nodeprime.admin.cli;

import io.nodeprime.admin.scheduling.Exclusions;
import io.nodeprime.admin.scheduling.Inventory;
import io.nodeprime.admin.scheduling.ManifestReader;
import io.nodeprime.cli.Usage;
import io.nodeprime.problem.Problems;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;

/** The {@code -f} option. */
final class ManifestOption {
  @Option(
      names = {"-f", "--filename"},
      paramLabel = "FILE",
      description = "Workloads in YAML or JSON: a file, a directory tree, or - for standard input.")
  List<Path> paths = new ArrayList<>();

  Inventory read(Exclusions exclusions, PrintWriter warnings) {
    Problems problems = new Problems();
    Inventory inventory = ManifestReader.read(paths, exclusions, problems);
    problems.report(warnings);
    return inventory;
  }

  /** Refuses a command line on which two of these options, or one and this, read standard input. */
  void requireStdinOnce(CommandSpec spec, List<List<Path>> others) {
    Stream<List<Path>> all = Stream.concat(others.stream(), Stream.of(paths));
    if (all.filter(option -> option.contains(Path.of("-"))).count() > 1) {
      throw Usage.error(spec, "only one option can read standard input; give the other a file");
    }
  }
}
