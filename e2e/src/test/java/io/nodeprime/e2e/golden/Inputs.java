package io.nodeprime.e2e.golden;

import io.nodeprime.e2e.harness.Outcome;
import io.nodeprime.e2e.harness.Program;
import io.nodeprime.e2e.harness.Scratch;
import io.nodeprime.e2e.harness.TestMachine;
import java.util.Arrays;

/** A machine's files and an operator's, as inputs that reach every field of every output. */
final class Inputs implements AutoCloseable {
  /** For {@code userdata}, which only writes the address down. */
  static final String DOWNLOAD =
      "--install-url https://example.com/n.tar.gz --install-sha256 " + "0".repeat(64);

  private static final String SPEC =
      """
      labels: {team: ml, node-role.kubernetes.io/gpu: "", zone: "${v1.region}"}
      annotations: {example.com/owner: "ML: \\"platform\\"", host: "${local.hostname}"}
      initialAnnotations: {once: "true"}
      taints: ["gpu=present:NoSchedule", "spot:NoExecute", "zone=${v1.region}:PreferNoSchedule"]
      initialTaints: ["cni=wait:NoSchedule"]
      retiredTaints: ["trial=true:NoSchedule"]
      startup: {gates: [{daemonSet: kube-system/cni}]}
      kubelet:
        flags: [--v=2]
        config: {maxPods: 58, evictionHard: {nodefs.available: 10%}}
        uncheckedConfig: {newerField: true}
        reserved: auto
        providerID: aws:///${v1.region}/i-1
        nodeIP: 192.0.2.1
        hostnameOverride: node-b
      """;

  private static final String POD_SPEC =
      """
      agent: Pod
      nodeSelector: {pool: gpu}
      labels: {team: ml, node-role.kubernetes.io/gpu: ""}
      annotations: {owner: ML}
      taints: ["gpu=present:NoSchedule"]
      initialTaints: ["cni=wait:NoSchedule"]
      startup: {gates: [{daemonSet: kube-system/cni}, {csiDriver: disk}, {draDriver: gpu}]}
      """;

  private final Scratch root = new Scratch();

  Inputs() {
    root.write("proc/sys/kernel/hostname", "node-a\n");
    root.write("run/cloud-init/instance-data.json", "{\"v1\": {\"region\": \"west\"}}");
    root.write(TestMachine.CLASS_FILE, TestMachine.classYaml("gpu", SPEC));
    root.write("plain.yaml", TestMachine.classYaml("plain", "labels: {team: web}"));
    root.write("pod.yaml", TestMachine.classYaml("pod", POD_SPEC));
    root.write("before.yaml", TestMachine.classYaml("gpu", "labels: {team: web}"));
    root.write("bad.yaml", TestMachine.classYaml("bad", "taints: ['a:NoExecution']"));
    root.write("risky.yaml", TestMachine.classYaml("risky", "startup: {taint: 'a:NoExecute'}"));
    root.write("script", "#!/bin/sh\ntrue\n");
    root.write(
        "workloads.yaml",
        workload("DaemonSet", "kube-system", "cni", "")
            + workload("Deployment", "web", "anywhere", "")
            + workload("Deployment", "web", "noisy", "tolerations: [{operator: Exists}]")
            + workload(
                "Deployment",
                "web",
                "pinned",
                "nodeSelector: {nodeprime.io/class: gpu}, tolerations: [{key: gpu, operator: Exists},"
                    + " {key: spot, operator: Exists, effect: NoExecute, tolerationSeconds: 30}]")
            + workload("Deployment", "web", "stuck", "nodeSelector: {nodeprime.io/class: gpu}"));
  }

  Scratch root() {
    return root;
  }

  /**
   * Runs a command line. In it, CLASS is the class file, ROOT this directory, and GOLDEN that of
   * the golden files. The output names the directories in the same way.
   */
  Outcome call(Program program, String line) {
    String here = root.path().toString();
    String golden = Release.GOLDEN.toString();
    Outcome outcome =
        program.call(
            Arrays.stream(line.split(" ", -1))
                .map(word -> word.replace("CLASS", "ROOT/" + TestMachine.CLASS_FILE))
                .map(word -> word.replace("ROOT", here).replace("GOLDEN", golden))
                .toArray());
    String out = outcome.out().replace(here, "ROOT").replace(golden, "GOLDEN");
    return new Outcome(outcome.command(), outcome.status(), out, outcome.err());
  }

  @Override
  public void close() {
    root.close();
  }

  private static String workload(String kind, String namespace, String name, String rules) {
    return """
        ---
        apiVersion: apps/v1
        kind: %s
        metadata: {namespace: %s, name: %s}
        spec: {template: {spec: {containers: [{name: main, image: idle}], %s}}}
        """
        .formatted(kind, namespace, name, rules);
  }
}
