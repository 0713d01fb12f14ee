package io.nodeprime.source;

import io.nodeprime.machineclass.Problem;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * One layer of a class: a native document, or another system's pool translated into one.
 *
 * @param name empty for a document that applies to every class
 * @param paths for a translated document, the path of each node in the user's file, by identity
 * @param problems what is already known to be wrong; it matters only if the class is used
 * @param leftOut what the translation did not carry over
 */
record ClassDocument(
    Optional<String> name,
    YamlNode spec,
    Map<YamlNode, String> paths,
    List<Problem> problems,
    List<String> leftOut) {
  static final String GROUP = "nodeprime.io";
  static final String API_VERSION = GROUP + "/v1";
  static final String KIND = "MachineClass";

  /** The name of a pool that has none. */
  static final String DEFAULT_NAME = "default";

  Field open(Facts facts, boolean shared, Problems found) {
    found.addAll(problems);
    return new Field(spec, "spec", spec.location(), new Field.Scope(found, facts, paths, shared));
  }
}
