package io.nodeprime.agent.render.platform;

import io.nodeprime.agent.render.kubelet.RunFiles;
import io.nodeprime.agent.render.systemd.UnitFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;

/**
 * A platform that starts its kubelet in a way that we cannot add to. It is refused by name, because
 * its nodes would otherwise join without their taints while every command succeeds.
 *
 * @param paths what shows the platform in an image that has no kubelet in use
 * @param words what shows it in the kubelet's command line
 */
record Unsupported(
    String name, List<String> units, List<String> paths, List<String> words, String instead) {
  private static final List<Unsupported> ALL =
      List.of(
          new Unsupported(
              "k0s",
              List.of("k0sworker.service", "k0scontroller.service"),
              List.of("/usr/local/bin/k0s", "/var/lib/k0s"),
              List.of("bin/k0s "),
              "k0s worker --taints"),
          new Unsupported(
              "MicroK8s",
              List.of("snap.microk8s.daemon-kubelite.service"),
              List.of("/var/snap/microk8s"),
              List.of("microk8s.daemon-"),
              "/var/snap/microk8s/current/args/kubelet"),
          new Unsupported(
              "OpenShift",
              List.of(),
              List.of("/etc/openshift", "/etc/machine-config-daemon"),
              List.of("node.openshift.io/", "/kubenswrapper", "/etc/openshift/"),
              "a MachineSet"));

  /** A unit that the user named is judged by itself, whatever else is on the machine. */
  static void refuse(KubeletUnit unit, boolean named) throws IOException {
    for (Unsupported platform : ALL) {
      if (platform.isOf(unit) || (!named && platform.isOn(unit))) {
        throw new IOException(
            "this machine runs "
                + platform.name
                + ", which nodeprime does not support, so its node would join without the class's taints; set them with "
                + platform.instead
                + " instead");
      }
    }
  }

  private boolean isOf(KubeletUnit unit) {
    String line =
        unit.start().isEmpty()
            ? ""
            : unit.start().get().program() + " " + String.join(" ", unit.start().get().arguments());
    for (String word : words) {
      if (line.contains(word)) {
        return true;
      }
    }
    return units.contains(unit.name());
  }

  private boolean isOn(KubeletUnit found) throws IOException {
    for (String unit : units) {
      if (UnitFiles.fragment(found.root(), unit).isPresent()) {
        return true;
      }
    }
    for (String path : paths) {
      if (Files.exists(found.root().follow(path))
          && !UnitFiles.isEnabled(found.root(), found.name())
          && !RunFiles.wasRendered(found.root())) {
        return true;
      }
    }
    return false;
  }
}
