package io.nodeprime.admin.publish;

import java.io.PrintWriter;

/**
 * What {@code publish} prints as it goes: on a terminal a bar that is redrawn, and elsewhere a line
 * for each change.
 */
public final class Progress {
  private static final String ERASE = "\r\033[K";
  private static final int BAR = 20;

  /** A line that wrapped could not be erased. */
  private static final int WIDTH = 79;

  private final PrintWriter out;
  private final boolean terminal;
  private String shown = "";

  public Progress(PrintWriter out, boolean terminal) {
    this.out = out;
    this.terminal = terminal;
  }

  /** A line that stays. */
  public void line(String text) {
    clear();
    out.println(text);
  }

  /** How many nodes have changed, and what is going on now. */
  void status(int done, int all, String doing) {
    String text = done + "/" + all + " nodes, " + doing;
    if (terminal) {
      int full = all == 0 ? BAR : BAR * done / all;
      String bar = "[" + "#".repeat(full) + ".".repeat(BAR - full) + "] " + text;
      out.print(ERASE + bar.substring(0, Math.min(bar.length(), WIDTH)));
      out.flush();
    } else if (!text.equals(shown)) {
      out.println(text);
    }
    shown = text;
  }

  /** Makes room for other output. */
  public void clear() {
    if (terminal && !shown.isEmpty()) {
      out.print(ERASE);
      out.flush();
      shown = "";
    }
  }
}
