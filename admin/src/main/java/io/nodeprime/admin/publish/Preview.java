package io.nodeprime.admin.publish;

import io.nodeprime.document.Value;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What a run would do: as lines for people, as fields for programs, and what of it needs a yes. */
final class Preview {
  private final List<String> lines = new ArrayList<>();
  private final Set<String> dangers = new LinkedHashSet<>();
  private Value.Mapping fields = Value.Mapping.EMPTY;

  void line(String text) {
    lines.add(text);
  }

  /** Something that needs a yes, as a clause such as "evicts 2 pods". */
  void danger(String clause) {
    dangers.add(clause);
  }

  void field(String name, @Nullable Object value) {
    fields = fields.and(name, value);
  }

  List<String> lines() {
    return lines;
  }

  List<String> dangers() {
    return List.copyOf(dangers);
  }

  Value.Mapping fields() {
    return fields.and("needsYes", dangers());
  }
}
