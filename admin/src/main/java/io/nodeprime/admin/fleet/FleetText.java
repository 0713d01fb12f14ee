package io.nodeprime.admin.fleet;

import io.nodeprime.admin.fleet.FleetReport.ClassGroup;
import io.nodeprime.problem.Wording;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * A report on one screen. While it is too long, classes lose detail, the healthiest first. Then
 * they shrink to a line each, and at last they are only counted.
 */
public final class FleetText {
  static final int ROWS = 48;
  static final int COLUMNS = 120;

  private static final List<Integer> DETAILS = List.of(32, 8, 4, 2, 1);

  /** The number of worst classes that always show their causes. */
  private static final int NEVER_FOLDED = 2;

  /** For the lines that say what is left out. */
  private static final int FOOTER_ROWS = 3;

  private static final int MOST_WAIVERS = 6;

  private final FleetReport report;

  /** The count of nodes, and the open waivers. */
  private final List<String> head = new ArrayList<>();

  private final List<ClassText> classes;
  private final List<List<String>> blocks = new ArrayList<>();
  private boolean isCut;

  public static List<String> of(FleetReport report) {
    return new FleetText(report).lines();
  }

  private FleetText(FleetReport report) {
    this.report = report;
    head.add(report.nodes().isEmpty() ? "no nodes" : count(report.nodes()));
    List<OpenWaiver> waivers = report.waivers();
    waivers.stream()
        .limit(MOST_WAIVERS)
        .forEach(each -> head.add(Wording.printable("waiver for " + each, 2 * COLUMNS)));
    if (waivers.size() > MOST_WAIVERS) {
      head.add("and " + Wording.count(waivers.size() - MOST_WAIVERS, "more waiver"));
      isCut = true;
    }
    classes = report.groups().stream().map(group -> new ClassText(group, report)).toList();
    classes.forEach(each -> blocks.add(each.lines(DETAILS.get(0))));
  }

  private List<String> lines() {
    for (int detail : DETAILS) {
      for (int i = blocks.size() - 1; i >= 0 && isTooLong(); i--) {
        blocks.set(i, classes.get(i).lines(detail));
        isCut = true;
      }
    }
    for (int i = blocks.size() - 1; i >= NEVER_FOLDED && isTooLong(); i--) {
      blocks.set(i, List.of(classes.get(i).folded()));
    }
    while (blocks.size() > 1 && isTooLong()) {
      blocks.remove(blocks.size() - 1);
    }

    List<String> lines = new ArrayList<>(head);
    blocks.forEach(lines::addAll);
    List<ClassGroup> rest = report.groups().subList(blocks.size(), classes.size());
    if (!rest.isEmpty()) {
      lines.add(
          "and %d more, with %s"
              .formatted(
                  rest.size(),
                  count(rest.stream().flatMap(each -> each.nodes().stream()).toList())));
    }
    if (isCut) {
      lines.add("This is cut to fit a screen. --class NAME shows more, and -o json shows all.");
    }
    return lines;
  }

  /** A long line is left for the terminal to wrap, so that a command in it can be copied. */
  private boolean isTooLong() {
    int room = ROWS - FOOTER_ROWS;
    return Stream.concat(head.stream(), blocks.stream().flatMap(List::stream))
            .limit(room + 1L)
            .mapToInt(line -> 1 + Math.max(line.length() - 1, 0) / COLUMNS)
            .sum()
        > room;
  }

  private static String count(List<FleetNode> nodes) {
    return Wording.count(nodes.size(), "node") + ": " + FleetReport.statesInWords(nodes);
  }
}
