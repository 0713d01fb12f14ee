package io.nodeprime.source.pool;

import io.nodeprime.document.Field;
import io.nodeprime.source.pool.Pool.TaintKind;

/** Kubeadm's JoinConfiguration, alone or inside a Cluster API template. */
final class Kubeadm {
  private Kubeadm() {}

  static Pool joinConfiguration(PoolObject resource) {
    Pool pool = new Pool(resource);
    nodeRegistration(pool, pool.root());
    return pool;
  }

  static void nodeRegistration(Pool pool, Field joinConfiguration) {
    Field registration = joinConfiguration.get("nodeRegistration");
    pool.misplaced(registration, "labels", "node-labels under kubeletExtraArgs");
    pool.taints(registration.get("taints"), TaintKind.REGISTERED);
    PoolFlags.readExtraArgs(pool, registration.get("kubeletExtraArgs"));
  }
}
