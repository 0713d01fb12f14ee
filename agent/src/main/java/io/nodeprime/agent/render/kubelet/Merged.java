package io.nodeprime.agent.render.kubelet;

import io.nodeprime.document.Value;
import io.nodeprime.model.MachineClass;
import io.nodeprime.model.Taint;
import io.nodeprime.problem.Location;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * A class merged with what the host gives its kubelet.
 *
 * @param flags the host's whole command line, with the class's own flags in it
 * @param labels all that the Node registers with, the host's included; likewise {@code taints}
 * @param fields the KubeletConfiguration that the class adds
 */
public record Merged(
    HostKubelet host,
    MachineClass machineClass,
    List<Flag> flags,
    HostConfig config,
    SortedMap<String, Placed<String>> labels,
    SortedMap<Taint, Location> taints,
    Value.Mapping fields) {
  public Map<String, String> labelValues() {
    Map<String, String> values = new TreeMap<>();
    for (Map.Entry<String, Placed<String>> label : labels.entrySet()) {
      values.put(label.getKey(), label.getValue().value());
    }
    return values;
  }
}
