package io.nodeprime.admin.fit;

import java.io.PrintWriter;
import java.util.List;

/** Whether the text cuts long lists short, so that a whole cluster's can still be read. */
public enum ListLength {
  SHORT,
  ALL;

  /** How many to show of a list of which a short text shows this many. */
  int limit(int whenShort) {
    return this == ALL ? Integer.MAX_VALUE : whenShort;
  }

  /** Prints the first lines, and says how many more there are. */
  void print(PrintWriter out, List<String> lines, int whenShort, String what) {
    lines.stream().limit(limit(whenShort)).forEach(line -> out.append(line).append('\n'));
    more(out, lines.size() - limit(whenShort), what);
  }

  static void more(PrintWriter out, long count, String what) {
    if (count > 0) {
      out.append("  ... and " + count + " more " + what + "; --all shows them\n");
    }
  }
}
