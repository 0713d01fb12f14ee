package io.nodeprime.agent.sidecar.gate;

import io.nodeprime.agent.sidecar.client.Cluster;
import io.nodeprime.login.ApiException;
import java.util.function.BooleanSupplier;

/**
 * Reads the Node, to see that the API server works. It sends nothing while no one needs to know.
 */
record ApiServerProbe(Cluster cluster, BooleanSupplier needed) implements Probe.Slow {
  @Override
  public CheckResult check() throws InterruptedException {
    try {
      if (needed.getAsBoolean()) {
        cluster.ping();
      }
      return CheckResult.PASSING;
    } catch (ApiException failure) {
      Thread.sleep(failure.retryAfter().toMillis());
      return CheckResult.blind("the API server cannot be reached");
    }
  }
}
