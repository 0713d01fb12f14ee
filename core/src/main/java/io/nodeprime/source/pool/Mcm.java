package io.nodeprime.source.pool;

import io.nodeprime.document.Field;
import io.nodeprime.model.NodeTemplate.Owner;
import io.nodeprime.model.NodeTemplate.Use;
import io.nodeprime.model.OwnerTemplate;
import io.nodeprime.model.Taint;
import io.nodeprime.source.pool.Pool.TaintKind;
import java.util.List;
import java.util.Map;

/** Gardener's machine-controller-manager. */
final class Mcm {
  static final String GROUP = "machine.sapcloud.io";

  /** What Gardener writes for the zone of a pool that has none, as the field is required. */
  private static final String NO_ZONE = "no-zone";

  private Mcm() {}

  static Pool machine(PoolObject resource, Pools pools) {
    Pool pool = new Pool(resource);
    return machineSpec(pool, pool.root().get("spec"), pools);
  }

  /**
   * A MachineSet or MachineDeployment. Its template's metadata is the Machine's, not the Node's.
   */
  static Pool template(PoolObject resource, Pools pools) {
    Pool pool = new Pool(resource);
    pool.misplaced(pool.root().get("spec"), "nodeTemplate", "spec.template.spec");
    return machineSpec(pool, pool.root().get("spec", "template", "spec"), pools);
  }

  static Pool machineClass(PoolObject resource) {
    Pool pool = new Pool(resource);
    classLabels(pool, pool.root());
    pool.appliedBy(OwnerTemplate.Kind.MCM, Map.of(), Map.of(), List.of());
    return pool;
  }

  private static Pool machineSpec(Pool pool, Field spec, Pools pools) {
    Field reference = spec.get("class");
    if (reference.get("kind").raw().orElse("MachineClass").equals("MachineClass")) {
      PoolObject.Id id =
          new PoolObject.Id(GROUP, "MachineClass", reference.get("name").raw().orElse(""));
      for (Field found : pools.follow(pool, reference, id, pool.resource())) {
        classLabels(pool, found);
      }
    }
    Field template = spec.get("nodeTemplate");
    pool.misplaced(spec, "taints", "nodeTemplate.spec");
    pool.misplaced(template, "taints", "nodeTemplate.spec");
    pool.misplaced(template, "labels", "nodeTemplate.metadata");
    Map<String, String> labels = pool.labels(template.get("metadata", "labels"));
    Map<String, String> annotations = pool.annotations(template.get("metadata", "annotations"));
    List<Taint> taints = pool.taints(template.get("spec", "taints"), TaintKind.KEPT);
    if (pool.resource().kind().equals(PoolKind.MCM_MACHINE_DEPLOYMENT.kind)) {
      // The minimum size is a flag of the autoscaler, so only an empty pool shows that it is zero.
      boolean empty = pool.root().node().string("spec", "replicas").equals("0");
      TemplateDraft told = pool.template(Owner.MCM, empty ? Use.CERTAIN : Use.POSSIBLE);
      told.labels.putAll(labels);
      told.taints.addAll(taints);
    }
    // Gardener makes MachineDeployments too, and names its pool in each.
    boolean ofGardener = labels.containsKey(Owner.GARDENER.poolLabel);
    pool.appliedBy(
        ofGardener ? OwnerTemplate.Kind.GARDENER : OwnerTemplate.Kind.MCM,
        labels,
        annotations,
        taints);

    return pool;
  }

  /** These describe the machine, so an edit of the MachineClass must not reach running nodes. */
  private static void classLabels(Pool pool, Field machineClass) {
    Field template = machineClass.get("nodeTemplate");
    classLabel(pool, "node.kubernetes.io/instance-type", template.get("instanceType"));
    classLabel(pool, "topology.kubernetes.io/region", template.get("region"));
    classLabel(pool, "topology.kubernetes.io/zone", template.get("zone"));
    classLabel(pool, "kubernetes.io/arch", template.get("architecture"));
  }

  private static void classLabel(Pool pool, String key, Field field) {
    pool.use(field)
        .raw()
        .filter(value -> !value.isEmpty() && !value.equalsIgnoreCase(NO_ZONE))
        .ifPresent(value -> pool.initialLabel(key, value, field));
  }
}
