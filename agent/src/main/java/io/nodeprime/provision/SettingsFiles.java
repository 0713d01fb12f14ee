package io.nodeprime.provision;

import io.nodeprime.host.Settings;
import io.nodeprime.kubelet.HostKubelet;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Writes the files of {@link Settings#DIRECTORY}. */
final class SettingsFiles {
  private SettingsFiles() {}

  /** Refuses a bad name. In a good one, only a unit's backslash needs care. */
  static String text(Settings settings) {
    HostKubelet.unitName(settings);
    HostKubelet.variableName(settings);
    return new TreeMap<>(settings.values())
        .entrySet().stream()
            .map(each -> each.getKey() + "=" + each.getValue().replace("\\", "\\\\") + "\n")
            .collect(Collectors.joining());
  }
}
