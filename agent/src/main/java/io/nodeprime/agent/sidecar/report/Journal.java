package io.nodeprime.agent.sidecar.report;

import io.nodeprime.agent.sidecar.view.Report;
import io.nodeprime.agent.sidecar.view.Report.GateHealth;
import io.nodeprime.model.Names;
import io.nodeprime.model.Taint;
import io.nodeprime.model.node.GateStatus;
import io.nodeprime.model.node.NodePatch;
import java.io.PrintWriter;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** The agent's log: one line for each change, and nothing while nothing changes. */
public final class Journal {
  private final PrintWriter out;
  private final boolean priorities;
  private Report last = Report.starting("", List.of(), List.of());

  /** With {@code priorities}, warnings carry the prefix from which journald reads their level. */
  public Journal(PrintWriter out, boolean priorities) {
    this.out = out;
    this.priorities = priorities;
  }

  public void info(String line) {
    out.println(line);
  }

  public void warn(String line) {
    out.println((priorities ? "<4>" : "") + "warning: " + line);
  }

  /** Logs a write to a Node that had these taints. Keys only: a value can be long, or private. */
  public void wrote(NodePatch patch, List<Taint> before) {
    edits("label", patch.labels());
    edits("annotation", patch.annotations());
    List<Taint> after = patch.taints().orElse(before);
    before.stream()
        .filter(taint -> !after.contains(taint))
        .sorted()
        .forEach(taint -> info("removed taint " + taint));
    after.stream()
        .filter(taint -> !before.contains(taint))
        .sorted()
        .forEach(taint -> info("added taint " + taint));
  }

  private void edits(String what, Map<String, Optional<String>> edits) {
    for (Map.Entry<String, Optional<String>> edit : new TreeMap<>(edits).entrySet()) {
      if (!edit.getKey().startsWith(Names.OWN_PREFIX)) {
        info((edit.getValue().isPresent() ? "set " : "removed ") + what + " " + edit.getKey());
      }
    }
  }

  /** Logs what is new in this report. */
  void changes(Report report) {
    for (GateStatus gate : report.gates()) {
      if (last.gates().stream().noneMatch(old -> line(old).equals(line(gate)))) {
        info(line(gate));
      }
    }
    if (!report.headline().equals(last.headline())) {
      if (report.phase() == Report.Phase.HELD) {
        warn(report.headline());
      } else {
        info(report.headline());
      }
    }
    report.health().forEach(this::changeOfHealth);
    if (report.phase() == Report.Phase.RELEASED && !report.withheld().equals(last.withheld())) {
      report.withheld().ifPresent(found -> warn("the node is not tainted: " + found.why()));
    }
    differences(last.problems(), report.problems());
    differences(last.warnings(), report.warnings());
    if (last.isTroubled() && !report.isTroubled()) {
      info("the earlier warnings no longer apply");
    }
    last = report;
  }

  /** A gate that recovers within its {@code failFor} is not logged. */
  private void changeOfHealth(GateHealth gate) {
    Optional<GateHealth> was =
        last.health().stream()
            .filter(old -> old.name().equals(gate.name()) && old.isUnhealthy())
            .findFirst();
    if (gate.isUnhealthy() && was.isEmpty()) {
      warn("gate " + gate.name() + " is unhealthy: " + gate.cause());
    } else if (!gate.isUnhealthy() && was.isPresent()) {
      info("gate " + gate.name() + " is no longer unhealthy");
    }
  }

  private void differences(List<String> before, List<String> now) {
    now.stream().filter(line -> !before.contains(line)).forEach(this::warn);
  }

  private static String line(GateStatus gate) {
    String detail =
        gate.passedAfter()
            .map(time -> " after " + StatusView.rounded(time))
            .orElse(": " + gate.cause());
    return "gate " + gate.name() + " " + gate.state().title() + detail;
  }
}
