package io.nodeprime.source.facts;

import static io.nodeprime.source.Reading.document;
import static org.assertj.core.api.Assertions.assertThat;

import io.nodeprime.host.Root;
import io.nodeprime.model.MachineClass;
import io.nodeprime.model.Provenance;
import io.nodeprime.model.Provenance.Kind;
import io.nodeprime.model.Taint;
import io.nodeprime.source.Reading;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FactsTest {
  @TempDir Path root;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      ${v1.cloud_name}-${v1.region}    | aws-eu-west-1
      ${v1.region:-unused}             | eu-west-1
      ${v1.availability_zone:-unknown} | unknown
      a${v1.nothing:-}b                | ab
      ${ds.meta_data.instance_type}    | g6.2xlarge
      ${ds.meta-data.volumes[1]}       | scratch
      ${ds.meta-data.tags.note}        | ${v1.region}
      $${v1.region} $$ $HOME           | ${v1.region} $$ $HOME
      """)
  void aLookUpIsFilledInOnceAndNeverEvaluated(String text, String expected) {
    assertThat(onMachine("annotations: {a: '" + text + "'}").only().annotations())
        .containsEntry("a", expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      labels: {a: '${v1.availability_zone}'}   | ${v1.availability_zone} has no value: it is empty
      labels: {a: '${v1.regoin}'}              | did you mean "region"?
      labels: {a: '${merged_cfg}'}             | it is redacted
      labels: {a: '${v1:-x}'}                  | holds several values
      labels: {a: '${ds.meta_data.tags.owner}'} | (the value comes from "${ds.meta_data.tags.owner}")
      """)
  void aMissingOrUnusableValueIsAnErrorThatNamesIt(String spec, String message) {
    assertThat(onMachine(spec).errors()).singleElement().asString().contains(message);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      labels: {a: '${v1.region'}              | never closed
      labels: {a: '${7*7}'}                   | is not a look-up
      labels: {a: '${v1.a:-${v1.b}}'}         | do not nest
      labels: {a: '${local.core}'}            | did you mean "local.cores"?
      labels: {a: '${v1.a:-not valid}'}       | not a valid value
      labels: {'${v1.region}': a}             | a key cannot hold
      taints: ['${v1.region}=a:NoSchedule']   | only a taint's value
      taints: ['a=b:${v1.x:-NoSchedule}']     | only a taint's value
      startup: {taint: 'a=${v1.x}:NoSchedule'} | cannot hold a fact
      startup: {timeout: '${v1.x:-1m}'}       | a fact cannot be used here
      startup: {gates: [exec: [sh, -c, 'ls ${HOME}']]} | write $${ for a literal ${
      """)
  void aBadLookUpIsFoundWithoutInstanceData(String spec, String message) {
    assertThat(Reading.spec(spec).errors()).singleElement().asString().contains(message);
  }

  @Test
  void entriesThatLookUpAFactAreMarkedWithOrWithoutInstanceData() {
    String spec =
        """
        labels: {a: '${v1.region}'}
        annotations: {b: '$${v1.region}'}
        taints: ['c=${v1.region:-none}:NoSchedule', {key: d, value: '${v1.region}', effect: NoExecute}]
        startup: {gates: [http: 'http://127.0.0.1:${v1.port:-80}/', file: '${v1.dir:-/run}/a']}
        """;

    assertThat(onMachine(spec).only().taints())
        .map(Taint::value)
        .containsExactly("eu-west-1", "eu-west-1");
    for (MachineClass read : List.of(Reading.spec(spec).only(), onMachine(spec).only())) {
      assertThat(read.provenance().isPerInstance(new Provenance.Entry(Kind.LABEL, "a"))).isTrue();
      assertThat(read.provenance().isPerInstance(new Provenance.Entry(Kind.ANNOTATION, "b")))
          .isFalse();
      assertThat(read.provenance().isPerInstance(new Provenance.Entry(Kind.TAINT, "c:NoSchedule")))
          .isTrue();
      assertThat(read.provenance().isPerInstance(new Provenance.Entry(Kind.TAINT, "d:NoExecute")))
          .isTrue();
    }
  }

  @ParameterizedTest
  @CsvSource({
    "6.6.31+rpt-rpi-v8, 6.6.31_rpt-rpi-v8",
    "5.15.0+, 5.15.0",
    "(é) a b, a_b",
    "+++, ''",
    "aaaaaaaaaabbbbbbbbbbccccccccccddddddddddeeeeeeeeeeffffffffffgg-hhh, aaaaaaaaaabbbbbbbbbbccccccccccddddddddddeeeeeeeeeeffffffffffgg"
  })
  void aKernelReleaseIsMadeAValidValueAndInSilenceIfThatWasAskedFor(String kernel, String value)
      throws IOException {
    Files.createDirectories(root.resolve("proc/sys/kernel"));
    Files.writeString(root.resolve("proc/sys/kernel/osrelease"), kernel + "\n");
    Facts facts = Facts.of(InstanceData.ofMachine(new Root(root)));
    String spec =
        "labels: {a: '${F}'}\ntaints: ['t=${F}:NoSchedule']\nannotations: {a: '${local.kernel}'}";

    Reading asked = Reading.of(facts, document("c", spec.replace("F", "local.kernel|label")));
    Reading plain = Reading.of(facts, document("c", spec.replace("F", "local.kernel")));

    assertThat(asked.problems()).isEmpty();
    assertThat(plain.warnings())
        .hasSize(2)
        .allMatch(said -> said.contains("${local.kernel|label}"));
    for (MachineClass read : List.of(asked.only(), plain.only())) {
      assertThat(read.labels()).containsEntry("a", value);
      assertThat(read.taints()).map(Taint::value).containsExactly(value);
      assertThat(read.annotations()).containsEntry("a", kernel);
    }
  }

  @Test
  void awayFromTheMachineAFactThatMayNotBeAValidValueIsAWarning() {
    assertThat(
            Reading.spec(
                    "labels: {a: '${v1.kernel_release}', b: '${v1.region}', c: '${local.kernel|label:-a b}'}")
                .warnings())
        .singleElement()
        .asString()
        .contains(
            "spec.labels.a",
            "not a valid value on every machine; write ${v1.kernel_release|label}");
  }

  @Test
  void anyOtherFactIsChangedOnlyOnRequest() {
    assertThat(onMachine("labels: {a: '${ds.meta_data.tags.owner}'}").errors())
        .singleElement()
        .asString()
        .contains("write ${ds.meta_data.tags.owner|label}");
    assertThat(onMachine("labels: {a: '${ds.meta_data.tags.owner|label}'}").problems()).isEmpty();
  }

  @Test
  void aMachineWithoutCloudInitHasLocalFactsAndDefaults() throws IOException {
    Files.createDirectories(root.resolve("proc"));
    Files.writeString(root.resolve("proc/stat"), "cpu  1 2\ncpu0 1\ncpu1 1\ncpu2 0\nctxt 5\n");
    Files.writeString(root.resolve("proc/meminfo"), "MemTotal:        7864320 kB\n");
    Facts facts = Facts.of(InstanceData.ofMachine(new Root(root)));

    assertThat(
            Reading.of(
                    facts,
                    document(
                        "c",
                        "labels:\n  a: ${local.cores}-${local.memoryMiB}-${local.memoryGiB}-${v1.region:-none}"))
                .only()
                .labels())
        .containsEntry("a", "3-7680-8-none");
    assertThat(Reading.of(facts, document("c", "labels:\n  a: ${v1.region}")).errors())
        .singleElement()
        .asString()
        .contains("${v1.region}", "instance-data.json does not exist", "--instance-data");
  }

  @Test
  void anEntryThatALaterDocumentReplacesNeedsNoFact() {
    Reading reading =
        Reading.of(
            Reading.sampleFacts(),
            document("c", "labels: {a: '${v1.nothing}'}\ntaints: ['t=${v1.nothing}:NoSchedule']"),
            document("c", "labels: {a: b}\ntaints: [t=b:NoSchedule]"));

    assertThat(reading.only().labels()).containsEntry("a", "b");
    assertThat(reading.only().taints()).containsExactly(Taint.parse("t=b:NoSchedule"));
  }

  private static Reading onMachine(String spec) {
    return Reading.of(Reading.sampleFacts(), document("c", spec));
  }
}
