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
    Map<Object, Map<Object, Listed>> merged = new LinkedHashMap<>();
    for (Field layer : gates.fields()) {
      Map<Object, Map<Object, Listed>> own = new LinkedHashMap<>();
      for (Field item : layer.items()) {
        Optional<Gate> read = GateReader.read(item);
        if (read.isPresent()) {
          Check check = read.get().check();
          Listed twin =
              own.computeIfAbsent(subject(check), unused -> new LinkedHashMap<>())
                  .put(key(check), new Listed(read.get(), item));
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

  private static Object subject(Check check) {
    return check instanceof Check.Local ? key(check) : check.subject();
  }

  /**
   * The title, and what that leaves out. The check itself would serve, but Java generates a
   * record's {@code hashCode} at its first call, which would delay every start of the kubelet.
   */
  private static Object key(Check check) {
    if (check instanceof Check.Resource resource) {
      return List.of(check.title(), resource.atLeast());
    } else if (check instanceof Check.DraDriver driver) {
      return List.of(check.title(), driver.atLeast());
    } else if (check instanceof Check.Exec exec) {
      return List.of(check.title(), exec.command());
    } else if (check instanceof Check.Http http) {
      return List.of(check.title(), http.url());
    }
    return check.title();
  }

  /**
   * To override is what {@code extends} is for. An image and its user data may not know of each
   * other.
   */
  private static void warnOfChange(Map<Object, Listed> earlier, Map<Object, Listed> later) {
    for (Listed old : earlier.values()) {
      if (!later.containsKey(key(old.gate().check()))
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
