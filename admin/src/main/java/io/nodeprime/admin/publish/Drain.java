package io.nodeprime.admin.publish;

import io.fabric8.kubernetes.client.Client;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.RequestConfigBuilder;
import io.nodeprime.admin.cluster.Budget;
import io.nodeprime.admin.cluster.ClusterReader;
import io.nodeprime.admin.cluster.LivePod;
import io.nodeprime.admin.cluster.NodeWriter;
import io.nodeprime.admin.scheduling.NodeChange;
import io.nodeprime.admin.scheduling.Truth;
import io.nodeprime.document.Json;
import io.nodeprime.document.Value;
import io.nodeprime.model.Durations;
import io.nodeprime.model.Startup;
import io.nodeprime.model.node.NodeView;
import io.nodeprime.problem.Wording;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;

/**
 * Keeps a change within the PodDisruptionBudgets, which Kubernetes ignores when a taint evicts or a
 * DaemonSet leaves a node. So before the change this closes the nodes to new pods, and removes the
 * pods that a budget covers through the Eviction API, where the API server judges each one.
 *
 * <p>A closed node has {@link Startup#CHANGING_TAINT}, which is all that a later run needs to find
 * it.
 */
final class Drain implements AutoCloseable {
  /** A pod may be bound just as its node closes, so the nodes are looked at more than once. */
  private static final int LOOKS = 3;

  private static final int TOO_MANY_REQUESTS = 429;

  /** Why the pods cannot go. */
  static final class Blocked extends IOException {
    private static final long serialVersionUID = 1;

    Blocked(String why) {
      super(why);
    }
  }

  /** Is told what the drain waits for, and may end the wait by throwing. */
  interface Waiting {
    void on(Budget budget) throws IOException;
  }

  /**
   * @param shared another budget covers it too
   */
  private record Doomed(LivePod pod, Budget budget, boolean shared) {}

  private final ClusterReader cluster;
  private final NodeWriter writer;
  private final Client impatient;
  private final Duration recovery;
  private final Set<String> closed = new TreeSet<>();
  private final Thread onInterrupt = new Thread(this::end);
  private boolean ended;

  /** Takes over those of these nodes that an earlier run left closed. */
  Drain(KubernetesClient client, List<NodeView> nodes, Duration recovery) {
    this.recovery = recovery;
    cluster = new ClusterReader(client);
    writer = new NodeWriter(client);
    // The usual client would try a refused eviction again by itself, and in silence.
    impatient =
        client.newClient(
            new RequestConfigBuilder(client.getConfiguration().getRequestConfig())
                .withRequestRetryBackoffLimit(0)
                .build());
    closedAmong(nodes).forEach(node -> closed.add(node.name()));
    Runtime.getRuntime().addShutdownHook(onInterrupt);
  }

  static List<NodeView> closedAmong(List<NodeView> nodes) {
    return nodes.stream().filter(node -> node.taints().contains(Startup.CHANGING_TAINT)).toList();
  }

  /**
   * Returns once these changes, by node name, can break no budget, and says whether that took an
   * eviction. The nodes stay closed until {@link #open}.
   *
   * @param counts the pods for which budgets are to be kept
   */
  boolean before(Map<String, NodeChange> all, Predicate<LivePod> counts, Waiting waiting)
      throws IOException, InterruptedException {
    Map<String, NodeChange> changes = new TreeMap<>(all);
    changes.values().removeIf(NodeChange::isEmpty);
    List<Budget> budgets = changes.isEmpty() ? List.of() : cluster.budgets();
    if (budgets.isEmpty()) {
      return false;
    }
    for (int look = 0; ; look++) {
      // Even an empty node must close, or another node's replacement could land there and be lost.
      changes.forEach(
          (name, change) -> {
            if (change.addsNoExecuteTaint()) {
              shut(name);
            }
          });

      List<Doomed> doomed = new ArrayList<>(doomed(changes, budgets));
      doomed.removeIf(each -> !counts.test(each.pod));
      if (look > 0) {
        // A replacement that has only just landed counts for no budget yet.
        doomed.removeIf(each -> !each.pod.ready());
      }
      if (doomed.isEmpty()) {
        return look > 0;
      }
      if (look == LOOKS) {
        throw new Blocked(
            "pods of %s keep landing on closed nodes, such as %s on %s, as they tolerate every NoSchedule taint; move them yourself"
                .formatted(doomed.get(0).budget, doomed.get(0).pod, doomed.get(0).pod.node()));
      }
      doomed.stream().map(each -> each.pod.node()).distinct().forEach(this::shut);
      evictAll(doomed, waiting);
    }
  }

  /** Opens every node that this run, or an earlier one, has closed. */
  synchronized void open() {
    for (String name : List.copyOf(closed)) {
      writer.setTaint(name, Startup.CHANGING_TAINT, false);
      closed.remove(name);
    }
  }

  @Override
  public void close() {
    try {
      end();
    } finally {
      try {
        Runtime.getRuntime().removeShutdownHook(onInterrupt);
      } catch (IllegalStateException exiting) {
        // The hook is running.
      }
    }
  }

  private synchronized void end() {
    ended = true;
    open();
  }

  /** Looks at the Node each time, since a run that this one has overtaken may have opened it. */
  private synchronized void shut(String name) {
    if (!ended) {
      boolean isNew = closed.add(name);
      try {
        writer.setTaint(name, Startup.CHANGING_TAINT, true);
      } catch (KubernetesClientException failure) {
        // A write that got no answer may have been made.
        if (isNew && failure.getCode() == HttpURLConnection.HTTP_FORBIDDEN) {
          closed.remove(name);
        }
        throw failure;
      }
    }
  }

  /** The pods that the changes would, or might, delete and that a budget covers. */
  private List<Doomed> doomed(Map<String, NodeChange> changes, List<Budget> budgets) {
    return cluster.podsOn(
        changes.keySet(),
        pod -> {
          boolean stays =
              Objects.requireNonNull(changes.get(pod.node())).evicts(pod.spec()) == Truth.NO;
          List<Budget> over = stays ? List.of() : Budget.over(pod, budgets);
          return over.stream().findFirst().map(budget -> new Doomed(pod, budget, over.size() > 1));
        });
  }

  private void evictAll(List<Doomed> doomed, Waiting waiting)
      throws IOException, InterruptedException {
    for (Doomed each : doomed) {
      if (each.shared) {
        throw new Blocked(
            "Kubernetes will not evict %s from %s, since both %s and another cover it; narrow or delete one of them"
                .formatted(each.pod, each.pod.node(), each.budget));
      }
    }
    Countdown limit = new Countdown(recovery);
    while (true) {
      // A budget that refuses one pod refuses its like, though it may let an unready one go.
      Map<List<Object>, String> refusals = new LinkedHashMap<>();
      for (Doomed each : List.copyOf(doomed)) {
        List<Object> like = List.of(each.budget, each.pod.ready());
        if (refusals.computeIfAbsent(like, unused -> evict(each.pod).orElse(null)) == null) {
          doomed.remove(each);
          limit = new Countdown(recovery);
        }
      }
      if (doomed.isEmpty()) {
        return;
      }
      Doomed first = doomed.get(0);
      waiting.on(first.budget);
      if (!limit.tick()) {
        throw new Blocked(
            "%s has had no room for %s to evict %s from %s (%s); see why its pods are not ready, or loosen or delete it"
                .formatted(
                    first.budget,
                    Durations.format(recovery),
                    first.pod,
                    first.pod.node(),
                    refusals.values().iterator().next()));
      }
    }
  }

  /** Returns the API server's reason if the pod may not go yet. */
  private Optional<String> evict(LivePod pod) {
    // A StatefulSet's replacement has the same name, and may run elsewhere.
    Value eviction =
        Value.object("apiVersion", "policy/v1")
            .and("kind", "Eviction")
            .and("metadata", Map.of("namespace", pod.namespace(), "name", pod.name()))
            .and("deleteOptions", Map.of("preconditions", Map.of("uid", pod.uid())));
    String path = "/api/v1/namespaces/%s/pods/%s/eviction".formatted(pod.namespace(), pod.name());
    try {
      impatient.raw(path, "POST", Json.compact(eviction));
      return Optional.empty();
    } catch (KubernetesClientException failure) {
      return switch (failure.getCode()) {
        case HttpURLConnection.HTTP_NOT_FOUND -> Optional.empty();
        case HttpURLConnection.HTTP_CONFLICT ->
            isThere(pod) ? Optional.of("the budget kept changing") : Optional.empty();
        case TOO_MANY_REQUESTS -> Optional.of(reason(failure));
        default -> throw failure;
      };
    }
  }

  private boolean isThere(LivePod pod) {
    return cluster
        .podsOn(Set.of(pod.node()), found -> Optional.of(found.uid()))
        .contains(pod.uid());
  }

  private static String reason(KubernetesClientException refusal) {
    var status = refusal.getStatus();
    if (status == null
        || status.getDetails() == null
        || status.getDetails().getCauses().isEmpty()) {
      return "the API server answered 429";
    }
    return Wording.printable(status.getDetails().getCauses().get(0).getMessage(), 200);
  }
}
