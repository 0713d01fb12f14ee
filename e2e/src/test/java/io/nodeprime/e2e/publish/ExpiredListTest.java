package io.nodeprime.e2e.publish;

import static org.assertj.core.api.Assertions.assertThat;

import io.nodeprime.admin.cluster.ClusterReader;
import io.nodeprime.e2e.harness.ControlPlane;
import io.nodeprime.e2e.harness.Wait;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ExpiredListTest {
  private static final String NODE = "---\n{apiVersion: v1, kind: Node, metadata: {name: n%d}}\n";

  @Test
  void aListWhoseLaterPagesHaveExpiredStartsAgain() {
    try (ControlPlane plane =
        ControlPlane.start("--etcd-compaction-interval=3s", "--watch-cache=false")) {
      plane
          .kubectl(
              IntStream.range(0, 520).mapToObj(NODE::formatted).collect(Collectors.joining()),
              "create",
              "-f",
              "-")
          .ok();
      AtomicInteger seen = new AtomicInteger();

      List<String> names =
          new ClusterReader(plane.admin())
              .list(
                  "/api/v1/nodes",
                  List.of("metadata/name"),
                  node -> {
                    if (seen.getAndIncrement() == 0) {
                      awaitCompaction(plane);
                    }
                    return Optional.of(node.string("metadata", "name"));
                  });

      assertThat(names).hasSize(520).doesNotHaveDuplicates();
      assertThat(seen.get()).isGreaterThan(1000);
    }
  }

  private static void awaitCompaction(ControlPlane plane) {
    String path =
        "/api/v1/nodes?limit=1&resourceVersionMatch=Exact&resourceVersion="
            + plane.admin().nodes().list().getMetadata().getResourceVersion();
    Wait.patiently().until(() -> plane.kubectl("", "get", "--raw", path).err().contains("too old"));
  }
}
