package io.nodeprime.host;

/**
 * Keeps the agent's heap near what it uses. The collector of the packaged JDK grows its old
 * generation up to the maximum rather than collect it, so garbage that has outlived one young
 * collection would pile up and stay resident.
 */
public final class Heap {
  /** The native executable counts its young generation only as it fills, so it needs more room. */
  private static final long SLACK = Launch.NATIVE ? 2 << 20 : 512 << 10;

  /** Only our own builds have a collector and a size for which a full collection is cheap. */
  private static final boolean TUNED = Launch.NATIVE || Launch.HOME.isPresent();

  private static long limit = Runtime.getRuntime().totalMemory() + SLACK;

  private Heap() {}

  /** Collects if the heap has grown since the last time. Otherwise it costs next to nothing. */
  public static synchronized void trim() {
    if (TUNED && Runtime.getRuntime().totalMemory() > limit) {
      System.gc();
      limit = Runtime.getRuntime().totalMemory() + SLACK;
    }
  }
}
