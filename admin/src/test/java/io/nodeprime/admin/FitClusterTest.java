package io.nodeprime.admin;

import static io.nodeprime.admin.Desk.pod;
import static io.nodeprime.admin.Desk.pool;
import static io.nodeprime.admin.Desk.requires;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.nodeprime.cli.Cli;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What {@code fit} prints for many pods, and where it stops. The benchmark measures the cost. */
class FitClusterTest {
  private static final String DRAINED = "taints: ['drain:NoExecute']";
  private static final String NODES =
      many(
          2,
          "---\n{kind: Node, metadata: {name: n%1$d, labels: {nodeprime.io/class: c%1$d}}}\n"
              ::formatted);

  private final Desk desk;

  FitClusterTest(@TempDir Path directory) {
    desk = new Desk(directory);
  }

  @Test
  void theTextCountsAnOwnersPodsAndTheJsonListsEach() {
    String owner =
        "labels: {pod-template-hash: h}, ownerReferences: [{kind: ReplicaSet, name: web-h}]";
    String manifests =
        many(5, i -> running("web-" + i + ", " + owner, i % 2, ""))
            + running("odd, " + owner, 0, ", tolerations: [{key: drain}]")
            + NODES;
    String after = pool("c0", DRAINED) + pool("c1", "");
    Path before = desk.write("old.yaml", classes(2, ""));

    Cli cli = desk.fit(after, manifests, "--against", before);
    JsonNode report = desk.report(after, manifests, "--against", before);

    assertThat(cli.out())
        .startsWith("evicted: Deployment web (3 Pods) leaves class c0 at once\n  taint drain")
        .contains("\nDeployment web (5 Pods)  c0", "\nPod odd ", "6 fit", "evicted 3");
    assertThat(report.get("workloads")).hasSize(6);
    assertThat(report.get("evicted"))
        .extracting(one -> one.get("name").asText() + " of " + one.at("/owner/name").asText())
        .containsExactly("web-0 of web", "web-2 of web", "web-4 of web");
  }

  @Test
  void aDaemonSetsPodsAreOneAlthoughEachNamesItsNode() {
    String pin = requires("{matchFields: [{key: metadata.name, operator: In, values: [n%d]}]}");
    String owner = ", ownerReferences: [{kind: DaemonSet, name: logs}]";

    Cli cli =
        desk.fit(
            classes(1, ""), many(3, i -> running("p" + i + owner, i, ", " + pin.formatted(i))));

    assertThat(cli.out()).containsOnlyOnce("DaemonSet logs (3 Pods)").doesNotContain("Pod p");
  }

  @Test
  void podsWithNothingInCommonStillMakeAShortTextUnlessAllIsAsked() {
    String manifests =
        many(
            500,
            i -> running("p" + i, i, ", tolerations: [{key: drain, value: v%d}]".formatted(i)));
    Path before = desk.write("old.yaml", classes(12, ""));

    Cli brief = desk.fit(classes(12, DRAINED), manifests, "--against", before);
    Cli all = desk.fit(classes(12, DRAINED), manifests, "--against", before, "--all");

    assertThat(brief.out().lines().count()).isLessThan(400);
    assertThat(brief.out())
        .contains("5985 more of this kind", "470 more that fit no", "evicted 6000");
    assertThat(all.out().lines().filter(line -> line.startsWith("possibly evicted"))).hasSize(6000);
    assertThat(all.out()).doesNotContain("--all");
    assertThat(brief.status()).isEqualTo(all.status()).isEqualTo(1);
  }

  @Test
  void aShortTableKeepsTheWorkloadsThatDoNotFit() {
    String fitting = many(200, i -> pod("p" + i, ""));

    assertThat(desk.fit(classes(1, ""), fitting).out()).startsWith("Every workload fits a class");
    assertThat(desk.fit(classes(1, ""), fitting + pod("last", "nodeSelector: {a: b}")).out())
        .contains("Pod last  c0     blocked")
        .doesNotContain("Pod p0");
  }

  @Test
  void anErrorInAListNamesItsItem() {
    String list =
        "items:\n- {kind: Service}\n- {kind: Pod, spec: {nodeSelector: {a: on}}}\nkind: List\n";

    assertThat(desk.fit(classes(1, ""), list).err())
        .contains("app.yaml:3:40: items[1].spec.nodeSelector.a: Kubernetes reads on as a boolean");
  }

  @Test
  void inputPastALimitIsRefusedWithItsTrueCause() throws IOException {
    Path huge = desk.write("huge.yaml", "");
    try (RandomAccessFile file = new RandomAccessFile(huge.toFile(), "rw")) {
      file.setLength((1L << 30) + 1);
    }
    String unalike = many(10_001, i -> pod("p", "nodeSelector: {a: v%d}".formatted(i)));

    assertRefused(
        desk.fit(classes(1, ""), "", "-f", huge), "huge.yaml: the input is larger than 1 GiB");
    assertRefused(
        desk.fit(classes(1, ""), "{\"kind\": \"Node\"}\n".repeat(300_001)),
        "app.yaml:300001:1: there are more than 300000 workloads and Nodes");
    assertRefused(
        desk.fit(classes(200, ""), unalike),
        "10001 workloads with different scheduling rules on 200 classes");
  }

  private static void assertRefused(Cli cli, String cause) {
    assertThat(cli.err()).contains(cause).hasLineCount(1);
    assertThat(cli.status()).isEqualTo(2);
  }

  private static String running(String metadata, int node, String moreSpec) {
    return pod(metadata, "nodeName: n" + node + moreSpec)
        .replace("kind: Pod,", "kind: Pod, status: {phase: Running},");
  }

  private static String classes(int count, String spec) {
    return many(count, i -> pool("c" + i, spec));
  }

  private static String many(int count, IntFunction<String> document) {
    return IntStream.range(0, count).mapToObj(document).collect(Collectors.joining());
  }
}
