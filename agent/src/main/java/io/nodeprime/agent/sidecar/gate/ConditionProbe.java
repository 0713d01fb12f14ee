package io.nodeprime.agent.sidecar.gate;

import io.nodeprime.host.Redaction;
import io.nodeprime.model.Check;
import io.nodeprime.model.node.NodeCondition;
import io.nodeprime.model.node.NodeView;

record ConditionProbe(Check.Condition wanted) implements Probe {
  @Override
  public CheckResult result(NodeView node) {
    NodeCondition found = node.conditions().get(wanted.type());
    if (found == null) {
      return CheckResult.failing(
          "the Node has no such condition; check the component that sets it");
    }
    String why = Redaction.of(found.message().isEmpty() ? found.reason() : found.message());
    if (found.status().equals(wanted.status())) {
      return CheckResult.PASSING;
    }
    String cause = "it is " + found.status() + (why.isEmpty() ? "" : ": " + why);
    return found.status().equals("Unknown") ? CheckResult.blind(cause) : CheckResult.failing(cause);
  }
}
