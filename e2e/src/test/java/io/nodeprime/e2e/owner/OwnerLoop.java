package io.nodeprime.e2e.owner;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.NodeBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.nodeprime.e2e.harness.ControlPlane;
import io.nodeprime.e2e.harness.Wait;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;

/** A stand-in owner that looks after one Node on the server, from now until it is closed. */
final class OwnerLoop implements AutoCloseable {
  private final ScheduledExecutorService thread = Executors.newSingleThreadScheduledExecutor();
  private final ControlPlane plane;
  private final StandInOwner owner;
  private final String name;
  private final ScheduledFuture<?> loop;
  private Template pool;
  private Node synced;

  /** Returns once it has synced the Node for the first time. */
  OwnerLoop(ControlPlane plane, StandInOwner owner, String name, Template pool) {
    this.plane = plane;
    this.owner = owner;
    this.name = name;
    edit(pool);
    loop = thread.scheduleWithFixedDelay(this::look, 0, 100, TimeUnit.MILLISECONDS);
  }

  static void syncOnce(ControlPlane plane, StandInOwner owner, String name, Template pool) {
    new OwnerLoop(plane, owner, name, pool).close();
  }

  /** Returns once the Node has the edit. */
  synchronized void edit(Template edited) {
    pool = edited;
    synced = null;
    Wait.until(
        () -> {
          look();
          return synced != null;
        },
        () -> "every write met a conflict");
  }

  /** Syncs if anything has woken it, and returns the Node. */
  synchronized Node look() {
    Node now = plane.admin().nodes().withName(name).require();
    try {
      if (synced == null || owner.wakesFor(synced, now)) {
        Node next = new NodeBuilder(now).build();
        owner.apply(name, pool, next);
        synced = next.equals(now) ? now : plane.admin().nodes().resource(next).update();
        return synced;
      }
    } catch (KubernetesClientException failure) {
      if (failure.getCode() != 409) {
        throw failure;
      }
    }
    return now;
  }

  @Override
  public synchronized void close() {
    boolean crashed = loop.isDone();
    thread.shutdown();
    if (crashed) {
      throw new IllegalStateException("the stand-in for " + owner + " has crashed");
    }
  }
}
