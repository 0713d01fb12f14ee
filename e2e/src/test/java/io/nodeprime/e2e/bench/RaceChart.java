package io.nodeprime.e2e.bench;

import io.nodeprime.e2e.bench.Race.Result;
import java.util.List;

/** Draws the races of one size as SVG: who misplaced pods, and how long ready nodes waited. */
final class RaceChart {
  private static final int WIDTH = 860;
  private static final int LEFT = 300;
  private static final int LONGEST_BAR = 270;
  private static final int LINE = 26;
  private static final String TRACK = "#eaeef2";
  private static final String GREY = "#b6bec7";
  private static final String DARK_RED = "#a4262c";
  private static final String ORANGE = "#f0a35e";
  private static final String DARK_BLUE = "#1f5fa8";
  private static final String LIGHT_BLUE = "#9cc3ec";

  /** The waits' axis is logarithmic, from 1 ms to 100 s. */
  private static final int DECADES = 5;

  private final StringBuilder body = new StringBuilder();
  private int y;

  private RaceChart() {}

  static String of(List<Result> results) {
    RaceChart chart = new RaceChart();
    chart.misplaced(results);
    chart.waits(results.stream().filter(result -> result.way().releases()).toList());
    return """
        <svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' font-family='sans-serif' font-size='12' fill='#1f2328'>
        <rect width='100%%' height='100%%' fill='white'/>
        %s</svg>
        """
        .formatted(WIDTH, chart.y + LINE, chart.body);
  }

  private void misplaced(List<Result> results) {
    Result any = results.get(0);
    heading("Misplaced pods, of %,d, as %,d nodes join".formatted(any.pods(), any.nodes()));
    legend(List.of(DARK_RED, ORANGE), List.of("wrong pool", "too early"));
    for (Result result : results) {
      row(result, "%,d wrong pool, %,d too early".formatted(result.wrongPool(), result.tooEarly()));
      bar((result.wrongPool() + result.tooEarly()) / (double) result.pods(), ORANGE);
      bar(result.wrongPool() / (double) result.pods(), DARK_RED);
    }
  }

  private void waits(List<Result> results) {
    y += LINE / 2;
    heading("A node's wait from ready to released");
    legend(List.of(DARK_BLUE, LIGHT_BLUE, GREY), List.of("p50", "p99", "longest"));
    for (Result result : results) {
      Samples waits = result.waits();
      row(
          result,
          "p50 %s, p99 %s, longest %s"
              .formatted(
                  time(waits.median()), time(waits.percentile(99)), time(waits.percentile(100))));
      bar(Math.log10(waits.percentile(100)) / DECADES, GREY);
      bar(Math.log10(waits.percentile(99)) / DECADES, LIGHT_BLUE);
      bar(Math.log10(waits.median()) / DECADES, DARK_BLUE);
    }
    y += LINE - 6;
    List<String> ticks = List.of("1 ms", "10 ms", "0.1 s", "1 s", "10 s", "100 s");
    for (int i = 0; i <= DECADES; i++) {
      text(LEFT + i * LONGEST_BAR / DECADES, " text-anchor='middle'", ticks.get(i));
    }
  }

  private void heading(String title) {
    y += LINE + 2;
    text(16, " font-size='16' font-weight='bold'", title);
  }

  private void legend(List<String> colours, List<String> meanings) {
    y += LINE - 4;
    for (int i = 0; i < colours.size(); i++) {
      int x = LEFT + i * LONGEST_BAR / colours.size();
      box(x, 18, colours.get(i));
      text(x + 24, "", meanings.get(i));
    }
  }

  private static String time(double millis) {
    return millis < 1000 ? "%.0f ms".formatted(millis) : "%.1f s".formatted(millis / 1000);
  }

  private void row(Result result, String figures) {
    y += LINE;
    text(16, "", result.title());
    text(LEFT + LONGEST_BAR + 10, "", figures);
    bar(1, TRACK);
  }

  private void bar(double share, String colour) {
    box(LEFT, Math.round(LONGEST_BAR * Math.max(0, Math.min(1, share))), colour);
  }

  private void box(int x, long width, String colour) {
    body.append(
        "<rect x='%d' y='%d' width='%d' height='18' fill='%s'/>\n"
            .formatted(x, y - 14, width, colour));
  }

  private void text(int x, String style, String words) {
    body.append("<text x='%d' y='%d'%s>%s</text>\n".formatted(x, y, style, words));
  }
}
