package io.nodeprime.agent.sidecar.gate;

import io.nodeprime.agent.sidecar.client.Cluster;
import io.nodeprime.login.ApiException;
import io.nodeprime.model.Check;
import java.util.List;
import java.util.function.BooleanSupplier;

/** The checks that must send the API server a request each time. */
final class RequestProbes {
  private RequestProbes() {}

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

  record CsiDriverProbe(Check.CsiDriver wanted, Cluster cluster) implements Probe.Slow {
    /** The kubelet rewrites this annotation on the Node whenever a driver registers or leaves. */
    static final String DRIVERS_ANNOTATION = "csi.volume.kubernetes.io/nodeid";

    @Override
    public CheckResult check() throws InterruptedException {
      try {
        return among(cluster.csiDrivers(), wanted);

      } catch (ApiException failure) {
        Thread.sleep(failure.retryAfter().toMillis());
        return CheckResult.blind("cannot read the CSINode: " + failure.reason());
      }
    }

    static CheckResult among(List<String> drivers, Check.CsiDriver wanted) {
      return drivers.contains(wanted.name())
          ? CheckResult.PASSING
          : CheckResult.failing(
              "it is not in this node's CSINode; check that its node pod runs here, tolerates this"
                  + " node's taints and has registered with the kubelet");
    }
  }
}
