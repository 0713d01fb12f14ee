package io.nodeprime.admin.scheduling;

import io.nodeprime.document.Value;
import java.util.List;
import java.util.Map;

/** Recognises a pod template in an object whose kind we do not know, wherever it stands. */
final class PodTemplates {
  /** Their rules look like pod specs, but match or change pods and make none. */
  private static final List<String> POLICY_GROUPS = List.of("kyverno.io/", "gatekeeper.sh/");

  private static final List<String> TEMPLATE_KEYS = List.of("podTemplate", "podSpec");

  private PodTemplates() {}

  static boolean occurIn(Value object) {
    if (!object.has("kind") && !object.has("spec")) {
      // Not a Kubernetes object: a chart's values, for example.
      return false;
    }
    if (object.string("kind").equals("ControllerRevision")
        || POLICY_GROUPS.stream().anyMatch(object.string("apiVersion")::contains)) {
      return false;
    }
    Map<String, Value> fields = object.map();
    fields.keySet().removeAll(List.of("metadata", "status"));
    return fields.values().stream().anyMatch(PodTemplates::occurBelow);
  }

  private static boolean occurBelow(Value value) {
    if (value instanceof Value.Mapping mapping) {
      // A CustomResourceDefinition describes such fields, and has none.
      return !value.has("openAPIV3Schema")
          && (value.at("containers") instanceof Value.Sequence
              || TEMPLATE_KEYS.stream().anyMatch(key -> value.at(key) instanceof Value.Mapping)
              || mapping.entries().values().stream().anyMatch(entry -> occurBelow(entry.value())));
    }
    return value.list().stream().anyMatch(PodTemplates::occurBelow);
  }
}
