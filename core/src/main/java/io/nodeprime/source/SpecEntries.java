package io.nodeprime.source;

import io.nodeprime.document.Field;
import io.nodeprime.document.Json;
import io.nodeprime.document.Value;
import io.nodeprime.model.MachineClass;
import io.nodeprime.problem.Problems;
import io.nodeprime.source.facts.Facts;
import io.nodeprime.source.spec.ClassReader;
import io.nodeprime.source.spec.Layers;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Compares two sets of a class's documents, and describes the difference for a message. */
final class SpecEntries {
  private SpecEntries() {}

  private record Entry(String value, String title) {}

  /** The keys and list items of {@code more} that none of {@code less} has. */
  static List<String> beyond(List<ClassDocument> more, List<ClassDocument> less) {
    Map<String, Entry> extra = entries(more);
    extra.keySet().removeAll(entries(less).keySet());
    return extra.values().stream().map(Entry::title).distinct().toList();
  }

  /** The values, taints and gates of {@code lower} that the {@code upper} documents replace. */
  static List<String> replaced(List<ClassDocument> lower, List<ClassDocument> upper) {
    List<ClassDocument> both = new ArrayList<>(lower);
    both.addAll(upper);
    Map<String, Entry> winners = entries(both);
    List<String> titles = new ArrayList<>();
    entries(lower)
        .forEach(
            (key, entry) -> {
              if (!entry.equals(winners.get(key))) {
                titles.add(entry.title());
              }
            });
    if (!lower.isEmpty()) {
      MachineClass before = read(lower);
      MachineClass after = read(both);
      Stream.concat(
              before.taints().stream().filter(taint -> !after.taints().contains(taint)),
              before.initialTaints().stream()
                  .filter(taint -> !after.initialTaints().contains(taint)))
          .forEach(taint -> titles.add("the taint " + taint));
      before.startup().gates().stream()
          .filter(gate -> !after.startup().gates().contains(gate))
          .forEach(gate -> titles.add("the gate " + gate.check().title()));
    }
    return titles;
  }

  /** Faults are reported when the whole class is read. */
  private static MachineClass read(List<ClassDocument> documents) {
    List<Field> layers =
        documents.stream()
            .map(each -> each.open(Facts.STAND_INS, Field.Source.NATIVE, new Problems()))
            .toList();
    return ClassReader.read(MachineClass.DEFAULT_NAME, new Layers(layers));
  }

  private static Map<String, Entry> entries(List<ClassDocument> documents) {
    Map<String, Entry> entries = new LinkedHashMap<>();
    for (ClassDocument document : documents) {
      document.spec().map().forEach((key, value) -> collect(key, value, entries));
    }
    entries.remove("abstract");
    return entries;
  }

  private static void collect(String path, Value value, Map<String, Entry> entries) {
    if (value instanceof Value.Mapping) {
      value.map().forEach((key, child) -> collect(path + "." + key, child, entries));
    } else if (value instanceof Value.Sequence) {
      for (Value item : value.list()) {
        entries.put(path + Json.compact(item), new Entry("", title(path, item)));
      }
    } else if (!value.isNull()) {
      entries.put(path, new Entry(value.string(), title(path, value)));
    }
  }

  /** Names an entry, without any flag, command or URL, since those may hold a credential. */
  private static String title(String path, Value value) {
    if (path.equals("taints") || path.equals("initialTaints")) {
      return "the taint " + value.textAt().orElse(value.string("key"));
    }
    if (path.equals("startup.gates") && !value.map().isEmpty()) {
      String check = value.map().keySet().iterator().next();
      boolean secret = check.equals("exec") || check.equals("http");
      return ("the gate "
              + check
              + " "
              + (secret ? "" : value.textAt(check).orElse(value.string(check, "name"))))
          .strip();
    }
    return path.startsWith("labels.") ? path.replaceFirst("labels.", "the label ") : "spec." + path;
  }
}
