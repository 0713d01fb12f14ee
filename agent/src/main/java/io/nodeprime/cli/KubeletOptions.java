package io.nodeprime.cli;

import io.nodeprime.agent.render.platform.PlainKubelet;
import io.nodeprime.agent.render.settings.KubeletTrial;
import io.nodeprime.host.Root;
import io.nodeprime.host.Settings;
import io.nodeprime.problem.BadInputException;
import io.nodeprime.problem.Location;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that override what nodeprime finds out about the kubelet's unit. */
public final class KubeletOptions {
  @Option(
      names = "--kubelet-unit",
      paramLabel = "UNIT",
      description =
          "The kubelet's systemd unit. Default: "
              + Settings.KUBELET_UNIT
              + ", else the one that the machine has.")
  public @Nullable String unit;

  @Option(
      names = "--args-variable",
      paramLabel = "NAME",
      description =
          "The variable in its ExecStart that carries our arguments. Default: "
              + Settings.ARGS_VARIABLE
              + ", else "
              + PlainKubelet.VARIABLE
              + ", else its last one.")
  @Nullable String variable;

  /** The machine's settings, with these options over them. */
  public Settings settings(Root root) throws IOException {
    return over(Settings.read(root).values());
  }

  /** These settings, with the options over them. */
  public Settings over(Map<String, String> settings) {
    Map<String, String> values = new HashMap<>(settings);
    if (unit != null) {
      values.put(Settings.KUBELET_UNIT, unit);
    }
    if (variable != null) {
      values.put(Settings.ARGS_VARIABLE, variable);
    }
    return new Settings(values);
  }

  /** The {@code --kubelet-binary} option. */
  static final class KubeletBinaryOption {
    @Option(
        names = "--kubelet-binary",
        paramLabel = "FILE",
        description =
            "Ask this kubelet whether it takes the class's settings; it does not start. Default on a node: the unit's own.")
    @Nullable Path file;

    Optional<KubeletTrial> trial() {
      if (file == null) {
        return Optional.empty();
      }
      if (!Files.isRegularFile(file) || !Files.isExecutable(file)) {
        throw new BadInputException(
            Location.of(file.toString()),
            "--kubelet-binary",
            "this is not a program; give the path of a kubelet");
      }
      return Optional.of(new KubeletTrial(file.toAbsolutePath()));
    }
  }
}
