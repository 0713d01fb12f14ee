package io.nodeprime.e2e.bench;

import io.nodeprime.e2e.bench.Race.Result;
import io.nodeprime.e2e.bench.Race.Way;
import io.nodeprime.e2e.harness.AuditLog.Request;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Runs the race each way at each size, and draws it. */
final class RaceBench {
  private static final int WIDTH = 760;
  private static final int LEFT = 270;
  private static final int LONGEST_BAR = 340;
  private static final int LINE = 26;

  private RaceBench() {}

  static List<Row> run(List<Integer> sizes, Path chart) throws IOException {
    List<Result> results = new ArrayList<>();
    for (int nodes : sizes) {
      for (Way way : Way.values()) {
        Result result = Race.run(way, nodes);
        results.add(result);
        System.err.printf(
            "%s, %d nodes: %d of %d pods misplaced%n",
            way.title, nodes, result.misplaced(), result.pods());
        if (way == Way.NODEPRIME) {
          System.err.println(
              "  requests: " + count(result, r -> r.verb() + " " + r.resource() + " " + r.code()));
        }
      }
    }
    Files.createDirectories(chart.toAbsolutePath().getParent());
    Files.writeString(chart, chart(results));
    List<Result> ours = results.stream().filter(result -> result.way() == Way.NODEPRIME).toList();
    return List.of(misplaced(results, ours), requests(ours));
  }

  private static Row misplaced(List<Result> results, List<Result> ours) {
    List<String> parts = new ArrayList<>();
    for (Result own : ours) {
      Map<Way, Integer> all =
          results.stream()
              .filter(result -> result.nodes() == own.nodes())
              .collect(Collectors.toMap(Result::way, Result::misplaced));
      parts.add(
          "%,d nodes: %,d of %,d (controller model %,d, flags alone %,d)"
              .formatted(
                  own.nodes(),
                  own.misplaced(),
                  own.pods(),
                  all.get(Way.CONTROLLER),
                  all.get(Way.FLAGS)));
    }
    return new Row(
        "Misplaced pods",
        "0",
        String.join("; ", parts),
        ours.stream().allMatch(own -> own.misplaced() == 0));
  }

  private static Row requests(List<Result> ours) {
    List<String> parts = new ArrayList<>();
    List<Long> medians = new ArrayList<>();
    long wide = 0;
    for (Result own : ours) {
      List<Long> each = count(own, Request::node).values().stream().sorted().toList();
      medians.add(each.get(each.size() / 2));
      parts.add(
          "%,d nodes: median %d, mean %.1f"
              .formatted(
                  own.nodes(),
                  each.get(each.size() / 2),
                  own.requests().size() / (double) own.nodes()));
      wide += own.requests().stream().filter(RaceBench::isWide).count();
    }
    return new Row(
        "Requests for each node",
        "the same at each size; no list or watch wider than one node and its class",
        String.join("; ", parts) + "; " + wide + " wider",
        wide == 0 && medians.stream().distinct().count() == 1);
  }

  private static boolean isWide(Request request) {
    String own = request.resource().equals("configmaps") ? "gpu" : request.node();
    return List.of("list", "watch").contains(request.verb())
        && !request
            .uri()
            .matches(".*fieldSelector=(metadata.name|spec.nodeName)%3D" + own + "(&.*)?");
  }

  private static Map<String, Long> count(Result result, Function<Request, String> key) {
    return result.requests().stream()
        .collect(Collectors.groupingBy(key, TreeMap::new, Collectors.counting()));
  }

  private static String chart(List<Result> results) {
    StringBuilder body =
        new StringBuilder(
            "<text x='16' y='28' font-size='16' font-weight='bold'>Pods bound to a node that was not finished</text>\n");
    int y = 34;
    for (Result result : results) {
      if (result.way() == Way.CONTROLLER) {
        y += LINE + 6;
        body.append(
            "<text x='16' y='%d' font-weight='bold'>%,d nodes, %,d pods</text>\n"
                .formatted(y, result.nodes(), result.pods()));
      }
      y += LINE;
      int bar = Math.round((float) LONGEST_BAR * result.misplaced() / result.pods());
      body.append("<text x='16' y='%d'>%s</text>\n".formatted(y, result.way().title))
          .append(
              "<rect x='%d' y='%d' width='%d' height='18' fill='#eaeef2'/>\n"
                  .formatted(LEFT, y - 14, LONGEST_BAR))
          .append(
              "<rect x='%d' y='%d' width='%d' height='18' fill='#cf5b2e'/>\n"
                  .formatted(LEFT, y - 14, bar))
          .append(
              "<text x='%d' y='%d'>%,d (%.0f%%)</text>\n"
                  .formatted(
                      LEFT + LONGEST_BAR + 10,
                      y,
                      result.misplaced(),
                      100.0 * result.misplaced() / result.pods()));
    }
    return """
        <svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' font-family='sans-serif' font-size='12' fill='#1f2328'>
        <rect width='100%%' height='100%%' fill='white'/>
        %s</svg>
        """
        .formatted(WIDTH, y + LINE, body);
  }
}
