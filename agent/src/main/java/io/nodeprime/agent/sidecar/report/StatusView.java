package io.nodeprime.agent.sidecar.report;

import io.nodeprime.agent.sidecar.view.Report;
import io.nodeprime.agent.sidecar.view.Report.GateHealth;
import io.nodeprime.document.Json;
import io.nodeprime.document.Value;
import io.nodeprime.model.Durations;
import io.nodeprime.model.node.GateStatus;
import io.nodeprime.problem.Table;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** What {@code nodeprime status} prints, for a status seen at this uptime. */
public record StatusView(StatusFile status, Duration uptime, boolean agentRunning) {
  public String json() {
    Report report = status.report();
    return Json.pretty(
        Value.object("nodeName", status.nodeName().isEmpty() ? null : status.nodeName())
            .and("class", status.className())
            .and("phase", report.phase().title())
            .and("released", report.phase() == Report.Phase.RELEASED)
            .and("reason", report.reason())
            .and("message", report.message())
            .and("agentRunning", agentRunning)
            .and("waitedSeconds", waited().map(Metrics::seconds).orElse(null))
            .and("gates", status.gates().stream().map(StatusView::json).toList())
            .and("healthy", !report.isUnhealthy())
            .and("health", report.health().stream().map(StatusFile::json).toList())
            .and("withheld", report.withheld().map(StatusFile::json).orElse(null))
            .and("problems", report.problems())
            .and("warnings", report.warnings()));
  }

  public String text() {
    Report report = status.report();
    StringBuilder out = new StringBuilder();
    out.append("Node:   ")
        .append(status.nodeName().isEmpty() ? "not known yet" : status.nodeName());
    out.append("\nClass:  ").append(status.className());
    out.append("\nState:  ").append(report.phase().title());
    waited().ifPresent(time -> out.append(" after ").append(rounded(time)));
    out.append(": ")
        .append(report.headline())
        .append(report.isUnhealthy() ? "; now unhealthy" : "");
    out.append("\nAgent:  ")
        .append(agentRunning ? "running" : "not running, so this is its last report");
    if (!status.gates().isEmpty()) {
      out.append("\n\n").append(gateTable());
    }

    out.append(report.health().isEmpty() ? "" : "\n\nAfter release:");
    for (GateHealth gate : report.health()) {
      out.append("\n  " + gate.name() + " is " + gate.state().title())
          .append(gate.cause().isEmpty() ? "" : ": " + gate.cause());
    }
    if (report.phase() == Report.Phase.RELEASED) {
      report
          .withheld()
          .ifPresent(found -> out.append("\n  The node is not tainted: " + found.why()));
    }
    out.append(report.problems().isEmpty() && report.warnings().isEmpty() ? "" : "\n");
    report.problems().forEach(problem -> out.append("\nProblem: ").append(problem));
    report.warnings().forEach(warning -> out.append("\nWarning: ").append(warning));
    return out.toString();
  }

  private String gateTable() {
    List<List<String>> rows = new ArrayList<>();
    rows.add(List.of("GATE", "STATE", "TIME", "TIMEOUT", "CAUSE"));
    for (GateStatus gate : status.gates()) {
      String time = gate.passedAfter().or(this::waited).map(StatusView::rounded).orElse("");
      String timeout = Durations.format(gate.timeout());
      rows.add(List.of(gate.name(), gate.state().title(), time, timeout, gate.cause()));
    }
    // Wide enough for any state and for usual times, so that the columns stay put under watch(1).
    Table table = new Table(0, 7, 8, 7);
    rows.forEach(table::fit);
    return rows.stream().map(table::line).collect(Collectors.joining("\n"));
  }

  /** From first sight of the Node to its release, or to now. */
  private Optional<Duration> waited() {
    Report.Phase phase = status.report().phase();
    if (phase == Report.Phase.STARTING) {
      return Optional.empty();
    }
    return status
        .timeline()
        .map(
            timeline -> {
              Duration soFar = uptime.minus(timeline.firstSeen());
              return phase == Report.Phase.RELEASED
                  ? timeline.releasedAfter().orElse(soFar)
                  : soFar;
            });
  }

  private static Object json(GateStatus gate) {
    return Value.object("name", gate.name())
        .and("state", gate.state().title())
        .and("cause", gate.cause())
        .and("passedAfterSeconds", gate.passedAfter().map(Metrics::seconds).orElse(null))
        .and("timeoutSeconds", Metrics.seconds(gate.timeout()));
  }

  static String rounded(Duration time) {
    long step = time.toMinutes() > 0 ? 1000 : 100;
    return Durations.format(Duration.ofMillis(Math.max(0, time.toMillis()) / step * step));
  }
}
