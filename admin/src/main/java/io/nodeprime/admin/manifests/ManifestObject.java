package io.nodeprime.admin.manifests;

import io.nodeprime.document.Value;
import io.nodeprime.document.YamlReader;
import java.util.List;
import java.util.stream.Stream;

/** One object of the manifests, with its comments. */
public record ManifestObject(String text, Value tree) {
  /** The objects of a YAML stream in which each starts with {@code ---}. */
  public static List<ManifestObject> split(String yaml) {
    return Stream.of(yaml.split("(?md)^(?=---$)", -1))
        .flatMap(
            text ->
                YamlReader.parse("the manifests", text).stream()
                    .map(tree -> new ManifestObject(text, tree)))
        .toList();
  }

  public String kind() {
    return tree.string("kind");
  }

  public String name() {
    return tree.string("metadata", "name");
  }

  /** Whether it is the same for every class. The others are each one pool's. */
  public boolean isShared() {
    return !kind().equals("ConfigMap") && !name().startsWith(Manifests.CLASS_PREFIX);
  }

  @Override
  public String toString() {
    return kind() + " " + name();
  }
}
