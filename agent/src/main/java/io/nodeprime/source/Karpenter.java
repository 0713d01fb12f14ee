package io.nodeprime.source;

import io.nodeprime.source.Pool.Upkeep;

/** A Karpenter NodePool. */
final class Karpenter {
  private Karpenter() {}

  static Pool nodePool(Resource resource) {
    Pool pool = new Pool(resource);
    pool.controlled();
    Field spec = pool.root().get("spec");
    Field template = spec.get("template");
    pool.misplaced(spec, "labels", "spec.template.metadata");
    pool.misplaced(spec, "taints", "spec.template.spec");
    pool.misplaced(spec, "startupTaints", "spec.template.spec");
    pool.misplaced(template.get("spec"), "labels", "spec.template.metadata");
    pool.labels(template.get("metadata", "labels"));
    pool.annotations(template.get("metadata", "annotations"));
    pool.taints(template.get("spec", "taints"), Upkeep.KEPT);
    pool.taints(template.get("spec", "startupTaints"), Upkeep.TEMPORARY);
    Field version = pool.root().get("apiVersion");
    // Releases before v1 know nothing of this taint, and would never remove it.
    if (!version.raw().orElse("").endsWith("/v1beta1")) {
      pool.taint(WellKnown.KARPENTER_UNREGISTERED + ":NoExecute", version, Upkeep.TEMPORARY);
      // Until it has removed that one, Karpenter may put back a startup taint.
      pool.waitUntilGone(WellKnown.KARPENTER_UNREGISTERED, version);
    }
    return pool;
  }
}
