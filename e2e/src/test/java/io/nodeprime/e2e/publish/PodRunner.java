package io.nodeprime.e2e.publish;

import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.Watch;
import io.fabric8.kubernetes.client.Watcher;
import io.fabric8.kubernetes.client.WatcherException;
import io.nodeprime.agent.sidecar.pacing.Action;
import io.nodeprime.e2e.harness.ControlPlane;
import io.nodeprime.e2e.harness.Patches;
import io.nodeprime.e2e.harness.Wait;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/**
 * Stands in for the kubelets of a whole cluster: a pod that is bound becomes Ready a little later.
 * It notes which pods have gone, and how few of one app's were ever Ready.
 */
final class PodRunner implements AutoCloseable, Watcher<Pod> {
  /** Long enough that a second eviction, if it did not wait, would overlap the first. */
  private static final long START_MILLIS = 400;

  private final ControlPlane plane;
  private final String app;
  private final ScheduledExecutorService starter = Executors.newSingleThreadScheduledExecutor();
  private final Set<String> started = new HashSet<>();
  private final Set<String> ready = new HashSet<>();
  private final Set<String> gone = new TreeSet<>();
  private final Watch watch;
  private int fewest;

  PodRunner(ControlPlane plane, String app) {
    this.plane = plane;
    this.app = app;
    watch = plane.admin().pods().watch(this);
  }

  /** Waits until so many of the app's pods are Ready. */
  void awaitReady(int count) {
    Wait.until(() -> ready() == count, () -> ready() + " are ready");
  }

  /** Starts {@link #fewestReady} afresh. */
  synchronized void countFromNow() {
    fewest = ready.size();
  }

  synchronized int fewestReady() {
    return fewest;
  }

  synchronized Set<String> gone() {
    return new TreeSet<>(gone);
  }

  private synchronized int ready() {
    return ready.size();
  }

  @Override
  public synchronized void eventReceived(Action action, Pod pod) {
    String name = pod.getMetadata().getName();
    if (action == Action.DELETED || pod.getMetadata().getDeletionTimestamp() != null) {
      gone.add(name);
      ready.remove(name);
      fewest = Math.min(fewest, ready.size());
    } else if (pod.getSpec().getNodeName() != null && started.add(name)) {
      var unused =
          starter.schedule(() -> report(name, "True"), START_MILLIS, TimeUnit.MILLISECONDS);
    } else if ("Running".equals(pod.getStatus().getPhase())
        && app.equals(pod.getMetadata().getLabels().get("app"))) {
      ready.add(name);
    }
  }

  /** Reports a pod as running. One that has gone meanwhile answers 404, which does not matter. */
  void report(String name, String isReady) {
    Patches.send(
        plane.admin(),
        "/api/v1/namespaces/default/pods/" + name + "/status",
        Patches.STRATEGIC,
        "{\"status\": {\"phase\": \"Running\", \"conditions\": [{\"type\": \"Ready\", \"status\": \"%s\"}]}}"
            .formatted(isReady),
        Map.of());
  }

  @Override
  public void onClose(WatcherException cause) {
    throw new AssertionError("the test's own watch lost events", cause);
  }

  @Override
  public void close() {
    watch.close();
    starter.shutdownNow();
  }
}
