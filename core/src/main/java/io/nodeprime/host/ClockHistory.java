package io.nodeprime.host;

import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/**
 * Records each step of the wall clock on this boot, as the boot time that the clock implied. NTP
 * often steps the clock early in a boot, and timestamps written before then are by the old setting.
 */
public final class ClockHistory {
  /**
   * What has been seen on this boot.
   *
   * @param formerBootTimes timestamps known to be from an earlier boot. They are remembered because
   *     a clock that is behind will reach them, and they would then seem to be from this boot
   */
  public record Seen(List<Instant> beginnings, List<Instant> formerBootTimes) {
    public static final Seen NOTHING = new Seen(List.of(), List.of());
  }

  private static final Duration STEP = Duration.ofSeconds(1);
  private static final int MOST = 16;

  private final Clock clock;
  private final List<Instant> beginnings;
  private final Set<Instant> formerBootTimes;

  /** {@code earlier} is what a former run of the agent saw on this boot. */
  public ClockHistory(Clock clock, Seen earlier) {
    this.clock = clock;
    beginnings = new ArrayList<>(earlier.beginnings());
    formerBootTimes = new TreeSet<>(earlier.formerBootTimes());
  }

  /** Looks at the clock, and returns all that has been seen. */
  public synchronized Seen look() {
    Instant now = clock.bootBegan().truncatedTo(ChronoUnit.MILLIS);
    if (beginnings.stream()
        .noneMatch(known -> Duration.between(known, now).abs().compareTo(STEP) <= 0)) {
      if (beginnings.size() >= MOST) {
        beginnings.remove(beginnings.size() - 1);
      }
      beginnings.add(now);
    }
    return new Seen(List.copyOf(beginnings), List.copyOf(formerBootTimes));
  }

  public synchronized void noteAsFormerBoots(Instant time) {
    formerBootTimes.add(time);
  }
}
