package io.nodeprime.agent.sidecar.gate;

import io.nodeprime.model.Check;
import io.nodeprime.model.node.NodeView;
import io.nodeprime.problem.Wording;

record LabelProbe(Check.Label wanted) implements Probe {
  @Override
  public CheckResult result(NodeView node) {
    String found = node.labels().get(wanted.key());
    if (found == null) {
      return CheckResult.failing("the Node has no such label; check the component that sets it");
    }
    return wanted.value().orElse(found).equals(found)
        ? CheckResult.PASSING
        : CheckResult.failing("it is " + Wording.quote(found));
  }
}
