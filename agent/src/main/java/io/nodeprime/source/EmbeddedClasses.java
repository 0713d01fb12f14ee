package io.nodeprime.source;

import io.nodeprime.document.Json;
import io.nodeprime.document.Value;
import io.nodeprime.problem.Location;
import io.nodeprime.problem.Problem;
import io.nodeprime.problem.Problems;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The classes that user data puts on machines. Each machine's files are read by themselves, as that
 * machine would, so that nothing of one pool reaches another.
 */
final class EmbeddedClasses {
  /** Which of them count as sources. */
  enum Use {
    ALL,
    /** Not those that {@code userdata} wrote from a class that the other sources define. */
    NOT_GENERATED,
    NONE
  }

  private record Machine(
      Value carrier, boolean generated, List<ClassDocument> layers, Problems problems) {}

  private final List<Machine> machines = new ArrayList<>();
  private final List<Location> unread = new ArrayList<>();

  /** Returns whether this user data, or object with user data in it, writes a class file. */
  boolean add(SourceFile outer, Value carrier) {
    if (carrier instanceof Value.Sequence || carrier.has("items")) {
      List<Value> items = carrier.has("items") ? carrier.list("items") : carrier.list();
      return items.stream().filter(item -> add(outer, item)).count() > 0;
    }
    EmbeddedFiles search = new EmbeddedFiles(outer).search(carrier);
    if (search.isIncomplete()) {
      unread.add(carrier.location());
    }
    List<SourceFile> files = search.files();
    if (!files.isEmpty()) {
      Problems problems = new Problems();
      Documents inner = new Documents(problems, true);
      outer.variables().into(files).forEach(inner::read);
      machines.add(
          new Machine(carrier, search.isGenerated(), flattened(inner.layers(Use.ALL)), problems));
    }
    return !files.isEmpty() || search.isIncomplete();
  }

  /** These layers, after the embedded ones. */
  List<ClassDocument> before(List<ClassDocument> others, Use use, Problems problems) {
    for (Location place : unread) {
      Problem problem =
          Problem.error(
              place,
              "",
              "this user data writes a class file in a way that cannot be read from here; give that file with -c too");
      problems.add(
          others.stream().anyMatch(ClassDocument::isNative) ? problem.asWarning() : problem);
    }
    boolean defined =
        others.stream()
            .anyMatch(
                each ->
                    each.name().isPresent()
                        && !each.isPart()
                        && (each.isNative() || !each.isEmpty()));
    List<Machine> used =
        machines.stream()
            .filter(
                each ->
                    use == Use.ALL || (use == Use.NOT_GENERATED && !(defined && each.generated())))
            .toList();
    List<ClassDocument> layers = distinct(used, problems);
    others.forEach(each -> layers.add(isMereCarrier(each, used) ? each.asPart() : each));
    long classes =
        layers.stream()
            .filter(each -> !each.isPart())
            .flatMap(each -> each.name().stream())
            .distinct()
            .count();
    for (Machine machine : used) {
      if (classes > 1 && machine.layers().stream().anyMatch(each -> each.name().isEmpty())) {
        problems.add(
            Problem.error(
                machine.carrier().location(),
                "",
                "the class in this user data has no name, so it cannot be told to which pool it belongs; give it a metadata.name"));
      }
    }
    return layers;
  }

  /** Each class once. The pools of several zones often carry the same one. */
  private static List<ClassDocument> distinct(List<Machine> used, Problems problems) {
    List<ClassDocument> layers = new ArrayList<>();
    Map<Optional<String>, Machine> first = new HashMap<>();
    for (Machine machine : used) {
      problems.addAll(machine.problems().list());
      for (Optional<String> name :
          machine.layers().stream().map(ClassDocument::name).distinct().toList()) {
        Machine earlier = first.putIfAbsent(name, machine);
        if (earlier == null) {
          layers.addAll(named(machine, name));
        } else if (!text(earlier, name).equals(text(machine, name))) {
          problems.add(
              Problem.error(
                  machine.carrier().location(),
                  "",
                  "the user data at %s has another version of %s; give only one of them, or name them apart"
                      .formatted(
                          earlier.carrier().location(),
                          name.map(text -> "the class " + text).orElse("this class"))));
        }
      }
    }
    return layers;
  }

  private static List<ClassDocument> named(Machine machine, Optional<String> name) {
    return machine.layers().stream().filter(each -> each.name().equals(name)).toList();
  }

  private static String text(Machine machine, Optional<String> name) {
    return Json.compact(named(machine, name).stream().map(ClassDocument::spec).toList());
  }

  /** A bootstrap template whose machines have a class of another name is no class itself. */
  private static boolean isMereCarrier(ClassDocument pool, List<Machine> used) {
    return pool.translation().isPresent()
        && used.stream()
            .anyMatch(
                machine ->
                    machine
                            .carrier()
                            .location()
                            .equals(pool.translation().get().resource().node().location())
                        && named(machine, pool.name()).isEmpty()
                        && named(machine, Optional.empty()).isEmpty());
  }

  /** Gives each class its own copy of the nameless documents and of the layers that it extends. */
  private static List<ClassDocument> flattened(List<ClassDocument> documents) {
    Problems faults = new Problems();
    Lineage lineage = new Lineage(documents, faults);
    List<String> names =
        lineage.names().stream().filter(name -> !lineage.isAbstract(name)).toList();
    List<ClassDocument> flat = new ArrayList<>();
    for (String name : names) {
      List<ClassDocument> own = lineage.layers(name).stream().map(documents::get).toList();

      for (ClassDocument each : own) {
        Value spec = each.spec();
        if (spec instanceof Value.Mapping fields && each.isNative()) {
          Map<String, Value.Entry> kept = new LinkedHashMap<>(fields.entries());
          kept.keySet().removeAll(List.of("extends", "abstract"));
          spec = new Value.Mapping(fields.location(), kept);
        }
        flat.add(new ClassDocument(Optional.of(name), spec, each.translation()));
      }
    }
    // A layer that is not on this machine may be among the other sources. If not, that is reported
    // then.
    return flat.isEmpty() || faults.hasErrors() ? documents : flat;
  }
}
