package io.nodeprime.e2e.scheduling;

import static org.assertj.core.api.Assertions.assertThat;

import io.nodeprime.e2e.harness.Nodeprime;
import io.nodeprime.e2e.harness.Outcome;
import io.nodeprime.e2e.harness.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/** Types the first section of docs/workloads.md into a shell. */
class WalkthroughTest {
  private static final Pattern BLOCK = Pattern.compile("(?s)```\\w+\n(.*?)```");

  @Test
  void thePageLeadsFromAGpuPoolToAScheduledPod() throws IOException {
    String section =
        Files.readString(Tools.CHECKOUT.resolve("docs/workloads.md")).split("\n## ", 3)[1];
    List<String> blocks = BLOCK.matcher(section).results().map(block -> block.group(1)).toList();
    Pool gpu =
        new Pool("gpu", Map.of(), List.of(Pool.taint("nvidia.com/gpu", "present", "NoSchedule")));
    try (Cluster cluster = new Cluster("job")) {
      cluster.schedule(List.of(gpu.node(), new Pool("general", Map.of(), List.of()).node()));
      cluster.scratch.write(
          "examples/gpu.yaml", Files.readString(Tools.CHECKOUT.resolve("examples/gpu.yaml")));
      cluster.scratch.write("train.yaml", blocks.get(0));

      for (String block : blocks.subList(1, blocks.size())) {
        if (block.startsWith("$ ")) {
          String[] commandAndOutput = block.substring(2).split("\n", 2);
          assertThat(shell(cluster, commandAndOutput[0]).out()).isEqualTo(commandAndOutput[1]);
        } else {
          assertThat(shell(cluster, block).ok()).contains("Job train  gpu    lands");
        }
      }

      assertThat(cluster.placements("default", 1).values()).containsExactly("gpu");
    }
  }

  private static Outcome shell(Cluster cluster, String script) {
    String nodeprime =
        Nodeprime.command().stream().map(word -> "'" + word + "'").collect(Collectors.joining(" "));
    String prelude =
        """
        cd "$HOME"
        nodeprime() { %s "$@"; }
        kubectl() { '%s' "$@"; }
        """
            .formatted(nodeprime, Tools.path("kubectl"));
    return Outcome.of(
        List.of("bash", "-ec", prelude + script),
        "",
        Map.of(
            "HOME", cluster.scratch.path().toString(),
            "KUBECONFIG", cluster.plane.adminKubeconfig().toString()));
  }
}
