package io.nodeprime.agent.render.platform;

import io.nodeprime.host.EnvironmentFile;
import io.nodeprime.host.Settings;
import io.nodeprime.problem.BadInputException;
import io.nodeprime.problem.Location;
import io.nodeprime.problem.Wording;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** The two settings that override what {@link Platforms} would find. Each refuses a bad name. */
public final class KubeletSettingNames {
  private KubeletSettingNames() {}

  /** The kubelet's unit, ending in {@code .service}, if the settings name one. */
  public static Optional<String> unit(Settings settings) {
    String name = settings.get(Settings.KUBELET_UNIT).orElse("");
    for (int i = 0; i < name.length(); i++) {
      char c = name.charAt(i);
      if (c >= 0x80 || (!Character.isLetterOrDigit(c) && ":-_.@\\".indexOf(c) < 0)) {
        throw new BadInputException(
            Location.of(Settings.KUBELET_UNIT),
            "",
            Wording.quote(name) + " is not a unit name; write one such as " + PlainKubelet.UNIT);
      }
    }
    return name.isEmpty()
        ? Optional.empty()
        : Optional.of(name.endsWith(".service") ? name : name + ".service");
  }

  /** The variable in the unit's ExecStart= that carries our arguments, if the settings name one. */
  static Optional<String> variable(Settings settings) {
    Optional<String> name = settings.get(Settings.ARGS_VARIABLE);
    if (name.isPresent() && !EnvironmentFile.isVariableName(name.get())) {
      throw new BadInputException(
          Location.of(Settings.ARGS_VARIABLE),
          "",
          Wording.quote(name.get())
              + " is not a variable name; write one such as "
              + PlainKubelet.VARIABLE);
    }
    return name;
  }

  /** A file for {@link Settings#DIRECTORY}. In a good name, only a unit's backslash needs care. */
  public static String text(Settings settings) {
    unit(settings);
    variable(settings);
    return new TreeMap<>(settings.values())
        .entrySet().stream()
            .map(each -> each.getKey() + "=" + each.getValue().replace("\\", "\\\\") + "\n")
            .collect(Collectors.joining());
  }
}
