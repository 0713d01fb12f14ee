package io.nodeprime.e2e.golden;

import static io.nodeprime.e2e.golden.Build.TODAY;
import static io.nodeprime.e2e.golden.Meaning.PROSE;
import static io.nodeprime.e2e.golden.Meaning.assertKeeps;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.nodeprime.agent.sidecar.StateFile;
import io.nodeprime.agent.sidecar.report.StatusFile;
import io.nodeprime.document.Json;
import io.nodeprime.e2e.harness.Documents;
import io.nodeprime.e2e.harness.Outcome;
import io.nodeprime.e2e.harness.TestMachine;
import io.nodeprime.host.Root;
import io.nodeprime.model.Sync;
import io.nodeprime.model.node.AppliedAnnotation;
import io.nodeprime.model.node.NodeView;
import io.nodeprime.model.node.OwnedEntry;
import io.nodeprime.source.published.MachinePart;
import io.nodeprime.source.published.Revision;
import io.nodeprime.source.published.Rollout;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Today's readers open all that each release stored. Most tests read a file and write it back, so a
 * field that the reader passes over is missing from the copy.
 */
@ParameterizedClass
@MethodSource("io.nodeprime.e2e.golden.Release#all")
class StoredDataTest {
  private final Release release;
  @AutoClose private final Inputs inputs = new Inputs();

  StoredDataTest(Release release) {
    this.release = release;
  }

  @Test
  void eachClassFileGivesTheKubeletWhatItGaveThen() {
    assertThat(release.classes()).contains("tour");
    for (String name : release.classes()) {
      assertPlanOf(name, inputs.call(TODAY, Recorder.RENDER + " -c " + release.classFile(name)));
    }
  }

  @Test
  void soDoesTheClassInUserData() {
    for (String name : release.classes().stream().filter(release::hasUserData).toList()) {
      try (Inputs machine = new Inputs()) {
        machine.root().delete(TestMachine.CLASS_FILE);
        JsonNode userData = Documents.yaml(release.text("userdata/" + name + ".yaml")).get(0);
        for (JsonNode file : userData.required("write_files")) {
          machine
              .root()
              .write(
                  file.required("path").asText().substring(1), file.required("content").asText());
        }

        assertPlanOf(name, machine.call(TODAY, Recorder.RENDER));
      }
    }
  }

  @Test
  void theStateFileOpensWhole() {
    for (String moment : Release.MOMENTS) {
      Path file = release.path(moment + "/root/var/lib/nodeprime/state.json");

      assertWhole(moment, Release.read(file), StateFile.read(file).text());
    }
  }

  @Test
  void theStatusFileOpensWhole() throws IOException {
    for (String moment : Release.MOMENTS) {
      String stored = release.text(moment + "/root" + StatusFile.FILE);
      String boot = Documents.json(stored).required("bootID").asText();

      assertWhole(moment, stored, StatusFile.read(rootAt(moment), boot).orElseThrow().text());
    }
  }

  @Test
  void theRecordsOnTheNodeOpenWhole() {
    for (String moment : Release.MOMENTS) {
      NodeView node = NodeView.of(Json.read(release.text(moment + "/node.json")));

      assertWhole(
          moment,
          node.annotation("nodeprime.io/applied"),
          AppliedAnnotation.on(node).orElseThrow().text());
      assertThat(OwnedEntry.keysOn(node)).as(moment).hasSameSizeAs(OwnedEntry.on(node));
    }
    NodeView released = NodeView.of(Json.read(release.text("released/node.json")));
    assertThat(OwnedEntry.taintsOn(released))
        .map(Object::toString)
        .contains("gpu=present:NoSchedule");
  }

  /** Agents refuse an unknown field under these keys, and the release's may still be running. */
  @Test
  void todaysConfigMapsGiveTheReleasesAgentsWhatTheyReadThen() {
    for (String name : release.classes()) {
      Map<String, String> then = dataOf(release.json("configmaps/" + name + ".json"));
      Map<String, String> now = publishedToday(name);

      assertOpensWhole(name, then);
      assertThat(then).containsKey("class.yaml");
      for (String key : List.of("class.yaml", "gates.yaml")) {
        if (then.containsKey(key)) {
          assertThat(Documents.yaml(now.getOrDefault(key, "")))
              .as("%s of %s", key, name)
              .isEqualTo(Documents.yaml(then.get(key)));
        }
      }
    }
  }

  private Map<String, String> publishedToday(String name) {
    String manifests = inputs.call(TODAY, "manifests -c " + release.classFile(name)).ok();
    return dataOf(Meaning.objects(manifests).required("ConfigMap " + name));
  }

  private Root rootAt(String moment) {
    return new Root(release.path(moment + "/root"));
  }

  private void assertPlanOf(String name, Outcome render) {
    assertKeeps(
        name,
        release.json("plans/" + name + ".json"),
        Documents.json(render.ok()),
        PROSE::contains);
  }

  static void assertWhole(String what, String stored, String writtenBack) {
    assertKeeps(what, Documents.json(stored), Documents.json(writtenBack), field -> false);
  }

  /** Reads a class's ConfigMap, and writes it back from what each revision was taken to mean. */
  static Rollout assertOpensWhole(String name, Map<String, String> data) {
    Rollout rollout = Rollout.read(name, data);
    assertThat(rollout.data()).isEqualTo(data);
    for (Revision stored :
        Stream.concat(rollout.inForce().stream(), rollout.previous().stream()).toList()) {
      MachinePart machine =
          stored.machinePart().orElse(new MachinePart(Sync.ALWAYS, List.of(), Map.of()));
      Revision again = Revision.of(stored.read(), machine);
      assertThat(again.id()).as(name).isEqualTo(stored.id());
      if (stored.machinePart().isPresent()) {
        assertThat(Documents.yaml(again.machine())).isEqualTo(Documents.yaml(stored.machine()));
      }
    }
    return rollout;
  }

  static Map<String, String> dataOf(JsonNode configMap) {
    Map<String, String> data = new TreeMap<>();
    configMap.required("data").forEachEntry((key, text) -> data.put(key, text.asText()));
    return data;
  }
}
