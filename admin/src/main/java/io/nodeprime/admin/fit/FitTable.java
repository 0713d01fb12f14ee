package io.nodeprime.admin.fit;

import io.nodeprime.admin.scheduling.Placement;
import io.nodeprime.admin.scheduling.Truth;
import io.nodeprime.admin.scheduling.Verdict;
import io.nodeprime.problem.Table;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The verdict of each workload on each class, for people. */
final class FitTable {
  private static final List<String> HEADER = List.of("WORKLOAD", "CLASS", "VERDICT", "WHY");

  private static final int LINES = 150;
  private static final int NEAREST_CLASSES = 3;

  private final FitReport report;
  private final List<Row> rows;

  /** Takes one row of each group. */
  FitTable(FitReport report, List<Row> rows) {
    this.report = report;
    this.rows = rows;
  }

  void print(PrintWriter out, ListLength listLength) {
    Supplier<Stream<List<String>>> whole =
        () -> rows.stream().flatMap(row -> cells(row, report.placements(row.workload())).stream());
    if (listLength == ListLength.SHORT && whole.get().skip(LINES).findAny().isPresent()) {
      printShort(out);
    } else if (!rows.isEmpty()) {
      printAligned(out, whole);
    }
  }

  /** Only workloads that are not sure to fit, each on the classes where it comes nearest. */
  private void printShort(PrintWriter out) {
    List<Row> unsure =
        rows.stream()
            .filter(row -> row.fits() != Truth.YES)
            .sorted(Comparator.comparing(Row::fits))
            .toList();
    List<List<String>> cells = new ArrayList<>();
    for (int i = 0; i < unsure.size() && cells.size() < LINES; i++) {
      List<Placement> nearest =
          report.placements(unsure.get(i).workload()).stream()
              .sorted(
                  Comparator.comparing(Placement::fits)
                      .reversed()
                      .thenComparingInt(one -> one.causes().size()))
              .limit(NEAREST_CLASSES)
              .toList();
      cells.addAll(cells(unsure.get(i), nearest));
    }
    if (!cells.isEmpty()) {
      printAligned(out, () -> cells.stream().limit(LINES));
    }
    out.append(
        cells.isEmpty()
            ? "Every workload fits a class; --all shows which.\n\n"
            : "The table is cut to the first workloads that may not fit, on their nearest classes; --all shows every verdict.\n\n");
  }

  private static List<List<String>> cells(Row row, List<Placement> placements) {
    List<List<String>> cells = new ArrayList<>();
    for (Placement placement : placements) {
      boolean blocked = placement.verdict() == Verdict.BLOCKED;
      List<String> why = FindingsText.lines(blocked ? placement.causes() : placement.reasons());
      String verdict =
          placement.verdict() == Verdict.EVICTED
              ? "evicted " + Placement.when(placement.evictedAfter().orElseThrow())
              : placement.verdict().toString();
      String first = why.isEmpty() ? "" : why.get(0);
      cells.add(List.of(row.group().toString(), placement.className(), verdict, first));
      why.stream().skip(1).forEach(line -> cells.add(List.of("", "", "", line)));
    }
    return cells;
  }

  /** Goes through the cells twice, as there may be too many to keep. */
  private static void printAligned(PrintWriter out, Supplier<Stream<List<String>>> cells) {
    Table table = new Table(0, 0, 0);
    table.fit(HEADER);
    cells.get().forEach(table::fit);
    Stream.concat(Stream.of(HEADER), cells.get())
        .forEach(row -> out.append(table.line(row) + "\n"));

    out.append('\n');
  }
}
