package io.nodeprime.source;

import static org.assertj.core.api.Assertions.assertThat;

import io.nodeprime.host.Root;
import io.nodeprime.model.MachineClass;
import io.nodeprime.model.Provenance;
import io.nodeprime.problem.Problem;
import io.nodeprime.source.facts.Facts;
import io.nodeprime.source.facts.InstanceData;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The outcome of reading some texts, named 1.yaml, 2.yaml and so on. */
public record Reading(List<MachineClass> classes, List<Problem> problems) {
  /** The top of the source tree, for the examples and units that tests read. */
  public static final Path CHECKOUT = Path.of(System.getProperty("nodeprime.checkout"));

  public static final Path RESOURCES = CHECKOUT.resolve("core/src/test/resources");
  public static final Path INSTANCE_DATA = RESOURCES.resolve("instance-data.json");

  public static Reading of(String... texts) {
    return of(Facts.STAND_INS, texts);
  }

  public static Reading of(Facts facts, String... texts) {
    List<SourceFile> files = new ArrayList<>();
    for (String text : texts) {
      files.add(new SourceFile((files.size() + 1) + ".yaml", text));
    }
    Classes read = Classes.all(files, Optional.empty(), facts);
    return new Reading(read.list(), read.problems().list());
  }

  /** A sample of each kind of pool file. */
  public static List<Path> poolFiles() throws IOException {
    try (Stream<Path> files = Files.walk(RESOURCES.resolve("pools"))) {
      return files
          .filter(file -> file.getFileName().toString().startsWith("input."))
          .sorted()
          .toList();
    }
  }

  public static Facts sampleFacts() {
    return Facts.of(InstanceData.ofFile(INSTANCE_DATA, Root.SYSTEM));
  }

  /** A native document whose spec starts on line 5. An empty name makes it nameless. */
  public static String document(String name, String spec) {
    return "apiVersion: nodeprime.io/v1\nkind: MachineClass\nmetadata: "
        + (name.isEmpty() ? "{}" : "{name: " + name + "}")
        + "\nspec:\n"
        + spec.indent(2);
  }

  public static Reading spec(String spec) {
    return of(document("c", spec));
  }

  public List<String> errors() {
    return problems.stream().filter(Problem::isError).map(Problem::toString).toList();
  }

  public List<String> warnings() {
    return problems.stream().filter(problem -> !problem.isError()).map(Problem::toString).toList();
  }

  /** The only class, which must be free of errors. */
  public MachineClass only() {
    assertThat(errors()).isEmpty();
    assertThat(classes).hasSize(1);
    return classes.get(0);
  }

  /** The classes, which must be free of errors, without the places that they came from. */
  public List<MachineClass> meaning() {
    assertThat(errors()).isEmpty();
    return classes.stream().map(c -> c.with(new Provenance(Map.of(), Map.of()))).toList();
  }
}
