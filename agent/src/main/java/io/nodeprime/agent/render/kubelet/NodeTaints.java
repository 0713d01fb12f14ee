package io.nodeprime.agent.render.kubelet;

import io.nodeprime.model.KubeletFlags;
import io.nodeprime.model.MachineClass;
import io.nodeprime.model.Provenance;
import io.nodeprime.model.Taint;
import io.nodeprime.problem.Location;
import io.nodeprime.problem.Problem;
import io.nodeprime.problem.Wording;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * Gathers the taints of every place. Left to itself the kubelet keeps only the last list that it
 * meets, and a taint that is lost lets pods onto the node.
 */
public final class NodeTaints {
  private NodeTaints() {}

  /** The host's taints, from its configuration and its flags. */
  static Map<Taint.Slot, Placed<Taint>> ofHost(
      List<Placed<Taint>> configured, List<Flag> flags, List<Problem> problems) {
    List<Placed<Taint>> hosts = new ArrayList<>(configured);
    for (Flag flag : flags) {
      if (flag.name().equals(KubeletFlags.TAINTS)) {
        hosts.addAll(parse(flag, problems));
      }
    }
    Map<Taint.Slot, Placed<Taint>> slots = new HashMap<>();
    for (Placed<Taint> taint : hosts) {
      Placed<Taint> earlier = slots.put(taint.value().slot(), taint);
      if (earlier != null && earlier.value().compareTo(taint.value()) != 0) {
        // The host ran like this before us, with the later value.
        problems.add(
            Problem.warning(
                earlier.location(),
                "taint " + earlier.value(),
                "it gives way to " + clash(taint) + "; remove one of them"));
      }
    }
    return slots;
  }

  /**
   * The taints that the Node registers with, sorted, and where each is set. The host's value wins.
   */
  static SortedMap<Taint, Location> merge(
      Map<Taint.Slot, Placed<Taint>> hosts, MachineClass machineClass, List<Problem> problems) {

    Map<Taint.Slot, Placed<Taint>> slots = new HashMap<>(hosts);
    for (Taint taint : machineClass.registrationTaints()) {
      Location location = HostKubelet.locationOf(machineClass, Provenance.Entry.taint(taint));
      Placed<Taint> theirs = hosts.get(taint.slot());
      if (theirs == null || theirs.value().compareTo(taint) == 0) {
        slots.put(taint.slot(), new Placed<>(taint, location));
      } else {
        problems.add(
            Problem.warning(
                location,
                "taint " + taint,
                "it gives way to the host's " + clash(theirs) + "; give the class that value too"));
      }
    }

    SortedMap<Taint, Location> merged = new TreeMap<>();
    for (Placed<Taint> taint : slots.values()) {
      merged.put(taint.value(), taint.location());
    }
    return merged;
  }

  /** The taints of one flag. */
  public static List<Placed<Taint>> parse(Flag flag, List<Problem> problems) {
    List<Placed<Taint>> taints = new ArrayList<>();
    if (flag.text().isEmpty()) {
      return taints;
    }
    Map<Taint.Slot, Placed<Taint>> slots = new HashMap<>();
    for (String entry : flag.text().split(",", -1)) {
      if (entry.endsWith("-")) {
        problems.add(
            Problem.warning(
                flag.location(),
                flag.toString(),
                Wording.quote(entry) + " ends in '-', so the kubelet ignores it; remove it"));
        continue;
      }
      try {
        Placed<Taint> taint = new Placed<>(Taint.parse(entry), flag.location());
        Placed<Taint> earlier = slots.put(taint.value().slot(), taint);
        if (earlier != null && earlier.value().compareTo(taint.value()) != 0) {
          throw new IllegalArgumentException(
              taint.value() + " clashes with " + clash(earlier) + "; remove one of them");
        }
        taints.add(taint);
      } catch (IllegalArgumentException bad) {
        problems.add(
            Problem.error(flag.location(), flag.toString(), String.valueOf(bad.getMessage())));
      }
    }
    return taints;
  }

  private static String clash(Placed<Taint> other) {
    return other.value()
        + " at "
        + other.location()
        + ", and a Node holds one taint for each key and effect";
  }
}
