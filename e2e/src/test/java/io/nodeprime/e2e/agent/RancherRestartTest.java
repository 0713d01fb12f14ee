package io.nodeprime.e2e.agent;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.fabric8.kubernetes.client.http.HttpResponse;
import io.nodeprime.e2e.harness.ControlPlane;
import io.nodeprime.e2e.harness.Documents;
import io.nodeprime.e2e.harness.Nodeprime;
import io.nodeprime.e2e.harness.Patches;
import io.nodeprime.e2e.harness.TestMachine;
import io.nodeprime.e2e.harness.Wait;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** At every start, k3s patches each node-label onto its Node before it starts the pod network. */
class RancherRestartTest {
  private static final String CONFIG = "etc/rancher/k3s/config.yaml";
  private static final String CLASS_LABEL = "nodeprime.io/class";

  @AutoClose private static final ControlPlane PLANE = ControlPlane.start();

  @ParameterizedTest
  @CsvSource({"no-class,", "other-class, web"})
  void thePatchOfK3sIsAcceptedAndBringsNoLabelOfTheClassBack(String name, String classOnNode) {
    try (TestMachine machine = new TestMachine(PLANE, name, "labels: {dropped: a}")) {
      TestMachine.publish(PLANE, TestMachine.classYaml(name, "{}"));
      machine.root().write(CONFIG, "node-label: [site=a]\n");
      machine
          .root()
          .write("etc/systemd/system/k3s-agent.service", "[Service]\nExecStart=/bin/k3s agent\n");
      machine
          .kubelet()
          .register(
              classOnNode == null
                  ? List.of()
                  : List.of("--node-labels=" + CLASS_LABEL + "=" + classOnNode));
      // The server loads policies late, and until then it would accept any patch.
      Wait.patiently()
          .until(
              () ->
                  patch(machine, "?dryRun=All", List.of(CLASS_LABEL + "=" + name))
                      .body()
                      .contains("class is fixed at registration"));
      Nodeprime.call("render", "--root", machine.root().path()).ok();

      HttpResponse<String> answer = patch(machine, "", nodeLabels(machine));

      assertThat(answer.code()).as(answer.body()).isEqualTo(200);
      Map<String, String> labels = machine.node().getMetadata().getLabels();
      assertThat(labels).containsEntry("site", "a").doesNotContainKey("dropped");
      assertThat(labels.get(CLASS_LABEL)).isEqualTo(classOnNode);
    }
  }

  private static List<String> nodeLabels(TestMachine machine) {
    List<String> labels = new ArrayList<>();
    for (String file : List.of(CONFIG, CONFIG + ".d/99-nodeprime.yaml")) {
      JsonNode options = Documents.yaml(machine.root().read(file)).get(0);
      options.path("node-label").forEach(label -> labels.add(label.asText()));
      options.path("node-label+").forEach(label -> labels.add(label.asText()));
    }
    return labels;
  }

  private static HttpResponse<String> patch(
      TestMachine machine, String query, List<String> labels) {
    String operations =
        labels.stream()
            .map(label -> label.split("=", 2))
            .map(
                pair ->
                    "{\"op\": \"add\", \"path\": \"/metadata/labels/%s\", \"value\": \"%s\"}"
                        .formatted(pair[0].replace("/", "~1"), pair[1]))
            .collect(Collectors.joining(",", "[", "]"));
    return Patches.send(
        machine.kubelet().client(),
        "/api/v1/nodes/" + machine.name() + query,
        "application/json-patch+json",
        operations,
        Map.of());
  }
}
