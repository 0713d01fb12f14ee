package io.nodeprime.agent.render.platform;

import io.nodeprime.agent.render.kubelet.HostKubelet;
import io.nodeprime.host.EnvironmentFile;
import io.nodeprime.host.Settings;
import io.nodeprime.source.spec.KubeletReleases;
import java.io.IOException;
import java.util.List;

/**
 * A unit that runs the kubelet itself, with a {@code $VARIABLE} among its arguments: kubeadm, EKS,
 * Gardener, kOps, Kubespray, AKS and GCE. For kubeadm's, which is assumed where there is no unit,
 * see https://kubernetes.io/docs/setup/production-environment/tools/kubeadm/kubelet-integration/
 */
public final class PlainKubelet implements Platform {
  public static final String UNIT = "kubelet.service";
  public static final String VARIABLE = "KUBELET_EXTRA_ARGS";

  public static final String NAME = "kubelet";
  static final String KUBEADM_FLAGS = "/var/lib/kubelet/kubeadm-flags.env";

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public List<String> units() {
    return List.of(UNIT);
  }

  @Override
  public List<String> signsOfJoining() {
    return List.of(
        HostKubelet.USUAL_KUBECONFIG,
        "/var/lib/kubelet/kubeconfig-real",
        "/var/lib/kubelet/pki/kubelet-client-current.pem",
        "/var/lib/kubelet/pods");
  }

  /** EKS and kOps write their kubeconfig before the kubelet first starts. */
  @Override
  public List<String> otherIdentity() {
    return List.of(
        "/etc/kubernetes/bootstrap-kubelet.conf",
        "/var/lib/kubelet/kubeconfig",
        "/var/lib/kubelet/kubeconfig-bootstrap",
        "/var/lib/kubelet/pki/kubelet.key",
        "/var/lib/kubelet/pki/kubelet-server-current.pem",
        KUBEADM_FLAGS);
  }

  @Override
  public HostKubelet read(KubeletUnit unit, Settings settings) throws IOException {
    String variable = KubeletSettingNames.variable(settings).orElse(variableOf(unit));
    return unit.host(this, new LaunchReader(unit, variable).read(), new VariableDelivery(variable));
  }

  /**
   * kubeadm's variable if the unit has it, else its last one, whose flags no other overrides. One
   * that is a flag's value does not count, nor one that belongs to a wrapper such as numactl.
   */
  static String variableOf(KubeletUnit unit) {
    List<String> words = unit.start().isEmpty() ? List.of() : unit.start().get().arguments();
    if (words.contains("$" + VARIABLE)) {
      return VARIABLE;
    }
    for (int i = words.size() - 1; i >= 0; i--) {
      String word = words.get(i);
      String before = i == 0 ? "" : words.get(i - 1);
      if (before.startsWith("--")
          && before.length() > 2
          && !before.contains("=")
          && KubeletReleases.takesValue(before.substring(2))) {
        continue;
      }
      if (word.startsWith("$") && EnvironmentFile.isVariableName(word.substring(1))) {
        return word.substring(1);
      }
      if (!word.startsWith("-") && word.contains(NAME) && !unit.runs(NAME)) {
        break;
      }
    }
    return VARIABLE;
  }
}
