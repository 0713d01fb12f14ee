package io.nodeprime.source;

import io.nodeprime.document.Json;
import io.nodeprime.document.Value;
import io.nodeprime.problem.Location;
import io.nodeprime.problem.Problem;
import io.nodeprime.problem.Problems;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The classes that user data puts on machines. Each machine's files are read by themselves, as that
 * machine would, so that nothing of one pool reaches another.
 */
final class EmbeddedClasses {
  /**
   * @param carrier the user data, or the object that holds it
   * @param copy the class file, if {@code userdata} wrote it
   * @param own the documents of its other files
   */
  private record Found(
      Value carrier, Optional<GeneratedCopy> copy, List<ClassDocument> own, Problems problems) {}

  private record Machine(Value carrier, List<ClassDocument> layers) {}

  private final List<Found> found = new ArrayList<>();
  private final List<Location> unread = new ArrayList<>();
  private final Map<String, Problems> byClass = new HashMap<>();
  private final IdentityHashMap<Value, String> origins = new IdentityHashMap<>();

  /** Returns whether this user data, or object with user data in it, writes a class file. */
  boolean add(SourceFile outer, Value carrier) {
    List<Value> items = new ArrayList<>(carrier.list());
    for (String key : List.of("items", "nodeGroups", "managedNodeGroups")) {
      items.addAll(carrier.list(key));
    }
    if (!items.isEmpty() && !EmbeddedFiles.isListOfFiles(carrier)) {
      return items.stream().filter(item -> add(outer, item)).count() > 0;
    }
    EmbeddedFiles search = new EmbeddedFiles(outer).search(carrier);
    if (search.isIncomplete()) {
      unread.add(carrier.location());
    }
    List<SourceFile> files = outer.variables().into(search.files());
    if (!files.isEmpty()) {
      Problems problems = new Problems();
      Optional<GeneratedCopy> copy =
          search.isGenerated()
              ? GeneratedCopy.of(files.get(0), read(files.subList(0, 1), problems))
              : Optional.empty();
      List<SourceFile> rest = files.subList(copy.isPresent() ? 1 : 0, files.size());
      found.add(new Found(carrier, copy, read(rest, problems), problems));
    }
    return !files.isEmpty() || search.isIncomplete();
  }

  private static List<ClassDocument> read(List<SourceFile> files, Problems problems) {
    Documents inner = new Documents(problems, true);
    files.forEach(inner::read);
    return inner.layers();
  }

  /** The problems that concern only this class. Call {@link #before} first. */
  List<Problem> problemsOf(String name) {
    return byClass.getOrDefault(name, new Problems()).list();
  }

  /**
   * The origin of a layer. A generated copy has the origin of the document that it was made from.
   */
  String originOf(ClassDocument layer) {
    return origins.getOrDefault(layer.spec(), GeneratedCopy.originOf(layer));
  }

  /** Returns the layers found in user data, followed by these others. */
  List<ClassDocument> before(List<ClassDocument> others, Problems problems) {
    if (found.isEmpty() && unread.isEmpty()) {
      return others;
    }
    for (Location place : unread) {
      Problem problem =
          Problem.error(
              place,
              "",
              "this user data writes a class file in a way that cannot be read from here; give that file with -c too");
      problems.add(
          others.stream().anyMatch(ClassDocument::isNative) ? problem.asWarning() : problem);
    }
    List<Machine> used = new ArrayList<>();
    for (Found each : found) {
      problems.addAll(each.problems().list());
      used.add(new Machine(each.carrier(), layers(each, others, problems)));
    }
    List<ClassDocument> layers = distinct(used, problems);
    others.forEach(each -> layers.add(onlyCarriesClass(each) ? each.asPart() : each));
    long classes =
        layers.stream()
            .filter(each -> !each.isPart())
            .flatMap(each -> each.name().stream())
            .distinct()
            .count();
    for (Machine machine : used) {
      if (classes > 1 && machine.layers().stream().anyMatch(each -> each.name().isEmpty())) {
        problems.error(
            machine.carrier().location(),
            "the class in this user data has no name, so it cannot be told to which pool it belongs; give it a metadata.name");
      }
    }
    return layers;
  }

  /** The layers that one machine's files add to the other sources. */
  private List<ClassDocument> layers(Found machine, List<ClassDocument> others, Problems problems) {
    warnOfSecondSource(machine, others);
    List<ClassDocument> layers = new ArrayList<>();
    if (machine.copy().isPresent()) {
      Optional<String> name = machine.copy().get().name();
      Problems its = name.isPresent() ? problemsFor(name.get()) : problems;
      layers.addAll(machine.copy().get().standIns(others, origins, its));
      if (machine.own().isEmpty()) {
        return layers;
      }
      // The nameless documents of the machine's other files are for this class.
      layers.add(new ClassDocument(name, Value.Mapping.EMPTY, Optional.empty()));
    }
    layers.addAll(machine.own());
    return flattened(layers);
  }

  /**
   * Warns of entries that only a hand-written copy in user data has. Someone who removed them from
   * the class's file may have forgotten that copy.
   */
  private void warnOfSecondSource(Found machine, List<ClassDocument> others) {
    for (ClassDocument other : others) {
      if (other.isNative() && !other.isEmpty() && other.name().isPresent()) {
        String name = other.name().get();
        List<String> extra =
            SpecEntries.beyond(layersOf(name, machine.own()), layersOf(name, others));
        if (!extra.isEmpty() && !named(machine.own(), other.name()).isEmpty()) {
          problemsFor(name)
              .warn(
                  machine.carrier().location(),
                  "class %s has this only from user data: %s; to drop it, change that user data too, or leave it out of -c"
                      .formatted(name, String.join(", ", extra)));
        }
      }
    }
  }

  private Problems problemsFor(String name) {
    return byClass.computeIfAbsent(name, unused -> new Problems());
  }

  /** Each class once. The pools of several zones often carry the same one. */
  private static List<ClassDocument> distinct(List<Machine> used, Problems problems) {
    List<ClassDocument> layers = new ArrayList<>();
    Map<Optional<String>, Machine> first = new HashMap<>();
    for (Machine machine : used) {
      for (Optional<String> name :
          machine.layers().stream().map(ClassDocument::name).distinct().toList()) {
        Machine earlier = first.putIfAbsent(name, machine);
        if (earlier == null) {
          layers.addAll(named(machine.layers(), name));
        } else if (!text(earlier, name).equals(text(machine, name))) {
          problems.error(
              machine.carrier().location(),
              "the user data at %s has another version of %s; give only one of them, or name them apart"
                  .formatted(
                      earlier.carrier().location(),
                      name.map(text -> "the class " + text).orElse("this class")));
        }
      }
    }
    return layers;
  }

  private static List<ClassDocument> named(List<ClassDocument> layers, Optional<String> name) {
    return layers.stream().filter(each -> each.name().equals(name)).toList();
  }

  /** The documents that make up this class, in the order in which they merge. */
  static List<ClassDocument> layersOf(String name, List<ClassDocument> documents) {
    return new ClassHierarchy(documents, new Problems())
        .layers(name).stream().map(documents::get).toList();
  }

  private static String text(Machine machine, Optional<String> name) {
    return Json.compact(named(machine.layers(), name).stream().map(ClassDocument::spec).toList());
  }

  /**
   * Whether this is a bootstrap template whose user data writes a class of another name. The
   * template is then not a class itself.
   */
  private boolean onlyCarriesClass(ClassDocument pool) {
    for (Found machine : found) {
      if (!pool.isNative() && machine.carrier().location().equals(pool.spec().location())) {
        List<Optional<String>> names = new ArrayList<>();
        machine.copy().ifPresent(copy -> names.add(copy.name()));
        flattened(machine.own()).forEach(layer -> names.add(layer.name()));
        return !names.contains(pool.name()) && !names.contains(Optional.<String>empty());
      }
    }
    return false;
  }

  /** The spec without its links to other classes. */
  static Value unlinked(Value spec) {
    if (!(spec instanceof Value.Mapping fields)) {
      return spec;
    }
    Map<String, Value.Entry> kept = new LinkedHashMap<>(fields.entries());
    kept.keySet().removeAll(List.of("extends", "abstract"));
    return new Value.Mapping(fields.location(), kept);
  }

  /** Gives each class its own copy of the nameless documents and of the layers that it extends. */
  private static List<ClassDocument> flattened(List<ClassDocument> documents) {
    Problems faults = new Problems();
    ClassHierarchy hierarchy = new ClassHierarchy(documents, faults);
    List<String> names =
        hierarchy.names().stream().filter(name -> !hierarchy.isAbstract(name)).toList();
    List<ClassDocument> flat = new ArrayList<>();
    for (String name : names) {
      for (int position : hierarchy.layers(name)) {
        ClassDocument each = documents.get(position);
        Value spec = each.isNative() ? unlinked(each.spec()) : each.spec();
        flat.add(new ClassDocument(Optional.of(name), spec, each.translation()));
      }
    }
    // A layer that is not on this machine may be among the other sources. If not, that is reported
    // then.
    return flat.isEmpty() || faults.hasErrors() ? documents : flat;
  }
}
