package io.nodeprime.admin.scheduling;

import io.nodeprime.document.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What a RuntimeClass adds to each pod that names it:
 * https://github.com/kubernetes/kubernetes/blob/master/plugin/pkg/admission/runtimeclass/admission.go
 */
public record RuntimeClass(
    String name, Map<String, String> nodeSelector, List<Toleration> tolerations) {

  static RuntimeClass read(Field object) {
    Field scheduling = object.get("scheduling").only(List.of("nodeSelector", "tolerations"));
    return new RuntimeClass(
        object.node().string("metadata", "name"),
        PodRulesReader.nodeSelector(scheduling.get("nodeSelector")),
        PodRulesReader.tolerations(scheduling.get("tolerations")));
  }

  /** The API server refuses a pod that selects another value of one of these labels. */
  Optional<Reason> conflictWith(PodRules rules) {
    for (String key : nodeSelector.keySet().stream().sorted().toList()) {
      String own = rules.nodeSelector().get(key);
      if (own != null && !own.equals(nodeSelector.get(key))) {
        return Optional.of(
            new Reason(
                Verdict.BLOCKED,
                "the API server refuses its pods: nodeSelector needs %s=%s, but RuntimeClass %s needs %s=%s"
                    .formatted(key, own, name, key, nodeSelector.get(key)),
                "remove that label from the nodeSelector, or name another RuntimeClass"));
      }
    }
    return Optional.empty();
  }

  /**
   * The pod's tolerations and then these, without any that another covers. That changes which comes
   * first, and so when a pod is evicted.
   */
  List<Toleration> mergedInto(List<Toleration> own) {
    if (nodeSelector.isEmpty() && tolerations.isEmpty()) {
      return own;
    }
    List<Toleration> all = Stream.concat(own.stream(), tolerations.stream()).distinct().toList();
    List<Toleration> kept = new ArrayList<>(all);
    kept.removeIf(one -> all.stream().anyMatch(other -> !other.equals(one) && other.covers(one)));
    return kept;
  }
}
