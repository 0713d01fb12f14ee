package io.nodeprime.model;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class WaiverTest {
  private static final Instant END = Instant.parse("2030-01-01T05:00:00Z");

  @ParameterizedTest
  @CsvSource({
    "daemonSet kube-system/x, daemonSet kube-system/x, true",
    "kube-system/x, daemonSet kube-system/x, true",
    "kube-system/x, daemonSet kube-system/xy, false",
    "x, daemonSet kube-system/x, false",
    "daemonSet, daemonSet kube-system/x, false",
    "nvidia.com/gpu, resource nvidia.com/gpu, true",
    "exec nvidia-smi #2, exec nvidia-smi #2, true",
    "exec nvidia-smi #2, exec nvidia-smi, false",
    "exec nvidia-smi, exec nvidia-smi #2, false",
    "nvidia-smi, exec nvidia-smi #2, true",
    "Ready, condition Ready=True, true",
    "label a, label a=b, true",
    "a=c, label a=b, false",
    "/a, file /a=b, false",
    ", resource nvidia.com/gpu, true",
    ", condition Ready=True, false"
  })
  void aWaiverCoversAGateByItsNameOrByWhatItChecks(String word, String gate, boolean covers) {
    assertThat(new Waiver(Optional.ofNullable(word), END, "").covers(gate)).isEqualTo(covers);
  }

  @Test
  void theLargestListReadsBackAsItWasWritten() {
    String text = "\"".repeat(Waiver.LONGEST_TEXT);
    List<Waiver> full = Collections.nCopies(Waiver.MOST, new Waiver(Optional.of(text), END, text));
    List<Waiver> plain = List.of(new Waiver(Optional.empty(), END, "null"));

    assertThat(Waiver.read(Waiver.write(full))).isEqualTo(full);
    assertThat(Waiver.read(Waiver.write(plain))).isEqualTo(plain);
    assertThat(Waiver.read(Waiver.write(Collections.nCopies(99, plain.get(0)))))
        .hasSize(Waiver.MOST);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "{",
        "{'format':2,'waivers':[{'until':'2030-01-01T05:00:00Z'}]}",
        "{'format':1,'waivers':[{'until':'soon'}]}",
        "{'format':1,'waivers':[{'gate':['a'],'until':'2030-01-01T05:00:00Z'}]}"
      })
  void whatIsDamagedWaivesNothing(String text) {
    assertThat(Waiver.read(text.replace('\'', '"'))).isEmpty();
  }

  @Test
  void aWaiverIsOpenUntilItsEnd() {
    Waiver waiver = new Waiver(Optional.empty(), END, "");

    assertThat(waiver.isOpenAt(END.minusMillis(1))).isTrue();
    assertThat(waiver.isOpenAt(END)).isFalse();
  }

  @Test
  void noClassCanHaveTheNameOfAWaiversConfigMap() {
    assertThat(Names.classNameProblem(Waiver.configMapName("a"))).isPresent();
    assertThat(Names.objectNameProblem(Waiver.configMapName("a".repeat(63)))).isEmpty();
    assertThat(Waiver.classOf(Waiver.configMapName("gpu"))).contains("gpu");
    assertThat(Waiver.classOf("gpu")).isEmpty();
  }
}
