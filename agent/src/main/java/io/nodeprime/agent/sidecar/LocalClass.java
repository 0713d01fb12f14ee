package io.nodeprime.agent.sidecar;

import io.nodeprime.agent.render.Renderer;
import io.nodeprime.agent.render.kubelet.RunFiles;
import io.nodeprime.agent.sidecar.pacing.Times;
import io.nodeprime.agent.sidecar.report.Metrics.Fault;
import io.nodeprime.agent.sidecar.report.Reporter;
import io.nodeprime.host.FileStamps;
import io.nodeprime.model.MachineClass;
import io.nodeprime.problem.BadInputException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The last good class from the machine's own files. */
final class LocalClass {
  private static final Duration INTERVAL = Duration.ofSeconds(2);

  /** Changed files are read once they have been still this long, so a half-saved one is not. */
  private static final Duration STILL = Duration.ofMillis(300);

  /** A message quotes the value at fault. Only one that is a short name may reach the Node. */
  private static final Pattern QUOTED = Pattern.compile("\"(.*?)\"(?=[\\s;,.:?)]|$)");

  private static final String PLAIN = "[\\w./-]{0,31}";

  private final Machine machine;
  private FileStamps read;
  private FileStamps seen;
  private MachineClass current;
  private Optional<String> warning = Optional.empty();
  private List<String> renderTroubles;
  private Duration nextLook = Duration.ZERO;

  /** Throws a BadInputException if there is no good class to start with. */
  LocalClass(Machine machine) {
    this.machine = machine;
    read = FileStamps.of(machine.classPaths());
    seen = read;
    try {
      current = machine.readClass();
    } catch (BadInputException bad) {
      current = machine.lastGoodClass().orElseThrow(() -> bad);
      warning = Optional.of(Renderer.KEEPING + bad.firstError());
    }
    renderTroubles = RunFiles.troubles(machine.root());
  }

  MachineClass current() {
    return current;
  }

  /** What is wrong with the files now, and what was when the kubelet last started. */
  List<String> warnings() {
    return Stream.concat(
            warning.stream(),
            renderTroubles.stream()
                .filter(line -> !warning.equals(Optional.of(line)))
                .map(line -> "at the kubelet's last start: " + line))
        .map(
            line ->
                QUOTED
                    .matcher(line)
                    .replaceAll(found -> found.group(1).matches(PLAIN) ? "$0" : "\"...\""))
        .toList();
  }

  boolean renderHadTrouble() {
    return !renderTroubles.isEmpty();
  }

  Duration nextLook() {
    return nextLook;
  }

  /** Looks at the files if that is due, and returns whether it read them again. */
  boolean refresh(Duration now, Reporter reporter) {
    if (!Times.reached(nextLook, now)) {
      return false;
    }
    FileStamps before = seen;
    seen = FileStamps.of(machine.classPaths());
    boolean still = seen.equals(before);
    nextLook = now.plus(still ? INTERVAL : STILL);
    if (!still || seen.equals(read)) {
      return false;
    }
    read = seen;
    warning = reread(reporter).map(why -> Renderer.KEEPING + why);
    renderTroubles = RunFiles.troubles(machine.root());
    reporter.count(Fault.CLASS, warning.isPresent() ? 1 : 0);
    return true;
  }

  private Optional<String> reread(Reporter reporter) {
    try {
      MachineClass next = machine.readClass();
      if (!next.name().equals(current.name())) {
        return Optional.of(
            "the files now name the class "
                + next.name()
                + ", but a Node's class is fixed at registration; to move the node, run systemctl restart nodeprime");
      }
      if (!next.equals(current)) {
        reporter.journal().info("the local class files changed");
        current = next;
      }
      return Optional.empty();
    } catch (BadInputException bad) {
      return Optional.of(bad.firstError());
    } catch (UncheckedIOException failure) {
      return Optional.of(String.valueOf(failure.getMessage()));
    }
  }
}
