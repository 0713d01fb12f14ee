package io.nodeprime.machineclass;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * How a new node is held back and released.
 *
 * @param taint empty when startup is disabled, so that nothing waits on the agent
 * @param optional keys of late labels and annotations that do not hold the node
 * @param timeout counted from when this boot first saw the Node
 */
public record Startup(
    Optional<Taint> taint,
    Set<String> optional,
    Duration timeout,
    OnTimeout onTimeout,
    OnReboot onReboot,
    List<Gate> gates) {
  public static final Taint DEFAULT_TAINT =
      new Taint(Names.OWN_PREFIX + "uninitialized", "", Effect.NO_SCHEDULE);

  public static final Startup DEFAULT =
      new Startup(
          Optional.of(DEFAULT_TAINT),
          Set.of(),
          Duration.ofMinutes(10),
          OnTimeout.HOLD,
          OnReboot.KEEP,
          List.of());

  /** What a gate that is still shut at its deadline does to the node. */
  public enum OnTimeout {
    HOLD,
    RELEASE
  }

  /** Whether a released node is tainted again when it boots again. */
  public enum OnReboot {
    KEEP,
    GATE
  }

  public Startup {
    optional = Set.copyOf(optional);
    gates = List.copyOf(gates);
  }
}
