package io.nodeprime.agent.render.kubelet;

import io.nodeprime.document.Value;

/** The kubeReserved of {@code reserved: auto}, by the formula that EKS uses. */
final class Reservation {
  private Reservation() {}

  static Value of(long cores, long memoryMiB, long maxPods) {
    // 6% of the first core, 1% of the second, 0.5% of the next two and 0.25% of the rest.
    long millicores =
        60 + (cores > 1 ? 10 : 0) + 5 * between(0, cores - 2, 2) + Math.max(cores - 4, 0) * 5 / 2;
    // EKS ties maxPods to the machine's size. Elsewhere, 110 pods could reserve all of a small one.
    long mebibytes = Math.min(11 * maxPods + 255, memoryMiB / 2);
    return Value.object("cpu", millicores + "m")
        .and("ephemeral-storage", "1Gi")
        .and("memory", mebibytes + "Mi");
  }

  private static long between(long least, long value, long most) {
    return Math.max(least, Math.min(value, most));
  }
}
