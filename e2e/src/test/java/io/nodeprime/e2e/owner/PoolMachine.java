package io.nodeprime.e2e.owner;

import com.fasterxml.jackson.databind.JsonNode;
import io.nodeprime.e2e.harness.ControlPlane;
import io.nodeprime.e2e.harness.Documents;
import io.nodeprime.e2e.harness.Nodeprime;
import io.nodeprime.e2e.harness.Scratch;
import java.util.stream.Collectors;

/** Sets a machine up as its pool would. */
final class PoolMachine {
  private PoolMachine() {}

  /** Runs {@code publish} on this file with no pause, and agrees to whatever it asks. */
  static String publish(ControlPlane plane, Scratch scratch, String file) {
    return Nodeprime.publish(plane, scratch.write("published.yaml", file));
  }

  /** Writes the files of the user data for this pool file, and the host's flags for the kubelet. */
  static void prepare(Scratch root, String poolFile, Template flags) {
    String userData =
        Nodeprime.call("userdata", "--cloud-config", "-c", root.write("pool.yaml", poolFile)).ok();
    for (JsonNode file : Documents.yaml(userData).get(0).required("write_files")) {
      root.write(file.required("path").asText().substring(1), file.required("content").asText());
    }
    String labels =
        flags.labels().entrySet().stream().map(Object::toString).collect(Collectors.joining(","));
    String taints = flags.taints().stream().map(Object::toString).collect(Collectors.joining(","));
    root.write(
        "etc/default/kubelet",
        "KUBELET_EXTRA_ARGS=--node-labels=%s --register-with-taints=%s\n"
            .formatted(labels, taints));
  }
}
