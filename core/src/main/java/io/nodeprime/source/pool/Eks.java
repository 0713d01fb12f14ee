package io.nodeprime.source.pool;

import io.nodeprime.document.Field;
import io.nodeprime.document.Value;
import io.nodeprime.model.NodeTemplate.Owner;
import io.nodeprime.model.NodeTemplate.Use;
import io.nodeprime.model.Taint;
import io.nodeprime.problem.Problems;
import io.nodeprime.source.pool.Pool.TaintKind;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** EKS: nodeadm's NodeConfig, and the node groups of an eksctl ClusterConfig. */
final class Eks {
  private Eks() {}

  static Pool nodeConfig(PoolObject resource) {
    Pool pool = new Pool(resource);
    kubelet(pool, pool.root().get("spec", "kubelet"));
    return pool;
  }

  /** Carries over nodeadm's options for the kubelet. */
  static void kubelet(Pool pool, Field kubelet) {
    pool.kubeletConfig(kubelet.get("config"));
    PoolFlags.readCommandLine(pool, kubelet.get("flags"));
  }

  static List<Pool> clusterConfig(PoolObject resource, Problems problems) {
    List<Pool> pools = new ArrayList<>();
    Field cluster = resource.open(problems);
    for (Field item : Pools.items(cluster.get("nodeGroups"))) {
      pools.add(nodeGroup(resource, item, Owner.EKS_SELF_MANAGED));
    }
    for (Field item : Pools.items(cluster.get("managedNodeGroups"))) {
      pools.add(nodeGroup(resource, item, Owner.EKS_MANAGED));
    }
    return pools;
  }

  private static Pool nodeGroup(PoolObject resource, Field item, Owner owner) {
    Pool pool = new Pool(resource, item);
    Map<String, String> labels = pool.labels(pool.root().get("labels"));
    pool.kubeletConfig(pool.root().get("kubeletExtraConfig"));
    List<Taint> taints = taints(pool);
    NodeConfigs.addTo(pool, pool.root().get("overrideBootstrapCommand"));

    Value group = item.node();
    pool.operatingSystem(group.string("amiFamily"));
    pool.ownerLabel("alpha.eksctl.io/cluster-name", resource.name());
    pool.ownerLabel(Owner.EKS_SELF_MANAGED.poolLabel, group.textAt("name"));
    Use ifNoMinimum = TemplateDraft.atMinimum(group.at("desiredCapacity"), Use.NEVER);
    TemplateDraft told =
        pool.template(owner, TemplateDraft.atMinimum(group.at("minSize"), ifNoMinimum));
    boolean managed = owner == Owner.EKS_MANAGED;
    boolean propagated = group.string("propagateASGTags").equalsIgnoreCase("true");
    // A managed group's tags reach its Auto Scaling group only if eksctl is asked to copy them.
    if (!managed || propagated) {
      told.tags(group.stringMap("tags"));
    }
    if (managed || propagated) {
      told.labels.putAll(labels);
    }
    // Cluster Autoscaler asks EKS for the name, labels and taints of a managed group. The tags that
    // eksctl makes from taints have no effect in their value, so Cluster Autoscaler skips them.
    if (managed) {
      told.taints.addAll(taints);
      pool.poolLabel(owner, group.textAt("name"), told);
    }
    return pool;
  }

  private static List<Taint> taints(Pool pool) {
    Field taints = pool.use(pool.root().get("taints"));
    if (!(taints.node() instanceof Value.Mapping)) {
      return pool.taints(taints, TaintKind.REGISTERED);
    }
    List<Taint> found = new ArrayList<>();
    for (Map.Entry<String, Field> entry : taints.entries().entrySet()) {
      String rest = entry.getValue().raw().orElse("");
      String text = entry.getKey() + (rest.contains(":") ? "=" : ":") + rest;
      pool.taint(text, entry.getValue(), TaintKind.REGISTERED).ifPresent(found::add);
    }
    return found;
  }
}
