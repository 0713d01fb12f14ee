package io.nodeprime.agent.sidecar.gate;

import io.nodeprime.agent.sidecar.gate.RequestProbes.CsiDriverProbe;
import io.nodeprime.agent.sidecar.gate.WatchProbes.DaemonSetProbe;
import io.nodeprime.agent.sidecar.gate.WatchProbes.DraDriverProbe;
import io.nodeprime.agent.sidecar.view.PodView;
import io.nodeprime.agent.sidecar.view.SliceView;
import io.nodeprime.model.Check;
import io.nodeprime.model.node.NodeView;
import java.util.List;
import java.util.Optional;

/** The agent's checks of the cluster, made once on objects that someone else has read. */
public final class Trial {
  /** One node's objects. Each is asked for only by a check that needs it. */
  public interface Objects {
    List<PodView> pods(Check.DaemonSet daemonSet, String node);

    List<SliceView> slices(String node);

    List<String> csiDrivers(String node);
  }

  private Trial() {}

  /** Whether the check reads nothing but the Node. */
  public static boolean needsOnlyTheNode(Check check) {
    return NodeProbes.of(check).isPresent();
  }

  /** Why the check does not pass on this Node, if it does not. */
  public static Optional<String> failure(Check check, NodeView node, Objects objects) {
    CheckResult result;
    if (check instanceof Check.DaemonSet wanted) {
      List<PodView> pods = objects.pods(wanted, node.name());
      result = DaemonSetProbe.among(pods, wanted, node, pod -> CheckResult.PASSING);
    } else if (check instanceof Check.DraDriver wanted) {
      result = DraDriverProbe.among(objects.slices(node.name()), wanted);
    } else if (check instanceof Check.CsiDriver wanted) {
      result = CsiDriverProbe.among(objects.csiDrivers(node.name()), wanted);
    } else {
      result = NodeProbes.of(check).orElseThrow().result(node);
    }
    return result.passes() ? Optional.empty() : Optional.of(result.cause());
  }
}
