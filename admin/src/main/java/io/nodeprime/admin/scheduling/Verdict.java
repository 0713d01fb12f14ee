package io.nodeprime.admin.scheduling;

import java.util.Locale;

/** What becomes of a workload's pod on a class. If several apply, the last one listed wins. */
public enum Verdict {
  LANDS,
  /** It lands, but the scheduler prefers any node without that PreferNoSchedule taint. */
  DISCOURAGED,
  /** It lands, and a NoExecute taint then removes it. */
  EVICTED,
  /** The answer rests on something known only at run time. */
  DEPENDS,
  BLOCKED;

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
