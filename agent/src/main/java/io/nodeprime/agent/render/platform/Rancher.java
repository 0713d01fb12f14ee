package io.nodeprime.agent.render.platform;

import io.nodeprime.agent.render.kubelet.Flag;
import io.nodeprime.agent.render.kubelet.HostKubelet;
import io.nodeprime.agent.render.kubelet.HostKubelet.Launch;
import io.nodeprime.agent.render.systemd.Words.Word;
import io.nodeprime.host.Settings;
import io.nodeprime.problem.Location;
import io.nodeprime.problem.Problem;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** k3s and RKE2, which build the kubelet's command line themselves from their own options. */
record Rancher(String name, List<String> units) implements Platform {
  @Override
  public List<String> signsOfJoining() {
    return List.of(kubeconfig(dataDirectory()));
  }

  @Override
  public List<String> otherIdentity() {
    return List.of("/etc/rancher/node/password", "/etc/rancher/node/id");
  }

  @Override
  public HostKubelet read(KubeletUnit unit, Settings settings) throws IOException {
    RancherOptions options = new RancherOptions(name, unit);
    String data = options.value("data-dir").orElse(dataDirectory());
    List<Flag> before =
        new ArrayList<>(
            Flag.parse(
                List.of(new Word("--kubeconfig=" + kubeconfig(data), Location.of(unit.name())))));
    before.addAll(options.kubeletFlags(false));

    // Our file is read with or without our drop-in, so a unit that has none of it is only stale.
    List<Problem> problems = new ArrayList<>(options.problems());
    Optional<Problem> missingFile = unit.missingFile();
    Optional<Problem> missingRender = unit.missingRender();
    if (missingFile.isPresent() && missingRender.isPresent()) {
      missingFile = Optional.of(missingRender.get().asWarning());
    } else {
      missingRender.ifPresent(problems::add);
    }
    Launch launch =
        new Launch(before, List.of(), options.kubeletFlags(true), problems, missingFile);
    return unit.host(this, launch, new RancherDelivery(unit.root(), name, data, options));
  }

  private String dataDirectory() {
    return "/var/lib/rancher/" + name;
  }

  private static String kubeconfig(String data) {
    return data + "/agent/kubelet.kubeconfig";
  }
}
