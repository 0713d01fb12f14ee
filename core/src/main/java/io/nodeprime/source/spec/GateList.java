package io.nodeprime.source.spec;

import io.nodeprime.document.Field;
import io.nodeprime.model.Check;
import io.nodeprime.model.Gate;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Merges the gates of a class's documents. */
final class GateList {
  /** A gate, and the item that it was read from. */
  record Listed(Gate gate, Field field) {}

  private GateList() {}

  /**
   * A later document's gates replace the earlier ones that look at the same thing. One document may
   * have several for one resource, as to insist on 1 GPU and wait a while for 8.
   */
  static List<Listed> merge(Layers gates) {
    Map<Object, Map<Check, Listed>> merged = new LinkedHashMap<>();
    for (Field layer : gates.fields()) {
      Map<Object, Map<Check, Listed>> own = new LinkedHashMap<>();
      for (Field item : layer.items()) {
        Optional<Gate> read = GateReader.read(item);
        if (read.isPresent()) {
          Check check = read.get().check();
          Listed twin =
              own.computeIfAbsent(subject(check), unused -> new LinkedHashMap<>())
                  .put(check, new Listed(read.get(), item));
          if (twin != null && !twin.gate().equals(read.get())) {
            item.error(check.title() + " is listed twice with different settings; keep one");
          }
        }
      }
      own.forEach((subject, later) -> warnOfChange(merged.getOrDefault(subject, Map.of()), later));
      merged.putAll(own);
    }
    List<Listed> all = new ArrayList<>();
    merged.values().forEach(each -> all.addAll(each.values()));
    return all;
  }

  /** The title of a check on the machine leaves out its arguments. */
  private static Object subject(Check check) {
    return check instanceof Check.Local ? check : check.subject();
  }

  /**
   * To override is what {@code extends} is for. An image and its user data may not know of each
   * other.
   */
  private static void warnOfChange(Map<Check, Listed> earlier, Map<Check, Listed> later) {
    for (Listed old : earlier.values()) {
      if (!later.containsKey(old.gate().check())
          && old.field().scope().source() != Field.Source.EXTENDED) {
        later
            .values()
            .iterator()
            .next()
            .field()
            .warn(
                "this replaces the gate at "
                    + old.field().location()
                    + ", which asks for something else; if you mean that, move that one into a class that this one extends");
      }
    }
  }
}
