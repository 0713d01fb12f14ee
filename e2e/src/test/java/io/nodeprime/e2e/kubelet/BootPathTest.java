package io.nodeprime.e2e.kubelet;

import static org.assertj.core.api.Assertions.assertThat;

import io.nodeprime.e2e.harness.Nodeprime;
import io.nodeprime.e2e.harness.Outcome;
import io.nodeprime.e2e.harness.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class BootPathTest {
  @Test
  void renderLoadsNoClientSocketOrParserAndWritesWhatItWouldWithOptions() throws IOException {
    try (Scratch root = new Scratch()) {
      Map<String, ?> kubelet = Map.of("reserved", "auto", "nodeIP", "fd00::7");
      List<?> gates =
          List.of(Map.of("resource", "nvidia.com/gpu"), Map.of("exec", List.of("true")));
      String planned =
          Rendering.of(
                  root,
                  Map.of(
                      "kubelet",
                      kubelet,
                      "startup",
                      Map.of("gates", gates),
                      "taints",
                      List.of("a=b:NoSchedule")))
              .plan()
              .at("/files/0/content")
              .asText();
      Files.delete(root.resolve("run/nodeprime/kubelet.env"));
      List<Object> command = Nodeprime.command("render", "--root", root.path());
      command.add(1, "-Xlog:class+load:file=" + root.resolve("classes"));

      Outcome.of(command).ok();

      assertThat(root.resolve("run/nodeprime/kubelet.env")).hasContent(planned);
      assertThat(Files.readAllLines(root.resolve("classes")))
          .anyMatch(line -> line.contains(" io.nodeprime.agent.render.kubelet.Planner "))
          .noneMatch(line -> line.matches(".* (io.fabric8|com.fasterxml.jackson.databind)\\..*"))
          .noneMatch(line -> line.matches(".* (java.net.Socket|sun.nio.ch.Net) .*"))
          .noneMatch(line -> line.contains(" picocli."))
          // It generates a record's equals or hashCode, and no start-up cache keeps the result.
          .noneMatch(line -> line.contains(" java.lang.runtime.ObjectMethods "));
    }
  }
}
