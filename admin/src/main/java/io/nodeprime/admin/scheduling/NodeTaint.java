package io.nodeprime.admin.scheduling;

import io.nodeprime.model.Effect;
import io.nodeprime.model.MachineClass;
import io.nodeprime.model.Provenance;
import io.nodeprime.model.Taint;
import java.util.Optional;

/**
 * A taint on the nodes of a class.
 *
 * @param value empty when each instance has its own
 */
public record NodeTaint(String key, Optional<String> value, Effect effect) {
  /** Every Node has this until it is Ready, and DaemonSets get no toleration for it. */
  public static final NodeTaint NOT_READY =
      new NodeTaint("node.kubernetes.io/not-ready", Optional.of(""), Effect.NO_SCHEDULE);

  public static NodeTaint of(Taint taint) {
    return new NodeTaint(taint.key(), Optional.of(taint.value()), taint.effect());
  }

  public static NodeTaint of(Taint taint, MachineClass owner) {
    return owner.provenance().isPerInstance(Provenance.Entry.taint(taint))
        ? new NodeTaint(taint.key(), Optional.empty(), taint.effect())
        : of(taint);
  }

  /** Whether the scheduler keeps a pod that does not tolerate it off the node. */
  public boolean keepsPodsOff() {
    return effect != Effect.PREFER_NO_SCHEDULE;
  }

  boolean sharesSlotWith(NodeTaint other) {
    return key.equals(other.key) && effect == other.effect;
  }

  @Override
  public String toString() {
    return key + "=" + value.orElse("<per instance>") + ":" + effect;
  }
}
