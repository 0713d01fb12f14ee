package io.nodeprime.admin.fit;

import io.nodeprime.admin.fit.FitReport.Found;
import io.nodeprime.admin.scheduling.Reason;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The findings of one kind, for people. Workloads with the same finding share its reasons. */
final class FindingsText {
  private static final int FINDINGS = 15;
  private static final int GROUPS = 8;
  private static final int REASON_LINES = 6;

  /** The workloads that have one finding. */
  private static final class Affected {
    final Finding finding;
    final Map<Group, Integer> shown = new LinkedHashMap<>();
    int total;

    Affected(Finding finding) {
      this.finding = finding;
    }
  }

  private final ListLength listLength;
  private final Map<Finding, Affected> all = new LinkedHashMap<>();

  FindingsText(Stream<Found> findings, ListLength listLength) {
    this.listLength = listLength;
    findings.forEachOrdered(this::add);
  }

  /** Each reason, and its fix below it. */
  static List<String> lines(List<Reason> reasons) {
    List<String> lines = new ArrayList<>();
    for (Reason reason : reasons) {
      lines.add(reason.message());
      if (!reason.fix().isEmpty()) {
        lines.add("  fix: " + reason.fix());
      }
    }
    return lines;
  }

  /** What is certain comes first, and then what affects the most workloads. */
  void print(PrintWriter out) {
    List<Affected> sorted = new ArrayList<>(all.values());
    sorted.sort(
        Comparator.<Affected, Boolean>comparing(one -> !one.finding.certain())
            .thenComparingInt(one -> -one.total));
    int limit = listLength.limit(FINDINGS);
    sorted.stream().limit(limit).forEach(one -> print(out, one));
    if (sorted.size() > limit) {
      long rest = sorted.stream().skip(limit).mapToLong(one -> one.total).sum();
      ListLength.more(out, rest, "of this kind, on other classes or for other reasons");
      out.append('\n');
    }
  }

  private void add(Found found) {
    Affected affected = all.computeIfAbsent(found.finding(), Affected::new);
    Group group = found.row().group();
    affected.total++;
    if (affected.shown.size() < listLength.limit(GROUPS) || affected.shown.containsKey(group)) {
      affected.shown.merge(group, 1, Integer::sum);
    }
  }

  private void print(PrintWriter out, Affected affected) {
    Finding finding = affected.finding;
    String title = (finding.certain() ? "" : "possibly ") + finding.kind().title + ": ";
    affected.shown.forEach(
        (group, count) -> out.append(title + finding.message(group.title(count)) + "\n"));
    int shown = affected.shown.values().stream().mapToInt(count -> count).sum();
    ListLength.more(out, affected.total - shown, "workloads");
    List<String> reasons = lines(finding.reasons()).stream().map(line -> "  " + line).toList();
    listLength.print(out, reasons, REASON_LINES, "lines");
    out.append('\n');
  }
}
