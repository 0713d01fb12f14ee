package io.nodeprime.admin.fit;

import io.nodeprime.admin.fit.Evaluator.Row;
import io.nodeprime.admin.fit.FitReport.Found;
import io.nodeprime.admin.scheduling.Placement;
import io.nodeprime.admin.scheduling.Placement.Reason;
import io.nodeprime.admin.scheduling.Placement.Verdict;
import io.nodeprime.admin.scheduling.PodSpec;
import io.nodeprime.admin.scheduling.Workload;
import io.nodeprime.admin.scheduling.Workload.ObjectName;
import io.nodeprime.document.Json;
import io.nodeprime.document.Value;
import io.nodeprime.document.Value.Mapping;
import io.nodeprime.problem.Problem;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** A {@link FitReport} for programs. */
public final class FitFields {
  private final FitReport report;

  /** The pods of one owner come in a row, so one spec's verdicts are enough to keep. */
  private final IdentityHashMap<PodSpec, Value> lastVerdicts = new IdentityHashMap<>();

  private FitFields(FitReport report) {
    this.report = report;
  }

  /** Lists every workload by itself, each pod too, and writes them as it goes. */
  public static void print(FitReport report, PrintWriter out) {
    Map<String, Object> fields = new LinkedHashMap<>();
    fields.put("workloads", report.rows().stream().map(new FitFields(report)::row));
    for (Finding.Kind kind : Finding.Kind.values()) {
      if (kind == Finding.Kind.KEPT_OFF || report.kinds().contains(kind)) {
        fields.put(kind.jsonName, report.findings(kind).map(FitFields::finding));
      }
    }
    fields.put("unknownGates", report.unknownGates().stream().map(FitFields::gate));
    fields.put("unchecked", report.leftOut().unchecked().stream().map(FitFields::unchecked));
    fields.put("ignored", report.leftOut().ignored().stream().map(FitFields::name));
    fields.put("needNoNode", report.leftOut().idle());
    fields.put("notes", report.notes());
    Json.printPretty(fields, out);
    out.append('\n');
  }

  private Value row(Row row) {
    return identity(row.workload())
        .and("fits", row.fits().name().toLowerCase(Locale.ROOT))
        .and("classes", verdicts(row.workload()));
  }

  private Value verdicts(Workload workload) {
    if (!lastVerdicts.containsKey(workload.spec())) {
      lastVerdicts.clear();
    }
    return lastVerdicts.computeIfAbsent(
        workload.spec(),
        unused ->
            Value.of(report.placements(workload).stream().map(FitFields::placement).toList()));
  }

  private static Value placement(Placement placement) {
    Mapping fields =
        Value.object("class", placement.className()).and("verdict", placement.verdict());
    boolean lands = placement.verdict() != Verdict.BLOCKED;
    return withDelay(fields, lands ? placement.evictedAfter() : Optional.empty())
        .and("reasons", reasons(placement.reasons()));
  }

  private static Value finding(Found found) {
    Finding finding = found.finding();
    Workload workload = found.row().workload();
    Mapping fields =
        identity(workload).and("class", finding.className()).and("certain", finding.certain());
    return withDelay(fields, finding.after())
        .and("message", finding.message(workload.toString()))
        .and("reasons", reasons(finding.reasons()));
  }

  private static Value gate(UnknownGate gate) {
    return Value.object("class", gate.className())
        .and("namespace", gate.namespace())
        .and("name", gate.name())
        .and("message", gate.message())
        .and("fix", gate.fix());
  }

  private static Value unchecked(Problem warning) {
    return Value.object("source", warning.location()).and("message", warning.message());
  }

  private static Mapping identity(Workload workload) {
    Mapping fields = name(workload.id()).and("source", workload.location());
    return workload.owner().map(owner -> fields.and("owner", name(owner))).orElse(fields);
  }

  private static Mapping name(ObjectName object) {
    return Value.object("kind", object.kind())
        .and("namespace", object.namespace())
        .and("name", object.name());
  }

  private static Mapping withDelay(Mapping fields, Optional<Duration> delay) {
    return delay.map(time -> fields.and("afterSeconds", time.toSeconds())).orElse(fields);
  }

  private static List<Mapping> reasons(List<Reason> reasons) {
    return reasons.stream()
        .map(
            each ->
                Value.object("verdict", each.verdict())
                    .and("message", each.message())
                    .and("fix", each.fix()))
        .toList();
  }
}
