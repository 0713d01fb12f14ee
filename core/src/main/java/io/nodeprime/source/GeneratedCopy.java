package io.nodeprime.source;

import io.nodeprime.document.Value;
import io.nodeprime.model.WellKnown;
import io.nodeprime.problem.Location;
import io.nodeprime.problem.Problems;
import io.nodeprime.source.pool.PoolKind;
import io.nodeprime.source.pool.Translation;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A class file that {@code userdata} wrote earlier. Each of its documents is a copy of one source
 * document, called its <em>origin</em>: a pool, a named class or a layer with no name.
 *
 * <p>If the origin is among the files given now, the copy is ignored, so an edit always wins and a
 * removed entry stays removed. If the origin is not given, the copy is used in its place, as a
 * <em>stand-in</em>, so no gate is lost. If it is unclear which case applies, and the result would
 * differ, that is an error.
 */
final class GeneratedCopy {
  /** Starts the comment that names a document's origin, where its name does not. */
  static final String FROM = "# From the ";

  private static final String NAMELESS = "layer with no name";
  private static final String CLASS = "class ";
  private static final String SHARERS = "NodePools that share ";
  private static final String ANY_POOL = "pool ";

  private static final String FIX =
      "give every file of the class with -c, or to drop it, delete it from this user data or leave that out of -c";

  private static final Set<String> POOL_FIELDS =
      Set.of(
          "labels",
          "annotations",
          "initialAnnotations",
          "taints",
          "initialTaints",
          "sync",
          "startup",
          "kubelet");

  /** Empty if no document has one. */
  private final Optional<String> name;

  private final Location place;

  /** In the order in which they merge. */
  private final List<ClassDocument> layers;

  private final List<String> lines;

  private GeneratedCopy(
      Optional<String> name, Location place, List<ClassDocument> layers, SourceFile file) {
    this.name = name;
    this.place = place;
    this.layers = layers;
    this.lines = file.text().lines().map(String::strip).toList();
  }

  /** The copy that this file holds, unless it is not the one class that {@code userdata} writes. */
  static Optional<GeneratedCopy> of(SourceFile file, List<ClassDocument> documents) {
    Problems faults = new Problems();
    ClassHierarchy hierarchy = new ClassHierarchy(documents, faults);
    List<String> names =
        hierarchy.names().stream().filter(each -> !hierarchy.isAbstract(each)).toList();
    Optional<String> name = names.stream().findFirst();
    List<ClassDocument> layers =
        hierarchy.layers(name.orElse("")).stream().map(documents::get).toList();
    return names.size() > 1 || layers.isEmpty() || faults.hasErrors()
        ? Optional.empty()
        : Optional.of(new GeneratedCopy(name, documents.get(0).spec().location(), layers, file));
  }

  /** Names a source document as an origin, such as "class gpu" or "NodePool gpu". */
  static String originOf(ClassDocument source) {
    String kind = source.translation().map(pool -> pool.resource().kind() + " ").orElse(CLASS);
    return source.name().map((shares(source) ? SHARERS : kind)::concat).orElse(NAMELESS);
  }

  private static boolean shares(ClassDocument source) {
    return source.translation().flatMap(Translation::sharing).isPresent();
  }

  Optional<String> name() {
    return name;
  }

  /**
   * The documents that stand in for origins which these sources lack, as layers of this class
   * alone.
   *
   * @param noted gets the origin of each, by its spec
   */
  List<ClassDocument> standIns(
      List<ClassDocument> sources, Map<Value, String> noted, Problems problems) {
    List<ClassDocument> own = EmbeddedClasses.layersOf(name.orElse(""), sources);
    List<String> given = sources.stream().map(GeneratedCopy::originOf).toList();
    List<String> ownOrigins = own.stream().map(GeneratedCopy::originOf).toList();
    List<String> origins = origins(own);
    List<ClassDocument> kept = new ArrayList<>();
    List<ClassDocument> unclear = new ArrayList<>();
    List<ClassDocument> overriding = new ArrayList<>();
    Set<String> extended = new HashSet<>();
    // Backwards, since a base counts only if a document that is kept extends it.
    for (int i = layers.size() - 1; i >= 0; i--) {
      ClassDocument layer = layers.get(i);
      String origin = origins.get(i);
      boolean isBase = layer.name().isPresent() && !layer.name().equals(name);
      int fresh = Collections.frequency(given, origin);
      if (fresh > 0) {
        if (fresh < Collections.frequency(origins, origin)) {
          unclear.add(0, layer);
        }
      } else if (!isBase && mayBeOfPool(layer, origin, origins, own)) {
        unclear.add(0, layer);
      } else if (!isBase || extended.contains(layer.name().orElseThrow())) {
        Value spec = flat(layer.spec(), sources, extended);
        kept.add(0, new ClassDocument(name, spec, Optional.empty()));
        if (!isBase) {
          noted.put(spec, origin);
        }
        if (origins.subList(0, i).stream().anyMatch(ownOrigins::contains)) {
          overriding.add(0, kept.get(0));
        }
      }
    }
    List<String> lost =
        new ArrayList<>(
            SpecEntries.beyond(unclear, Stream.concat(own.stream(), kept.stream()).toList()));
    // Stand-ins merge before the sources. If an origin came after a source and overrode it, that is
    // now lost.
    lost.addAll(SpecEntries.replaced(overriding, own));
    // No warning is needed if the other objects only carry or use the class: the copy is then its
    // only source.
    boolean alone =
        own.stream().allMatch(each -> isBootstrapConfig(each) || shares(each))
            && origins.stream()
                .noneMatch(each -> given.contains(each) && !each.startsWith(SHARERS));
    report(lost, alone ? List.of() : SpecEntries.beyond(kept, own), problems);
    return kept;
  }

  private void report(List<String> lost, List<String> kept, Problems problems) {
    String title = name.map(CLASS::concat).orElse("the class");
    if (!lost.isEmpty()) {
      problems.error(
          place,
          "it cannot be told whether you dropped this from %s or left out its file: %s; %s"
              .formatted(title, String.join(", ", lost), FIX));
    } else if (!kept.isEmpty()) {
      problems.warn(
          place,
          "%s keeps this from an earlier 'nodeprime userdata', as its file is not given: %s; %s"
              .formatted(title, String.join(", ", kept), FIX));
    }
  }

  /** The origin of each layer, given the sources of this class. */
  private List<String> origins(List<ClassDocument> own) {
    List<String> origins = new ArrayList<>();
    for (ClassDocument layer : layers) {
      origins.add(comment(layer).orElse(originOf(layer)));
    }
    String named = CLASS + name.orElse("");
    String anyPool = ANY_POOL + name.orElse("");
    List<ClassDocument> natives =
        own.stream().filter(each -> originOf(each).equals(named)).toList();
    // Release 0.2.0 wrote no comments. So guess which document came from a pool. A native class can
    // look the same, so guess only if the native sources do not explain every document.
    boolean unaccounted =
        Collections.frequency(origins, named) > natives.size()
            || natives.stream().allMatch(ClassDocument::isEmpty);
    for (int i = 0; i < layers.size() && unaccounted; i++) {
      if (origins.stream().noneMatch(GeneratedCopy::isPool)
          && origins.get(i).equals(named)
          && hasSignOfPool(layers.get(i).spec())) {
        origins.set(i, anyPool);
      }
    }
    pools(own).stream()
        .filter(pool -> !isBootstrapConfig(pool) && !shares(pool))
        .findFirst()
        .ifPresent(pool -> Collections.replaceAll(origins, anyPool, originOf(pool)));
    return origins;
  }

  private Optional<String> comment(ClassDocument layer) {
    int line = Math.min(layer.spec().location().line(), lines.size());
    while (--line >= 0 && !lines.get(line).equals("---")) {
      if (lines.get(line).startsWith(FROM)) {
        return Optional.of(lines.get(line).substring(FROM.length()));
      }
    }
    return Optional.empty();
  }

  /** Whether a layer whose origin is not given may still be a copy of a pool that is. */
  private boolean mayBeOfPool(
      ClassDocument layer, String origin, List<String> origins, List<ClassDocument> own) {
    if (isPool(origin)) {
      // Another object of the pool, such as the bootstrap config of a MachineDeployment.
      return pools(own).stream().anyMatch(pool -> !isBootstrapConfig(pool) || !pool.isEmpty());
    }
    // In user data from release 0.2.0, the copy of a pool with no owner looks like any native
    // class.
    return origin.startsWith(CLASS)
        && origins.stream().noneMatch(GeneratedCopy::isPool)
        && hasOnlyPoolFields(layer.spec())
        && pools(own).stream()
            .anyMatch(pool -> !pool.spec().has("owner") && !isBootstrapConfig(pool));
  }

  private List<ClassDocument> pools(List<ClassDocument> own) {
    return own.stream().filter(each -> !each.isNative() && each.name().equals(name)).toList();
  }

  private static boolean isPool(String origin) {
    return !origin.equals(NAMELESS) && !origin.startsWith(CLASS);
  }

  private static boolean isBootstrapConfig(ClassDocument source) {
    return source.translation().isPresent()
        && source.translation().get().resource().group().equals(PoolKind.KUBEADM_CONFIG.group);
  }

  private static boolean hasSignOfPool(Value spec) {
    return hasOnlyPoolFields(spec)
        && (spec.string("sync").equals("UntilReady")
            || spec.has("initialAnnotations", WellKnown.MCM_RECORD)
            || spec.strings("initialTaints")
                .contains(WellKnown.KARPENTER_UNREGISTERED + "=:NoExecute"));
  }

  private static boolean hasOnlyPoolFields(Value spec) {
    return POOL_FIELDS.containsAll(spec.map().keySet())
        && Set.of("taint", "gates").containsAll(spec.map("startup").keySet())
        && spec.list("startup", "gates").stream()
            .allMatch(gate -> gate.string("taintGone").equals(WellKnown.KARPENTER_UNREGISTERED));
  }

  /**
   * The spec, extending only those bases that the sources define. The others are added to {@code
   * extended}, for their copies to stand in.
   */
  private static Value flat(Value spec, List<ClassDocument> sources, Set<String> extended) {
    List<Value> given = new ArrayList<>();
    Value bases = spec.at("extends");
    for (Value base : bases.textAt().isPresent() ? List.of(bases) : bases.list()) {
      if (sources.stream().anyMatch(each -> each.name().equals(base.textAt()))) {
        given.add(base);
      } else {
        extended.add(base.string());
      }
    }
    Value rest = EmbeddedClasses.unlinked(spec);
    return !given.isEmpty() && rest instanceof Value.Mapping fields
        ? fields.and("extends", given)
        : rest;
  }
}
