package io.nodeprime.admin.publish;

import io.nodeprime.admin.cluster.Budget;
import io.nodeprime.admin.cluster.ClusterReader;
import io.nodeprime.admin.cluster.LivePod;
import io.nodeprime.admin.scheduling.ClassNode;
import io.nodeprime.admin.scheduling.NodeChange;
import io.nodeprime.model.node.NodeView;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * How many more evictions each PodDisruptionBudget can take, for one wave. Kubernetes ignores
 * budgets when a taint evicts, so we do the counting.
 *
 * <p>A budget's status lags behind an eviction. So its pods are counted afresh, and one that is
 * still running on a node which has changed counts as gone. That needs no memory of earlier waves.
 */
final class EvictionAllowance {
  /**
   * Why some nodes cannot change now.
   *
   * @param budgetTooSmall they could not even if all the budget's pods were healthy
   */
  record Shortfall(Budget budget, long pods, boolean budgetTooSmall) {}

  private static final class Account {
    final List<LivePod> atRisk = new ArrayList<>();
    long left;
  }

  private final ClusterReader cluster;
  private final RolloutNodes pool;
  private final Change change;
  private final List<Budget> budgets;
  private final Map<String, NodeView> nodes = new HashMap<>();
  private final Map<String, NodeView> others = new HashMap<>();
  private final Map<String, NodeChange> changes = new HashMap<>();
  private final Map<Budget, Account> accounts = new HashMap<>();

  EvictionAllowance(ClusterReader cluster, RolloutNodes pool) {
    this.cluster = cluster;
    this.pool = pool;
    change = pool.publication().change();
    budgets = change.mayEvict() ? cluster.budgets() : List.of();
    pool.nodes().forEach(node -> nodes.put(node.name(), node));
  }

  /** Charges these nodes' evictions to their budgets, if every one of them has room. */
  Optional<Shortfall> take(List<NodeView> together) {
    Set<String> names = together.stream().map(NodeView::name).collect(Collectors.toSet());
    Set<Budget> touched = new LinkedHashSet<>();
    if (!budgets.isEmpty() && !names.isEmpty()) {
      cluster.podsOn(
          names,
          pod -> {
            if (isEvicted(pod)) {
              budgets.stream().filter(budget -> budget.covers(pod)).forEach(touched::add);
            }
          });
    }
    Map<Account, Long> costs = new HashMap<>();
    for (Budget budget : touched) {
      Account account = accounts.computeIfAbsent(budget, this::open);
      long cost = account.atRisk.stream().filter(pod -> names.contains(pod.node())).count();
      if (cost > Math.max(0, account.left)) {
        return Optional.of(
            new Shortfall(budget, cost, budget.counted() && cost > budget.capacity()));
      }
      costs.put(account, cost);
    }
    costs.forEach((account, cost) -> account.left -= cost);
    return Optional.empty();
  }

  private Account open(Budget budget) {
    Account account = new Account();
    long healthy = 0;
    for (LivePod pod : cluster.podsOf(budget)) {
      boolean evicted = isEvicted(pod);
      if (pod.ready()
          && !isLeaving(pod)
          && !(evicted && pool.isToldToChange(Objects.requireNonNull(nodes.get(pod.node()))))) {
        healthy++;
        if (evicted) {
          account.atRisk.add(pod);
        }
      }
    }
    account.left = Math.min(budget.allowed(), healthy - budget.desired());
    return account;
  }

  /**
   * Whether its Node, as it is now, will lose it. Another class's last wave can leave such pods.
   */
  private boolean isLeaving(LivePod pod) {
    if (!nodes.containsKey(pod.node()) && others.isEmpty()) {
      cluster.nodes("").forEach(node -> others.put(node.name(), node));
    }
    NodeView node = nodes.getOrDefault(pod.node(), others.get(pod.node()));
    return node == null
        || NodeChange.isLeaving(pod.spec(), ClassNode.live(node.labels(), node.taints()));
  }

  private boolean isEvicted(LivePod pod) {
    NodeView node = nodes.get(pod.node());
    return node != null
        && changes
            .computeIfAbsent(node.name(), unused -> change.on(node))
            .evictedAfter(pod.spec())
            .isPresent();
  }
}
