package io.nodeprime.reconcile;

import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What has gone wrong outside the decision, in words for the user.
 *
 * @param refusals the steps that the API server keeps refusing
 * @param outage why the API server cannot be used now
 */
record Troubles(Map<Step.Kind, String> refusals, Optional<String> outage, List<String> warnings) {
  static final Troubles NONE = new Troubles(Map.of(), Optional.empty(), List.of());
}
