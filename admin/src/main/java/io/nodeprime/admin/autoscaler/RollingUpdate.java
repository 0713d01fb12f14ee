package io.nodeprime.admin.autoscaler;

import io.nodeprime.document.Value;
import io.nodeprime.model.Durations;
import io.nodeprime.model.MachineClass;
import io.nodeprime.model.NodeTemplate;
import io.nodeprime.model.NodeTemplate.MinReady;
import io.nodeprime.model.NodeTemplate.Owner;
import io.nodeprime.model.Startup;
import io.nodeprime.problem.Problem;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * Cluster API counts a Machine as available while its node still has the startup taint, and a
 * rolling update then deletes an old one. Only {@code minReadySeconds} makes it wait.
 */
final class RollingUpdate {
  private RollingUpdate() {}

  /** A warning, if the class's MachineDeployment does not wait as long as a new node may. */
  static Optional<Problem> warning(MachineClass machineClass) {
    Optional<NodeTemplate> pool = machineClass.provenance().template();
    Optional<MinReady> given = pool.flatMap(NodeTemplate::minReady);
    Duration wait = longestWait(machineClass.startup());
    if (given.isEmpty() || given.get().seconds().orElse(Long.MAX_VALUE) >= seconds(wait)) {
      return Optional.empty();
    }
    long seconds = given.get().seconds().orElseThrow();
    return Optional.of(
        new Autoscaler(machineClass, pool.get())
            .warning(
                given.get().field(),
                "a rolling update deletes a serving node %s the new one is Ready, though that may wait for %s before it takes pods; set this to %d or more"
                    .formatted(
                        seconds == 0 ? "as soon as" : seconds + " s after",
                        Durations.format(wait),
                        seconds(wait))));
  }

  /** The patch with the field added, unless the pool needs none or may have enough already. */
  static Value.Mapping addedTo(
      Value.Mapping patch, MachineClass machineClass, AutoscalerConfigBuilder config) {
    long needed = seconds(longestWait(machineClass.startup()));
    Optional<NodeTemplate> pool =
        machineClass.provenance().template().filter(given -> given.owner() == Owner.CLUSTER_API);
    Optional<MinReady> given =
        pool.isPresent()
            ? pool.get().minReady()
            : Optional.of(new MinReady(MinReady.IN_TEMPLATE, Optional.of(0L)));
    if (needed == 0 || given.flatMap(MinReady::seconds).isEmpty()) {
      return patch;
    }
    String field = given.get().field();
    config.note(
        "minReadySeconds makes a rolling update wait for the class's longest deadline. It does not wait for a node that is held beyond that.");
    if (pool.isEmpty()) {
      config.note(
          "That is its place in a v1beta2 MachineDeployment. For another pool, give its file to -c too.");
    } else if (field.equals(MinReady.IN_SPEC)) {
      config.note(
          "v1beta2 has it elsewhere, so name the file's version to kubectl, as in machinedeployments.v1beta1.cluster.x-k8s.io.");
    }
    Object value = Math.max(needed, given.get().seconds().orElseThrow());
    List<String> path = List.of(field.split("\\.", -1));
    for (int i = path.size() - 1; i > 0; i--) {
      value = Value.object(path.get(i), value);
    }
    return patch.and(path.get(0), value);
  }

  /** Zero if nothing waits. */
  private static Duration longestWait(Startup startup) {
    return startup.allGates().stream()
        .map(startup::timeoutOf)
        // Labels and taints are awaited for the startup's own timeout, whatever the gates have.
        .map(own -> own.compareTo(startup.timeout()) > 0 ? own : startup.timeout())
        .max(Comparator.naturalOrder())
        .orElse(Duration.ZERO);
  }

  private static long seconds(Duration wait) {
    return wait.toSeconds() + (wait.toNanosPart() > 0 ? 1 : 0);
  }
}
