package io.nodeprime.agent.sidecar.decision;

import io.nodeprime.agent.sidecar.view.Place;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** A brake's places held in memory. */
public final class TestBrake {
  public final Map<String, Place> places = new TreeMap<>();
  public Optional<String> refusal = Optional.empty();
  public boolean reachable = true;

  public Brake at(Instant now) {
    return reachable
        ? new Brake(Optional.of(List.copyOf(places.values())), refusal, now)
        : Brake.UNSEEN;
  }

  public void take(Place place) {
    places.put(place.name(), place);
  }

  /** Gives a place of the class c to another node. */
  public void giveAway(String name, Optional<Instant> time) {
    take(new Place("c", name, "other", "of " + name, time, "u", "1"));
  }
}
