package io.nodeprime.cli;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/**
 * While open, turns SIGTERM and SIGINT into an interrupt of the opening thread, lets it clean up,
 * and exits with the given status in place of the JVM's 143.
 */
final class Termination implements AutoCloseable {
  private static final int CLEAN_UP_SECONDS = 5;

  private final int status;
  private final Thread worker = Thread.currentThread();
  private final CountDownLatch closed = new CountDownLatch(1);
  private final Thread hook = new Thread(this::terminate, "termination");

  Termination(int status) {
    this.status = status;
    Runtime.getRuntime().addShutdownHook(hook);
  }

  int status() {
    return status;
  }

  @Override
  public void close() {
    closed.countDown();
    try {
      Runtime.getRuntime().removeShutdownHook(hook);
    } catch (IllegalStateException terminating) {
      // The hook is running and will end the process.
    }
  }

  private void terminate() {
    worker.interrupt();
    try {
      boolean unused = closed.await(CLEAN_UP_SECONDS, TimeUnit.SECONDS);
    } catch (InterruptedException impatient) {
      Thread.currentThread().interrupt();
    }
    Runtime.getRuntime().halt(status);
  }
}
