package io.nodeprime.e2e.kubelet;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.nodeprime.agent.render.systemd.Words;
import io.nodeprime.e2e.harness.Scratch;
import io.nodeprime.host.EnvironmentFile;
import io.nodeprime.source.spec.KubeletReleases;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.regex.MatchResult;
import org.junit.jupiter.api.Test;

/** Our reading of a host's arguments against the real kubelet's. */
class HostFlagsTest {
  private static final List<String> WATCHED =
      List.of("hostname-override", "max-pods", "fail-swap-on", "cert-dir", "vmodule");

  private final Random random = new Random(Long.getLong("nodeprime.seed", 5));

  @Test
  void weKnowWhichOfTheKubeletsFlagsTakeAValue() {
    List<MatchResult> flags = RealKubelet.flags();

    assertThat(flags).hasSizeGreaterThan(100);
    for (MatchResult flag : flags) {
      // The help shows a value for these two switches.
      boolean takesValue =
          flag.group(2) != null && !flag.group(1).matches("version|seccomp-default");
      assertThat(KubeletReleases.takesValue(flag.group(1))).as(flag.group(1)).isEqualTo(takesValue);
    }
  }

  @Test
  void afterTheMergeTheKubeletHasAllThatTheHostGaveItAndOurs() {
    for (int i = 0; i < Integer.getInteger("nodeprime.cases", 40); i++) {
      List<String> taints = new ArrayList<>(List.of("nodeprime.io/uninitialized=:NoSchedule"));
      List<String> kubeadms = arguments(taints);
      List<String> extra = arguments(taints);
      try (Scratch root = new Scratch()) {
        root.write("proc/sys/kernel/hostname", "host");
        root.write("var/lib/kubelet/kubeadm-flags.env", assign("KUBELET_KUBEADM_ARGS", kubeadms));
        root.write("etc/default/kubelet", assign("KUBELET_EXTRA_ARGS", extra));

        Rendering ours = Rendering.of(root, Map.of());

        RealKubelet alone = RealKubelet.given(concat(kubeadms, extra));
        RealKubelet merged = RealKubelet.given(concat(kubeadms, ours.arguments()));
        assertThat(merged.accepted()).as(merged.log()).isTrue();
        assertThat(merged.entries("register-with-taints"))
            .containsExactlyInAnyOrderElementsOf(taints);
        assertThat(merged.entries("node-labels"))
            .containsExactlyInAnyOrderElementsOf(
                concat(alone.entries("node-labels"), List.of("nodeprime.io/class=pool")));
        for (String name : WATCHED) {
          assertThat(merged.flag(name)).isPresent().isEqualTo(alone.flag(name));
        }
        String override = alone.flag("hostname-override").orElseThrow();
        assertThat(ours.plan().get("nodeName").asText())
            .isEqualTo(override.isEmpty() ? "host" : override.strip().toLowerCase(Locale.ROOT));
      }
    }
  }

  /** Random flags in every spelling. Each taint among them is added to the list. */
  private List<String> arguments(List<String> taints) {
    List<String> words = new ArrayList<>();
    for (int n = random.nextInt(7); n > 0; n--) {
      switch (random.nextInt(7)) {
        case 0, 1 -> {
          String key = "t" + taints.size();
          String value = pick("", "=", "=x");
          taints.add(key + (value.isEmpty() ? "=" : value) + ":NoExecute");
          words.addAll(spell("register-with-taints", key + value + ":NoExecute"));
        }
        case 2, 3 -> words.addAll(spell("node-labels", pick("a=1", " a = 2,,b", "b=3,c=,", "")));
        case 4 -> words.addAll(spell("hostname-override", pick("One", " two ", "")));
        case 5 -> words.addAll(spell("cert-dir", pick("/a b", "-x", "it's $HOME", "\"\\", "a=b")));
        default ->
            Collections.addAll(
                words,
                pick("--fail-swap-on", "--fail-swap-on=false", "-v 3", "-v3", "--max-pods 7")
                    .split(" ", -1));
      }
    }
    return words;
  }

  private List<String> spell(String name, String value) {
    String flag = "--" + pick(name, name, name.replace('-', '_'));
    return random.nextBoolean() ? List.of(flag, value) : List.of(flag + "=" + value);
  }

  private String pick(String... choices) {
    return choices[random.nextInt(choices.length)];
  }

  private static String assign(String name, List<String> words) {
    return name
        + "="
        + EnvironmentFile.quote(words.stream().map(Words::quote).collect(joining(" ")));
  }

  private static List<String> concat(List<String> first, List<String> second) {
    List<String> all = new ArrayList<>(first);
    all.addAll(second);
    return all;
  }
}
