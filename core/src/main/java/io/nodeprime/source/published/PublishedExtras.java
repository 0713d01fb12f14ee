package io.nodeprime.source.published;

import io.nodeprime.document.Field;
import io.nodeprime.document.YamlWriter;
import io.nodeprime.model.Check;
import io.nodeprime.model.Gate;
import io.nodeprime.model.PublishedClass.Extras;
import io.nodeprime.model.Taint;
import io.nodeprime.problem.Problems;
import io.nodeprime.source.spec.Layers;
import io.nodeprime.source.spec.OwnerSection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The part of a revision that can grow. An agent refuses a field of {@code class.yaml} or a kind of
 * gate in {@code gates.yaml} that it does not know, and nodes are upgraded after the cluster. So
 * whatever format 1 of those two lacks stands here, where an agent passes over unknown fields.
 */
record PublishedExtras(Extras extras, List<Gate> gates) {
  static final String KEY = "extras.yaml";

  /** Whether {@code gates.yaml} has no place for this gate. */
  static boolean holds(Gate gate) {
    return gate.check() instanceof Check.Label;
  }

  /** Throws a BadInputException with every problem. */
  static PublishedExtras read(String className, String text, boolean withGates) {
    Problems problems = new Problems();
    Field top = PublishedClasses.open(className, KEY, text, problems);
    PublishedExtras read =
        new PublishedExtras(
            new Extras(
                PublishedClasses.labels(top.get("initialLabels")),
                PublishedClasses.annotations(top.get("initialAnnotations")),
                PublishedClasses.taints(top.get("initialTaints"), Taint::slot),
                OwnerSection.read(new Layers(List.of(top.get("owner"))))),
            withGates ? PublishedGates.read(top.get("gates")) : List.of());
    problems.throwIfErrors();
    return read;
  }

  boolean isEmpty() {
    return extras.equals(Extras.NONE) && gates.isEmpty();
  }

  String text() {
    Map<String, Object> fields = new LinkedHashMap<>();
    fields.put("format", 1);
    fields.put("initialLabels", new TreeMap<>(extras.initialLabels()));
    fields.put("initialAnnotations", new TreeMap<>(extras.initialAnnotations()));
    fields.put("initialTaints", extras.initialTaints());
    extras.owner().ifPresent(owner -> fields.put("owner", owner.fields()));
    fields.put("gates", gates.stream().map(PublishedGates::fields).toList());
    fields.values().removeIf(value -> value.equals(Map.of()) || value.equals(List.of()));
    return YamlWriter.write(fields);
  }
}
