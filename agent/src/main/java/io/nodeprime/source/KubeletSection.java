package io.nodeprime.source;

import io.nodeprime.machineclass.KubeletSettings;
import io.nodeprime.machineclass.Names;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Reads {@code spec.kubelet}. {@link Layers} merges the documents, and {@link Field#text} fills in
 * facts. {@code convert} copies this section as it stands, so it needs no writer.
 */
final class KubeletSection {
  static final List<String> FIELDS = List.of("flags");

  private KubeletSection() {}

  static KubeletSettings read(Layers kubelet) {
    kubelet.only(FIELDS);
    List<String> flags = new ArrayList<>();
    for (Field flag : kubelet.get("flags").items()) {
      flag.check(flag.textAsTyped(), KubeletSection::flagProblem).ifPresent(flags::add);
    }
    return new KubeletSettings(flags);
  }

  private static Optional<String> flagProblem(String flag) {
    return flag.startsWith("-")
        ? Optional.empty()
        : Optional.of(Names.quote(flag) + " is not a flag; write --name=value as one item");
  }
}
