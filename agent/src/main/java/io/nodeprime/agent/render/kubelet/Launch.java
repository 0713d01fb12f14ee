package io.nodeprime.agent.render.kubelet;

import io.nodeprime.problem.Problem;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * The host's kubelet command line, cut where our arguments go.
 *
 * @param own what the host itself puts in the variable that we set: the only part that we can
 *     rewrite
 * @param problems what keeps our arguments from the kubelet even with our drop-in in place
 */
public record Launch(
    List<Flag> before,
    List<Flag> own,
    List<Flag> after,
    List<Problem> problems,
    Optional<Problem> missingDropIn) {

  /** The whole command line, with these flags in the variable. */
  List<Flag> around(List<Flag> inVariable) {
    List<Flag> all = new ArrayList<>(before);
    all.addAll(inVariable);
    all.addAll(after);
    return all;
  }
}
