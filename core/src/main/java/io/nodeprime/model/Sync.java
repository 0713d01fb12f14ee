package io.nodeprime.model;

/** How long the agent keeps the Node in line with its class. */
public enum Sync {
  /** For the node's whole life, following the published class. */
  ALWAYS("Always"),
  /** Until release; a machine controller owns later changes. */
  UNTIL_READY("UntilReady"),
  /** As {@link #UNTIL_READY}, and the agent then exits. */
  ONCE("Once");

  /** As a class spells it. */
  public final String title;

  Sync(String title) {
    this.title = title;
  }

  /** {@link #ALWAYS} for any other text. */
  public static Sync named(String title) {
    for (Sync each : values()) {
      if (each.title.equals(title)) {
        return each;
      }
    }
    return ALWAYS;
  }
}
