package io.nodeprime.agent.render.kubelet;

import io.nodeprime.agent.render.kubelet.HostKubelet.Launch;
import io.nodeprime.model.KubeletFlags;
import io.nodeprime.model.MachineClass;
import io.nodeprime.model.Names;
import io.nodeprime.model.Provenance;
import io.nodeprime.problem.Location;
import io.nodeprime.problem.Problem;
import io.nodeprime.problem.Wording;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;

/** Merges the host's {@code --node-labels} with a class's labels, by key. The host's value wins. */
final class NodeLabels {
  private final MachineClass machineClass;
  private final List<Problem> problems;
  private final SortedMap<String, Placed<String>> merged = new TreeMap<>();

  private NodeLabels(MachineClass machineClass, List<Problem> problems) {
    this.machineClass = machineClass;
    this.problems = problems;
  }

  /** The labels that the Node registers with. */
  static SortedMap<String, Placed<String>> merge(
      Launch launch, MachineClass machineClass, List<Problem> problems) {
    NodeLabels labels = new NodeLabels(machineClass, problems);
    for (Map.Entry<String, String> label : machineClass.registrationLabels().entrySet()) {
      Location location =
          HostKubelet.locationOf(machineClass, Provenance.Entry.label(label.getKey()));
      labels.put(label.getKey(), label.getValue(), location);
    }
    labels.addFlags(launch.before(), false);
    labels.addFlags(launch.own(), true);
    labels.addFlags(HostKubelet.flagsOf(machineClass), true);
    // The host's label only picks a class. The Node must name the one that was rendered.
    labels.put(MachineClass.CLASS_LABEL, machineClass.name(), HostKubelet.locationOf(machineClass));
    labels.addFlags(launch.after(), false);

    return labels.merged;
  }

  private void addFlags(List<Flag> flags, boolean rewritten) {
    for (Flag flag : flags) {
      if (flag.name().equals(KubeletFlags.LABELS)) {
        for (Map.Entry<String, String> label : KubeletFlags.labels(flag.text()).entrySet()) {
          add(label.getKey(), label.getValue(), flag, rewritten);
        }
      }
    }
  }

  private void add(String key, String value, Flag flag, boolean rewritten) {
    Optional<String> problem = Names.keyProblem(key);
    problem = problem.isPresent() ? problem : Names.valueProblem(value);
    if (problem.isPresent()) {
      problems.add(Problem.error(flag.location(), flag.toString(), problem.get()));
    } else if (!Names.isReservedLabel(key)) {
      put(key, value, flag.location());
    } else if (!rewritten || !value.equals(machineClass.allLabels().get(key))) {
      problems.add(
          Problem.error(
              flag.location(),
              flag.toString(),
              "the kubelet exits on the reserved label "
                  + key
                  + "; move it to the class's spec.labels, which sets it after registration"));
    }
  }

  private void put(String key, String value, Location location) {
    Placed<String> earlier = merged.putIfAbsent(key, new Placed<>(value, location));
    if (earlier != null && !earlier.value().equals(value)) {
      merged.put(key, new Placed<>(value, location));
      problems.add(
          Problem.warning(
              earlier.location(),
              "label " + key,
              Wording.quote(earlier.value())
                  + " gives way to "
                  + Wording.quote(value)
                  + " from "
                  + location
                  + "; set it in one place"));
    }
  }
}
