package io.nodeprime.model;

import java.util.Optional;

/** What a taint does to pods that do not tolerate it. */
public enum Effect {
  NO_SCHEDULE("NoSchedule"),
  PREFER_NO_SCHEDULE("PreferNoSchedule"),
  NO_EXECUTE("NoExecute");

  private final String text;

  Effect(String text) {
    this.text = text;
  }

  /** The effect spelt exactly so; the kubelet accepts no other letter case. */
  public static Optional<Effect> named(String text) {
    for (Effect effect : values()) {
      if (effect.text.equals(text)) {
        return Optional.of(effect);
      }
    }
    return Optional.empty();
  }

  /** Kubernetes' spelling. */
  @Override
  public String toString() {
    return text;
  }
}
