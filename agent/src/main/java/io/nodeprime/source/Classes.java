package io.nodeprime.source;

import io.nodeprime.document.Field;
import io.nodeprime.machineclass.MachineClass;
import io.nodeprime.problem.Location;
import io.nodeprime.problem.Problem;
import io.nodeprime.problem.Problems;
import io.nodeprime.problem.Wording;
import io.nodeprime.source.EmbeddedClasses.Use;
import io.nodeprime.source.facts.Facts;
import io.nodeprime.source.pool.Placeholders;
import io.nodeprime.source.pool.PoolObject;
import io.nodeprime.source.pool.Pools;
import io.nodeprime.source.pool.Translation;
import io.nodeprime.source.spec.ClassReader;
import io.nodeprime.source.spec.Layers;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/**
 * The classes that some files define. Every command gets its classes from here. Only the classes
 * that are asked for are checked, so a fault in one pool does not stop the machines of another.
 *
 * <p>A class is incomplete if there are errors, so call {@link #valid} before using one.
 */
public final class Classes {
  private static final int MAX_LISTED = 50;

  private final Location where;
  private final List<ClassDocument> documents;
  private final List<PoolObject> skipped;
  private final Problems problems = new Problems();
  private final List<MachineClass> list = new ArrayList<>();

  private final Lineage lineage;
  private final ClassPools pools;
  private final boolean hasEmbedded;

  private Classes(List<SourceFile> files, Use use) {
    Documents found = new Documents(problems, false);
    for (SourceFile file : files) {
      found.read(file);
    }
    where = Location.of(files.get(0).name());
    documents = found.layers(use);
    skipped = found.skipped();
    hasEmbedded = found.hasEmbedded;
    if (documents.isEmpty() && !problems.hasErrors()) {
      problems.add(
          Problem.error(
              where,
              "",
              "no class or pool is defined; start with apiVersion: %s and kind: %s"
                  .formatted(ClassDocument.API_VERSION, ClassDocument.KIND)));
    }
    lineage = new Lineage(documents, problems);
    pools = new ClassPools(documents, lineage, problems);
  }

  /** The named class, or every class if none is named. There must be at least one file. */
  public static Classes all(List<SourceFile> files, Optional<String> name, Facts facts) {
    Classes classes = new Classes(files, Use.ALL);
    classes.read(classes.select(name), facts);
    if (name.isEmpty()) {
      classes.checkUnusedLayers(facts);
      classes.lineage.names().stream()
          .filter(classes.lineage::isAbstract)
          .forEach(classes.pools::checkShared);
    }
    if (classes.hasEmbedded && !classes.problems.hasErrors()) {
      classes.warnOfStaleCopies(files, facts);
    }
    return classes;
  }

  /** The named class, or the only one. Several with none named are an error. */
  public static Classes one(List<SourceFile> files, Optional<String> name, Facts facts) {
    return one(files, name, Map::of, facts);
  }

  /** As the other, but among several with none named, a pool label of the host may name one. */
  public static Classes one(
      List<SourceFile> files,
      Optional<String> name,
      Supplier<Map<String, String>> poolLabels,
      Facts facts) {
    return new Classes(files, Use.ALL).readOne(name, poolLabels, facts);
  }

  /**
   * As {@link #one}, for writing user data. What {@code userdata} wrote before is no source for its
   * own replacement: nothing could ever be taken out of the class.
   */
  public static Classes forUserData(List<SourceFile> files, Optional<String> name, Facts facts) {
    Classes fresh = new Classes(files, Use.NOT_GENERATED).readOne(name, Map::of, facts);
    if (!fresh.problems.hasErrors()) {
      MachineClass now = fresh.list.get(0);
      for (MachineClass old : all(files, Optional.of(now.name()), facts).list) {
        fresh.warnOfExtras(
            old,
            now,
            "the new user data lacks what only the old one has: %s; to keep that, put it into a MachineClass of the same name");
      }
    }
    return fresh;
  }

  /** Someone who drops an entry from a class's file may not think of its copy in user data. */
  private void warnOfStaleCopies(List<SourceFile> files, Facts facts) {
    Classes bare = new Classes(files, Use.NONE);
    for (MachineClass whole : list) {
      if (bare.documents.stream()
          .anyMatch(
              each ->
                  each.isNative()
                      && !each.isEmpty()
                      && each.name().equals(Optional.of(whole.name())))) {
        warnOfExtras(
            whole,
            ClassReader.read(whole.name(), bare.layers(whole.name(), facts)),
            "class "
                + whole.name()
                + " has this only from user data: %s; to drop it, change that user data too, or leave it out of -c");
      }
    }
  }

  private void warnOfExtras(MachineClass more, MachineClass less, String format) {
    List<String> extras = new ArrayList<>();
    more.taints().stream()
        .filter(taint -> less.taints().stream().noneMatch(kept -> kept.slot().equals(taint.slot())))
        .forEach(taint -> extras.add("the taint " + taint));
    more.labels().keySet().stream()
        .filter(key -> !less.labels().containsKey(key))
        .forEach(key -> extras.add("the label " + key));
    more.startup().gates().stream()
        .filter(gate -> !less.startup().gates().contains(gate))
        .forEach(gate -> extras.add("the gate " + gate.check().title()));
    if (!extras.isEmpty()) {
      problems.add(Problem.warning(where, "", format.replace("%s", String.join(", ", extras))));
    }
  }

  private Classes readOne(
      Optional<String> name, Supplier<Map<String, String>> poolLabels, Facts facts) {
    List<String> names = select(name);
    if (names.isEmpty()) {
      refuse("there are only abstract classes");
    }
    return read(names.size() > 1 ? selectByLabel(names, poolLabels.get()) : names, facts);
  }

  public List<MachineClass> list() {
    return list;
  }

  public Problems problems() {
    return problems;
  }

  /** Prints the warnings, or throws a BadInputException with every problem if any is an error. */
  public Classes valid(PrintWriter warnings) {
    problems.report(warnings);
    return this;
  }

  public Conversion converted() {
    return Conversion.of(this, skipped);
  }

  /**
   * Files from which these classes can be read again with no options: the given ones, or if those
   * need variables, the classes with the values filled in. No other value is kept that way.
   */
  public List<SourceFile> standalone(List<SourceFile> given) {
    return given.get(0).variables().isEmpty()
        ? given
        : List.of(new SourceFile(where.file() + " (filled in)", converted().yaml()));
  }

  /** Each class as one document, with nothing left to extend. */
  public Conversion merged() {
    return Conversion.merged(this, skipped);
  }

  /** The classes in the order of their first documents. Nameless documents alone make one. */
  private List<String> names() {
    List<String> names = new ArrayList<>(lineage.names());
    names.removeIf(name -> lineage.isPart(name) || lineage.isAbstract(name));
    return lineage.names().isEmpty() && lineage.hasNameless()
        ? List.of(MachineClass.DEFAULT_NAME)
        : names;
  }

  /** The wanted class, or all of them if none is named. */
  private List<String> select(Optional<String> wanted) {
    List<String> names = names();
    if (wanted.isEmpty()) {
      if (!problems.hasErrors() && documents.stream().allMatch(ClassDocument::isPart)) {
        problems.add(
            Problem.error(
                where,
                "",
                "each pool here belongs to an object that defines no class; with --class, pick one such as "
                    + lineage.names().get(0)));
      }
      return names;
    }
    String name = Pools.className(wanted.get());
    if (lineage.isAbstract(name)) {
      return refuse("the class " + name + " is abstract, so no machine can have it");
    }
    if (names.contains(name) || lineage.names().contains(name)) {
      return List.of(name);
    }
    return refuse("there is no class " + Wording.quote(wanted.get()));
  }

  /** Our own label states the class outright, so if that is missing no other label may stand in. */
  private List<String> selectByLabel(List<String> names, Map<String, String> labels) {
    List<String> tried = new ArrayList<>();
    for (Map.Entry<String, String> label : labels.entrySet()) {
      String name = Pools.className(label.getValue());
      if (names.contains(name)) {
        return List.of(name);
      }
      tried.add(label.getKey() + "=" + label.getValue());
      if (label.getKey().equals(MachineClass.CLASS_LABEL)) {
        break;
      }
    }
    return refuse(
        "there are "
            + names.size()
            + " classes"
            + (tried.isEmpty()
                ? ""
                : ", and none is named by the kubelet's label " + Wording.either(tried)));
  }

  /** Merges the layers of each of these classes. */
  private Classes read(List<String> names, Facts facts) {
    for (String name : names) {
      list.add(pools.addedTo(ClassReader.read(name, layers(name, facts))));
    }
    return this;
  }

  Layers layers(String name, Facts facts) {
    List<Field> layers = new ArrayList<>();
    for (int position : lineage.layers(name)) {
      ClassDocument document = documents.get(position);
      Field.Source source =
          document.name().orElse(name).equals(name) ? Field.Source.NATIVE : Field.Source.EXTENDED;
      boolean shared = document.name().isEmpty() && !lineage.names().isEmpty();
      layers.add(document.open(facts, shared ? Field.Source.SHARED : source, problems));
    }
    return new Layers(layers);
  }

  /** An abstract class that nothing extends yet would otherwise go unchecked. */
  private void checkUnusedLayers(Facts facts) {
    List<ClassDocument> used = documents(names());
    for (String name : lineage.names()) {
      if (lineage.isAbstract(name)
          && used.stream().noneMatch(each -> each.name().equals(Optional.of(name)))) {
        ClassReader.read(name, layers(name, facts));
      }
    }
  }

  /** The documents that make up these classes, in order. */
  List<ClassDocument> documents(List<String> names) {
    return names.stream()
        .flatMap(name -> lineage.layers(name).stream())
        .distinct()
        .sorted()
        .map(documents::get)
        .toList();
  }

  /** The objects that belong to another pool, apart from those with these names. */
  List<PoolObject> partsBesides(Set<String> names) {
    return documents.stream()
        .filter(document -> document.isPart() && document.name().filter(names::contains).isEmpty())
        .flatMap(document -> document.translation().stream())
        .map(Translation::resource)
        .toList();
  }

  /** Reports the choices, unless an earlier error may have left some classes out of the list. */
  private List<String> refuse(String reason) {
    if (!problems.hasErrors()) {
      List<String> names = names();
      String choices =
          String.join(", ", names.subList(0, Math.min(names.size(), MAX_LISTED)))
              + (names.size() > MAX_LISTED ? ", ... (validate lists all)" : "");
      String fix =
          names.isEmpty()
              ? "add one that extends them"
              : "with --class or NODEPRIME_CLASS, pick one of: " + choices;
      String unfilled =
          names.stream()
              .filter(name -> name.contains("${"))
              .findFirst()
              .map(name -> "; " + name + " holds a placeholder, so " + Placeholders.fix(name))
              .orElse("");
      problems.add(Problem.error(where, "", reason + "; " + fix + unfilled));
    }
    return List.of();
  }
}
