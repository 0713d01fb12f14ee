package io.nodeprime.admin.scheduling;

import io.nodeprime.admin.scheduling.Workload.ObjectName;
import io.nodeprime.document.Field;
import io.nodeprime.problem.Wording;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The workloads and files that the user has said are not to be judged. */
public final class Exclusions {
  /** With the value {@code ignore}, on a workload or on its pod template. */
  public static final String ANNOTATION = "nodeprime.io/fit";

  private final boolean annotations;
  private final List<NamePattern> objects;
  private final List<NamePattern> files;

  private Exclusions(boolean annotations, List<NamePattern> objects, List<NamePattern> files) {
    this.annotations = annotations;
    this.objects = objects;
    this.files = files;
  }

  /** Leaves out nothing, whatever its annotations. */
  public static Exclusions none() {
    return new Exclusions(false, List.of(), List.of());
  }

  /**
   * Leaves out these, and what has the annotation.
   *
   * @param objects each {@code [KIND/][NAMESPACE/]NAME}
   * @param files each the end of the path of a file or directory
   */
  public static Exclusions of(List<String> objects, List<String> files) {
    return new Exclusions(
        true,
        objects.stream().map(text -> new NamePattern(text, Pattern.CASE_INSENSITIVE)).toList(),
        files.stream()
            .map(text -> new NamePattern(Path.of(text).normalize().toString(), 0))
            .toList());
  }

  boolean names(ObjectName object) {
    return names(objects, object);
  }

  /** Whether a pattern with no wildcard names it. A wildcard would also match a misspelt name. */
  public boolean namesInFull(ObjectName object) {
    return names(objects.stream().filter(one -> !one.toString().contains("*")).toList(), object);
  }

  private static boolean names(List<NamePattern> patterns, ObjectName object) {
    if (patterns.isEmpty()) {
      return false;
    }
    String full = object.namespace() + "/" + object.name();
    String kind = object.kind() + "/";
    return NamePattern.anyMatches(
        patterns, List.of(object.name(), full, kind + object.name(), kind + full));
  }

  /** Whether this file of a tree is named, or a directory between the two. */
  boolean names(Path tree, Path file) {
    List<String> endings = new ArrayList<>();
    for (Path path = file; path != null && !path.equals(tree); path = path.getParent()) {
      Path normal = path.normalize();
      endings.add(normal.toString());
      for (int i = 0; i < normal.getNameCount(); i++) {
        endings.add(normal.subpath(i, normal.getNameCount()).toString());
      }
    }
    return NamePattern.anyMatches(files, endings);
  }

  /** Whether this object or pod template has the annotation. */
  boolean isAnnotated(Field object) {
    return annotations
        && object.node().has("metadata", "annotations", ANNOTATION)
        && object.get("metadata", "annotations", ANNOTATION).oneOf("ignore").isPresent();
  }

  /** A warning for each pattern that has matched nothing so far, as it may be misspelt. */
  public List<String> unused() {
    return Stream.concat(unused("--ignore", objects), unused("--exclude", files)).toList();
  }

  private static Stream<String> unused(String option, List<NamePattern> patterns) {
    return patterns.stream()
        .filter(one -> !one.isUsed())
        .map(
            one ->
                "warning: %s %s matches nothing; check the spelling, or remove it"
                    .formatted(option, Wording.quote(one.toString())));
  }

  /** Names joined by slashes, in which {@code *} stands for any part of one name. */
  private static final class NamePattern {
    private final String text;
    private final Pattern pattern;
    private boolean used;

    NamePattern(String text, int flags) {
      this.text = text;
      pattern =
          Pattern.compile(
              Arrays.stream(text.split("\\*+", -1))
                  .map(Pattern::quote)
                  .collect(Collectors.joining("[^/]*")),
              flags);
    }

    /** Whether one of the patterns matches one of the names. Each that does counts as used. */
    static boolean anyMatches(List<NamePattern> patterns, List<String> names) {
      boolean any = false;
      for (NamePattern one : patterns) {
        if (names.stream().anyMatch(one.pattern.asMatchPredicate())) {
          one.used = true;
          any = true;
        }
      }
      return any;
    }

    boolean isUsed() {
      return used;
    }

    @Override
    public String toString() {
      return text;
    }
  }
}
