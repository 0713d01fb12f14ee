package io.nodeprime.e2e.waive;

import static io.nodeprime.e2e.harness.TestMachine.STARTUP;
import static io.nodeprime.e2e.harness.TestMachine.UNHEALTHY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.nodeprime.document.Json;
import io.nodeprime.e2e.harness.ControlPlane;
import io.nodeprime.e2e.harness.Fleet;
import io.nodeprime.e2e.harness.Nodeprime;
import io.nodeprime.e2e.harness.Outcome;
import io.nodeprime.e2e.harness.Patches;
import io.nodeprime.e2e.harness.TestMachine;
import io.nodeprime.e2e.harness.Tools;
import io.nodeprime.e2e.harness.Wait;
import io.nodeprime.model.Waiver;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class WaiveClassTest {
  private static final Map<String, String> AS_DELEGATE =
      Map.of("Impersonate-User", "nodeprime:delegate");
  static final String GATES =
      """
      taints: ['gpu=yes:NoSchedule']
      startup:
        gates: [{daemonSet: kube-system/bad, afterRelease: Taint, failFor: 1s}]
      """;

  @Test
  void whatIsMisspeltOrExemptIsRefusedBeforeAnythingIsWritten() {
    ControlPlane plane = ControlPlane.shared();
    String spec =
        "startup: {gates: [{label: audited, waivable: false}, {exec: ['false']}, {exec: ['false', 'too']}]}";
    try (Fleet fleet = new Fleet(plane, "picky")) {
      TestMachine.publish(plane, TestMachine.classYaml("picky", spec));
      TestMachine machine = fleet.register(spec);
      machine.startAgent();
      machine.awaitWaitingFor("exec false #2");

      assertRefused(waive(fleet, "pikcy", "--for", "1h"), "did you mean picky?");
      assertRefused(
          waive(fleet, "picky", "--for", "1h", "--gate", "flase"),
          "exec false, exec false #2, label audited");
      assertRefused(
          waive(fleet, "picky", "--for", "1h", "--gate", "audited"), "has waivable: false");
      assertRefused(waive(fleet, "picky"), "say how long");
      assertRefused(waive(fleet, "picky", "--for", "2d"), "such as 90m");
      assertRefused(
          Nodeprime.call(fleet.command("waive", List.of("--node", "picky-0,picky-9"))),
          "did you mean picky-0?");
      assertThat(waive(fleet, "picky", "--for", "1h", "--dry-run").ok())
          .contains(
              "would open a waiver",
              "exempt, with waivable: false: label audited",
              "nothing was written");
      assertThat(stored(plane, "picky")).isEmpty();
      assertThat(machine.node().getMetadata().getAnnotations())
          .doesNotContainKey(Waiver.ANNOTATION);

      assertThat(waive(fleet, "picky", "--for", "1h", "--gate", "exec false #2").ok())
          .contains("still closed: picky-0");
      machine.await(node -> !TestMachine.condition(node).orElseThrow().getMessage().contains("#2"));
      machine.awaitWaitingFor("exec false: ");
      // The Node no longer names that gate.
      assertThat(waive(fleet, "picky", "--end", "--gate", "exec false #2").ok())
          .contains("ended the waiver");
      machine.awaitWaitingFor("exec false #2");
    }
  }

  @Test
  void runsAtTheSameTimeLoseNothing() {
    ControlPlane plane = ControlPlane.shared();
    try (Fleet fleet = new Fleet(plane, "crowded")) {
      TestMachine.publish(plane, TestMachine.classYaml("crowded", GATES));
      List<String> reasons = List.of("a", "b", "c", "d", "e", "f");

      reasons.stream()
          .map(
              reason ->
                  CompletableFuture.supplyAsync(
                      () -> waive(fleet, "crowded", "--for", "1h", "--reason", reason),
                      run -> new Thread(run).start()))
          .toList()
          .forEach(run -> run.join().ok());

      assertThat(stored(plane, "crowded"))
          .map(Waiver::reason)
          .containsExactlyInAnyOrderElementsOf(reasons);
    }
  }

  @Test
  void theExampleRoleIsEnough() throws IOException {
    ControlPlane plane = ControlPlane.shared();
    try (Fleet fleet = new Fleet(plane, "on-call")) {
      TestMachine.publish(plane, TestMachine.classYaml("on-call", GATES));
      fleet.register(GATES);
      Path login =
          plane.userWith(
              "nodeprime-waiver",
              Files.readString(Tools.CHECKOUT.resolve("examples/waiver-role.yaml")));

      Wait.patiently()
          .until(
              () ->
                  Nodeprime.call("waive", "--kubeconfig", login, "--node", "on-call-0").status()
                      == 0);
      Nodeprime.call("waive", "--kubeconfig", login, "--class", "on-call", "--for", "1h").ok();
      Nodeprime.call("waive", "--kubeconfig", login, "--class", "on-call", "--end").ok();

      assertThat(fleet.having(STARTUP)).isEmpty();
    }
  }

  @Test
  void aNodeCanWriteNoWaiverButItsOwn() {
    ControlPlane plane = ControlPlane.shared();
    try (Fleet fleet = new Fleet(plane, "waive-guard")) {
      TestMachine.publish(plane, TestMachine.classYaml("waive-guard", GATES));
      TestMachine own = fleet.register(GATES);
      TestMachine other = fleet.register(GATES);
      String text =
          Waiver.write(List.of(new Waiver(Optional.empty(), Instant.now().plusSeconds(600), "")));
      ConfigMap map =
          new ConfigMapBuilder()
              .withNewMetadata()
              .withNamespace("nodeprime")
              .withName(Waiver.configMapName("waive-guard"))
              .endMetadata()
              .addToData(Waiver.KEY, text)
              .build();
      KubernetesClient node = own.kubelet().client();
      String annotate =
          Json.compact(Map.of("metadata", Map.of("annotations", Map.of(Waiver.ANNOTATION, text))));

      // The API server enforces a policy up to a second later than the roles applied with it.
      Wait.patiently()
          .until(
              () ->
                  Patches.send(
                          node,
                          "/api/v1/nodes/" + own.name() + "?dryRun=All",
                          Patches.MERGE,
                          annotate,
                          AS_DELEGATE)
                      .body()
                      .contains("ValidatingAdmissionPolicy"));

      assertForbidden(() -> node.resource(map).create());
      plane.admin().resource(new ConfigMapBuilder(map).withData(Map.of()).build()).create();
      assertForbidden(() -> node.resource(map).update());
      assertForbidden(() -> node.resource(map).delete());
      for (Map<String, String> as : List.of(Map.<String, String>of(), AS_DELEGATE)) {
        String path = "/api/v1/nodes/" + other.name();
        for (String target :
            List.of(
                path,
                path + "/status",
                "/api/v1/namespaces/nodeprime/configmaps/" + Waiver.configMapName("waive-guard"))) {
          assertThat(Patches.send(node, target, Patches.MERGE, annotate, as).code())
              .as(target)
              .isEqualTo(403);
        }
      }
      // Nor can it slip one in with a change that the other Node has asked for.
      Patches.strategic(
          other.kubelet().client(),
          "/api/v1/nodes/" + other.name(),
          Json.compact(
              Map.of(
                  "metadata",
                  Map.of("annotations", Map.of("nodeprime.io/request", "+taint:" + UNHEALTHY)))));
      String serve =
          """
          [{"op": "add", "path": "/spec/taints/-", "value": {"key": "nodeprime.io/unhealthy", "effect": "NoSchedule"}},
           {"op": "remove", "path": "/metadata/annotations/nodeprime.io~1request"}%s]""";
      String slipped =
          ", {\"op\": \"add\", \"path\": \"/metadata/annotations/nodeprime.io~1waivers\", \"value\": \"x\"}";
      assertThat(
              Stream.of(slipped, "")
                  .map(
                      more ->
                          Patches.send(
                                  node,
                                  "/api/v1/nodes/" + other.name(),
                                  "application/json-patch+json",
                                  serve.formatted(more),
                                  AS_DELEGATE)
                              .code()))
          .containsExactly(403, 200);

      assertThat(stored(plane, "waive-guard")).isEmpty();
      assertThat(other.node().getMetadata().getAnnotations()).doesNotContainKey(Waiver.ANNOTATION);
    }
  }

  private static void assertForbidden(Runnable write) {
    assertThatThrownBy(write::run)
        .isInstanceOfSatisfying(
            KubernetesClientException.class,
            refusal -> assertThat(refusal.getCode()).isEqualTo(403));
  }

  private static void assertRefused(Outcome run, String words) {
    assertThat(run.err()).contains(words);
    assertThat(run.status()).isEqualTo(2);
  }

  static Outcome waive(Fleet fleet, String className, Object... flags) {
    return Nodeprime.call(fleet.command("waive", List.of("--class", className), flags));
  }

  static List<Waiver> stored(ControlPlane plane, String className) {
    ConfigMap map =
        plane
            .admin()
            .configMaps()
            .inNamespace("nodeprime")
            .withName(Waiver.configMapName(className))
            .get();
    return map == null ? List.of() : Waiver.read(map.getData().getOrDefault(Waiver.KEY, ""));
  }
}
