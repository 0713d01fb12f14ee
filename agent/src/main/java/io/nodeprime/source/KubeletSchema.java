package io.nodeprime.source;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The JSON Schema of {@code spec.kubelet}, which {@link KubeletSection} reads. */
final class KubeletSchema {
  private KubeletSchema() {}

  /** Anything that {@link JsonWriter} takes. It may refer to {@code #/definitions/fact}. */
  static Object definition() {
    Map<String, Object> flags = new LinkedHashMap<>();
    flags.put("description", "Whole kubelet arguments, such as --v=2.");
    flags.put("type", List.of("array", "null"));
    flags.put("items", Map.of("type", "string"));
    Map<String, Object> kubelet = new LinkedHashMap<>();
    kubelet.put("description", "What the class asks of the kubelet besides labels and taints.");
    kubelet.put("type", List.of("object", "null"));
    kubelet.put("additionalProperties", false);
    kubelet.put("properties", Map.of("flags", flags));
    return kubelet;
  }
}
