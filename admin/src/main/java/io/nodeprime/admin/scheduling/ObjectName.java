package io.nodeprime.admin.scheduling;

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
