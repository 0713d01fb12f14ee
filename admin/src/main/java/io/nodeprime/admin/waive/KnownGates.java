package io.nodeprime.admin.waive;

import io.nodeprime.admin.fleet.AgentStatus;
import io.nodeprime.model.Gate;
import io.nodeprime.model.Waiver;
import io.nodeprime.model.node.NodeView;
import io.nodeprime.problem.BadInputException;
import io.nodeprime.problem.Location;
import io.nodeprime.problem.Wording;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/**
 * The gates that a user can mean. The cluster has a machine's own gates only where its agent has
 * named them on the Node.
 *
 * @param exempt those that are published with {@code waivable: false}
 */
record KnownGates(Set<String> names, Set<String> exempt) {
  private static final int MOST_NAMED = 30;

  static KnownGates of(List<Gate> published, List<NodeView> nodes) {
    Set<String> names = new TreeSet<>(Set.of(Gate.READY.check().title()));
    Set<String> exempt = new TreeSet<>();
    published.forEach(gate -> names.add(gate.check().title()));
    published.stream()
        .filter(gate -> !gate.waivable())
        .forEach(gate -> exempt.add(gate.check().title()));
    // During a rollout the other revision may allow it.
    published.stream().filter(Gate::waivable).forEach(gate -> exempt.remove(gate.check().title()));
    nodes.forEach(node -> names.addAll(new AgentStatus(node).gateNames()));
    return new KnownGates(names, exempt);
  }

  /**
   * Throws a BadInputException unless the order's gate exists and can be waived.
   *
   * @param waivers those written before, whose gates may have left no other trace
   */
  void require(WaiverOrder order, List<Waiver> waivers) {
    if (order.gate().isEmpty()) {
      return;
    }
    String word = order.gate().get();
    List<String> meant = meantBy(word);
    if (meant.isEmpty() && waivers.stream().noneMatch(each -> each.gate().equals(order.gate()))) {
      throw new BadInputException(
          Location.of("--gate"),
          "there is no gate %s; leave --gate out, or use one of: %s"
              .formatted(Wording.quote(word), Wording.some(names, MOST_NAMED)));
    }
    if (!order.ends() && !meant.isEmpty() && exempt.containsAll(meant)) {
      throw new BadInputException(
          Location.of("--gate"),
          "the gate %s has waivable: false; to do without it, change the class and publish it"
              .formatted(meant.get(0)));
    }
  }

  boolean meanTheSame(String word, String other) {
    return word.equals(other) || !Collections.disjoint(meantBy(word), meantBy(other));
  }

  /** Whether one of these open waivers takes this gate out of force. */
  boolean isWaived(String name, List<Waiver> waivers) {
    return !exempt.contains(name) && waivers.stream().anyMatch(each -> each.covers(name));
  }

  /** What a new waiver leaves in force, although the user may expect otherwise. */
  Optional<String> remarkOnExempt(WaiverOrder order) {
    List<String> left = new ArrayList<>(exempt);
    order.gate().ifPresent(word -> left.retainAll(meantBy(word)));
    return left.isEmpty() || order.ends()
        ? Optional.empty()
        : Optional.of("exempt, with waivable: false: " + Wording.some(left, MOST_NAMED));
  }

  private List<String> meantBy(String word) {
    return names.stream().filter(name -> Waiver.names(word, name)).toList();
  }
}
