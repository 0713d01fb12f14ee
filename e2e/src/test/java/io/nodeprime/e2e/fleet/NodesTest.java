package io.nodeprime.e2e.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.nodeprime.e2e.harness.ControlPlane;
import io.nodeprime.e2e.harness.Fleet;
import io.nodeprime.e2e.harness.Outcome;
import io.nodeprime.e2e.harness.Patches;
import io.nodeprime.e2e.harness.StandInKubelet;
import io.nodeprime.e2e.harness.TestMachine;
import io.nodeprime.e2e.harness.Wait;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Real agents in every state. The cluster is this test's own, so that it can count all nodes. */
class NodesTest {
  private static final String GPU =
      """
      taints: ['gpu=yes:NoSchedule']
      startup: {gates: [{resource: {name: example.com/gpu, atLeast: 8}}]}
      """;
  private static final String WEB = "labels: {tier: '1'}\n";
  private static final String CNI =
      WEB + "startup: {followPublished: false, gates: [{daemonSet: kube-system/cni}]}";
  private static final String WATCHED =
      WEB + "startup: {gates: [{file: /run/disk, afterRelease: Taint, failFor: 1s}]}";

  @Test
  void everyStateAndEveryCauseIsToldApart() throws IOException {
    try (ControlPlane plane = ControlPlane.start();
        Fleet gpu = new Fleet(plane, "gpu");
        Fleet web = new Fleet(plane, "web");
        Fleet good = new Fleet(plane, "good");
        StandInKubelet outsider = new StandInKubelet(plane, "outsider")) {
      gpu.publish(GPU, "--yes").ok();
      web.publish(WEB, "--yes").ok();
      good.start(2, WEB);
      outsider.register(List.of());
      breakGpuNodes(plane, gpu);
      breakWebNodes(plane, web);
      NodesCall all = NodesCall.as(plane.adminKubeconfig());

      Map<String, String> expected =
          Map.ofEntries(
              Map.entry("gpu-0", "Released: $"),
              Map.entry("gpu-1", "Held: resource example.com/gpu: none is allocatable"),
              Map.entry("gpu-2", "Waiting: resource example.com/gpu: only 7 of 8"),
              Map.entry("gpu-3", "Silent: no agent has ever reported"),
              Map.entry("gpu-4", "Released: .*someone else removed.*resource example.com/gpu"),
              Map.entry("web-0", "Waiting: daemonSet kube-system/cni: its pod cni-web-0 is not"),
              Map.entry("web-1", "Waiting: daemonSet kube-system/cni: its pod cni-web-1 is not"),
              Map.entry("web-2", "Waiting: exec false: it exited with status 1"),
              Map.entry("web-3", "Unhealthy: file /run/disk: it does not exist"),
              Map.entry("web-4", "Drifted: it lacks the label tier=1$"),
              Map.entry("web-5", "Silent: its kubelet has stopped reporting"),
              Map.entry("good-0", "Released: $"),
              Map.entry("good-1", "Released: $"),
              Map.entry("outsider", "Unmanaged: $"));
      Wait.patiently()
          .untilAsserted(
              () ->
                  assertThat(all.verdicts())
                      .containsOnlyKeys(expected.keySet())
                      .allSatisfy(
                          (name, said) ->
                              assertThat(said).as(name).containsPattern("^" + expected.get(name))));

      assertText(all.run());
      assertJson(all, Fleet.revision(gpu.machines().get(0).node()));
      assertChecks(all, plane);
      assertThatACanaryIsNoDrift(all, good);
    }
  }

  private static void breakGpuNodes(ControlPlane plane, Fleet gpu) {
    TestMachine released = gpu.register(GPU);
    released.startAgent();
    gpu.register(GPU.replace("startup: {", "startup: {followPublished: false, timeout: 1s, "))
        .startAgent();
    TestMachine oneShort = gpu.register(GPU);
    oneShort.kubelet().patchStatus("{\"allocatable\": {\"example.com/gpu\": \"7\"}}");
    oneShort.startAgent();
    gpu.register(GPU);
    TestMachine forced = gpu.register(GPU);
    forced.startAgent();

    released.awaitWaitingFor("none is allocatable");
    released.kubelet().patchStatus("{\"allocatable\": {\"example.com/gpu\": \"8\"}}");
    forced.awaitWaitingFor("none is allocatable");
    Patches.editTaints(
        plane.admin(),
        forced.name(),
        taints -> taints.removeIf(taint -> taint.getKey().equals("nodeprime.io/uninitialized")));
  }

  private static void breakWebNodes(ControlPlane plane, Fleet web) throws IOException {
    for (int i = 0; i < 2; i++) {
      TestMachine machine = web.register(CNI);
      machine.kubelet().createPod("cni-" + machine.name(), "cni", 0);
      machine.startAgent();
    }
    web.register(WEB + "startup: {gates: [{exec: ['false']}]}").startAgent();
    TestMachine ailing = web.register(WATCHED);
    ailing.root().write("run/disk", "");
    ailing.startAgent();
    List<TestMachine> plain = web.boot(2, WEB);

    ailing.awaitReleased();
    Files.delete(ailing.root().resolve("run/disk"));
    plain.get(0).stopAgent();
    plane.kubectl("", "label", "node", plain.get(0).name(), "tier-").ok();
    plain.get(1).powerOff();
  }

  private static void assertText(Outcome text) {
    assertThat(text.err()).isEmpty();
    assertThat(text.ok().replaceAll("\\s+", " "))
        .startsWith(
            "14 nodes: 1 Held, 2 Silent, 1 Unhealthy, 4 Waiting, 1 Drifted, 4 Released, 1 Unmanaged")
        .containsSubsequence(
            "class gpu: 5 nodes Held 1 resource example.com/gpu: none is allocatable",
            "on gpu-1 Silent 1 no agent",
            "on gpu-3 Waiting 1 resource example.com/gpu: only 7 of 8 allocatable on gpu-2",
            "time to release: median",
            "resource example.com/gpu: median",
            "dominates, as the last to pass on 1 of 1",
            "class web: 6 nodes Silent 1 its kubelet has stopped reporting on web-5",
            "Unhealthy 1 file /run/disk: it does not exist on web-3",
            "Waiting 2 daemonSet kube-system/cni: its pod",
            "much the same on web-0, web-1 Waiting 1 exec false",
            "Drifted 1 it lacks the label tier=1 on web-4",
            "class good: 2 nodes Released 2 good-0, good-1",
            "no class: 1 node Unmanaged 1 outsider");
  }

  private static void assertJson(NodesCall all, String revision) {
    Map<String, JsonNode> nodes = all.nodes();
    JsonNode released = nodes.get("gpu-0");
    assertThat(released.required("class").asText()).isEqualTo("gpu");
    assertThat(released.required("revision").asText()).isEqualTo(revision).isNotEmpty();
    assertThat(released.required("agentVersion").textValue()).isNotEmpty();
    assertThat(released.required("gateSeconds").required("resource example.com/gpu").asDouble())
        .isPositive()
        .isLessThanOrEqualTo(released.required("releaseSeconds").asDouble());
    assertThat(List.of("class", "revision", "agentVersion", "misplacedPods"))
        .allMatch(field -> nodes.get("outsider").required(field).isNull());
    assertThat(all.json().requiredAt("/classes/0/dominantGate").asText())
        .isEqualTo("resource example.com/gpu");
  }

  private static void assertChecks(NodesCall all, ControlPlane plane) {
    Outcome failed = all.run("--check");
    assertThat(failed.status()).isEqualTo(1);
    assertThat(failed.err()).contains("9 nodes are not Released");
    assertThat(all.run("--check", "--class", "good").ok()).startsWith("2 nodes: 2 Released");

    Outcome misspelt = all.run("--class", "gup");
    assertThat(misspelt.status()).isEqualTo(2);
    assertThat(misspelt.err()).contains("did you mean \"gpu\"?");

    TestMachine.publish(plane, TestMachine.classYaml("empty", WEB));
    Outcome empty = all.run("--class", "empty", "--check");
    assertThat(empty.status()).isEqualTo(1);
    assertThat(empty.err()).contains("there is no node of a class to check");
    assertThat(all.run("--yes").status()).isEqualTo(2);
  }

  private static void assertThatACanaryIsNoDrift(NodesCall all, Fleet good) {
    String next = WEB.replace('1', '2');
    good.publish(next, "--to", "1").ok();
    assertThat(good.revisions()).hasSize(2);
    assertThat(all.run("--check", "--class", "good").ok()).contains("rolling out");

    TestMachine late =
        good.machines().stream()
            .filter(each -> each.node().getMetadata().getLabels().get("tier").equals("1"))
            .findFirst()
            .orElseThrow();
    late.stopAgent();
    good.publish(next, "--skip", late.name()).ok();
    assertThat(all.run("--class", "good").ok())
        .contains("1 Drifted, 1 Released", "1 behind: " + late.name());
  }
}
