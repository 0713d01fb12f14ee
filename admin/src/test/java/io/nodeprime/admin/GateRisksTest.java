package io.nodeprime.admin;

import static io.nodeprime.admin.Desk.nodePool;
import static io.nodeprime.admin.Desk.pool;
import static org.assertj.core.api.Assertions.assertThat;

import io.nodeprime.cli.Cli;
import io.nodeprime.source.Reading;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class GateRisksTest {
  private static final String PAIR =
      "startup: {gates: [{resource: nvidia.com/gpu, onTimeout: Release, afterRelease: Taint}]}";
  private static final String STARTUP =
      "startupTaints: [{key: nodeprime.io/uninitialized, effect: NoSchedule}]";

  private final Desk desk;

  GateRisksTest(@TempDir Path directory) {
    desk = new Desk(directory);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "gates: [{resource: nvidia.com/gpu, onTimeout: Release}]",
        "onTimeout: Release, gates: [{draDriver: gpu.nvidia.com, afterRelease: Report}]",
        "enabled: false, gates: [{resource: amd.com/gpu, afterRelease: Taint}]"
      })
  void underKarpenterOpeningANodeWithoutItsDeviceGetsAWarning(String startup) {
    String files = pool("p", "owner: {kind: Karpenter}, startup: {" + startup + "}");

    assertThat(run("validate", files).status()).isZero();
    assertThat(desk.validate(files).err())
        .hasLineCount(1)
        .contains("class.yaml:2:", "warning: spec.startup.gates[0]: ", "Karpenter");
  }

  @Test
  void aGateOnWhatKarpenterSetsAfterTheReleaseGetsAWarning() {
    assertThat(
            desk.validate(pool("p", "startup: {gates: [{label: karpenter.sh/initialized}]}")).err())
        .contains("spec.startup.gates[0]", "can never pass");
  }

  @Test
  void takingItBackWithATaintIsRefusedHoweverTheClassShowsKarpenter() {
    for (String files :
        List.of(
            nodePool("p", "", STARTUP) + pool("p", PAIR),
            nodePool("other", "nodeprime.io/class: p", STARTUP) + pool("p", PAIR),
            pool("p", "owner: {kind: Karpenter}, " + PAIR),
            pool("p", "initialTaints: ['karpenter.sh/unregistered:NoExecute'], " + PAIR))) {
      for (String command : List.of("validate", "manifests", "userdata")) {
        Cli cli = run(command, files);

        assertThat(cli.status()).as("%s of %s", command, files).isEqualTo(2);
        assertThat(cli.err()).contains("spec.startup.gates[0]", "give the gate onTimeout: Hold");
      }
    }
  }

  @Test
  void aMachineThatHasSuchAClassStillBoots() {
    desk.write("etc/nodeprime/class.yaml", pool("p", "owner: {kind: Karpenter}, " + PAIR));

    Cli cli = Cli.run("render", "--dry-run", "--root", desk.directory());

    assertThat(cli.status()).as(cli.err()).isZero();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        PAIR,
        "owner: {kind: Karpenter}, startup: {gates: [{resource: a.io/gpu, afterRelease: Taint}]}",
        "owner: {kind: Karpenter}, startup: {gates: [{resource: memory, onTimeout: Release}]}",
        "owner: {kind: Karpenter}, startup: {gates: [{resource: a.io/gpu}, {resource: {name: a.io/gpu, atLeast: 8}, onTimeout: Release}]}",
        "initialLabels: {nvidia.com/mig.config: all-1g.10gb}, startup: {gates: [{label: nvidia.com/mig.config.state=success}]}",
        "initialLabels: {a: b}, startup: {gates: [{label: a=c}]}",
        "labels: {a: b}, startup: {gates: [{label: a}, {label: a=b}]}",
        "labels: {a: '${v1.a}'}, startup: {gates: [{label: a=b}]}"
      })
  void aGateThatDoesNoHarmPassesStrict(String spec) {
    Cli cli = desk.validate(pool("p", spec));

    assertThat(cli.status()).as(cli.err()).isZero();
  }

  @ParameterizedTest
  @CsvSource({"a=c, keeps a=b", "nodeprime.io/class=q, keeps nodeprime.io/class=p"})
  void aLabelGateThatTheClassItselfKeepsShutGetsAWarning(String gate, String cause) {
    Cli cli = desk.validate(pool("p", "labels: {a: b}, startup: {gates: [{label: " + gate + "}]}"));

    assertThat(cli.err()).contains("warning: spec.startup.gates[0]: ", "can never pass", cause);
  }

  @ParameterizedTest
  @ValueSource(strings = {"node-repair.yaml", "power-off.yaml"})
  void theExamplesOfOnHeldPassStrict(String name) {
    Cli cli =
        Cli.run(
            "validate", "--strict", "-c", Reading.CHECKOUT.resolve("examples/replacing/" + name));

    assertThat(cli.status()).as(cli.err()).isZero();
  }

  private Cli run(String command, String files) {
    return Cli.run(command, "-c", desk.write("class.yaml", files));
  }
}
