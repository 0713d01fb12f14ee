package io.nodeprime.e2e.kubelet;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.nodeprime.e2e.harness.Documents;
import io.nodeprime.e2e.harness.Nodeprime;
import io.nodeprime.e2e.harness.Outcome;
import io.nodeprime.e2e.harness.Scratch;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;

/** One run of {@code render} under a scratch root. */
record Rendering(Outcome outcome) {
  static Rendering of(Scratch root, Map<String, ?> spec) {
    root.write("etc/nodeprime/class.yaml", classWith(spec));
    return new Rendering(
        Nodeprime.call("render", "--root", root.path(), "-o", "json", "--show-secrets"));
  }

  static String classWith(Map<String, ?> spec) {
    return Documents.toJson(
        Map.of(
            "apiVersion",
            "nodeprime.io/v1",
            "kind",
            "MachineClass",
            "metadata",
            Map.of("name", "pool"),
            "spec",
            spec));
  }

  boolean refused() {
    return outcome.status() == 2;
  }

  JsonNode plan() {
    try {
      return new ObjectMapper().readTree(outcome.ok());
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  List<String> arguments() {
    return plan().get("kubeletArgs").valueStream().map(JsonNode::asText).toList();
  }
}
