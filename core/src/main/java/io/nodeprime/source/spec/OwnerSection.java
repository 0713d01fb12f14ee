package io.nodeprime.source.spec;

import io.nodeprime.document.Field;
import io.nodeprime.document.Value;
import io.nodeprime.model.Names;
import io.nodeprime.model.OwnerTemplate;
import io.nodeprime.model.Provenance;
import io.nodeprime.model.Provenance.Entry;
import io.nodeprime.model.Taint;
import io.nodeprime.problem.Wording;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Reads {@code owner}. The last document's {@code kind} wins, and the lists of keys add up. */
public final class OwnerSection {
  static final List<String> FIELDS = List.of("kind", "labels", "annotations", "taints");

  private static final List<OwnerTemplate.Kind> KINDS = List.of(OwnerTemplate.Kind.values());
  private static final List<String> TITLES = KINDS.stream().map(kind -> kind.title).toList();

  private OwnerSection() {}

  public static Optional<OwnerTemplate> read(Layers owner) {
    if (!owner.last().isPresent()) {
      return Optional.empty();
    }
    if (!(owner.last().node() instanceof Value.Mapping)) {
      owner.last().error("this is not a mapping; write it as in {kind: Karpenter}");
      return Optional.empty();
    }
    for (Field layer : owner.fields()) {
      if (layer.only(FIELDS).isPresent()) {
        layer.get("kind").required("use " + Wording.either(TITLES));
      }
    }
    Set<Entry> keys = new HashSet<>();
    for (Provenance.Kind kind : Provenance.Kind.ON_NODE) {
      for (Field item : owner.get(kind.section()).items()) {
        item.required("name a key, or remove the item")
            .check(item.constant(), key -> problem(kind, key))
            .ifPresent(key -> keys.add(new Entry(kind, key)));
      }
    }

    return owner
        .get("kind")
        .last()
        .oneOf(TITLES.toArray(String[]::new))
        .map(title -> new OwnerTemplate(KINDS.get(TITLES.indexOf(title)), keys));
  }

  private static Optional<String> problem(Provenance.Kind kind, String key) {
    if (kind != Provenance.Kind.TAINT) {
      return kind == Provenance.Kind.LABEL
          ? Names.keyProblem(key)
          : Names.annotationKeyProblem(key);
    }
    return Taint.Slot.parse(key).filter(slot -> Names.keyProblem(slot.key()).isEmpty()).isPresent()
        ? Optional.empty()
        : Optional.of(Wording.quote(key) + " is not a taint's key and effect; write key:Effect");
  }
}
