package io.nodeprime.admin.scheduling;

import static org.assertj.core.api.Assertions.assertThat;

import io.nodeprime.document.Json;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;

class LabelSelectorTest {
  private static final LabelSelector OF_A_BUDGET =
      LabelSelector.read(
          Json.read(
              """
      {"matchLabels": {"app": "web"},
       "matchExpressions": [
         {"key": "tier", "operator": "In", "values": ["a", "b"]},
         {"key": "track", "operator": "NotIn", "values": ["canary"]},
         {"key": "team", "operator": "Exists"},
         {"key": "debug", "operator": "DoesNotExist"}]}
      """));

  @Test
  void anObjectsSelectorMeansWhatItsTextDoes() {
    assertThat(OF_A_BUDGET)
        .isEqualTo(LabelSelector.parse("app=web,tier in (a,b),track!=canary,team,!debug"));
  }

  @Test
  void everyRequirementMustHold() {
    Map<String, String> matching = Map.of("app", "web", "tier", "b", "team", "");
    assertThat(OF_A_BUDGET.matches(matching)).isTrue();
    assertThat(OF_A_BUDGET.matches(Map.of("app", "web", "tier", "b"))).isFalse();
    Map.of("app", "db", "tier", "c", "track", "canary", "debug", "")
        .forEach(
            (key, value) -> {
              Map<String, String> labels = new HashMap<>(matching);
              labels.put(key, value);
              assertThat(OF_A_BUDGET.matches(labels)).as(key).isFalse();
            });
  }

  @Test
  void anEmptySelectorMatchesEverything() {
    assertThat(LabelSelector.read(Json.read("{}")).matches(Map.of())).isTrue();
  }
}
