package io.nodeprime.admin;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import io.nodeprime.admin.scheduling.PodRules.NodeTerm;
import io.nodeprime.cli.Cli;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Writes classes and manifests into a directory and runs commands on them. */
record Desk(Path directory) {
  private static final ObjectMapper YAML = new YAMLMapper();

  /** A class document; {@code spec} is the inside of a flow mapping. */
  static String pool(String name, String spec) {
    return "---\n{apiVersion: nodeprime.io/v1, kind: MachineClass, metadata: {name: %s}, spec: {%s}}\n"
        .formatted(name, spec);
  }

  /** A Karpenter NodePool; the arguments are the insides of its template's labels and spec. */
  static String nodePool(String name, String labels, String spec) {
    return "---\n{apiVersion: karpenter.sh/v1, kind: NodePool, metadata: {name: %s}, spec: {template: {metadata: {labels: {%s}}, spec: {%s}}}}\n"
        .formatted(name, labels, spec);
  }

  /** A pool named p of a system that Cluster Autoscaler serves, with these of its own fields. */
  static String group(String system, String fields) {
    String document =
        switch (system) {
          case "eksctl" ->
              "apiVersion: eksctl.io/v1alpha5, kind: ClusterConfig, nodeGroups: [{name: p, FIELDS}]";
          case "managed" ->
              "apiVersion: eksctl.io/v1alpha5, kind: ClusterConfig, managedNodeGroups: [{name: p, FIELDS}]";
          case "shoot" ->
              "apiVersion: core.gardener.cloud/v1beta1, kind: Shoot, spec: {provider: {workers: [{name: p, FIELDS}]}}";
          case "mcm" ->
              "apiVersion: machine.sapcloud.io/v1alpha1, kind: MachineDeployment, metadata: {name: p}, spec: {FIELDS}";
          case "kops" ->
              "apiVersion: kops.k8s.io/v1alpha2, kind: InstanceGroup, metadata: {name: p}, spec: {FIELDS}";
          case "capi" ->
              "apiVersion: cluster.x-k8s.io/v1beta1, kind: MachineDeployment, metadata: {name: p, annotations: {FIELDS}}, spec: {minReadySeconds: 600}";
          default -> throw new IllegalArgumentException(system);
        };
    return "---\n{" + spelledOut(document.replace("FIELDS", fields)) + "}\n";
  }

  /** Replaces the short words that the tests' tables use for Cluster Autoscaler's long keys. */
  static String spelledOut(String text) {
    return text.replace("TAG/", "k8s.io/cluster-autoscaler/node-template/")
        .replace("CAPACITY/", "capacity.cluster-autoscaler.kubernetes.io/")
        .replace("MIN_SIZE", "cluster.x-k8s.io/cluster-api-autoscaler-node-group-min-size");
  }

  static String pod(String name, String spec) {
    return "---\n{apiVersion: v1, kind: Pod, metadata: {name: %s}, spec: {%s}}\n"
        .formatted(name, spec);
  }

  static String daemonSet(String name, String spec) {
    return controller("DaemonSet", name, spec);
  }

  /** An object of a kind that has a pod template, with the inside of that template's spec. */
  static String controller(String kind, String name, String spec) {
    String group = kind.equals("Job") ? "batch/" : kind.endsWith("Controller") ? "" : "apps/";
    return "---\n{apiVersion: %sv1, kind: %s, metadata: {name: %s}, spec: {template: {spec: {%s}}}}\n"
        .formatted(group, kind, name, spec);
  }

  static String requires(String terms) {
    return "affinity: {nodeAffinity: {%s: {nodeSelectorTerms: [%s]}}}"
        .formatted(NodeTerm.REQUIRED, terms);
  }

  static JsonNode parse(String yaml) {
    try {
      return YAML.readTree(yaml);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  Path write(String name, String text) {
    try {
      Files.createDirectories(directory.resolve(name).getParent());
      return Files.writeString(directory.resolve(name), text);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  Cli fit(String classes, String manifests, Object... options) {
    return run(List.of("fit", "-f", write("app.yaml", manifests)), classes, options);
  }

  JsonNode report(String classes, String manifests, Object... options) {
    Cli cli = run(List.of("fit", "-ojson", "-f", write("app.yaml", manifests)), classes, options);
    if (cli.out().isEmpty()) {
      throw new AssertionError(cli.err());
    }
    return parse(cli.out());
  }

  Cli workload(String classes, Object... options) {
    return run(List.of("workload"), classes, options);
  }

  Cli validate(String classes) {
    return run(List.of("validate", "--strict"), classes);
  }

  Cli autoscaler(String classes, Object... options) {
    return run(List.of("autoscaler"), classes, options);
  }

  private Cli run(List<Object> start, String classes, Object... options) {
    List<Object> args = new ArrayList<>(start);
    args.addAll(List.of("-c", write("class.yaml", classes)));
    args.addAll(List.of(options));
    return Cli.run(args.toArray());
  }
}
