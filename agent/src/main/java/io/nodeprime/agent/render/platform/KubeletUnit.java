package io.nodeprime.agent.render.platform;

import io.nodeprime.agent.render.kubelet.Delivery;
import io.nodeprime.agent.render.kubelet.HostKubelet;
import io.nodeprime.agent.render.kubelet.HostKubelet.Launch;
import io.nodeprime.agent.render.kubelet.RunFiles;
import io.nodeprime.agent.render.systemd.Environment;
import io.nodeprime.agent.render.systemd.ServiceUnit;
import io.nodeprime.agent.render.systemd.ServiceUnit.Command;
import io.nodeprime.agent.render.systemd.Words.Word;
import io.nodeprime.host.Root;
import io.nodeprime.problem.Location;
import io.nodeprime.problem.Problem;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/**
 * The unit that runs a kubelet, and whether our drop-in is in force in it.
 *
 * @param start its ExecStart; empty if the unit does not exist, though its drop-ins may
 */
public record KubeletUnit(Root root, String name, ServiceUnit service, Optional<Command> start) {
  public static KubeletUnit read(Root root, String name) throws IOException {
    ServiceUnit service = ServiceUnit.read(root, name);
    List<Command> starts = service.commands("ExecStart");
    return new KubeletUnit(
        root,
        name,
        service,
        starts.isEmpty()
            ? Optional.empty()
            : Optional.of(ShellCommands.unwrap(starts.get(starts.size() - 1))));
  }

  /** Whether it starts this program, and as a node rather than for a task such as a backup. */
  boolean runs(String program) {
    if (start.isEmpty() || !("/" + start.get().program()).endsWith("/" + program)) {
      return false;
    }
    List<String> arguments = start.get().arguments();
    return program.equals(PlainKubelet.NAME)
        || arguments.contains("agent")
        || arguments.contains("server");
  }

  boolean isOurFile(Word file) throws IOException {
    return root.follow(file.text()).equals(root.follow(RunFiles.ENVIRONMENT));
  }

  /** The unit's variables, without those of our own file. */
  Environment environment() throws IOException {
    Environment environment = service.environment();
    for (Word file : service.environmentFiles()) {
      if (!isOurFile(file)) {
        environment.load(root, file.text());
      }
    }
    return environment;
  }

  /** An error unless the unit reads the file that {@code render} writes. */
  public Optional<Problem> missingFile() throws IOException {
    for (Word file : service.environmentFiles()) {
      if (isOurFile(file)) {
        return Optional.empty();
      }
    }
    return Optional.of(
        Problem.error(
            location(),
            "EnvironmentFile",
            name
                + " does not read "
                + RunFiles.ENVIRONMENT
                + ", so the kubelet would not get nodeprime's arguments; run 'nodeprime install', and let no later drop-in reset EnvironmentFile"));
  }

  /** An error unless the unit runs {@code render}, and a warning if it ignores a failure. */
  public Optional<Problem> missingRender() throws IOException {
    for (Command before : service.commands("ExecStartPre")) {
      if (before.arguments().contains("render")) {
        return before.prefix().contains("-")
            ? Optional.of(
                Problem.warning(
                    before.location(),
                    "ExecStartPre",
                    "the prefix '-' lets the kubelet start after a failed render; remove it"))
            : Optional.empty();
      }
    }
    return Optional.of(
        Problem.error(
            location(),
            "ExecStartPre",
            name
                + " does not run 'nodeprime render', so the kubelet can start without its taints; run 'nodeprime install', and let no later drop-in reset ExecStartPre"));
  }

  HostKubelet host(Platform platform, Launch launch, Delivery delivery) throws IOException {
    return new HostKubelet(
        root,
        platform.name(),
        name,
        start.isPresent(),
        runs(PlainKubelet.NAME) ? Optional.of(start.orElseThrow().program()) : Optional.empty(),
        service.workingDirectory(),
        environment(),
        launch,
        delivery);
  }

  private Location location() {
    return start.isPresent() ? start.get().location() : Location.of(name);
  }
}
