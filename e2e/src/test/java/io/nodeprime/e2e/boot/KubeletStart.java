package io.nodeprime.e2e.boot;

import com.fasterxml.jackson.databind.JsonNode;
import io.nodeprime.e2e.harness.Documents;
import java.util.ArrayList;
import java.util.List;

/** What the stub was given at its last start, read as the real program would read it. */
record KubeletStart(List<String> taints, List<String> labels, String configuration) {
  static KubeletStart of(Container guest) {
    guest.await("test -s /run/kubelet-starts");
    List<String> words = List.of(guest.sh("tail -n 1 /run/kubelet-starts").split(" ", -1));
    List<String> taints = new ArrayList<>();
    List<String> labels = new ArrayList<>();
    if (words.get(0).equals("agent")) {
      String files =
          guest.sh(
              "cd /run/kubelet-files/etc/rancher/*; for f in config.yaml config.yaml.d/*; do echo ---; cat $f; done");
      taints.addAll(rancherOption("node-taint", files, words));
      List<String> ownLabels = rancherOption("node-label", files, words);
      words = rancherOption("kubelet-arg", files, words).stream().map(word -> "--" + word).toList();
      // A kubelet-arg replaces the flag that k3s would make of node-label.
      if (words.stream().noneMatch(word -> word.startsWith("--node-labels="))) {
        labels.addAll(ownLabels);
      }
    }
    String directory = "/none";
    for (String word : words) {
      String[] flag = word.replace("\"", "").split("=", 2);
      switch (flag[0]) {
        case "--node-labels" -> labels.addAll(List.of(flag[1].split(",", -1)));
        case "--register-with-taints" -> taints = List.of(flag[1].split(",", -1));
        case "--config-dir" -> directory = flag.length > 1 ? flag[1] : directory;
        default -> {}
      }
    }
    return new KubeletStart(
        taints,
        labels,
        guest.run("find /run/kubelet-files" + directory + " -name '*.conf' -exec cat {} +").out());
  }

  /**
   * In the files a plain key replaces the list, and one with + appends. The command line appends.
   */
  private static List<String> rancherOption(String key, String files, List<String> words) {
    List<String> values = new ArrayList<>();
    for (JsonNode file : Documents.yaml(files)) {
      if (file.has(key)) {
        values.clear();
      }
      file.path(key).forEach(value -> values.add(value.asText()));
      file.path(key + "+").forEach(value -> values.add(value.asText()));
    }
    for (int i = 1; i < words.size(); i++) {
      if (words.get(i - 1).equals("--" + key)) {
        values.add(words.get(i));
      }
    }
    return values;
  }
}
