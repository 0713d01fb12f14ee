package io.nodeprime.agent.render.kubelet;

import io.nodeprime.document.Value;
import io.nodeprime.host.AtomicFiles;
import io.nodeprime.host.Root;
import io.nodeprime.model.MachineClass;
import io.nodeprime.model.Taint;
import io.nodeprime.problem.Location;
import io.nodeprime.problem.Problem;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * What {@code render} gives the kubelet.
 *
 * @param flags what we add to its command line
 * @param files the text of each file, by its machine path
 * @param problems warnings, and as errors whatever would keep these files from the kubelet
 */
public record RenderPlan(
    Merged merged,
    String nodeName,
    List<Flag> flags,
    Map<String, String> files,
    List<Problem> problems) {
  /**
   * Arguments and configuration can hold secrets, and only root's systemd and kubelet read them.
   */
  private static final String PRIVATE = "rw-------";

  public HostKubelet host() {
    return merged.host();
  }

  public MachineClass machineClass() {
    return merged.machineClass();
  }

  public String kubeconfig() {
    return host().kubeconfig(machineClass());
  }

  /** Replaces the files, then removes those of earlier plans. */
  public void write() throws IOException {
    Root root = host().root();
    List<AtomicFiles.Content> contents = new ArrayList<>();
    for (Map.Entry<String, String> file : files.entrySet()) {
      // The environment file goes last, since it leads the kubelet to the others.
      int place = file.getKey().equals(RunFiles.ENVIRONMENT) ? contents.size() : 0;
      contents.add(
          place, new AtomicFiles.Content(root.follow(file.getKey()), file.getValue(), PRIVATE));
    }
    AtomicFiles.write(contents);
    List<String> earlier = new ArrayList<>(host().delivery().lastingFiles());
    earlier.addAll(HostConfig.dropInsUnder(root, RunFiles.CONFIG_DIRECTORY));
    for (String path : earlier) {
      if (!files.containsKey(path)) {
        Files.deleteIfExists(root.follow(path));
      }
    }
  }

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
}
