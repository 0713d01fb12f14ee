package io.nodeprime.source;

import static io.nodeprime.source.Reading.document;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.assertj.core.api.InstanceOfAssertFactories.STRING;

import io.nodeprime.cli.Cli;
import io.nodeprime.model.Check;
import io.nodeprime.model.Gate;
import io.nodeprime.model.MachineClass;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LayersTest {
  private static final String COMPANY =
      document("company", "abstract: true\nlabels: {org: acme, tier: company}");
  private static final String GPU =
      document("gpu", "abstract: true\nlabels: {tier: gpu}\ntaints: ['gpu=yes:NoSchedule']");
  private static final String A100 =
      document("a100", "extends: [company, gpu]\nlabels: {gpu: a100}");

  @TempDir Path dir;

  @Test
  void theLaterLayerWinsWhateverTheOrderOfTheFiles() {
    List<String> files = new ArrayList<>(List.of(COMPANY, GPU, A100));
    for (int i = 0; i < 6; i++) {
      Collections.swap(files, i % 2, i % 2 + 1);
      MachineClass merged = Reading.of(files.toArray(String[]::new)).only();

      assertThat(merged.name()).isEqualTo("a100");
      assertThat(merged.labels()).isEqualTo(Map.of("org", "acme", "tier", "gpu", "gpu", "a100"));
      assertThat(merged.taints()).map(String::valueOf).containsExactly("gpu=yes:NoSchedule");
    }
  }

  @Test
  void aLayerThatTwoShareComesBeforeBoth() {
    Reading read =
        Reading.of(
            COMPANY,
            document("left", "abstract: true\nextends: [company]\nlabels: {tier: left}"),
            document("right", "abstract: true\nextends: company\nlabels: {side: right}"),
            document("pool", "extends: [left, right]"));

    assertThat(read.only().labels())
        .isEqualTo(Map.of("org", "acme", "tier", "left", "side", "right"));
  }

  @Test
  void aClassThatIsNotAbstractCanBeExtendedAndStaysAPool() {
    Reading read =
        Reading.of(document("small", "labels: {a: b}"), document("large", "extends: [small]"));

    assertThat(read.meaning())
        .extracting(MachineClass::name, MachineClass::labels)
        .containsExactly(tuple("small", Map.of("a", "b")), tuple("large", Map.of("a", "b")));
  }

  @Test
  void aCycleIsSpeltOut() {
    assertThat(Reading.of(document("a", "extends: [b]"), document("b", "extends: [a]")).errors())
        .anySatisfy(
            error -> assertThat(error).contains("2.yaml:5:", "spec.extends", "a -> b -> a"));
    assertThat(Reading.spec("extends: [c]").errors()).singleElement(STRING).contains("c -> c");
  }

  @Test
  void anUnknownLayerIsNamedWithItsLikelySpelling() {
    assertThat(Reading.of(COMPANY, document("a", "extends: [compnay]")).errors())
        .singleElement(STRING)
        .contains("2.yaml:5:", "spec.extends", "did you mean \"company\"?");
    assertThat(Reading.spec("extends: [company]").errors())
        .singleElement(STRING)
        .contains("give its file with -c too");
  }

  @Test
  void aNamelessDocumentCannotExtend() {
    assertThat(
            Reading.of(COMPANY, document("", "extends: [company]"), document("a", "labels: {}"))
                .errors())
        .singleElement(STRING)
        .contains("2.yaml:5:", "metadata.name");
  }

  @Test
  void aLayerThatNothingExtendsIsStillChecked() {
    assertThat(
            Reading.of(
                    document("base", "abstract: true\ntaints: [bad:Effect]"),
                    document("a", "labels: {}"))
                .errors())
        .singleElement(STRING)
        .contains("1.yaml:6:");
  }

  @Test
  void noMachineCanHaveAnAbstractClass() throws IOException {
    Cli run = Cli.run("validate", "-c", file(COMPANY, GPU, A100), "--class", "gpu");

    assertThat(run.status()).isEqualTo(2);
    assertThat(run.err()).contains("gpu is abstract", "pick one of: a100");
  }

  @Test
  void anImageAndItsUserDataHaveOneGateForAResourceAndAreToldSo() {
    Reading read = Reading.of(document("c", gpus(8)), document("c", gpus(7)));

    assertThat(read.only().startup().gates())
        .map(Gate::check)
        .containsExactly(new Check.Resource("nvidia.com/gpu", BigDecimal.valueOf(7)));
    assertThat(read.warnings())
        .singleElement(STRING)
        .contains("2.yaml:", "replaces the gate at 1.yaml:");
  }

  @Test
  void toOverrideAGateOfALayerDrawsNoWarning() {
    Reading read =
        Reading.of(
            document("base", "abstract: true\n" + gpus(8)),
            document("c", "extends: [base]\n" + gpus(7)));

    assertThat(read.only().startup().gates())
        .map(Gate::check)
        .containsExactly(new Check.Resource("nvidia.com/gpu", BigDecimal.valueOf(7)));
    assertThat(read.warnings()).isEmpty();
  }

  @Test
  void aMergedClassMeansTheSameAloneAndKeepsItsFacts() throws IOException {
    String base =
        document(
            "base",
            """
            abstract: true
            labels: {zone: "${v1.availability_zone}", version: "1.10", old: a}
            annotations: {note: "two\\nlines"}
            taints: ["a=1:NoSchedule", {key: b, effect: NoExecute}]
            retiredTaints: ["gone:NoSchedule"]
            startup:
              timeout: 5m
              gates: [{file: /run/ready}, {resource: {name: nvidia.com/gpu, atLeast: 8}}]
            kubelet:
              flags: [--v=2]
              config: {maxPods: 50, evictionHard: {memory.available: 100Mi}}
            """);
    String pool =
        document(
            "pool",
            """
            extends: [base]
            labels: {old: b}
            taints: ["a=2:NoSchedule"]
            sync: UntilReady
            startup:
              onTimeout: Release
              gates: [{resource: {name: nvidia.com/gpu, atLeast: 7}}]
            kubelet:
              config: {evictionHard: {nodefs.available: 10%}}
            """);

    Cli run = Cli.run("convert", "--merged", "-c", file(base, pool));

    assertThat(run.out()).contains("${v1.availability_zone}").doesNotContain("extends", "abstract");
    assertThat(Reading.of(run.out()).meaning())
        .hasSize(1)
        .isEqualTo(Reading.of(base, pool).meaning());
  }

  @Test
  void userDataCarriesTheLayersThatItsClassExtends() throws IOException {
    Cli run =
        Cli.run(
            "userdata",
            "-c",
            file(A100, COMPANY, GPU, document("other", "labels: {}")),
            "--class",
            "a100");

    assertThat(Reading.of(run.out()).meaning()).isEqualTo(Reading.of(A100, COMPANY, GPU).meaning());
  }

  private static String gpus(int count) {
    return "startup: {gates: [{resource: {name: nvidia.com/gpu, atLeast: " + count + "}}]}";
  }

  private Path file(String... documents) throws IOException {
    return Files.writeString(dir.resolve("classes.yaml"), String.join("---\n", documents));
  }
}
