package io.nodeprime.agent.sidecar.pacing;

import java.time.Duration;

/** Comparisons of uptimes. */
public final class Times {
  private Times() {}

  public static Duration earlier(Duration one, Duration other) {
    return one.compareTo(other) <= 0 ? one : other;
  }

  public static Duration later(Duration one, Duration other) {
    return one.compareTo(other) >= 0 ? one : other;
  }

  public static boolean reached(Duration time, Duration now) {
    return time.compareTo(now) <= 0;
  }
}
