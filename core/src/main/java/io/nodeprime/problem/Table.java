package io.nodeprime.problem;

import java.util.List;

/**
 * Lines up text in columns, two spaces apart. It keeps only the widths, so a long table can be
 * measured and then printed without being held in memory.
 */
public final class Table {
  private static final int GAP = 2;

  private final int[] widths;

  /** Takes the least width of each column but the last, which is never padded. */
  public Table(int... leastWidths) {
    widths = leastWidths.clone();
  }

  /** Widens the columns so that this row fits. */
  public void fit(List<String> row) {
    for (int i = 0; i < widths.length; i++) {
      widths[i] = Math.max(widths[i], row.get(i).length());
    }
  }

  /** One row, without a line break. A cell that is too wide pushes the later ones to the right. */
  public String line(List<String> row) {
    StringBuilder line = new StringBuilder();
    for (int i = 0; i < widths.length; i++) {
      String cell = row.get(i);
      line.append(cell).append(" ".repeat(GAP + Math.max(widths[i] - cell.length(), 0)));
    }
    return line.append(row.get(widths.length)).toString().stripTrailing();
  }
}
