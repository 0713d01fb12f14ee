package io.nodeprime.source.spec;

import static org.assertj.core.api.Assertions.assertThat;

import io.nodeprime.model.Check;
import io.nodeprime.model.Gate;
import io.nodeprime.model.MachineClass;
import io.nodeprime.model.Startup;
import io.nodeprime.source.Reading;
import io.nodeprime.source.published.MachinePart;
import io.nodeprime.source.published.Revision;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The class's fields for what happens after the deadline, and after release. */
class AfterReleaseFieldsTest {
  private static final String SPEC =
      """
      startup:
        followPublished: true
        onHeld: {startUnit: poweroff.target}
        gates:
          - {draDriver: {name: gpu.nvidia.com, atLeast: 8}, afterRelease: Taint, failFor: 30s}
          - {draDriver: nic.example.com, afterRelease: Report}
          - file: /x
      """;

  @Test
  void theyAreReadWithTheirDefaults() {
    Startup startup = Reading.spec(SPEC).only().startup();

    assertThat(Reading.spec(SPEC).warnings()).isEmpty();
    assertThat(startup.onHeld().orElseThrow().startUnit()).contains("poweroff.target");
    assertThat(startup.watchedGates())
        .map(
            gate ->
                List.of(gate.check(), gate.afterRelease(), gate.failFor().toSeconds()).toString())
        .containsExactly(
            "[DraDriver[name=gpu.nvidia.com, atLeast=8], TAINT, 30]",
            "[DraDriver[name=nic.example.com, atLeast=1], REPORT, 60]");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void publishedGatesCarryThemButNeverTheUnit(boolean enabled) {
    MachineClass source = Reading.spec(SPEC + "  enabled: " + enabled).only();
    MachineClass bare = Reading.spec("startup: {followPublished: true}").only();
    Revision revision = Revision.of(source);

    Startup followed = revision.read().over(bare).startup();
    assertThat(followed.watchedGates())
        .usingRecursiveFieldByFieldElementComparatorIgnoringFields("timeout", "onTimeout")
        .isEqualTo(source.startup().watchedGates());
    assertThat(followed.onHeld()).isEmpty();
    assertThat(MachinePart.of(source).changesFrom(MachinePart.of(bare))).contains("startup.onHeld");
  }

  @ParameterizedTest
  @ValueSource(strings = {"-1", "1.5", "10%", "010", "1001", "99999999999", "many"})
  void maxUnhealthyIsAWholeNumber(String text) {
    assertThat(Reading.spec("maxUnhealthy: " + text).errors())
        .singleElement()
        .asString()
        .contains("1.yaml:5", "spec.maxUnhealthy", "a whole number from 0 to 1000");
  }

  @Test
  void aLaterDocumentReplacesTheGateOfTheSameDriver() {
    String gate = "startup: {gates: [{draDriver: {name: d, atLeast: %d}}]}";
    Reading read =
        Reading.of(
            Reading.document("c", gate.formatted(8)), Reading.document("c", gate.formatted(7)));

    assertThat(read.only().startup().gates()).containsExactly(Gate.of(new Check.DraDriver("d", 7)));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      startup: {gates: [{draDriver: {name: d, atLeast: 0}}]}    | true  | whole number above zero
      startup: {gates: [{draDriver: {name: d, atLeast: 1.5}}]}  | true  | whole number above zero
      startup: {gates: [{draDriver: {atLeast: 1}}]}             | true  | name the driver
      startup: {gates: [{draDriver: nvidia.com/gpu}]}           | true  | not a valid name
      startup: {gates: [{file: /x, afterRelease: Evict}]}       | true  | Ignore, Report or Taint
      startup: {gates: [{file: /x, failFor: 5s}]}               | false | add afterRelease
      startup: {gates: [{taintGone: nodeprime.io/unhealthy}]}   | true  | only after the node is released
      startup: {onHeld: poweroff.target}                        | true  | {startUnit: poweroff.target}
      startup: {onHeld: {}}                                     | true  | this does nothing
      startup: {onHeld: {startUnit: --force}}                   | true  | a unit's name
      startup: {onHeld: {startUnit: poweroff}}                  | true  | add its type
      startup: {onHeld: {startUnit: a.target}, onTimeout: Release}     | false | never happens
      {sync: Once, startup: {gates: [{file: /x, afterRelease: Report}]}} | false | although sync is Once
      {taints: ["nodeprime.io/unhealthy:NoSchedule"], startup: {gates: [{file: /x, afterRelease: Taint}]}} | true | a key of your own
      """)
  void aMistakeIsNamedWithItsFix(String spec, boolean error, String fix) {
    Reading read = Reading.spec(spec);

    assertThat(error ? read.errors() : read.warnings())
        .singleElement()
        .asString()
        .contains("1.yaml:5:", "spec.startup", fix);
  }
}
