package io.nodeprime.e2e.kubelet;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.NodeBuilder;
import io.fabric8.kubernetes.api.model.Taint;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.nodeprime.e2e.harness.ControlPlane;
import io.nodeprime.e2e.harness.Scratch;
import io.nodeprime.e2e.harness.StandInKubelet;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeSet;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/**
 * Our verdict on random labels and taints against the real kubelet's and the real API server's. The
 * kubelet accepts an entry if it ends up with exactly that entry: it also starts on some that it
 * trims, splits or ignores, which the API server would refuse as they were typed.
 */
class VerdictTest {
  private static final int CASES = Integer.getInteger("nodeprime.cases", 150);
  private static final String NODE = "verdicts";

  private static final List<String> PREFIXES =
      List.of(
          "",
          "example.com/",
          "a-1.b/",
          "kubernetes.io/",
          "k8s.io/",
          "x.k8s.io/",
          "notk8s.io/",
          "kubernetes.io.example/",
          "node.kubernetes.io/",
          "x.node.kubernetes.io/",
          "xnode.kubernetes.io/",
          "kubelet.kubernetes.io/",
          "node-role.kubernetes.io/",
          "node-restriction.kubernetes.io/",
          "topology.kubernetes.io/",
          "beta.kubernetes.io/",
          "failure-domain.beta.kubernetes.io/",
          "p".repeat(253) + "/");
  private static final List<String> NAMES =
      List.of("zone", "region", "os", "arch", "hostname", "instance-type", "A_b.9", "n".repeat(63));
  private static final List<String> VALUES = List.of("", "v", "True", "1.10", "v".repeat(63));
  private static final List<String> EFFECTS =
      List.of("NoSchedule", "PreferNoSchedule", "NoExecute");
  private static final String SLIPS = "aZ0-_./=:, é";

  private enum Verdict {
    ACCEPTED,
    RESERVED,
    INVALID
  }

  private final Random random = new Random(Long.getLong("nodeprime.seed", 2));
  private final Scratch root = new Scratch();
  private final StandInKubelet node = new StandInKubelet(ControlPlane.shared(), NODE);
  private final Map<Verdict, Integer> seen = new EnumMap<>(Verdict.class);
  private int alteredByKubelet;

  @AfterEach
  void close() {
    System.out.println(seen + "; the kubelet started on " + alteredByKubelet + " of the invalid");
    node.close();
    root.close();
  }

  @Test
  void ourVerdictOnALabelIsTheKubeletsAndTheApiServers() {
    for (int i = 0; i < CASES; i++) {
      String key = slip(pick(PREFIXES) + pick(NAMES));
      String value = slip(pick(VALUES));
      String label = key + "=" + value;

      Rendering ours = Rendering.of(root, Map.of("labels", Map.of(key, value)));
      Verdict verdict =
          ours.refused()
              ? Verdict.INVALID
              : ours.plan().at("/labels/atRegistration").has(key)
                  ? Verdict.ACCEPTED
                  : Verdict.RESERVED;
      RealKubelet kubelet = RealKubelet.given(List.of("--node-labels=" + label));
      Node asked =
          new NodeBuilder().withNewMetadata().withName(NODE).addToLabels(key, value).and().build();

      boolean taken = kubelet.accepted() && kubelet.entries("node-labels").equals(List.of(label));
      assertThat(verdict == Verdict.ACCEPTED).as("kubelet on %s", label).isEqualTo(taken);
      if (verdict == Verdict.RESERVED) {
        assertThat(kubelet.log()).contains("unknown 'kubernetes.io' or 'k8s.io' labels");
      }
      assertThat(verdict).as("API server on %s", label).isEqualTo(apiServerOn(asked));
      count(verdict, kubelet);
    }
    assertThat(seen).containsOnlyKeys(Verdict.values());
  }

  @Test
  void ourVerdictOnTaintsIsTheKubeletsAndTheApiServers() {
    for (int i = 0; i < CASES; i++) {
      String key = slip(pick(PREFIXES) + pick(NAMES));
      List<Taint> taints = new ArrayList<>();
      TreeSet<String> texts = new TreeSet<>();
      // A second taint shares the key, and so sometimes the effect. Identical ones collapse.
      for (int n = random.nextInt(4) / 3; n >= 0; n--) {
        Taint taint = new Taint(slip(pick(EFFECTS)), key, null, slip(pick(VALUES)));
        if (texts.add(key + "=" + taint.getValue() + ":" + taint.getEffect())) {
          taints.add(taint);
        }
      }

      Rendering ours = Rendering.of(root, Map.of("taints", texts));
      Verdict verdict = ours.refused() ? Verdict.INVALID : Verdict.ACCEPTED;
      String flag = String.join(",", texts);
      RealKubelet kubelet = RealKubelet.given(List.of("--register-with-taints=" + flag));
      Node asked =
          new NodeBuilder()
              .withNewMetadata()
              .withName(NODE)
              .and()
              .withNewSpec()
              .withTaints(taints)
              .and()
              .build();

      boolean taken =
          kubelet.accepted() && kubelet.entries("register-with-taints").equals(List.copyOf(texts));
      assertThat(verdict == Verdict.ACCEPTED).as("kubelet on %s", flag).isEqualTo(taken);
      assertThat(verdict).as("API server on %s", flag).isEqualTo(apiServerOn(asked));
      count(verdict, kubelet);
    }
    assertThat(seen).containsOnlyKeys(Verdict.ACCEPTED, Verdict.INVALID);
  }

  /** The administrator shows what is valid, and the node's own credential what is reserved. */
  private Verdict apiServerOn(Node asked) {
    try {
      ControlPlane.shared().admin().resource(asked).dryRun().create();
    } catch (KubernetesClientException invalid) {
      assertThat(invalid.getCode()).isEqualTo(422);
      return Verdict.INVALID;
    }
    try {
      node.client().resource(asked).dryRun().create();
      return Verdict.ACCEPTED;
    } catch (KubernetesClientException forbidden) {
      assertThat(forbidden.getCode()).isEqualTo(403);
      return Verdict.RESERVED;
    }
  }

  private void count(Verdict verdict, RealKubelet kubelet) {
    seen.merge(verdict, 1, Integer::sum);
    alteredByKubelet += verdict == Verdict.INVALID && kubelet.accepted() ? 1 : 0;
  }

  private String pick(List<String> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  /** One time in four, adds a character, most often at an end. */
  private String slip(String text) {
    if (random.nextInt(4) > 0) {
      return text;
    }
    int[] places = {0, text.length(), random.nextInt(text.length() + 1)};
    char slip = SLIPS.charAt(random.nextInt(SLIPS.length()));
    return new StringBuilder(text).insert(places[random.nextInt(places.length)], slip).toString();
  }
}
