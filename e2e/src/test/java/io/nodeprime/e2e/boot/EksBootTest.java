package io.nodeprime.e2e.boot;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Node;
import io.nodeprime.e2e.harness.ControlPlane;
import io.nodeprime.e2e.harness.NodeHistory;
import io.nodeprime.e2e.harness.Nodeprime;
import io.nodeprime.e2e.harness.TestMachine;
import io.nodeprime.e2e.harness.Tools;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

/** The real kubelet, started as nodeadm starts it, with a token from an exec plugin. */
@Tag("boot")
@Isolated("an emulated machine needs every core")
class EksBootTest {
  private static final String NODE = "i-0123456789abcdef0";
  private static final String GPU_TAINT = "nvidia.com/gpu=present:NoSchedule";
  private static final String UNREGISTERED = "karpenter.sh/unregistered=:NoExecute";
  private static final String CLASS =
      TestMachine.classYaml(
          "gpu",
          """
      labels: {team: ml, node-role.kubernetes.io/gpu: ""}
      taints: ["%s"]
      startup: {timeout: 1h, gates: [{taintGone: karpenter.sh/unregistered}]}
      """
              .formatted(GPU_TAINT));

  /**
   * As with the real plugin, the answer depends on HOME and on a variable of the kubelet's unit.
   */
  private static final String PLUGIN =
      """
      #!/bin/sh
      [ -w /etc ] || touch /tmp/ran-in-the-sandbox
      token=$(cat "$HOME/.aws/$AWS_PROFILE") || exit
      echo '{"apiVersion": "client.authentication.k8s.io/v1beta1", "kind": "ExecCredential",'
      echo '"status": {"token": "'"$token"'"}}'
      """;

  private static final String OLD_FLAG =
      "{apiVersion: nodeprime.io/v1, kind: MachineClass, spec: {kubelet: {flags: [--network-plugin=cni]}}}";

  @AutoClose private final GuestImage image = new GuestImage(GuestImage.DEBIAN_12, "vm");

  @AutoClose
  private final ControlPlane plane =
      ControlPlane.start(
          List.of(VirtualMachine.API_SERVER),
          "--token-auth-file="
              + image
                  .scratch()
                  .write("tokens", "made-up,system:node:" + NODE + ",1,system:nodes\n"));

  @AutoClose private VirtualMachine guest;

  @Test
  void itRegistersWithItsTaintsIsReleasedAndIsTaintedAgainAfterAMissedRender() throws IOException {
    bakeTheImage();
    TestMachine.publish(plane, CLASS);
    try (NodeHistory history = new NodeHistory(plane, NODE)) {
      guest = new VirtualMachine(image, userData(), plane.port());
      guest.awaitBoot(1);

      await("the agent waits for Karpenter", node -> says(node, "karpenter.sh/unregistered"));
      Node first = history.versions().get(0);
      assertThat(TestMachine.taints(first))
          .contains(TestMachine.STARTUP, GPU_TAINT, UNREGISTERED, "example.com/pool=a:NoSchedule");
      assertThat(first.getMetadata().getLabels())
          .containsEntry("team", "ml")
          .containsEntry("karpenter.sh/nodepool", "gpu");
    }

    plane.kubectl("", "taint", "node", NODE, "karpenter.sh/unregistered-").ok();
    await(
        "it is released",
        node ->
            !TestMachine.taints(node).contains(TestMachine.STARTUP)
                && node.getMetadata().getLabels().containsKey("node-role.kubernetes.io/gpu"));
    assertThat(guest.sh("test -e /tmp/ran-in-the-sandbox; systemctl show -P NRestarts nodeprime"))
        .isEqualTo("0");

    // Our own rules only doubt this flag. The unit's kubelet is asked, and so it is never given it.
    guest.sh(
        "mkdir -p /etc/nodeprime/class.d; echo '"
            + OLD_FLAG
            + "' >/etc/nodeprime/class.d/old.yaml; systemctl restart kubelet");
    await("the agent reports the flag", node -> says(node, "unknown flag: --network-plugin"));
    guest.sh(
        "systemctl is-active kubelet && ! grep network-plugin /run/nodeprime/kubelet.env && rm /etc/nodeprime/class.d/old.yaml");

    // As on a new machine whose image has a drop-in that defeats ours.
    guest.sh("systemctl stop kubelet nodeprime; rm -r /run/nodeprime /var/lib/nodeprime");
    plane.admin().nodes().withName(NODE).delete();
    try (NodeHistory history = new NodeHistory(plane, NODE)) {
      guest.sh(
          "printf '[Service]\\nExecStartPre=\\n' >/etc/systemd/system/kubelet.service.d/zz.conf; systemctl daemon-reload; systemctl start kubelet");

      await(
          "the agent has put the taints back",
          node ->
              says(node, "started without 'nodeprime render'")
                  && TestMachine.taints(node).containsAll(List.of(TestMachine.STARTUP, GPU_TAINT)));
      assertThat(TestMachine.taints(history.versions().get(0)))
          .doesNotContain(TestMachine.STARTUP, GPU_TAINT);
    }
  }

  private void bakeTheImage() {
    GuestImage.run(
        "cp",
        "-rT",
        PlatformImage.LAYOUTS.resolve("eks-al2023"),
        image.root().resolve("srv/nodeadm"));
    image.add(Tools.path("kubelet"), "/usr/bin/kubelet");
    image.write("/usr/bin/aws", PLUGIN);
    image.write("/root/.aws/node", "made-up");
    image.write(
        "/etc/systemd/system/kubelet.service.d/20-aws.conf",
        "[Service]\nUser=root\nEnvironment=AWS_PROFILE=node\n");
    image.write("/srv/nodeadm/etc/kubernetes/pki/ca.crt", plane.pki().authority().certificatePem());
    image.write(
        "/etc/systemd/system/nodeadm-run.service",
        """
        [Unit]
        After=cloud-final.service
        [Service]
        Type=oneshot
        ExecStart=cp -r /srv/nodeadm/etc /srv/nodeadm/var /
        ExecStart=systemctl start kubelet
        [Install]
        WantedBy=cloud-init.target
        """);
    image
        .chroot(
            """
        chmod +x /usr/bin/aws
        rm -r /usr/lib/systemd/system/kubelet.service* /etc/default/kubelet
        cd /srv/nodeadm
        mv etc/systemd/system/kubelet.service /etc/systemd/system/
        sed -i s/127.0.0.1:1/%s:6443/ var/lib/kubelet/kubeconfig
        sed -i 's/--node-ip=[^ ]* //' etc/eks/kubelet/environment
        sed -i 's/"maxPods"/"cgroupDriver":"systemd",&/' etc/kubernetes/kubelet/config.json
        """
                .formatted(VirtualMachine.API_SERVER))
        .ok();
    image.enable("systemd-networkd", "test-shell", "nodeadm-run");
    image.bake(Packages.deb());
  }

  private String userData() {
    return Nodeprime.call("userdata", "--mime", "-c", image.scratch().write("class.yaml", CLASS))
        .ok();
  }

  private void await(String what, Predicate<Node> holds) throws IOException {
    guest.await(
        what,
        () ->
            Optional.ofNullable(plane.admin().nodes().withName(NODE).get())
                .filter(holds)
                .isPresent());
  }

  private static boolean says(Node node, String text) {
    return TestMachine.condition(node)
        .filter(condition -> condition.getMessage().contains(text))
        .isPresent();
  }
}
