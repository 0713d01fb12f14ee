package io.nodeprime.admin.fit;

import io.nodeprime.admin.fit.Finding.Kind;
import io.nodeprime.admin.scheduling.Inventory;
import io.nodeprime.admin.scheduling.Truth;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A {@link FitReport} for people: the findings, the table, the notes and a summary. */
public final class FitText {
  private static final int LINES = 30;
  private static final int CLASS_NAMES = 5;

  private FitText() {}

  public static void print(FitReport report, ListLength listLength, PrintWriter out) {
    for (Kind kind : report.kinds()) {
      new FindingsText(report.findings(kind), listLength).print(out);
    }
    Set<Group> seen = new HashSet<>();
    List<Row> groups = report.rows().stream().filter(row -> seen.add(row.group())).toList();
    List<String> homeless =
        groups.stream()
            .filter(row -> row.fits() == Truth.NO)
            .map(row -> row.workload().location() + ": " + row.group() + " fits no class")
            .toList();
    List<String> gates =
        report.unknownGates().stream()
            .map(gate -> "unknown gate: " + gate.message() + "; " + gate.fix())
            .toList();
    listLength.print(out, gates, LINES, "gates");
    listLength.print(out, homeless, LINES, "that fit no class");
    if (!gates.isEmpty() || !homeless.isEmpty()) {
      out.append('\n');
    }
    new FitTable(report, groups).print(out, listLength);
    listLength.print(out, keptOff(report, listLength), LINES, "DaemonSets");
    listLength.print(
        out, report.notes().stream().map(note -> "note: " + note).toList(), LINES, "notes");
    out.append(workloads(report) + leftOut(report.leftOut()) + findings(report) + "\n");
  }

  /** One line for each DaemonSet. */
  private static List<String> keptOff(FitReport report, ListLength listLength) {
    Map<Group, List<String>> classes = new LinkedHashMap<>();
    report
        .findings(Kind.KEPT_OFF)
        .forEach(
            found ->
                classes
                    .computeIfAbsent(found.row().group(), unused -> new ArrayList<>())
                    .add(found.finding().className()));
    List<String> lines = new ArrayList<>();
    classes.forEach(
        (daemonSet, names) ->
            lines.add(
                "note: %s cannot land on a waiting node of %s"
                    .formatted(
                        daemonSet,
                        names.size() > listLength.limit(CLASS_NAMES)
                            ? names.size() + " classes"
                            : "class " + String.join(", ", names))));
    return lines;
  }

  private static String workloads(FitReport report) {
    return "Workloads: %s fit, %s may fit, %s fit no class. "
        .formatted(count(report, Truth.YES), count(report, Truth.MAYBE), count(report, Truth.NO));
  }

  private static String leftOut(Inventory.LeftOut leftOut) {
    List<String> parts = new ArrayList<>();
    addUnlessZero(parts, "not checked", leftOut.unchecked().size());
    addUnlessZero(parts, "ignored", leftOut.ignored().size());
    addUnlessZero(parts, "needing no node", leftOut.idle());
    return parts.isEmpty() ? "" : "Left out: " + String.join(", ", parts) + ". ";
  }

  private static String findings(FitReport report) {
    List<String> parts = new ArrayList<>();
    for (Kind kind : report.kinds()) {
      long count = report.findings(kind).count();
      // Only some pool files can show this fault, so a count of 0 would promise too much.
      if (kind != Kind.NEVER_LAUNCHED || count > 0) {
        parts.add(kind.title + " " + count);
      }
    }
    addUnlessZero(parts, "unknown gate", report.unknownGates().size());
    return "Findings: " + String.join(", ", parts) + ".";
  }

  private static void addUnlessZero(List<String> parts, String title, int count) {
    if (count > 0) {
      parts.add(title + " " + count);
    }
  }

  private static long count(FitReport report, Truth fits) {
    return report.rows().stream().filter(row -> row.fits() == fits).count();
  }
}
