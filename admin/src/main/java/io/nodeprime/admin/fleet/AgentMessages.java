package io.nodeprime.admin.fleet;

import io.nodeprime.agent.sidecar.decision.Advice;
import io.nodeprime.agent.sidecar.view.Report.ConditionReason;
import io.nodeprime.model.Names;
import io.nodeprime.model.Taint;
import io.nodeprime.model.node.AppliedAnnotation;
import io.nodeprime.model.node.AppliedAnnotation.Timings;
import io.nodeprime.model.node.GateStatus;
import io.nodeprime.model.node.NodeCondition;
import io.nodeprime.model.node.NodeView;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What an agent has written on a Node, made fit to print. */
final class AgentMessages {
  private static final Pattern SEPARATOR = Pattern.compile(Pattern.quote(NodeCondition.SEPARATOR));
  private static final int LONGEST_MESSAGE = 4000;
  private static final int LONGEST_NAME = 200;
  private static final int LONGEST_VERSION = 40;

  private final NodeView node;
  private final Optional<AppliedAnnotation> applied;
  private final Optional<NodeCondition> ready;

  AgentMessages(NodeView node) {
    this.node = node;
    applied = AppliedAnnotation.on(node);
    ready = condition(NodeCondition.READY);
  }

  /** Whether an agent has ever written to the Node. */
  boolean exists() {
    return applied.isPresent() || ready.isPresent();
  }

  /** Whether the Node says on which boot the agent wrote. */
  boolean namesItsBoot() {
    return applied.filter(found -> !found.boot().isEmpty()).isPresent();
  }

  /**
   * A Node outlives a boot, and so does all that is written on it. The agent's record names its
   * boot, which should be the one that the kubelet reports. In two cases it is not, and the message
   * says so: the agent is up before the kubelet; or it cannot put the startup taint back, and names
   * the new boot only once it has.
   */
  boolean isOfThisBoot() {
    if (node.bootId().isEmpty()) {
      return exists();
    }
    return applied.filter(found -> found.boot().equals(node.bootId())).isPresent()
        || node.annotation(Names.RELEASED_BOOT).equals(node.bootId())
        || isExposed()
        || says(GateStatus.FORMER_BOOT);
  }

  /** The node ought to wait, but the startup taint cannot be put on it. */
  boolean isExposed() {
    return says(Advice.EXPOSED);
  }

  boolean saysReleased() {
    return has(NodeCondition.READY, "True");
  }

  boolean saysNotReleased() {
    return has(NodeCondition.READY, "False");
  }

  /** Agents of every release give this reason, while only later ones have a condition for it. */
  boolean saysHeld() {
    return ready.filter(found -> found.reason().equals(ConditionReason.HELD.reason)).isPresent();
  }

  /** The blocking gates, the problems and the warnings: the message without its headline. */
  List<String> details() {
    return ready.map(AgentMessages::parts).orElse(List.of()).stream().skip(1).toList();
  }

  /** That pods can land on a node that is not ready matters more than any gate. */
  List<String> detailsWorstFirst() {
    return details().stream()
        .sorted(Comparator.comparing(part -> !part.startsWith(Advice.EXPOSED)))
        .toList();
  }

  /** The details, after the headline if that says more than that all went well. */
  List<String> remarksOnRelease() {
    List<String> parts = ready.map(AgentMessages::parts).orElse(List.of());
    boolean usual =
        parts.isEmpty()
            || parts.get(0).equals(headline(ConditionReason.RELEASED))
            || parts.get(0).equals(headline(ConditionReason.APPLIED));
    return usual ? details() : parts;
  }

  /** The gates that have failed since release, with their causes. */
  Optional<List<String>> illness() {
    return condition(NodeCondition.HEALTHY)
        .filter(found -> found.status().equals("False"))
        .map(AgentMessages::parts);
  }

  /** The taints that its machine's files registered, and that no fresher source has. */
  List<Taint> leftovers() {
    return applied.map(found -> found.keys().leftoversOn(node)).orElse(List.of());
  }

  Optional<Taint.Slot> startupSlot() {
    return applied.flatMap(AppliedAnnotation::startupSlot);
  }

  Optional<String> revision() {
    return Optional.of(Printable.line(node.annotation(Names.REVISION), LONGEST_VERSION))
        .filter(text -> !text.isEmpty());
  }

  Optional<String> version() {
    return applied
        .map(AppliedAnnotation::agent)
        .filter(text -> !text.isEmpty())
        .map(text -> Printable.line(text, LONGEST_VERSION));
  }

  Optional<Duration> timeToRelease() {
    return timings().map(Timings::release);
  }

  /** When each gate passed, counted from the same moment as {@link #timeToRelease}. */
  Map<String, Duration> gateTimes() {
    Map<String, Duration> times = new TreeMap<>();
    timings()
        .map(Timings::gates)
        .orElse(Map.of())
        .forEach((gate, time) -> times.put(Printable.line(gate, LONGEST_NAME), time));
    return times;
  }

  /** No agent writes a time below zero, so a record that has one is damaged. */
  private Optional<Timings> timings() {
    return applied
        .flatMap(AppliedAnnotation::timings)
        .filter(
            found ->
                Stream.concat(Stream.of(found.release()), found.gates().values().stream())
                    .noneMatch(Duration::isNegative));
  }

  private boolean says(String text) {
    return saysNotReleased() && ready.filter(found -> found.message().contains(text)).isPresent();
  }

  private boolean has(String type, String status) {
    return condition(type).filter(found -> found.status().equals(status)).isPresent();
  }

  private Optional<NodeCondition> condition(String type) {
    return Optional.ofNullable(node.conditions().get(type));
  }

  private static String headline(ConditionReason reason) {
    return reason.report("", List.of(), List.of(), List.of(), List.of()).headline();
  }

  private static List<String> parts(NodeCondition condition) {
    return SEPARATOR
        .splitAsStream(Printable.line(condition.message(), LONGEST_MESSAGE))
        .filter(part -> !part.isBlank())
        .toList();
  }
}
