package io.nodeprime.agent.sidecar.gate;

import io.nodeprime.host.Redaction;
import io.nodeprime.model.Check;
import io.nodeprime.model.Quantity;
import io.nodeprime.model.node.NodeCondition;
import io.nodeprime.model.node.NodeView;
import io.nodeprime.problem.Wording;
import java.math.BigDecimal;
import java.util.Optional;

/** The checks that need only the Node, and so answer at once. */
final class NodeProbes {
  private NodeProbes() {}

  /** Empty for a check that needs more than the Node. */
  static Optional<Probe> of(Check check) {
    if (check instanceof Check.Condition condition) {
      return Optional.of(new ConditionProbe(condition));
    } else if (check instanceof Check.Resource resource) {
      return Optional.of(new ResourceProbe(resource));
    } else if (check instanceof Check.Label label) {
      return Optional.of(new LabelProbe(label));
    } else if (check instanceof Check.TaintGone taint) {
      return Optional.of(new TaintGoneProbe(taint));
    }
    return Optional.empty();
  }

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
      return found.status().equals("Unknown")
          ? CheckResult.blind(cause)
          : CheckResult.failing(cause);
    }
  }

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
}
