package io.nodeprime.e2e.scheduling;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Small valid workloads, and the text of manifests. */
final class Manifests {
  static final List<String> KINDS =
      List.of("Pod", "Deployment", "StatefulSet", "DaemonSet", "Job", "CronJob");

  private static final ObjectMapper YAML = new YAMLMapper();

  private Manifests() {}

  /** An object labelled {@code app: NAME}, as are its pods, whose pod spec has these fields. */
  static ObjectNode workload(String kind, String name, Object podFields) {
    ObjectNode pod = YAML.valueToTree(podFields);
    pod.putArray("containers").addObject().put("name", "main").put("image", "example.invalid/app");
    pod.put("terminationGracePeriodSeconds", 0);
    pod.put("restartPolicy", kind.endsWith("Job") ? "Never" : "Always");
    Map<String, String> labels = Map.of("app", name);
    Object template = Map.of("metadata", Map.of("labels", labels), "spec", pod);
    Object spec =
        switch (kind) {
          case "Pod" -> pod;
          case "Job" -> Map.of("template", template);
          case "CronJob" ->
              Map.of(
                  "schedule",
                  "@yearly",
                  "jobTemplate",
                  Map.of("spec", Map.of("template", template)));
          default -> Map.of("selector", Map.of("matchLabels", labels), "template", template);
        };
    return YAML.valueToTree(
        Map.of(
            "apiVersion",
            kind.equals("Pod") ? "v1" : kind.endsWith("Job") ? "batch/v1" : "apps/v1",
            "kind",
            kind,
            "metadata",
            Map.of("name", name, "labels", labels),
            "spec",
            spec));
  }

  static JsonNode podSpec(JsonNode workload) {
    return workload.findParent("containers");
  }

  /** One YAML document for each object. */
  static String text(Collection<?> objects) {
    return objects.stream()
        .map(object -> "---\n" + YAML.valueToTree(object) + "\n")
        .collect(Collectors.joining());
  }

  static JsonNode parse(String yamlOrJson) {
    try {
      return (yamlOrJson.startsWith("{\n") ? new ObjectMapper() : YAML).readTree(yamlOrJson);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
