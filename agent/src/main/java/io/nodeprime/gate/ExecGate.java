package io.nodeprime.gate;

import io.nodeprime.host.IoErrors;
import io.nodeprime.host.Redaction;
import io.nodeprime.host.Subprocess;
import io.nodeprime.machineclass.Check;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;

record ExecGate(Check.Exec wanted, Duration limit) implements Probe.Slow {
  @Override
  public Verdict check() throws InterruptedException {
    try {
      Subprocess result = Subprocess.run(wanted.command(), Map.of(), limit);
      String said = Redaction.of(result.lastLine());
      return result.status() == 0
          ? Verdict.OPEN
          : Verdict.shut(
              "it exited with status " + result.status() + (said.isEmpty() ? "" : ": " + said));
    } catch (IOException failure) {
      return Verdict.shut(IoErrors.describe(failure));
    }
  }
}
