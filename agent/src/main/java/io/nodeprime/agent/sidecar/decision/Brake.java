package io.nodeprime.agent.sidecar.decision;

import io.nodeprime.agent.sidecar.view.Place;
import io.nodeprime.agent.sidecar.view.Place.Use;
import io.nodeprime.model.node.NodeView;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The places of a class's brake at one moment. A node gets the unhealthy taint, or does what {@code
 * onHeld} asks, only with one of the class's {@code maxUnhealthy} places. The API server lets just
 * one node create a name, so no controller has to count.
 *
 * @param places empty while the agent does not look, or cannot
 * @param refusal why the API server does not let this node see the places, or take one
 * @param now by the API server's clock
 */
public record Brake(Optional<List<Place>> places, Optional<String> refusal, Instant now) {
  public static final Brake UNSEEN = new Brake(Optional.empty(), Optional.empty(), Instant.EPOCH);

  private static final Duration HOUR = Duration.ofHours(1);

  /**
   * We know the API server's time to a second, and write whole seconds. This keeps a place's time
   * from lying before its use.
   */
  private static final Duration ROUNDING = Duration.ofSeconds(2);

  /**
   * Where this node stands. With none of these, that is not known.
   *
   * @param held its place for the taint
   * @param free a place that it could take, as it would write it
   * @param stop why it has none. It may still try one that is free, if it was only refused
   */
  public record Standing(Optional<Place> held, Optional<Place> free, Optional<String> stop) {
    public static final Standing UNKNOWN =
        new Standing(Optional.empty(), Optional.empty(), Optional.empty());

    private static Standing stopped(String why) {
      return new Standing(Optional.empty(), Optional.empty(), Optional.of(why));
    }
  }

  /**
   * What the unhealthy taint asks of the brake.
   *
   * @param wanted the node needs a place, so the agent must look
   * @param spare a place of this node's to give back
   */
  public record PlaceWork(boolean wanted, Standing standing, Optional<Place> spare) {
    static final PlaceWork NONE = new PlaceWork(false, Standing.UNKNOWN, Optional.empty());
  }

  /** This Node's places for the taint. It has two for a moment if the limit was lowered. */
  public List<Place> heldBy(NodeView node) {
    return places.orElse(List.of()).stream().filter(place -> place.letsTaint(node)).toList();
  }

  Standing forTaint(Observation seen) {
    NodeView node = seen.node();
    List<String> names = names(Use.TAINT, seen);
    Optional<Place> held =
        heldBy(node).stream()
            .filter(place -> names.contains(place.name()))
            .min(Comparator.comparing(Place::name));
    if (held.isPresent()) {
      return new Standing(held, Optional.empty(), Optional.empty());
    }
    List<Place> taken = all(Use.TAINT).filter(place -> !place.letsTaint(node)).toList();
    return standing(
        seen,
        names,
        taken,
        "nodes of the class are tainted",
        name ->
            new Place(
                seen.local().name(), name, node.name(), node.uid(), Optional.empty(), "", ""));
  }

  /**
   * Each try at {@code onHeld} writes its place anew, so that the hour counts from the one that
   * worked.
   */
  public Standing forOnHeld(Observation seen) {
    String holder = seen.node().uid() + "/" + seen.bootId();
    Instant time = now.plus(ROUNDING).truncatedTo(ChronoUnit.SECONDS);
    Map<String, String> versions = new HashMap<>();
    List<String> names = names(Use.HELD, seen);
    List<Place> taken = new ArrayList<>();
    for (Place place : all(Use.HELD).toList()) {
      versions.put(place.name(), place.version());
      if (place.node().equals(seen.node().name())
          && place.holder().equals(holder)
          && names.remove(place.name())) {
        names.add(0, place.name());
      } else if (place.time().filter(used -> !used.isAfter(now.minus(HOUR))).isEmpty()) {
        taken.add(place);
      }
    }
    return standing(
        seen,
        names,
        taken,
        "nodes of the class have fired it within an hour",
        name ->
            new Place(
                seen.local().name(),
                name,
                seen.node().name(),
                holder,
                Optional.of(time),
                "",
                versions.getOrDefault(name, "")));
  }

  /** How long it is until the next place for {@code onHeld} is an hour old. */
  public Optional<Duration> nextLapse() {
    return all(Use.HELD)
        .flatMap(place -> place.time().stream())
        .map(time -> Duration.between(now, time).plus(HOUR))
        .filter(left -> left.compareTo(Duration.ZERO) > 0)
        .min(Duration::compareTo);
  }

  /** Places above a lowered limit still count while others hold them. */
  private Standing standing(
      Observation seen,
      List<String> names,
      List<Place> taken,
      String whatOthersDid,
      Function<String, Place> filled) {
    String limit = "maxUnhealthy is " + names.size();
    if (names.isEmpty()) {
      return Standing.stopped(limit);
    }
    Optional<String> refused = refusal.map(why -> Advice.noBrake(why, seen));
    if (places.isEmpty()) {
      return refused.map(Standing::stopped).orElse(Standing.UNKNOWN);
    }
    Set<String> takenNames = taken.stream().map(Place::name).collect(Collectors.toSet());
    Optional<String> free = names.stream().filter(name -> !takenNames.contains(name)).findFirst();
    return free.isEmpty() || taken.stream().map(Place::holder).distinct().count() >= names.size()
        ? Standing.stopped(limit + ", and that many " + whatOthersDid)
        : new Standing(Optional.empty(), free.map(filled), refused);
  }

  /** The class's places in a new list. Each node starts at another, so that few try the same. */
  private static List<String> names(Use use, Observation seen) {
    String prefix = use.prefix(seen.local().name());
    List<String> names =
        new ArrayList<>(
            IntStream.range(0, seen.wanted().maxUnhealthy())
                .mapToObj(number -> prefix + number)
                .toList());
    Collections.rotate(names, seen.node().name().hashCode());
    return names;
  }

  private Stream<Place> all(Use use) {
    return places.orElse(List.of()).stream().filter(place -> place.isFor(use));
  }
}
