package io.nodeprime.model;

import io.nodeprime.document.Value;
import io.nodeprime.model.Provenance.Entry;
import java.util.Set;

/**
 * The system that runs a pool and applies its own template to each Node.
 *
 * @param keys those entries of the class that are a copy of that template. The copy stands in only
 *     until the owner has applied the real one
 */
public record OwnerTemplate(Kind kind, Set<Entry> keys) {
  /** The owners that nodeprime knows. */
  public enum Kind {
    /** Gardener's machine-controller-manager, by itself. */
    MCM("MCM"),
    GARDENER("Gardener"),
    CLUSTER_API("ClusterAPI"),
    KARPENTER("Karpenter");

    /** As a class spells it. */
    public final String title;

    Kind(String title) {
      this.title = title;
    }
  }

  public OwnerTemplate {
    keys = Set.copyOf(keys);
  }

  /** As a class spells it under {@code owner}. */
  public Value.Mapping fields() {
    return Entry.addKeys(keys, Value.object("kind", kind.title));
  }
}
