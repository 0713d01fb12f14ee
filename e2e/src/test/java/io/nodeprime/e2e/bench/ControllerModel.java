package io.nodeprime.e2e.bench;

import io.nodeprime.e2e.harness.ControlPlane;
import io.nodeprime.e2e.harness.Patches;
import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;

/**
 * Our own model of a machine controller, not any real one: it finishes each Node with one write
 * after registration, at a limited rate, and is away once, after a quarter of the nodes.
 */
final class ControllerModel implements AutoCloseable {
  static final int WRITES_A_SECOND = 20;
  static final Duration OUTAGE = Duration.ofSeconds(15);

  private static final String PATCH =
      """
      {"metadata": {"labels": {"team": "ml", "node-role.kubernetes.io/gpu": ""},
                    "annotations": {"example.com/owner": "ML platform"}},
       "spec": {"taints": [{"key": "nvidia.com/gpu", "value": "present", "effect": "NoSchedule"}]}}
      """;

  private final BlockingQueue<String> queue = new LinkedBlockingQueue<>();
  private final Thread thread;

  ControllerModel(ControlPlane plane, int nodes) {
    thread = new Thread(() -> work(plane, nodes));
    thread.setDaemon(true);
    thread.start();
  }

  void enqueue(String node) {
    queue.add(node);
  }

  @Override
  public void close() {
    thread.interrupt();
  }

  private void work(ControlPlane plane, int nodes) {
    try {
      for (int done = 1; done <= nodes; done++) {
        String node = queue.take();
        long started = System.nanoTime();
        Patches.strategic(plane.admin(), "/api/v1/nodes/" + node, PATCH);
        long pause = done == nodes / 4 ? OUTAGE.toMillis() : 1000 / WRITES_A_SECOND;
        Thread.sleep(Math.max(0, pause - (System.nanoTime() - started) / 1_000_000));
      }
    } catch (InterruptedException closed) {
      Thread.currentThread().interrupt();
    }
  }
}
