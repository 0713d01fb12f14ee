package io.nodeprime.cli;

import io.nodeprime.agent.render.settings.KubeletTrial;
import io.nodeprime.problem.BadInputException;
import io.nodeprime.problem.Location;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The {@code --kubelet-binary} option. */
final class KubeletBinaryOption {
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
