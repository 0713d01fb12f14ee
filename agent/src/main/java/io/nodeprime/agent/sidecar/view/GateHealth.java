package io.nodeprime.agent.sidecar.view;

import java.util.Locale;

/**
 * Where one gate stands on a released node.
 *
 * @param cause why it is not healthy, or why that is not known
 * @param taints it has {@code afterRelease: Taint}
 */
public record GateHealth(String name, State state, String cause, boolean taints) {
  public enum State {
    /** It has passed for {@code stableFor}. */
    HEALTHY,
    /** It has failed for {@code failFor}. */
    UNHEALTHY,
    /** Neither has lasted yet, or the agent cannot look. */
    UNSURE;

    public String title() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  public boolean isUnhealthy() {
    return state == State.UNHEALTHY;
  }
}
