package io.nodeprime.host;

import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/**
 * The settings that the time of day has had on this boot, each as the time at which the boot would
 * have begun by it. NTP often steps the clock early in a boot, and whatever was dated before keeps
 * its date.
 */
public final class ClockHistory {
  /**
   * What has been seen on this boot.
   *
   * @param formerBootTimes times that were found not to be of this boot. They stay so, although a
   *     slow clock comes to show them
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
