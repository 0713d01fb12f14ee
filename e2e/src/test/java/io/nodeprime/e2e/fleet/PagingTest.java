package io.nodeprime.e2e.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import io.nodeprime.e2e.harness.ControlPlane;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PagingTest {
  private static final String NODE =
      "---\n{apiVersion: v1, kind: Node, metadata: {name: %s, labels: {nodeprime.io/class: web}}}\n";

  @Test
  void aListOfMoreThanOnePageIsReadToItsEnd() {
    List<String> names = IntStream.range(0, 520).mapToObj(i -> "web-" + i).toList();
    try (ControlPlane plane = ControlPlane.start()) {
      String nodes = names.stream().map(NODE::formatted).collect(Collectors.joining());
      plane.kubectl(nodes, "create", "-f", "-").ok();

      assertThat(NodesCall.as(plane.adminKubeconfig(), "--class", "web").nodes().keySet())
          .containsExactlyInAnyOrderElementsOf(names);
    }
  }
}
