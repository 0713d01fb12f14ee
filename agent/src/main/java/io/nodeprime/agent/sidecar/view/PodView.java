package io.nodeprime.agent.sidecar.view;

import io.nodeprime.document.Value;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * A pod on this node.
 *
 * @param daemonSet the name of the DaemonSet that owns it, or empty
 * @param since when its oldest running container started, or failing that when it became ready
 * @param state its phase, or better the reason for which a container is waiting
 */
public record PodView(
    String namespace,
    String name,
    String daemonSet,
    boolean terminating,
    boolean ready,
    Optional<Instant> since,
    String state) {

  /** What {@link #of} reads. */
  public static final List<String> FIELDS =
      List.of(
          "metadata/ownerReferences/kind",
          "metadata/ownerReferences/name",
          "metadata/deletionTimestamp",
          "status/phase",
          "status/conditions/type",
          "status/conditions/status",
          "status/conditions/lastTransitionTime",
          "status/initContainerStatuses/state/running",
          "status/initContainerStatuses/state/waiting/reason",
          "status/containerStatuses/state/running",
          "status/containerStatuses/state/waiting/reason");

  public static PodView of(Value pod) {
    Optional<Value> ready =
        pod.list("status", "conditions").stream()
            .filter(c -> c.string("type").equals("Ready") && c.string("status").equals("True"))
            .findFirst();
    List<Value> containers = new ArrayList<>(pod.list("status", "initContainerStatuses"));
    containers.addAll(pod.list("status", "containerStatuses"));
    return new PodView(
        pod.string("metadata", "namespace"),
        pod.string("metadata", "name"),
        pod.list("metadata", "ownerReferences").stream()
            .filter(owner -> owner.string("kind").equals("DaemonSet"))
            .map(owner -> owner.string("name"))
            .findFirst()
            .orElse(""),
        pod.has("metadata", "deletionTimestamp"),
        ready.isPresent(),
        containers.stream()
            .flatMap(container -> container.time("state", "running", "startedAt").stream())
            .min(Comparator.naturalOrder())
            .or(() -> ready.flatMap(condition -> condition.time("lastTransitionTime"))),
        containers.stream()
            .map(container -> container.string("state", "waiting", "reason"))
            .filter(reason -> !reason.isEmpty())
            .findFirst()
            .orElse(pod.string("status", "phase")));
  }
}
