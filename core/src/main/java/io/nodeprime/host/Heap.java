package io.nodeprime.host;

/**
 * Keeps the agent's heap near what it uses. The collector of the packaged JDK grows its old
 * generation up to the maximum rather than collect it, so garbage that has outlived one young
 * collection would pile up and stay resident.
 */
public final class Heap {
  private static final long SLACK = 2 << 20;

  /** Only the launcher picks a collector and a size for which a full collection is cheap. */
  private static final boolean LAUNCHED = System.getProperty("nodeprime.home") != null;

  private static long limit = Runtime.getRuntime().totalMemory() + SLACK;

  private Heap() {}

  /** Collects if the heap has grown since the last time. Otherwise it costs next to nothing. */
  public static synchronized void trim() {
    if (LAUNCHED && Runtime.getRuntime().totalMemory() > limit) {
      System.gc();
      limit = Runtime.getRuntime().totalMemory() + SLACK;
    }
  }
}
