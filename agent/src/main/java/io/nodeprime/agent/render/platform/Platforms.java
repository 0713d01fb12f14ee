package io.nodeprime.agent.render.platform;

import io.nodeprime.agent.render.kubelet.HostKubelet;
import io.nodeprime.agent.render.kubelet.RunFiles;
import io.nodeprime.agent.render.systemd.UnitFiles;
import io.nodeprime.document.YamlReader;
import io.nodeprime.host.Root;
import io.nodeprime.host.Settings;
import io.nodeprime.model.MachineClass;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Finds a machine's kubelet. */
public final class Platforms {
  public static final List<Platform> ALL =
      List.of(
          new PlainKubelet(),
          new Rancher("k3s", List.of("k3s.service", "k3s-agent.service")),
          new Rancher("rke2", List.of("rke2-server.service", "rke2-agent.service")));

  private static final String KOPS_LABEL = "kops.k8s.io/instancegroup";

  /** Every platform's usual units. */
  public static final List<String> UNITS = units();

  /** The labels by which a host names its kubelet's pool. The first that names a class counts. */
  public static final List<String> POOL_LABELS =
      List.of(
          MachineClass.CLASS_LABEL,
          "karpenter.sh/nodepool",
          "worker.gardener.cloud/pool",
          "eks.amazonaws.com/nodegroup",
          "alpha.eksctl.io/nodegroup-name",
          KOPS_LABEL,
          "kubernetes.azure.com/agentpool",
          "agentpool",
          "cloud.google.com/gke-nodepool");

  private Platforms() {}

  /**
   * The kubelet of the unit that the settings name, else of the one that the machine has. Where
   * there is none, kubeadm's layout is assumed.
   *
   * @throws IOException also if the machine is of a platform that we do not support
   */
  public static HostKubelet find(Root root, Settings settings) throws IOException {
    Optional<String> named = KubeletSettingNames.unit(settings);
    KubeletUnit unit = named.isPresent() ? KubeletUnit.read(root, named.get()) : search(root);
    Unsupported.refuse(unit, named.isPresent());
    return platformOf(unit).orElse(ALL.get(0)).read(unit, settings);
  }

  /** The host's pool labels, in the order of {@link #POOL_LABELS}. */
  public static Map<String, String> poolLabels(HostKubelet host) {
    Map<String, String> given = host.labels();
    // A kubelet may not set kOps's label, so kOps leaves the group's name in its own file.
    Path kops = host.root().resolve("/opt/kops/conf/kube_env.yaml");
    if (Files.isReadable(kops)) {
      YamlReader.read(kops)
          .forEach(boot -> given.putIfAbsent(KOPS_LABEL, boot.string("InstanceGroupName")));
    }
    Map<String, String> found = new LinkedHashMap<>();
    for (String key : POOL_LABELS) {
      if (!given.getOrDefault(key, "").isEmpty()) {
        found.put(key, given.get(key));
      }
    }
    return found;
  }

  /**
   * A machine can have several, since RKE2 installs both of its units and an unused kubelet package
   * may lie beside k3s. Prefer the one that was rendered for on this boot, then an enabled one.
   */
  private static KubeletUnit search(Root root) throws IOException {
    List<String> names = new ArrayList<>(UNITS);
    Optional<String> rendered = RunFiles.renderedUnit(root);
    if (rendered.isPresent()) {
      names.add(0, rendered.get());
    }
    List<KubeletUnit> found = new ArrayList<>();
    for (String name : names) {
      if (UnitFiles.fragment(root, name).isPresent()) {
        found.add(KubeletUnit.read(root, name));
      }
    }
    for (KubeletUnit unit : found) {
      if (rendered.equals(Optional.of(unit.name())) || UnitFiles.isEnabled(root, unit.name())) {
        return unit;
      }
    }
    for (String name : UnitFiles.services(root)) {
      if (!names.contains(name) && mentionsAPlatform(root, name)) {
        KubeletUnit unit = KubeletUnit.read(root, name);
        if (platformOf(unit).isPresent()) {
          if (UnitFiles.isEnabled(root, name)) {
            return unit;
          }
          found.add(unit);
        }
      }
    }
    return found.isEmpty() ? KubeletUnit.read(root, PlainKubelet.UNIT) : found.get(0);
  }

  /** A machine has hundreds of units, and a glance at each is much quicker than reading it. */
  private static boolean mentionsAPlatform(Root root, String unit) throws IOException {
    Optional<String> file = UnitFiles.fragment(root, unit);
    String text =
        file.isEmpty()
            ? ""
            : Files.readString(root.follow(file.get()), StandardCharsets.ISO_8859_1);
    for (Platform platform : ALL) {
      if (text.contains(platform.name())) {
        return true;
      }
    }
    return false;
  }

  private static Optional<Platform> platformOf(KubeletUnit unit) {
    for (Platform platform : ALL) {
      if (platform.units().contains(unit.name()) || unit.runs(platform.name())) {
        return Optional.of(platform);
      }
    }
    return Optional.empty();
  }

  private static List<String> units() {
    List<String> units = new ArrayList<>();
    for (Platform platform : ALL) {
      units.addAll(platform.units());
    }
    return List.copyOf(units);
  }
}
