package io.nodeprime.source.pool;

import io.nodeprime.document.Field;
import io.nodeprime.document.Value;
import io.nodeprime.model.NodeTemplate.Owner;
import io.nodeprime.model.NodeTemplate.Use;
import io.nodeprime.model.OwnerTemplate;
import io.nodeprime.problem.Problems;
import io.nodeprime.source.pool.Pool.TaintKind;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The workers of a Gardener Shoot, and the pools of the Worker that Gardener makes from them. */
final class Gardener {
  private Gardener() {}

  static List<Pool> shoot(PoolObject resource, Problems problems) {
    return pools(resource, resource.open(problems).get("spec", "provider", "workers"));
  }

  static List<Pool> worker(PoolObject resource, Problems problems) {
    return pools(resource, resource.open(problems).get("spec", "pools"));
  }

  private static List<Pool> pools(PoolObject resource, Field list) {
    List<Pool> pools = new ArrayList<>();
    for (Field item : Pools.items(list)) {
      Value worker = item.node();
      Pool pool = new Pool(resource, item);
      TemplateDraft told =
          pool.template(
              Owner.GARDENER, TemplateDraft.atMinimum(worker.at("minimum"), Use.POSSIBLE));
      Map<String, String> labels = pool.labels(pool.root().get("labels"));
      told.labels.putAll(labels);
      pool.poolLabel(Owner.GARDENER, worker.textAt("name"), told);
      pool.ownerLabel("node.kubernetes.io/role", Optional.of("node"));
      pool.ownerLabel(
          "kubernetes.io/arch",
          worker.textAt("machine", "architecture").or(() -> worker.textAt("architecture")));
      Map<String, String> annotations = pool.annotations(pool.root().get("annotations"));
      told.taints.addAll(pool.taints(pool.root().get("taints"), TaintKind.KEPT));
      pool.appliedBy(OwnerTemplate.Kind.GARDENER, labels, annotations, told.taints);
      pools.add(pool);
    }
    return pools;
  }
}
