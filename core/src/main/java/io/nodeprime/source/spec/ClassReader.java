package io.nodeprime.source.spec;

import io.nodeprime.model.MachineClass;
import io.nodeprime.model.Provenance;
import io.nodeprime.model.Startup;
import io.nodeprime.model.Sync;
import io.nodeprime.source.spec.TaintSection.Role;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Reads the merged {@code spec} of one class. */
public final class ClassReader {
  public static final List<String> FIELDS =
      List.of(
          "abstract",
          "extends",
          "labels",
          "annotations",
          "initialLabels",
          "initialAnnotations",
          "taints",
          "initialTaints",
          "retiredTaints",
          "owner",
          "sync",
          "startup",
          "kubelet");

  private ClassReader() {}

  /** The class without its faulty parts, which are reported on their fields. */
  public static MachineClass read(String name, Layers spec) {
    spec.fields().forEach(layer -> layer.only(FIELDS, ClassReader::rightPlace));
    Map<Provenance.Entry, Provenance.Origin> origins = new HashMap<>();
    TaintSection taints = new TaintSection(spec, origins);
    MetadataSection metadata = new MetadataSection(name, spec, origins);
    Sync sync =
        Sync.named(spec.get("sync").last().oneOf("Always", "UntilReady", "Once").orElse(""));
    Startup startup = new StartupSection(spec.get("startup"), metadata, taints, sync).read(origins);

    return new MachineClass(
        name,
        metadata.labels,
        metadata.annotations,
        metadata.initialLabels,
        metadata.initialAnnotations,
        taints.list(Role.PERMANENT),
        taints.list(Role.INITIAL),
        taints.list(Role.RETIRED),
        OwnerSection.read(spec.get("owner")),
        sync,
        startup,
        KubeletSection.read(spec.get("kubelet"), origins),
        new Provenance(origins, Map.of()));
  }

  private static Optional<String> rightPlace(String key) {
    if (key.equals("startupTaints")) {
      return Optional.of("use initialTaints for taints that someone else removes");
    }
    boolean ofStartup = StartupSection.FIELDS.contains(key) && !key.equals("taint");
    return ofStartup ? Optional.of("indent it under startup") : Optional.empty();
  }
}
