package io.nodeprime.admin.publish;

import io.nodeprime.admin.cluster.Budget;
import io.nodeprime.admin.cluster.LivePod;
import io.nodeprime.admin.cluster.PodHarm;
import io.nodeprime.admin.scheduling.Placement;
import io.nodeprime.admin.scheduling.Truth;
import io.nodeprime.document.Value;
import io.nodeprime.problem.Wording;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** The part of a preview that names the pods which a change harms. Any harm needs a yes. */
final class PodPreview {
  private PodPreview() {}

  /**
   * @param counts as for {@link Drain#before}
   */
  static void add(
      List<PodHarm> harms,
      Supplier<List<Budget>> allBudgets,
      Predicate<LivePod> counts,
      Preview preview) {
    List<PodHarm> evicted = harms.stream().filter(harm -> harm.evicted() != Truth.NO).toList();
    List<Budget> budgets = evicted.isEmpty() ? List.of() : allBudgets.get();
    Map<Budget, Integer> covered = new LinkedHashMap<>();
    Map<Budget, String> obstacles = new HashMap<>();
    List<String> evictions = new ArrayList<>();
    List<String> failures = new ArrayList<>();
    List<String> strandings = new ArrayList<>();
    List<Value> json = new ArrayList<>();
    for (PodHarm harm : harms) {
      LivePod pod = harm.pod();
      Optional<Duration> after = harm.evictedAfter();
      if (harm.evicted() != Truth.NO) {
        List<Budget> over = counts.test(pod) ? Budget.over(pod, budgets) : List.of();
        for (Budget budget : over) {
          covered.merge(budget, 1, Integer::sum);
          if (over.size() > 1) {
            obstacles.put(
                budget,
                "; but no pod can be evicted while two budgets cover it, as they do " + pod);
          } else if (pod.bare() || pod.spec().daemon() || harm.stranded() == Truth.YES) {
            obstacles.putIfAbsent(
                budget, "; as some get no replacement, you may have to loosen or delete it first");
          }
          // The drain does not wait for its tolerationSeconds, nor to learn whether it must go.
          after = Optional.of(Duration.ZERO);
        }
        String when = after.map(Placement::when).orElse("perhaps");
        evictions.add("%s from %s, %s%s".formatted(pod, pod.node(), when, fate(harm)));
      } else if (harm.failsAtRestart() != Truth.NO) {
        failures.add(pod + " on " + pod.node() + doubt(harm.failsAtRestart()) + fate(harm));
      } else {
        strandings.add(
            pod + (pod.node().isEmpty() ? ", which is pending" : "") + doubt(harm.stranded()));
      }
      json.add(
          Value.object("namespace", pod.namespace())
              .and("name", pod.name())
              .and("node", pod.node().isEmpty() ? null : pod.node())
              .and("evicted", word(after.isPresent() ? Truth.YES : harm.evicted()))
              .and("afterSeconds", after.map(Duration::toSeconds).orElse(null))
              .and("failsAtKubeletStart", word(harm.failsAtRestart()))
              .and("stranded", word(harm.stranded()))
              .and("bare", pod.bare()));
    }
    preview.field("pods", json);
    if (evictions.isEmpty()) {
      preview.line("  it evicts 0 pods");
    }
    section("evicts %s", "", evictions, preview);
    section(
        "fails %s at the kubelet's next start",
        ", for want of a label that they select", failures, preview);
    section("strands %s", ", with no node that would take a replacement", strandings, preview);
    if (harms.stream().anyMatch(PodPreview::isInDoubt)) {
      preview.line("  \"perhaps\" rests on a value that each machine takes from its own files");
    }
    covered.forEach(
        (budget, pods) ->
            preview.line(
                "  %s covers %s of them and allows %s now; each is evicted only when it has room%s"
                    .formatted(
                        budget, pods, budget.allowed(), obstacles.getOrDefault(budget, ""))));
  }

  private static void section(String what, String why, List<String> pods, Preview preview) {
    if (!pods.isEmpty()) {
      String clause = what.formatted(Wording.count(pods.size(), "pod"));
      preview.danger(clause);
      preview.line("  it " + clause + why + ":");
      pods.forEach(pod -> preview.line("    " + pod));
    }
  }

  /** What becomes of a pod once it has gone. */
  private static String fate(PodHarm harm) {
    String lost = harm.pod().bare() ? "; lost for good, as no controller makes it again" : "";
    boolean stranded = harm.stranded() != Truth.NO && !harm.pod().spec().daemon();
    return lost + (stranded ? "; stranded, as no node would take it" : "");
  }

  private static boolean isInDoubt(PodHarm harm) {
    return List.of(harm.evicted(), harm.failsAtRestart(), harm.stranded()).contains(Truth.MAYBE);
  }

  private static String doubt(Truth truth) {
    return truth == Truth.MAYBE ? ", perhaps" : "";
  }

  private static String word(Truth truth) {
    return truth.name().toLowerCase(Locale.ROOT);
  }
}
