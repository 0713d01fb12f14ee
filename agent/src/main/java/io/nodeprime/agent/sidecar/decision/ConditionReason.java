package io.nodeprime.agent.sidecar.decision;

import io.nodeprime.agent.sidecar.view.GateHealth;
import io.nodeprime.agent.sidecar.view.Report;
import io.nodeprime.agent.sidecar.view.Report.Phase;
import io.nodeprime.model.node.GateStatus;
import io.nodeprime.model.node.ReleaseRecord;
import java.util.List;

/** The states that the Node's condition tells apart. Their reasons are part of the interface. */
public enum ConditionReason {
  WAITING(Phase.WAITING, "Waiting", "waiting to release the node"),
  HELD(Phase.HELD, "DeadlinePassed", "the deadline has passed; the node is held until it is ready"),
  RELEASED(Phase.RELEASED, "Released", "released: every gate passed"),
  RELEASED_AFTER_EDIT(
      Phase.RELEASED, "Released", "released without the gates that an edit took out or changed: "),
  RELEASED_ON_TIMEOUT(Phase.RELEASED, "ReleasedOnTimeout", "released at the deadline without: "),
  RELEASED_BY_OTHER(
      Phase.RELEASED, "ReleasedByOther", "released: someone else removed the startup taint"),
  FORCED(
      Phase.RELEASED,
      "ReleasedByOther",
      "released: someone else removed the startup taint while the node waited for: "),
  ADOPTED(Phase.RELEASED, "Adopted", "adopted: the node joined before nodeprime, and never waited"),
  APPLIED(Phase.RELEASED, "Applied", "the class is applied; it has no startup taint");

  final Phase phase;
  public final String reason;
  final String headline;

  ConditionReason(Phase phase, String reason, String headline) {
    this.phase = phase;
    this.reason = reason;
    this.headline = headline;
  }

  /** For a node that is released. */
  static ConditionReason of(ReleaseRecord release) {
    if (release.waived().isEmpty()) {
      return release.adopted() ? ADOPTED : release.forced().isEmpty() ? RELEASED_BY_OTHER : FORCED;
    }
    if (!release.waived().get().isEmpty()) {
      return RELEASED_ON_TIMEOUT;
    }
    return release.dropped().isEmpty() ? RELEASED : RELEASED_AFTER_EDIT;
  }

  public Report report(
      String detail,
      List<GateStatus> gates,
      List<GateHealth> health,
      List<String> problems,
      List<String> warnings) {
    return new Report(phase, reason, headline + detail, gates, health, problems, warnings);
  }
}
