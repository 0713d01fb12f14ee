package io.nodeprime.admin.scheduling;

import io.nodeprime.problem.Location;
import java.util.List;
import java.util.Optional;

/**
 * An object that is a pod or makes pods.
 *
 * @param namespace empty when the manifest leaves it to kubectl or Helm
 * @param nameless it has no name yet, and {@code name} is its generateName or a stand-in
 * @param owners the object that made it, and then that one's owner where its name shows it
 * @param runsOn the node of a Pod that was read back from a cluster
 */
public record Workload(
    WorkloadKind kind,
    String namespace,
    String name,
    boolean nameless,
    Location location,
    List<ObjectName> owners,
    PodSpec spec,
    Optional<String> runsOn) {
  /**
   * Names a Kubernetes object.
   *
   * @param namespace empty when the manifest leaves it to kubectl or Helm
   */
  public record ObjectName(String kind, String namespace, String name) {
    public boolean is(WorkloadKind other) {
      return kind.equals(other.toString());
    }

    @Override
    public String toString() {
      return kind + " " + (namespace.isEmpty() ? "" : namespace + "/") + name;
    }
  }

  public PodRules rules() {
    return spec.rules();
  }

  /** Whether it is a DaemonSet, or a pod of one. */
  public boolean daemon() {
    return spec.daemon();
  }

  public ObjectName id() {
    return new ObjectName(kind.toString(), namespace, name);
  }

  /** The last of its owners, such as a pod's Deployment. */
  public Optional<ObjectName> owner() {
    return owners.isEmpty() ? Optional.empty() : Optional.of(owners.get(owners.size() - 1));
  }

  Workload withSpec(PodSpec other) {
    return new Workload(kind, namespace, name, nameless, location, owners, other, runsOn);
  }

  @Override
  public String toString() {
    return id().toString();
  }
}
