package io.nodeprime.agent.render.kubelet;

import io.nodeprime.agent.render.systemd.Environment;
import io.nodeprime.agent.render.systemd.Words.Word;
import io.nodeprime.host.Root;
import io.nodeprime.model.MachineClass;
import io.nodeprime.model.Provenance;
import io.nodeprime.model.Taint;
import io.nodeprime.problem.Location;
import io.nodeprime.problem.Problem;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * The kubelet as the host would start it without us. Hosts write their part long after the boot, so
 * find it again rather than keep it.
 *
 * @param platform kubelet, k3s or rke2
 * @param hasUnit whether the unit exists. If not, kubeadm's layout is assumed
 * @param program the machine path of the kubelet, where the unit starts it directly
 * @param environment the unit's variables
 */
public record HostKubelet(
    Root root,
    String platform,
    String unit,
    boolean hasUnit,
    Optional<String> program,
    String workingDirectory,
    Environment environment,
    Launch launch,
    Delivery delivery) {
  /** kubeadm's, for a command line that names none. */
  public static final String USUAL_KUBECONFIG = "/etc/kubernetes/kubelet.conf";

  /**
   * Whether the unit, with our drop-in in place, would really take our arguments. With an error
   * here the kubelet would register without the taints. Each message has its fix.
   */
  public List<Problem> check() {
    List<Problem> problems = new ArrayList<>(launch.problems());
    launch.missingDropIn().ifPresent(problems::add);
    return problems;
  }

  /** The name that the kubelet registers under, with this class's arguments added to the host's. */
  public String nodeName(MachineClass machineClass) throws IOException {
    String override = Flag.valueOf(flagsWith(machineClass), "hostname-override");
    String name = override.isEmpty() ? root.kernelValue("/proc/sys/kernel/hostname") : override;
    return delivery.nodeName(name.strip().toLowerCase(Locale.ROOT));
  }

  /**
   * The machine path of the kubelet's kubeconfig, which may exist only once the node has joined.
   */
  public String kubeconfig(MachineClass machineClass) {
    return kubeconfig(flagsWith(machineClass));
  }

  /** As the host alone has it. */
  public String kubeconfig() {
    return kubeconfig(hostFlags());
  }

  /** The labels that the host gives its kubelet. */
  public Map<String, String> labels() {
    return Flag.labels(hostFlags());
  }

  /** The taints that the host gives its kubelet, as far as they can be read. */
  public Set<Taint> taints() throws IOException {
    List<Problem> ignored = new ArrayList<>();
    Set<Taint> taints = new HashSet<>();
    for (Placed<Taint> taint :
        NodeTaints.ofHost(new HostConfig(this, hostFlags(), ignored).taints(), hostFlags(), ignored)
            .values()) {
      taints.add(taint.value());
    }
    return taints;
  }

  /** Its labels and taints together. */
  public Map<Provenance.Entry, String> entries() throws IOException {
    return Provenance.Entry.all(labels(), Map.of(), taints());
  }

  /** The configuration that the kubelet would read under the class's, as far as it can be read. */
  public HostConfig config(MachineClass machineClass) throws IOException {
    return new HostConfig(this, flagsWith(machineClass), new ArrayList<>());
  }

  public boolean isOurConfigDirectory(String path) throws IOException {
    return root.follow(absolute(path)).equals(root.follow(RunFiles.CONFIG_DIRECTORY));
  }

  /** The part of the command line that we may rewrite: the host's own, then the class's. */
  public List<Flag> ownFlagsWith(MachineClass machineClass) {
    List<Flag> ours = new ArrayList<>(launch.own());
    ours.addAll(flagsOf(machineClass));
    return ours;
  }

  public static List<Flag> flagsOf(MachineClass machineClass) {
    List<Word> words = new ArrayList<>();
    for (String argument : machineClass.kubelet().arguments()) {
      words.add(
          new Word(argument, locationOf(machineClass, Provenance.Entry.kubeletSetting(argument))));
    }
    return Flag.parse(words);
  }

  /** The machine path that a path in the kubelet's arguments stands for. */
  String absolute(String path) {
    return path.startsWith("/") ? path : workingDirectory + "/" + path;
  }

  /** The whole command line, with the class's own arguments where ours go. */
  List<Flag> flagsWith(MachineClass machineClass) {
    return launch.around(ownFlagsWith(machineClass));
  }

  /** Where the class sets a label, a taint or a flag. */
  static Location locationOf(MachineClass machineClass, Provenance.Entry entry) {
    Optional<Provenance.Origin> origin = machineClass.provenance().of(entry);
    return origin.isPresent() ? origin.get().location() : locationOf(machineClass);
  }

  /** Stands for the class in a message about something whose line is not tracked. */
  public static Location locationOf(MachineClass machineClass) {
    return Location.of("class " + machineClass.name());
  }

  List<Flag> hostFlags() {
    return launch.around(launch.own());
  }

  private String kubeconfig(List<Flag> flags) {
    String path = Flag.valueOf(flags, "kubeconfig");
    return path.isEmpty() ? USUAL_KUBECONFIG : Path.of(absolute(path)).normalize().toString();
  }

  /**
   * The host's kubelet command line, cut where our arguments go.
   *
   * @param own what the host itself puts in the variable that we set: the only part that we can
   *     rewrite
   * @param problems what keeps our arguments from the kubelet even with our drop-in in place
   */
  public record Launch(
      List<Flag> before,
      List<Flag> own,
      List<Flag> after,
      List<Problem> problems,
      Optional<Problem> missingDropIn) {

    /** The whole command line, with these flags in the variable. */
    List<Flag> around(List<Flag> inVariable) {
      List<Flag> all = new ArrayList<>(before);
      all.addAll(inVariable);
      all.addAll(after);
      return all;
    }
  }
}
