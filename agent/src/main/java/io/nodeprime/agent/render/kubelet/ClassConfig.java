package io.nodeprime.agent.render.kubelet;

import io.nodeprime.document.Value;
import io.nodeprime.document.Value.Mapping;
import io.nodeprime.host.Root;
import io.nodeprime.model.KubeletSettings;
import io.nodeprime.model.KubeletSettings.Reserved;
import io.nodeprime.problem.Location;
import io.nodeprime.problem.Problem;
import io.nodeprime.problem.Wording;
import io.nodeprime.source.facts.LocalFacts;
import io.nodeprime.source.spec.KubeletField;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** Works out the fields of our KubeletConfiguration drop-in. */
public final class ClassConfig {
  private static final long DEFAULT_MAX_PODS = 110;

  private final Mapping asked;
  private final Reserved reserved;
  private final List<Flag> flags;
  private final HostConfig host;
  private final List<Problem> problems;

  ClassConfig(KubeletSettings settings, List<Flag> flags, HostConfig host, List<Problem> problems) {
    this.asked = settings.config().with(settings.uncheckedConfig());
    this.reserved = settings.reserved();
    this.flags = flags;
    this.host = host;
    this.problems = problems;
  }

  /** What the class asks for, over the reservation if it wants one. */
  Mapping fields(Root root) throws IOException {
    Mapping fields = asked;
    if (reserved == Reserved.AUTO) {
      long cores = LocalFacts.cores(root);
      long memoryMiB = LocalFacts.memoryKiB(root).orElse(Long.MAX_VALUE) >> 10;
      fields =
          Value.object("kubeReserved", reservation(cores, memoryMiB, maxPods(cores))).with(asked);
    }
    for (String name : fields.entries().keySet()) {
      Optional<Flag> flag = flagOf(name);
      // Feature gates are the one setting that the kubelet merges from flag and file.
      if (flag.isPresent() && !name.equals("featureGates")) {
        problems.add(
            Problem.warning(
                flag.get().location(),
                flag.get().toString(),
                "a flag beats the configuration, so the class's "
                    + name
                    + " has no effect; remove the flag"));
      }
    }
    return withImplied(fields);
  }

  /** As {@link #fields}, away from any machine: the reservation is that of a small one. */
  public static Mapping typicalFields(KubeletSettings settings) {
    Mapping reservation =
        settings.reserved() == Reserved.AUTO
            ? Value.object("kubeReserved", reservation(1, Long.MAX_VALUE, DEFAULT_MAX_PODS))
            : Mapping.EMPTY;
    return withImplied(reservation.with(settings.config()).with(settings.uncheckedConfig()));
  }

  /**
   * In its main file, the kubelet takes several parallel pulls to mean that pulls are not
   * serialized. By the time that it reads a drop-in it has chosen to serialize them, and it exits
   * on the contradiction.
   */
  private static Mapping withImplied(Mapping fields) {
    return fields.has("maxParallelImagePulls")
            && fields.number("maxParallelImagePulls").orElse(0L) > 1
        ? Value.object("serializeImagePulls", false).with(fields)
        : fields;
  }

  /**
   * The value that the kubelet ends up with: from a flag, else the class, else the host's files.
   */
  Optional<Placed<String>> effective(String name) {
    Optional<Flag> flag = flagOf(name);
    if (flag.isPresent()) {
      return Optional.of(new Placed<>(flag.get().value().orElse("true"), flag.get().location()));
    }
    return asked.has(name)
        ? Optional.of(new Placed<>(asked.string(name), Location.of("spec.kubelet.config")))
        : host.value(name);
  }

  /** The kubeReserved of {@code reserved: auto}, by the formula that EKS uses. */
  private static Value reservation(long cores, long memoryMiB, long maxPods) {
    // 6% of the first core, 1% of the second, 0.5% of the next two and 0.25% of the rest.
    long millicores =
        60
            + (cores > 1 ? 10 : 0)
            + (cores > 2 ? 5 : 0)
            + (cores > 3 ? 5 : 0)
            + Math.max(cores - 4, 0) * 5 / 2;
    // EKS ties maxPods to the machine's size. Elsewhere, 110 pods could reserve all of a small one.
    long mebibytes = Math.min(11 * maxPods + 255, memoryMiB / 2);
    return Value.object("cpu", millicores + "m")
        .and("ephemeral-storage", "1Gi")
        .and("memory", mebibytes + "Mi");
  }

  private long maxPods(long cores) {
    long maxPods = count("maxPods");
    long perCore = count("podsPerCore");
    maxPods = maxPods == 0 ? DEFAULT_MAX_PODS : maxPods;
    return perCore == 0 ? maxPods : Math.min(maxPods, perCore * cores);
  }

  /** As for the kubelet, 0 stands for not set. */
  private long count(String name) {
    Optional<Placed<String>> value = effective(name);
    if (value.isEmpty()) {
      return 0;
    }
    if (!value.get().value().matches("\\d{1,10}")) {
      problems.add(
          Problem.error(
              value.get().location(),
              name,
              Wording.quote(value.get().value()) + " is not a number of pods; write digits only"));
      return 0;
    }
    return Long.parseLong(value.get().value());
  }

  private Optional<Flag> flagOf(String field) {
    Optional<Flag> last = Optional.empty();
    for (Flag flag : flags) {
      if (KubeletField.pathOfFlag(flag.name()).orElse("").equals(field)) {
        last = Optional.of(flag);
      }
    }
    return last;
  }
}
