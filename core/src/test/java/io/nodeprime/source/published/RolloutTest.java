package io.nodeprime.source.published;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.nodeprime.model.Check;
import io.nodeprime.model.Gate;
import io.nodeprime.model.MachineClass;
import io.nodeprime.model.PublishedClass;
import io.nodeprime.model.Startup;
import io.nodeprime.problem.BadInputException;
import io.nodeprime.source.Reading;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RolloutTest {
  private static final Revision OLD = revision("labels: {v: old}");
  private static final Revision NEW = revision("labels: {v: new}");
  private static final Rollout HALF = Rollout.of(OLD).staging(NEW, false).at(Rollout.ALL / 2);
  private static final String GATES =
      """
      startup:
        followPublished: true
        timeout: 7m
        gates: [{file: /run/secret-name}, {resource: {name: nvidia.com/gpu, atLeast: 8}}]
      """;

  /** Agents and publishers of every release must agree on this. It is from sha256sum. */
  @Test
  void aNodesPositionIsTheStartOfItsNamesChecksum() {
    assertThat(Rollout.position("abc")).isEqualTo(0xba7816bf8f01L);
  }

  @Test
  void theThresholdTakesInItsShareOfNodes() {
    assertThat(IntStream.range(0, 1000).filter(i -> HALF.forNode("node-" + i).equals(NEW)).count())
        .isBetween(450L, 550L);
    long position = Rollout.position("n");
    assertThat(HALF.at(position).forNode("n")).isEqualTo(OLD);
    assertThat(HALF.at(position + 1).forNode("n")).isEqualTo(NEW);
  }

  @Test
  void everyStateReadsBackFromItsConfigMap() {
    Rollout undoing = HALF.finished().staging(OLD, true);
    for (Rollout state :
        List.of(
            Rollout.of(OLD),
            HALF,
            HALF.finished(),
            HALF.abandoned(),
            undoing,
            undoing.finished())) {
      assertThat(Rollout.read("c", state.data())).isEqualTo(state);
    }
  }

  @Test
  void theMainKeyKeepsTheOldRevisionUntilTheEnd() {
    assertThat(HALF.at(Rollout.ALL).data()).containsEntry("class.yaml", OLD.text());
    assertThat(HALF.finished().data()).containsEntry("class.yaml", NEW.text());
  }

  @Test
  void plainManifestsOverARolloutEndIt() {
    Revision third = revision("labels: {v: third}");
    Map<String, String> data = new HashMap<>(HALF.at(Rollout.ALL).data());
    data.put("class.yaml", third.text());

    assertThat(Rollout.read("c", data).forNode("n").text()).isEqualTo(third.text());
  }

  @Test
  void onlyGatesThatReadTheClusterArePublishedAndOnlyIfAskedFor() {
    assertThat(revision(GATES).read().gates().orElseThrow())
        .extracting(Gate::check, Gate::timeout)
        .contains(
            tuple(
                new Check.Resource("nvidia.com/gpu", BigDecimal.valueOf(8)),
                Optional.of(Duration.ofMinutes(7))));
    assertThat(Rollout.of(revision(GATES)).data().toString()).doesNotContain("secret-name");
    assertThat(revision(GATES.replace("true", "false")).read().gates()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "exec: [/bin/true]",
        "file: /etc/passwd",
        "http: 'http://127.0.0.1/'",
        "systemdUnit: a.service"
      })
  void aLocalGateInTheClusterIsRefused(String gate) {
    Revision edited = new Revision("c", OLD.text(), "format: 1\ngates: [{" + gate + "}]", "", "");

    assertThatThrownBy(edited::read)
        .isInstanceOfSatisfying(
            BadInputException.class,
            bad -> assertThat(bad.firstError()).contains("only a machine's own files"));
    assertThat(edited.read(false).gates()).isEmpty();
  }

  @Test
  void publishedGatesNeitherWaiveNorRetimeALocalOne() {
    MachineClass own = Reading.spec(GATES).only();
    Startup none = PublishedClass.following(own, List.of());

    assertThat(none.gates()).containsExactly(own.startup().gates().get(0));
    assertThat(none.timeout()).isEqualTo(Duration.ofMinutes(7));
    MachineClass unwilling = Reading.spec(GATES.replace("true", "false")).only();
    assertThat(PublishedClass.following(unwilling, List.of())).isEqualTo(unwilling.startup());
  }

  private static Revision revision(String spec) {
    return Revision.of(Reading.spec(spec).only());
  }
}
