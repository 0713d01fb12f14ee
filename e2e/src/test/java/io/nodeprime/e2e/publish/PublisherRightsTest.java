package io.nodeprime.e2e.publish;

import static io.nodeprime.e2e.publish.BusyCluster.ONE_A_NODE;
import static org.assertj.core.api.Assertions.assertThat;

import io.nodeprime.e2e.harness.ControlPlane;
import io.nodeprime.e2e.harness.Fleet;
import io.nodeprime.e2e.harness.Nodeprime;
import io.nodeprime.e2e.harness.Outcome;
import io.nodeprime.e2e.harness.Tools;
import io.nodeprime.e2e.harness.Wait;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/**
 * The example role has each right that a change needs, and a missing one never lets harm through.
 */
class PublisherRightsTest {
  private static final String ROLE = "nodeprime-publisher";
  private static final String BEFORE = "labels: {team: ml}\n";
  private static final String TAINT = "dedicated=ml:NoExecute";

  private final BusyCluster cluster = new BusyCluster();
  private final ControlPlane plane = cluster.plane;
  private final Fleet fleet = new Fleet(plane, "gpu");
  private String example;
  private Path login;

  @BeforeEach
  void start() throws IOException {
    fleet.start(2, BEFORE);
    example = Files.readString(Tools.CHECKOUT.resolve("examples/publisher-role.yaml"));
    login = plane.userWith(ROLE, example);
  }

  @AfterEach
  void close() {
    fleet.close();
    cluster.close();
  }

  @Test
  void keepingToABudget() {
    cluster.deployWeb(2, ONE_A_NODE);
    cluster.addSpareNodes(2);
    String evicting = BEFORE + "taints: ['" + TAINT + "']";

    for (String[] right : new String[][] {{"patch", "nodes"}, {"create", "pods/eviction"}}) {
      withdraw(right[0], right[1]);
      Outcome run = publish(evicting, "--yes");

      assertThat(run.err())
          .contains("403", "cannot %s resource \"%s\"".formatted(right[0], right[1]));
      assertThat(run.status()).isEqualTo(1);
      assertThat(fleet.having(TAINT)).isEmpty();
      assertThat(fleet.having(BusyCluster.CLOSED)).isEmpty();
      assertThat(cluster.pods.gone()).isEmpty();
    }
    grant(example, "create", "pods/eviction", "yes");
    publish(evicting, "--yes").ok();

    assertThat(fleet.having(TAINT)).hasSize(2);
    assertThat(cluster.pods.gone()).hasSize(2);
  }

  @Test
  void tryingGatesAndReadingVolumesAndNodePools() {
    plane.apply(
        BusyCluster.pod("db", "volumes: [{name: a, persistentVolumeClaim: {claimName: a}}]"));
    String gated =
        BEFORE + "startup: {gates: [{csiDriver: a.example.com}, {draDriver: b.example.com}]}";
    plane.kubectl("", "label", "node", "gpu-0", "karpenter.sh/nodepool=spot").ok();

    assertThat(publish(gated, "--dry-run").ok())
        .contains("a.example.com would pass on 0 of 2", "b.example.com would pass on 0 of 2");
    publish("labels: {team: ai}").ok();

    withdraw("list", "csinodes.storage.k8s.io");
    assertThat(publish(gated).err())
        .contains("a.example.com, which could not be tried", "Nothing was written");
    withdraw("list", "persistentvolumes");
    assertThat(publish(BEFORE).err()).contains("403", "persistentvolumes");
    withdraw("list", "nodepools.karpenter.sh");
    assertThat(publish(BEFORE).err())
        .contains("could not be compared with its NodePool", "Nothing was written");
  }

  private Outcome publish(String spec, Object... flags) {
    List<Object> words =
        new ArrayList<>(List.of("publish", "--kubeconfig", login, "--pause", "0s"));
    words.addAll(List.of("-c", fleet.file(spec)));
    words.addAll(List.of(flags));
    return Nodeprime.call(words.toArray());
  }

  /** Gives the example's rights, less this one. */
  private void withdraw(String verb, String resource) {
    String rule = "resources: [%s], verbs: [%s]".formatted(resource.split("[.]", 2)[0], verb);
    assertThat(example).contains(rule);
    grant(example.replace(rule, "resources: [nothing], verbs: [get]"), verb, resource, "no");
  }

  private void grant(String yaml, String verb, String resource, String answer) {
    plane.apply(yaml);
    String[] parts = resource.split("/", 2);
    String subresource = "--subresource=" + (parts.length > 1 ? parts[1] : "");
    Wait.patiently()
        .until(
            () ->
                plane
                    .kubectl("", "auth", "can-i", verb, parts[0], subresource, "--as", ROLE)
                    .out()
                    .startsWith(answer));
  }
}
