package io.nodeprime.agent.install;

import io.nodeprime.agent.render.platform.PlainKubelet;
import io.nodeprime.agent.render.platform.Platforms;
import io.nodeprime.host.Directories;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Our systemd files in an image: the agent's unit, and the drop-in for each unit of a kubelet. */
record Units(Image image) {
  static final String ENABLED = Prefix.LOCAL_UNITS + "multi-user.target.wants/" + Prefix.AGENT;

  private static final String DROP_IN = PlainKubelet.UNIT + Prefix.DROP_IN;

  /** A drop-in may come before its unit, so a unit that is written at boot is covered too. */
  void install(Prefix prefix, String kubelet) throws IOException {
    Set<String> units = new LinkedHashSet<>(Platforms.UNITS);
    units.add(kubelet);
    write(prefix, Prefix.AGENT, prefix.agentUnit());
    Set<String> written = new HashSet<>(Set.of(prefix.agentUnit()));
    for (String unit : units) {
      if (prefix.equals(Prefix.USR) && Platforms.UNITS.contains(unit)) {
        write(prefix, DROP_IN, Prefix.VENDOR_UNITS + unit + Prefix.DROP_IN);
      }
      // If /usr is later mounted over, these find no program and so keep the kubelet from starting.
      if (!prefix.equals(Prefix.USR) || image.hasUnmountedUsr()) {
        for (String directory : List.of(Prefix.LOCAL_UNITS, Prefix.SPARE_UNITS)) {
          write(prefix, DROP_IN, directory + unit + Prefix.DROP_IN);
          written.add(directory + unit + Prefix.DROP_IN);
        }
      }
    }
    for (String path : localFiles()) {
      if (!written.contains(path)
          && (isMask(path) || Prefix.writtenBy(image.place(path)).isPresent())) {
        Files.delete(image.place(path));
      }
    }
    String other = Prefix.LOCAL_UNITS + kubelet + Prefix.DROP_IN;
    if (!Platforms.UNITS.contains(kubelet) && !written.contains(other)) {
      // A link, so that it follows the package's upgrades and the package can remove it.
      Trees.link(image.place(other), Path.of(Prefix.VENDOR_UNITS + DROP_IN));
    }
    Trees.link(image.place(ENABLED), Path.of(prefix.agentUnit()));
  }

  void remove(Prefix prefix) throws IOException {
    for (String path : localFiles()) {
      boolean linked = path.endsWith(Prefix.DROP_IN) && Files.isSymbolicLink(image.place(path));
      if (linked || Prefix.writtenBy(image.place(path)).isPresent()) {
        Files.delete(image.place(path));
      }
    }
    if (prefix.equals(Prefix.USR)) {
      for (String unit : Platforms.UNITS) {
        Trees.delete(image.place(Prefix.VENDOR_UNITS + unit + Prefix.DROP_IN));
      }
      Trees.delete(image.place(prefix.agentUnit()));
    }
    Trees.delete(image.place(ENABLED));
  }

  /** A package leaves these on a joined node whose kubelet would not have survived the drop-in. */
  private boolean isMask(String path) throws IOException {
    Path link = image.place(path);
    return path.endsWith(Prefix.DROP_IN)
        && Files.isSymbolicLink(link)
        && Files.readSymbolicLink(link).equals(Path.of("/dev/null"));
  }

  /** Every path under /etc at which a file of ours may be. */
  private List<String> localFiles() throws IOException {
    List<String> paths = new ArrayList<>(List.of(Prefix.LOCAL_UNITS + Prefix.AGENT));
    for (String directory : List.of(Prefix.LOCAL_UNITS, Prefix.SPARE_UNITS)) {
      for (String name : Directories.names(image.root().follow(directory))) {
        if (name.endsWith(".service.d")) {
          paths.add(directory + name.substring(0, name.length() - ".d".length()) + Prefix.DROP_IN);
        }
      }
    }
    return paths;
  }

  private void write(Prefix prefix, String name, String machinePath) throws IOException {
    Trees.write(image.place(machinePath), prefix.unitText(name, machinePath), Image.READABLE);
  }
}
