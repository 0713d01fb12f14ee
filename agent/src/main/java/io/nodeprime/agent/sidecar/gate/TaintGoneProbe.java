package io.nodeprime.agent.sidecar.gate;

import io.nodeprime.model.Check;
import io.nodeprime.model.node.NodeView;

record TaintGoneProbe(Check.TaintGone wanted) implements Probe {
  @Override
  public CheckResult result(NodeView node) {
    return node.taints().stream().noneMatch(taint -> taint.key().equals(wanted.key()))
        ? CheckResult.PASSING
        : CheckResult.failing(
            "the taint is still there; check that the component that removes it runs and"
                + " tolerates this node's taints");
  }
}
