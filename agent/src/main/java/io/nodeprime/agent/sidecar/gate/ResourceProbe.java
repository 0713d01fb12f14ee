package io.nodeprime.agent.sidecar.gate;

import io.nodeprime.model.Check;
import io.nodeprime.model.Quantity;
import io.nodeprime.model.node.NodeView;
import java.math.BigDecimal;

record ResourceProbe(Check.Resource wanted) implements Probe {
  @Override
  public CheckResult result(NodeView node) {
    String text = node.allocatable().getOrDefault(wanted.name(), "0");
    BigDecimal amount = Quantity.parse(text).orElse(BigDecimal.ZERO);
    if (amount.signum() <= 0) {
      return CheckResult.failing(
          "none is allocatable; check that its driver is loaded and that its device plugin runs"
              + " here and tolerates this node's taints");
    }
    return amount.compareTo(wanted.atLeast()) >= 0
        ? CheckResult.PASSING
        : CheckResult.failing(
            "only " + text + " of " + wanted.atLeast().toPlainString() + " allocatable");
  }
}
