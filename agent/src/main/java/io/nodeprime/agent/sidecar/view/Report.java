package io.nodeprime.agent.sidecar.view;

import io.nodeprime.model.node.Conditions;
import io.nodeprime.model.node.GateStatus;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/**
 * Where a node stands, and why.
 *
 * @param reason one word in CamelCase, as the Node's condition and its Events carry it
 * @param headline the state in a few words
 * @param health the gates that are checked after release
 * @param problems what stops the agent from doing its work, each with its fix
 * @param warnings what someone should know although the agent carries on
 */
public record Report(
    Phase phase,
    String reason,
    String headline,
    List<GateStatus> gates,
    List<GateHealth> health,
    List<String> problems,
    List<String> warnings) {

  /** The stages of one boot. */
  public enum Phase {
    /** There is no kubeconfig or no Node yet. */
    STARTING,
    WAITING,
    /** A deadline has passed. The node is still released if its gates pass later. */
    HELD,
    RELEASED;

    /** As status shows it. */
    public String title() {
      return name().charAt(0) + name().substring(1).toLowerCase(Locale.ROOT);
    }
  }

  /** Before there is a Node. */
  public static Report starting(String headline, List<String> problems, List<String> warnings) {
    return new Report(
        Phase.STARTING, "Starting", headline, List.of(), List.of(), problems, warnings);
  }

  public Report withProblem(String problem) {
    List<String> all = new ArrayList<>(problems);
    all.add(problem);
    return new Report(phase, reason, headline, gates, health, all, warnings);
  }

  public boolean isUnhealthy() {
    return health.stream().anyMatch(GateHealth::isUnhealthy);
  }

  /** Whether it has a problem or a warning. */
  public boolean isTroubled() {
    return !problems.isEmpty() || !warnings.isEmpty();
  }

  /** Everything on one line, for the Node's condition, its Events and systemd. */
  public String message() {
    List<String> parts = new ArrayList<>(List.of(headline));
    gates.stream()
        .filter(GateStatus::blocks)
        .forEach(gate -> parts.add(gate.name() + ": " + gate.cause()));
    parts.addAll(problems);
    warnings.forEach(warning -> parts.add("warning: " + warning));
    return String.join(Conditions.SEPARATOR, parts);
  }
}
