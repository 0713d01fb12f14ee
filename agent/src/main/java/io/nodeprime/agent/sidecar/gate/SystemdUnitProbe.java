package io.nodeprime.agent.sidecar.gate;

import io.nodeprime.host.IoErrors;
import io.nodeprime.host.ProcessResult;
import io.nodeprime.host.Redaction;
import io.nodeprime.host.Subprocess;
import io.nodeprime.model.Check;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;

record SystemdUnitProbe(Check.SystemdUnit wanted, Duration limit) implements Probe.Slow {
  @Override
  public CheckResult check() throws InterruptedException {
    try {
      ProcessResult result =
          Subprocess.run(List.of("systemctl", "is-active", "--", wanted.name()), Map.of(), limit);
      if (result.status() == 0) {
        return CheckResult.PASSING;
      }
      return result.out().isBlank()
          ? CheckResult.blind("systemctl failed: " + Redaction.of(result.lastLine()))
          : CheckResult.failing(
              "it is " + Redaction.of(result.out()) + "; see systemctl status " + wanted.name());
    } catch (IOException failure) {
      return CheckResult.blind("systemctl: " + IoErrors.describe(failure));
    }
  }
}
