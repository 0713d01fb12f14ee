package io.nodeprime.e2e.harness;

import io.nodeprime.agent.render.ClassInput;
import io.nodeprime.agent.sidecar.Agent;
import io.nodeprime.agent.sidecar.HostMachine;
import io.nodeprime.host.Clock.SystemClock;
import io.nodeprime.host.Root;
import io.nodeprime.host.Settings;
import io.nodeprime.source.SourceFile;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Semaphore;

/**
 * A machine's real clock, but for a time of day that a test sets wrong, and timers that it holds
 * back. The agent runs in this JVM with it, because a test may not set the host's.
 */
public final class SteppedClock implements io.nodeprime.host.Clock {
  private final SystemClock real;
  private volatile Duration error = Duration.ZERO;
  private volatile boolean timersHeld;

  public SteppedClock(TestMachine machine) {
    try {
      real = new SystemClock(new Root(machine.root().path()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Makes it this much ahead of the true time. */
  public void set(Duration ahead) {
    error = ahead;
  }

  /** An agent that goes to sleep while they are held is woken by news alone. */
  public void holdTimers(boolean held) {
    timersHeld = held;
  }

  /** The time of day that the machine's kubelet would write. */
  public Instant now() {
    return Instant.now().plus(error);
  }

  /** {@code nodeprime run --root ROOT} on this clock. */
  public Program agent() {
    return (out, err, args) -> {
      Root root = new Root(Path.of(args[2]));
      PrintWriter log = new PrintWriter(err, true, StandardCharsets.UTF_8);
      try {
        Path file = root.resolve("/" + TestMachine.CLASS_FILE);
        ClassInput input =
            new ClassInput(
                root,
                () -> List.of(new SourceFile(file.toString(), Outcome.text(file))),
                Optional::empty,
                Optional.empty(),
                true);
        HostMachine machine =
            new HostMachine(
                input,
                List.of(file),
                new Settings(Map.of()),
                Optional.empty(),
                Optional.empty(),
                Optional.empty(),
                Map.of(),
                log);
        return new Agent(machine, this, Map.of(), log).run(false) ? 0 : 3;
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      } catch (InterruptedException stopped) {
        return 0;
      }
    };
  }

  @Override
  public String bootId() {
    return real.bootId();
  }

  @Override
  public Duration uptime() {
    return real.uptime();
  }

  @Override
  public Instant bootBegan() {
    return real.bootBegan().plus(error);
  }

  @Override
  public boolean await(Semaphore signal, Duration until) throws InterruptedException {
    if (timersHeld) {
      signal.acquire();
      return true;
    }
    return real.await(signal, until);
  }
}
