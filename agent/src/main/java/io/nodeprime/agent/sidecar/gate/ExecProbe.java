package io.nodeprime.agent.sidecar.gate;

import io.nodeprime.host.IoErrors;
import io.nodeprime.host.ProcessResult;
import io.nodeprime.host.Redaction;
import io.nodeprime.host.Subprocess;
import io.nodeprime.model.Check;
import java.io.IOException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

final class ExecProbe implements Probe.Slow {
  private final Check.Exec wanted;
  private final Duration limit;
  private Subprocess.@Nullable TimedOut hung;

  ExecProbe(Check.Exec wanted, Duration limit) {
    this.wanted = wanted;
    this.limit = limit;
  }

  @Override
  public CheckResult check() throws InterruptedException {
    if (hung != null && hung.isStillRunning()) {
      return CheckResult.failing("it is stuck in the kernel and survives SIGKILL; see dmesg");
    }
    try {
      ProcessResult result = Subprocess.runAsGroup(wanted.command(), limit);
      String said = Redaction.of(result.lastLine());
      return result.status() == 0
          ? CheckResult.PASSING
          : CheckResult.failing(
              "it exited with status " + result.status() + (said.isEmpty() ? "" : ": " + said));
    } catch (IOException failure) {
      hung = failure instanceof Subprocess.TimedOut timedOut ? timedOut : null;
      // A command that hangs has failed. One for which no process could be made has not run.
      String cause = IoErrors.describe(failure);
      return hung != null ? CheckResult.failing(cause) : CheckResult.blind(cause);
    }
  }
}
