package io.nodeprime.host;

import static com.github.stefanbirkner.systemlambda.SystemLambda.withEnvironmentVariable;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.nodeprime.host.Subprocess.ProcessResult;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SubprocessTest {
  @Test
  void outputIsBoundedAndNeverBlocksTheProgram() throws Exception {
    ProcessResult result = shell("head -c 5000000 /dev/zero; echo last words >&2; exit 3");

    assertThat(result.status()).isEqualTo(3);
    assertThat(result.out()).hasSize(64 * 1024);
    assertThat(result.lastLine()).isEqualTo("last words");
  }

  @Test
  void aGateCannotSpeakToSystemdInTheAgentsName() throws Exception {
    withEnvironmentVariable("NOTIFY_SOCKET", "/run/notify")
        .and("OTHER", "kept")
        .execute(
            () -> assertThat(shell("echo \"$NOTIFY_SOCKET$OTHER\"").out()).isEqualTo("kept\n"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"env -i sleep 600", "timeout 600 sleep 600", "yes >&2"})
  void whatACheckLeavesRunningIsKilled(String child) throws Exception {
    String pid =
        Subprocess.runAsGroup(
                List.of("sh", "-c", child + " & echo $!; sleep 0.1"), Duration.ofMinutes(1))
            .out()
            .strip();

    await()
        .until(
            () ->
                ProcessHandle.of(Long.parseLong(pid))
                    .flatMap(left -> left.info().command())
                    .isEmpty());
  }

  @Test
  void aMissingProgramIsNamedWithoutItsArguments() {
    assertThatThrownBy(
            () ->
                Subprocess.run(
                    List.of("no-such-program", "hunter2"), Map.of(), Duration.ofMinutes(1)))
        .isInstanceOf(IOException.class)
        .hasMessageContaining("no-such-program")
        .hasMessageNotContaining("hunter2");
  }

  private static ProcessResult shell(String script) throws IOException, InterruptedException {
    return Subprocess.run(List.of("sh", "-c", script), Map.of(), Duration.ofMinutes(1));
  }
}
