package io.nodeprime.cli;

import io.nodeprime.agent.sidecar.report.StatusFile;
import io.nodeprime.agent.sidecar.report.StatusView;
import io.nodeprime.host.Clock;
import io.nodeprime.host.Clock.SystemClock;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(description = "Show what this node waits for, and why.")
final class StatusCommand implements Callable<Integer> {
  @Spec CommandSpec spec;
  @Mixin RootOption root;

  @Mixin OutputOption output;

  @Option(
      names = "--check",
      description =
          "Exit with 0 only if the node is released: 1 while it waits, 3 once it is held.")
  boolean check;

  @Override
  public Integer call() throws IOException {
    Clock clock = new SystemClock(root.root());
    StatusFile status =
        StatusFile.read(root.root(), clock.bootId())
            .orElseThrow(
                () ->
                    new IOException(
                        "the agent has not reported on this boot (no "
                            + root.root().resolve(StatusFile.FILE)
                            + " from it); see: journalctl -b -u nodeprime -u kubelet"));
    StatusView view =
        new StatusView(status, clock.uptime(), ProcessHandle.of(status.pid()).isPresent());
    spec.commandLine().getOut().println(output.isJson() ? view.json() : view.text());
    return !check
        ? Exit.DONE
        : switch (status.report().phase()) {
          case RELEASED -> Exit.DONE;
          case HELD -> Exit.HELD;
          case STARTING, WAITING -> Exit.FAILED;
        };
  }
}
