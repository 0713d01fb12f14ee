package io.nodeprime.agent.sidecar.gate;

import io.nodeprime.agent.sidecar.pacing.Times;
import io.nodeprime.host.Clock;
import io.nodeprime.model.Check;
import io.nodeprime.model.Gate;
import io.nodeprime.model.node.NodeView;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.function.Function;

/** Repeats a slow check on its own thread, so that no gate waits for another. */
final class Poller implements Probe {
  private static final Duration STOP_LIMIT = Duration.ofSeconds(2);

  private final Semaphore pokes = new Semaphore(0);
  private final Thread thread = new Thread(this::run, "gate");
  private final Slow check;
  private final Function<CheckResult, Duration> interval;
  private final Clock clock;
  private final Runnable onChange;
  private volatile Optional<Duration> askedFor = Optional.empty();
  private volatile CheckResult latest = CheckResult.UNCHECKED;

  private volatile Duration lookedAt = Duration.ZERO;

  /** {@code interval} gives the pause that follows a result. */
  Poller(Slow check, Function<CheckResult, Duration> interval, Clock clock, Runnable onChange) {
    this.check = check;
    this.interval = interval;
    this.clock = clock;
    this.onChange = onChange;
  }

  void start() {
    thread.setDaemon(true);
    thread.start();
  }

  @Override
  public CheckResult result(NodeView node) {
    return latest;
  }

  @Override
  public boolean hasLookedSince(Duration uptime) {
    return lookedAt.compareTo(uptime) >= 0;
  }

  @Override
  public void lookAt(Duration uptime) {
    askedFor = Optional.of(Times.earlier(uptime, pendingLook().orElse(uptime)));
  }

  /** Checks now rather than at the end of the interval. */
  void poke() {
    pokes.release();
  }

  void stop() {
    thread.interrupt();
  }

  /** Gives a stopped check the time to kill its command. */
  void awaitEnd() {
    try {
      thread.join(STOP_LIMIT.toMillis());
    } catch (InterruptedException again) {
      Thread.currentThread().interrupt();
    }
  }

  /** Checks once, and returns the uptime of the next check. */
  Duration poll() throws InterruptedException {
    Duration started = clock.uptime();
    CheckResult result = safely(check);
    boolean news = !withoutNumbers(result).equals(withoutNumbers(latest));
    if (news) {
      latest = result;
    }
    boolean wasPending = pendingLook().isPresent();
    lookedAt = started;
    if (news || (wasPending && pendingLook().isEmpty())) {
      onChange.run();
    }
    Duration next = clock.uptime().plus(interval.apply(result));
    return Times.earlier(next, pendingLook().orElse(next));
  }

  /** The time that {@link #lookAt} asked for, until a check has begun at or after it. */
  private Optional<Duration> pendingLook() {
    return askedFor.filter(time -> !hasLookedSince(time));
  }

  private void run() {
    try {
      while (true) {
        pokes.drainPermits();
        clock.await(pokes, poll());
      }
    } catch (InterruptedException stopped) {
      Thread.currentThread().interrupt();
    }
  }

  private static CheckResult safely(Slow check) throws InterruptedException {
    try {
      return check.check();
    } catch (RuntimeException bug) {
      return CheckResult.blind("the check itself failed with " + bug.getClass().getName());
    }
  }

  /**
   * For comparing results. A timestamp or process ID in a check's output must not count as a
   * change.
   */
  private static String withoutNumbers(CheckResult result) {
    String[] parts = result.cause().split(": ", 2);
    return result.state() + parts[0] + (parts.length > 1 ? parts[1].replaceAll("\\d+", "") : "");
  }

  /** How often a polled gate is checked. */
  static final class Pauses {
    private static final Duration FILE = Duration.ofMillis(100);
    private static final Duration LOCAL = Duration.ofSeconds(1);
    private static final Duration API = Duration.ofSeconds(3);

    /** After this long the node is stuck rather than starting. */
    private static final Duration EAGER = Duration.ofMinutes(10);

    private static final int SLOWDOWN = 5;
    private static final Duration LONGEST_WATCHED = Duration.ofSeconds(10);

    private static final Duration LONGEST_FOR_API_SERVER = Duration.ofSeconds(30);

    private Pauses() {}

    /** For a gate that a node has waited for this long. */
    static Duration whileWaiting(Gate gate, Duration waited) {
      Duration pause = gate.check() instanceof Check.File ? FILE : gate.isLocal() ? LOCAL : API;
      return waited.compareTo(EAGER) > 0 ? pause.multipliedBy(SLOWDOWN) : pause;
    }

    /**
     * For a released node, which polls for the rest of its life. To spare the API server, a passing
     * check of the cluster runs seldom, and relies on {@link Poller#poke} when the Node changes.
     */
    static Duration afterRelease(Gate gate, CheckResult last) {
      Duration pause = Times.earlier(gate.failFor().dividedBy(4), LONGEST_WATCHED);
      if (gate.isLocal()) {
        return Times.later(pause, LOCAL);
      }
      return Times.later(last.passes() ? gate.failFor().multipliedBy(SLOWDOWN) : pause, API);
    }

    /** For the API server's own probe, while a failure must last this long to count. */
    static Duration ofApiServer(Duration failFor) {
      return Times.later(LOCAL, Times.earlier(failFor.dividedBy(6), LONGEST_FOR_API_SERVER));
    }
  }
}
