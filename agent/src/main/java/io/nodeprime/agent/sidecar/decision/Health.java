package io.nodeprime.agent.sidecar.decision;

import static io.nodeprime.model.node.NodeCondition.SEPARATOR;

import io.nodeprime.agent.sidecar.view.Report.GateHealth;
import io.nodeprime.model.MachineClass;
import io.nodeprime.model.Startup;
import io.nodeprime.model.Taint;
import io.nodeprime.model.node.NodeCondition;
import io.nodeprime.model.node.NodeView;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * What the gates of a released node mean for its condition and the unhealthy taint.
 *
 * <p>The condition is also the memory. A gate that is neither healthy nor unhealthy just now, as
 * after a restart of the agent or during an outage, stays what the Node says that it was. So not
 * knowing neither adds the taint nor removes it.
 */
record Health(List<GateHealth> gates, Optional<NodeCondition> condition, PrivilegedChange change) {
  /** For a node that waits, or whose gates are not known yet. The Node is left as it is. */
  static final Health UNJUDGED = new Health(List.of(), Optional.empty(), PrivilegedChange.NONE);

  static Health of(List<GateHealth> watched, NodeView node, MachineClass wanted) {
    Optional<NodeCondition> old = node.condition(NodeCondition.HEALTHY);
    String said =
        old.filter(found -> found.status().equals("False")).map(NodeCondition::message).orElse("");
    List<GateHealth> gates = watched.stream().map(gate -> remembering(gate, said)).toList();
    return new Health(
        gates,
        old.isPresent() || !gates.isEmpty() ? Optional.of(condition(gates)) : Optional.empty(),
        change(gates, node, wanted));
  }

  /** An unsure gate stays unhealthy if the condition's message, {@code said}, names it. */
  private static GateHealth remembering(GateHealth gate, String said) {
    String lead = SEPARATOR + gate.name() + ": ";
    String all = SEPARATOR + said + SEPARATOR;
    int start = all.indexOf(lead);
    int end = all.indexOf(SEPARATOR, start + lead.length());
    return gate.state() == GateHealth.State.UNSURE && start >= 0 && end >= 0
        ? new GateHealth(
            gate.name(),
            GateHealth.State.UNHEALTHY,
            all.substring(start + lead.length(), end),
            gate.taints())
        : gate;
  }

  private static NodeCondition condition(List<GateHealth> gates) {
    String causes =
        gates.stream()
            .filter(GateHealth::isUnhealthy)
            .map(gate -> gate.name() + ": " + gate.cause().replace('|', '/'))
            .collect(Collectors.joining(SEPARATOR));
    return causes.isEmpty()
        ? new NodeCondition(
            NodeCondition.HEALTHY,
            "True",
            "Healthy",
            gates.isEmpty() ? "no gate is checked after release" : "no gate has kept failing")
        : new NodeCondition(NodeCondition.HEALTHY, "False", "Unhealthy", causes);
  }

  private static PrivilegedChange change(
      List<GateHealth> gates, NodeView node, MachineClass wanted) {
    Taint taint = Startup.UNHEALTHY_TAINT;
    // A class with no such gate may use this key as a taint of its own.
    if (wanted.registrationTaints().stream().anyMatch(own -> own.slot().equals(taint.slot()))) {
      return PrivilegedChange.NONE;
    }
    if (gates.stream().anyMatch(gate -> gate.isUnhealthy() && gate.taints())) {
      boolean taken = node.taints().stream().anyMatch(other -> other.slot().equals(taint.slot()));
      return taken ? PrivilegedChange.NONE : PrivilegedChange.adding(Set.of(taint));
    }
    return node.taints().contains(taint)
        ? PrivilegedChange.removing(List.of(taint), node)
        : PrivilegedChange.NONE;
  }
}
