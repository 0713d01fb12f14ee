package io.nodeprime.cli;

/** The exit statuses of every command. */
public final class Exit {
  public static final int DONE = 0;

  /** The command failed, or its answer is no. */
  public static final int FAILED = 1;

  /** Bad usage or a bad class. */
  public static final int BAD_INPUT = 2;

  /** The deadline passed and the node is held. */
  static final int HELD = 3;

  /** Under systemd, the work of {@code sync: Once} is done. The unit restarts after any other. */
  static final int STAY_STOPPED = 4;

  private Exit() {}
}
