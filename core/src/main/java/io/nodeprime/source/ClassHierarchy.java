package io.nodeprime.source;

import io.nodeprime.document.Field;
import io.nodeprime.document.Value;
import io.nodeprime.problem.Problems;
import io.nodeprime.problem.Spelling;
import io.nodeprime.problem.Wording;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * The documents of each class, with those of the classes that it extends, in the order in which
 * they merge.
 */
final class ClassHierarchy {
  private final List<ClassDocument> documents;
  private final Problems problems;

  /** The positions of each named class's own documents, and of the nameless ones. */
  private final Map<String, List<Integer>> named = new LinkedHashMap<>();

  private final List<Integer> nameless = new ArrayList<>();

  ClassHierarchy(List<ClassDocument> documents, Problems problems) {
    this.documents = documents;
    this.problems = problems;
    for (int i = 0; i < documents.size(); i++) {
      Optional<String> name = documents.get(i).name();
      (name.isPresent() ? named.computeIfAbsent(name.get(), unused -> new ArrayList<>()) : nameless)
          .add(i);
    }
  }

  /** In the order of their first documents. */
  List<String> names() {
    return List.copyOf(named.keySet());
  }

  boolean hasNameless() {
    return !nameless.isEmpty();
  }

  /**
   * Whether it is only for others to extend. A value that is no boolean is reported when it is
   * read.
   */
  boolean isAbstract(String name) {
    boolean found = false;
    for (int position : own(name)) {
      found = field(position, "abstract", new Problems()).bool().orElse(found);
    }
    return found;
  }

  /** Whether it is only a part of another system's pool. */
  boolean isPart(String name) {
    return own(name).stream().map(documents::get).allMatch(ClassDocument::isPart);
  }

  /**
   * The positions of this class's layers in the list of documents, in merge order. The classes that
   * it extends come just before its own first document.
   */
  List<Integer> layers(String name) {
    List<Integer> layers = new ArrayList<>(nameless);
    layers.addAll(own(name));
    layers.sort(null);
    for (int position : layers) {
      field(position, "abstract", problems).bool();
    }
    for (int position : nameless) {
      for (String key : List.of("extends", "abstract")) {
        if (field(position, key, problems).isPresent()) {
          field(position, key, problems)
              .keyError(
                  "a document with no name applies to every class; give this one a metadata.name");
        }
      }
    }
    List<Integer> bases = new ArrayList<>();
    for (String base : bases(List.of(name), new HashMap<>())) {
      bases.addAll(own(base));
    }
    if (!bases.isEmpty()) {
      layers.addAll(layers.indexOf(own(name).get(0)), bases);
    }
    return layers;
  }

  /**
   * Returns the classes that the chain's last class extends, directly or not, in merge order. A
   * class listed under {@code extends} overrides those listed before it, even if one of them
   * extends it too.
   */
  private Set<String> bases(List<String> chain, Map<String, Set<String>> known) {
    String name = chain.get(chain.size() - 1);
    if (known.containsKey(name)) {
      return known.get(name);
    }
    Set<String> bases = new LinkedHashSet<>();
    for (int position : own(name)) {
      Field list = field(position, "extends", problems);
      for (Field item :
          list.isPresent() && list.node() instanceof Value.Scalar ? List.of(list) : list.items()) {
        String base = item.required("name a class, or remove the item").raw().orElse("");
        List<String> longer = new ArrayList<>(chain);
        longer.add(base);
        if (chain.contains(base)) {
          item.error(
              "the classes extend each other ("
                  + String.join(" -> ", longer)
                  + "); remove one of these links");
        } else if (named.containsKey(base)) {
          bases.addAll(bases(longer, known));
          bases.remove(base);
          bases.add(base);
        } else if (!base.isEmpty()) {
          String near =
              Spelling.closest(base, named.keySet())
                  .map(meant -> "did you mean " + Wording.quote(meant) + "?")
                  .orElse("give its file with -c too");
          item.error("there is no class " + Wording.quote(base) + " to extend; " + near);
        }
      }
    }
    known.put(name, bases);
    return bases;
  }

  /** The positions of the documents that have this name. */
  List<Integer> own(String name) {
    return named.getOrDefault(name, List.of());
  }

  private Field field(int position, String key, Problems found) {
    Value value = documents.get(position).spec().at(key);
    return Field.of(value, "spec." + key, Field.Source.NATIVE, found);
  }
}
