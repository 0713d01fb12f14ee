package io.nodeprime.agent.render.platform;

import io.nodeprime.agent.render.kubelet.Delivery;
import io.nodeprime.agent.render.kubelet.Flag;
import io.nodeprime.agent.render.kubelet.HostConfig;
import io.nodeprime.agent.render.kubelet.HostKubelet;
import io.nodeprime.agent.render.kubelet.OutputFiles;
import io.nodeprime.agent.render.kubelet.RenderPlan.Merged;
import io.nodeprime.agent.render.kubelet.RunFiles;
import io.nodeprime.model.KubeletFlags;
import io.nodeprime.model.KubeletSettings;
import io.nodeprime.model.Taint;
import io.nodeprime.problem.Problem;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Gives the kubelet our arguments in a variable of its unit, in place of the host's own value. */
record VariableDelivery(String variable) implements Delivery {
  @Override
  public String place() {
    return "$" + variable;
  }

  @Override
  public List<Flag> deliver(Merged merged, OutputFiles output, List<Problem> problems)
      throws IOException {
    HostKubelet host = merged.host();
    Set<Taint> all = merged.taints().keySet();
    boolean inConfig = !all.isEmpty() && canUseConfigForTaints(merged, problems);
    boolean hasDropIn =
        inConfig
            || !merged.fields().entries().isEmpty()
            || host.isOurConfigDirectory(Flag.valueOf(merged.flags(), KubeletFlags.CONFIG_DIR));
    List<String> arguments = otherArguments(merged, hasDropIn);

    List<Flag> ours =
        output.addEnvironment(variable, arguments, merged.labelValues(), inConfig ? Set.of() : all);
    if (hasDropIn) {
      // The kubelet takes one directory, and a file of ours in the host's would outlive its class.
      output.addCopies(merged.config().dropIns());
      output.addConfig(
          RunFiles.CONFIG_DIRECTORY + "/nodeprime.conf",
          merged.fields(),
          inConfig ? all : Set.of());
      if (!host.isOurConfigDirectory(Flag.valueOf(ours, KubeletFlags.CONFIG_DIR))) {
        output.lostFromEnvironment("--" + KubeletFlags.CONFIG_DIR);
      }
    }
    if (inConfig && Flag.last(ours, KubeletFlags.TAINTS).isPresent()) {
      output.lostFromEnvironment(
          HostConfig.TAINTS + ", which --" + KubeletFlags.TAINTS + " hides,");
    }
    return ours;
  }

  @Override
  public List<Problem> overridden(Merged merged, List<Flag> ours) throws IOException {
    HostKubelet host = merged.host();
    List<Flag> asked = HostKubelet.flagsOf(merged.machineClass());
    List<Problem> problems = new ArrayList<>();
    for (Flag later : host.launch().after()) {
      Problem problem = LaunchReader.comesLater(later, variable);
      if (later.name().equals(KubeletFlags.CONFIG_DIR)) {
        if (host.isOurConfigDirectory(Flag.valueOf(ours, KubeletFlags.CONFIG_DIR))
            && !host.isOurConfigDirectory(later.text())) {
          problems.add(problem);
        }
      } else if (Flag.last(asked, later.name()).isPresent()) {
        problems.add(problem.asWarning());
      }
    }
    return problems;
  }

  /** The host's own arguments and the class's, without those that we write anew. */
  private static List<String> otherArguments(Merged merged, boolean hasDropIn) {
    List<String> arguments = new ArrayList<>();
    for (Flag flag : merged.host().ownFlagsWith(merged.machineClass())) {
      String name = flag.name();
      if (!name.equals(KubeletFlags.LABELS)
          && !name.equals(KubeletFlags.TAINTS)
          && !(hasDropIn && name.equals(KubeletFlags.CONFIG_DIR))) {
        arguments.addAll(flag.words());
      }
    }
    if (hasDropIn) {
      arguments.add("--" + KubeletFlags.CONFIG_DIR + "=" + RunFiles.CONFIG_DIRECTORY);
    }
    return arguments;
  }

  /** A flag outside our variable, such as kubeadm's, would hide the drop-in's taints. */
  private static boolean canUseConfigForTaints(Merged merged, List<Problem> problems) {
    if (merged.machineClass().kubelet().taintsVia() != KubeletSettings.TaintsVia.CONFIG) {
      return false;
    }
    Optional<Flag> flag = Flag.last(merged.host().launch().before(), KubeletFlags.TAINTS);
    if (flag.isPresent()) {
      problems.add(
          Problem.warning(
              flag.get().location(),
              flag.get().toString(),
              "it would hide "
                  + HostConfig.TAINTS
                  + ", so all taints go through the flag despite taintsVia: config; move these to the class"));
    }
    return flag.isEmpty();
  }
}
