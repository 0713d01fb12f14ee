package io.nodeprime.e2e;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.nodeprime.e2e.harness.ControlPlane;
import io.nodeprime.e2e.harness.Patches;
import io.nodeprime.e2e.harness.StandInKubelet;
import java.util.List;
import org.junit.jupiter.api.Test;

class ControlPlaneTest {
  @Test
  void theKubeletsCredentialAloneCanNeitherRemoveATaintNorSetAReservedLabel() {
    try (StandInKubelet kubelet = new StandInKubelet(ControlPlane.shared(), "restricted")) {
      kubelet.register(List.of("--register-with-taints=nodeprime.io/uninitialized=:NoSchedule"));
      kubelet.reportReady("first-boot");
      kubelet.clearNotReadyTaint();
      String path = "/api/v1/nodes/restricted";

      assertThatThrownBy(
              () -> Patches.strategic(kubelet.client(), path, "{\"spec\": {\"taints\": null}}"))
          .hasMessageContaining("is not allowed to modify taints");
      assertThatThrownBy(
              () ->
                  Patches.strategic(
                      kubelet.client(),
                      path,
                      "{\"metadata\": {\"labels\": {\"node-role.kubernetes.io/gpu\": \"\"}}}"))
          .hasMessageContaining("is not allowed to modify labels");
    }
  }
}
