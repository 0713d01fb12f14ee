package io.nodeprime.agent.sidecar.gate;

import java.nio.file.Files;
import java.nio.file.Path;

record FileProbe(Path path) implements Probe.Slow {
  @Override
  public CheckResult check() {
    return Files.exists(path) ? CheckResult.PASSING : CheckResult.failing("it does not exist");
  }
}
