package io.nodeprime.admin.waive;

import io.nodeprime.admin.fleet.OpenWaiver;
import io.nodeprime.model.Durations;
import io.nodeprime.model.Waiver;
import io.nodeprime.model.node.NodeView;
import io.nodeprime.problem.BadInputException;
import io.nodeprime.problem.Location;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * What the user has asked for.
 *
 * @param length empty to end waivers
 * @param login the options that chose the cluster, to repeat in a command that we suggest
 */
public record WaiverOrder(
    Optional<String> gate,
    Optional<Duration> length,
    String reason,
    boolean dryRun,
    List<String> login) {
  boolean ends() {
    return length.isEmpty();
  }

  /**
   * A list of waivers with this order carried out, and without those that have ended. Nobody's
   * waiver is shortened by another's.
   */
  List<Waiver> appliedTo(List<Waiver> old, KnownGates known, Instant now) {
    List<Waiver> waivers = new ArrayList<>(old);
    waivers.removeIf(each -> !each.isOpenAt(now) || (ends() && isFor(each, known)));
    if (length.isPresent()) {
      Waiver added = new Waiver(gate, now.plus(length.get()), reason);
      waivers.removeIf(
          each ->
              each.gate().equals(gate)
                  && each.reason().equals(reason)
                  && !each.until().isAfter(added.until()));
      waivers.add(added);
    }
    if (waivers.size() > Waiver.MOST) {
      throw new BadInputException(
          Location.of("--for"),
          Waiver.MOST + " waivers are open already, which is the most; end some with --end");
    }
    return waivers;
  }

  private boolean isFor(Waiver waiver, KnownGates known) {
    return gate.isEmpty()
        || waiver.gate().filter(word -> known.meanTheSame(word, gate.get())).isPresent();
  }

  /** What has become of a list of waivers, in lines for the user. */
  List<String> told(List<Waiver> old, List<Waiver> waivers, Function<Waiver, OpenWaiver> shown) {
    List<String> lines = new ArrayList<>();
    List<Waiver> others = new ArrayList<>(waivers);
    if (ends()) {
      old.stream()
          .filter(each -> !waivers.contains(each))
          .map(shown)
          .filter(each -> each.waiver().isOpenAt(each.now()))
          .forEach(each -> lines.add((dryRun ? "would end" : "ended") + " the waiver for " + each));
      if (lines.isEmpty()) {
        lines.add("there is no such waiver to end");
      }
    } else {
      lines.add(
          (dryRun ? "would open" : "opened")
              + " a waiver for "
              + shown.apply(others.remove(others.size() - 1)));
    }
    others.forEach(each -> lines.add("still open: a waiver for " + shown.apply(each)));
    return lines;
  }

  /** The command that gives these nodes the same waiver, for a shell. */
  String forNodes(List<NodeView> nodes) {
    List<String> words = new ArrayList<>(List.of("nodeprime", "waive"));
    words.addAll(login);
    gate.ifPresent(name -> words.addAll(List.of("--gate", name)));
    length.ifPresent(time -> words.addAll(List.of("--for", Durations.format(time))));
    if (!reason.isEmpty()) {
      words.add("--reason=" + reason);
    }
    words.add("--node");
    words.add(nodes.stream().map(NodeView::name).collect(Collectors.joining(",")));
    return words.stream().map(WaiverOrder::quoted).collect(Collectors.joining(" "));
  }

  private static String quoted(String word) {
    return word.matches("[\\w@%+=:,./-]+") ? word : "'" + word.replace("'", "'\\''") + "'";
  }
}
