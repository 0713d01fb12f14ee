package io.nodeprime.source.pool;

import io.nodeprime.document.Field;
import io.nodeprime.document.Value;
import io.nodeprime.model.Effect;
import io.nodeprime.source.pool.Pool.TaintKind;
import java.util.List;
import java.util.Optional;

/**
 * The infrastructure object of a Cluster API pool. For a node pool that EKS, AKS or GKE manages,
 * this is where the labels and taints are.
 */
final class ManagedPools {
  private static final String GROUP = "infrastructure.cluster.x-k8s.io";

  private ManagedPools() {}

  static boolean isManaged(Value reference) {
    return reference.string("kind").matches(".*(?:Managed|ROSA)MachinePool.*");
  }

  /**
   * @param from the object that holds the reference
   */
  static void follow(Pool pool, Field reference, PoolObject from, Pools pools) {
    String kind = reference.node().string("kind");
    PoolObject.Id id = new PoolObject.Id(GROUP, kind, reference.node().string("name"));
    if (isManaged(reference.node())) {
      for (Field found : pools.require(pool, reference, id, from)) {
        read(pool, kind, found);
      }
    }
    for (PoolObject found : pools.find(id, from)) {
      Value spec = found.node().at("spec");
      for (Value machine : List.of(spec, spec.at("template"), spec.at("template", "spec"))) {
        pool.operatingSystem(machine.string("osDisk", "osType"));
        pool.operatingSystem(machine.string("osType"));
        pool.operatingSystem(machine.string("amiType"));
      }
    }
  }

  /** The fields of any other provider stay unread, which draws a warning. */
  private static void read(Pool pool, String kind, Field object) {
    Field spec = ClusterApi.spec(object, kind);
    boolean template = kind.endsWith("Template");
    Optional<String> ownName =
        template ? Optional.empty() : object.node().textAt("metadata", "name");
    if (kind.startsWith("AWSManaged")) {
      pool.labels(spec.get("labels"));
      pool.use(spec.get("taints")).items().forEach(taint -> awsTaint(pool, taint));
      pool.ownerLabel("eks.amazonaws.com/nodegroup", spec.node().textAt("eksNodegroupName"));
    } else if (kind.startsWith("AzureManaged")) {
      pool.labels(spec.get("nodeLabels"));
      pool.taints(spec.get("taints"), TaintKind.KEPT);
      Optional<String> name = spec.node().textAt("name").or(() -> ownName);
      pool.ownerLabel("kubernetes.azure.com/agentpool", name);
      pool.ownerLabel("agentpool", name);
    } else if (kind.startsWith("GCPManaged")) {
      pool.labels(spec.get("kubernetesLabels"));
      pool.taints(spec.get("kubernetesTaints"), TaintKind.KEPT);
      pool.ownerLabel(
          "cloud.google.com/gke-nodepool", spec.node().textAt("nodePoolName").or(() -> ownName));
    }
  }

  /** AWS's provider spells NoSchedule as no-schedule, and so on. */
  private static void awsTaint(Pool pool, Field item) {
    Value taint = item.node();
    for (Effect effect : Effect.values()) {
      if (effect.toString().equalsIgnoreCase(taint.string("effect").replace("-", ""))) {
        pool.taint(
            taint.string("key") + "=" + taint.string("value") + ":" + effect, item, TaintKind.KEPT);
        return;
      }
    }
    pool.taint(item, TaintKind.KEPT);
  }
}
