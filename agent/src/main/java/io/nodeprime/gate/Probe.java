package io.nodeprime.gate;

import io.nodeprime.cluster.NodeView;

/** Answers at once, from what has already been observed. */
interface Probe {
  Verdict verdict(NodeView node);

  /** A check that takes time, which a {@link Poller} repeats on a thread of its own. */
  interface Slow {
    Verdict check() throws InterruptedException;
  }
}
