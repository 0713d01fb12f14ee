package io.nodeprime.packaging;

import io.nodeprime.host.EnvironmentFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/** What the {@code release} file of a Java installation says. */
record JavaRelease(Runtime.Version version, String vendor) {
  static JavaRelease of(Path javaHome) throws IOException {
    Map<String, String> values = new HashMap<>();
    EnvironmentFile.parse(Files.readString(javaHome.resolve("release")))
        .forEach(assignment -> values.put(assignment.name(), assignment.value()));
    return new JavaRelease(
        Runtime.Version.parse(values.getOrDefault("JAVA_VERSION", "")),
        values.getOrDefault("IMPLEMENTOR", "unknown"));
  }
}
