package io.nodeprime.admin.fleet;

import io.nodeprime.admin.scheduling.NodeTaint;
import java.util.List;
import java.util.Optional;

/**
 * One node, judged.
 *
 * @param cause in parts, such as one for each blocking gate; none if there is nothing to say
 * @param wantedRevision present only if the agent notes a revision and the class is published
 * @param classTaints the permanent taints that it should have
 */
record FleetNode(
    String name,
    Membership membership,
    NodeState state,
    List<String> cause,
    AgentStatus agent,
    Optional<String> wantedRevision,
    List<NodeTaint> classTaints,
    MissingKeys lacks) {
  boolean isBehindOnRevision() {
    return wantedRevision.isPresent() && !wantedRevision.equals(agent.revision());
  }
}
