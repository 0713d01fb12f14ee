package io.nodeprime.e2e.golden;

import com.fasterxml.jackson.databind.JsonNode;
import io.nodeprime.e2e.harness.Documents;
import io.nodeprime.e2e.harness.Tools;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The golden files of one release. */
record Release(String version) {
  static final Path GOLDEN = Tools.CHECKOUT.toAbsolutePath().normalize().resolve("e2e/golden");

  /** What the latest release documented. */
  static final Path INTERFACE = GOLDEN.resolve("interface");

  /** The name of the class that agents were run with, and of its Node. */
  static final String LIVE = "live";

  /** The moments at which that Node and its machine were recorded. */
  static final List<String> MOMENTS = List.of("requesting", "waiting", "released");

  static List<Release> all() throws IOException {
    try (Stream<Path> entries = Files.list(GOLDEN)) {
      return entries
          .filter(entry -> Files.isDirectory(entry) && !entry.equals(INTERFACE))
          .sorted()
          .map(entry -> new Release(entry.getFileName().toString()))
          .toList();
    }
  }

  Path path(String relative) {
    return GOLDEN.resolve(version).resolve(relative);
  }

  String text(String relative) {
    return read(path(relative));
  }

  JsonNode json(String relative) {
    return Documents.json(text(relative));
  }

  /** The names of its classes. Each is in a file of that name. */
  List<String> classes() {
    return filesIn(path("classes")).keySet().stream()
        .map(name -> name.replace(".yaml", ""))
        .toList();
  }

  /** False for a class whose agent runs as a pod. */
  boolean hasUserData(String name) {
    JsonNode document = Documents.yaml(text("classes/" + name + ".yaml")).get(0);
    return !document.at("/spec/agent").asText().equals("Pod");
  }

  String classFile(String name) {
    return "GOLDEN/" + version + "/classes/" + name + ".yaml";
  }

  /** The text of each file below a directory, by its relative path. */
  static Map<String, String> filesIn(Path directory) {
    Map<String, String> texts = new TreeMap<>();
    try (Stream<Path> files = Files.walk(directory)) {
      files
          .filter(file -> Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS))
          .forEach(file -> texts.put(directory.relativize(file).toString(), read(file)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return texts;
  }

  static String read(Path file) {
    try {
      return Files.readString(file);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public String toString() {
    return version;
  }
}
