package io.nodeprime.admin.scheduling;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** The kinds of object that hold a pod spec. */
public enum WorkloadKind {
  POD("Pod", "", "spec"),
  DEPLOYMENT("Deployment", "apps", "spec.template.spec"),
  STATEFULSET("StatefulSet", "apps", "spec.template.spec"),
  DAEMONSET("DaemonSet", "apps", "spec.template.spec"),
  JOB("Job", "batch", "spec.template.spec"),
  CRONJOB("CronJob", "batch", "spec.jobTemplate.spec.template.spec"),
  REPLICASET("ReplicaSet", "apps", "spec.template.spec"),
  REPLICATIONCONTROLLER("ReplicationController", "", "spec.template.spec");

  private final String text;
  private final String group;
  private final String podSpec;

  WorkloadKind(String text, String group, String podSpec) {
    this.text = text;
    this.group = group;
    this.podSpec = podSpec;
  }

  /** Other API groups have a Job or a StatefulSet too, each with a shape of its own. */
  static Optional<WorkloadKind> of(String apiVersion, String kind) {
    String group = apiVersion.substring(0, Math.max(apiVersion.indexOf('/'), 0));
    return Arrays.stream(values())
        .filter(
            known ->
                known.text.equalsIgnoreCase(kind) && (group.isEmpty() || known.group.equals(group)))
        .findFirst();
  }

  /** Whether it only keeps a number of pods running, usually for a Deployment or its like. */
  public boolean keepsReplicas() {
    return this == REPLICASET || this == REPLICATIONCONTROLLER;
  }

  public String group() {
    return group;
  }

  public String apiVersion() {
    return group.isEmpty() ? "v1" : group + "/v1";
  }

  public String resource() {
    return text.toLowerCase(Locale.ROOT) + "s";
  }

  public List<String> podSpecPath() {
    return List.of(podSpec.split("\\."));
  }

  /** The requests that may set a node selector: a Pod's and a Job's is fixed once it exists. */
  public List<String> operations() {
    return this == POD || this == JOB ? List.of("CREATE") : List.of("CREATE", "UPDATE");
  }

  @Override
  public String toString() {
    return text;
  }
}
