package io.nodeprime.agent.render.platform;

import io.nodeprime.agent.render.kubelet.Delivery;
import io.nodeprime.agent.render.kubelet.Flag;
import io.nodeprime.agent.render.kubelet.HostConfig;
import io.nodeprime.agent.render.kubelet.HostKubelet;
import io.nodeprime.agent.render.kubelet.NodeTaints;
import io.nodeprime.agent.render.kubelet.OutputFiles;
import io.nodeprime.agent.render.kubelet.RenderPlan.Merged;
import io.nodeprime.agent.render.systemd.Words.Word;
import io.nodeprime.document.YamlWriter;
import io.nodeprime.host.Root;
import io.nodeprime.model.KubeletFlags;
import io.nodeprime.model.Taint;
import io.nodeprime.problem.Location;
import io.nodeprime.problem.Problem;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Adds to the options of k3s or RKE2 with a last file in config.yaml.d. The class's configuration
 * goes into the directory of drop-ins that they give their kubelet: see
 * https://github.com/k3s-io/k3s/blob/main/pkg/daemons/agent/agent.go
 *
 * <p>Labels go to the kubelet as a kubelet-arg, never as node-label. k3s patches each node-label
 * onto the Node at every start, and starts the pod network only once that has worked. Our policy
 * refuses such a patch if it would change the Node's class, and a dropped label would come back.
 */
record RancherDelivery(Root root, String platform, String data, RancherOptions options)
    implements Delivery {
  private static final String OUR_DROP_IN = "/99-nodeprime.conf";

  @Override
  public String place() {
    return options.ourFile();
  }

  @Override
  public List<String> lastingFiles() {
    return List.of(options.ourFile(), directory() + OUR_DROP_IN);
  }

  /** Not the file of defaults, into which k3s has written our taints of its last start. */
  @Override
  public List<String> otherDropIns() throws IOException {
    List<String> files = HostConfig.dropInsUnder(root, directory());
    files.removeAll(
        List.of(directory() + OUR_DROP_IN, directory() + "/00-" + platform + "-defaults.conf"));
    return files;
  }

  @Override
  public String nodeName(String given) throws IOException {
    Path certificate = root.follow(data + "/agent/client-kubelet.crt");
    boolean fromCloud =
        options.isOn("node-name-from-cloud-provider-metadata")
            || options.value("cloud-provider-name").equals(Optional.of("aws"));
    if (fromCloud && Files.exists(certificate)) {
      // RKE2 asked the cloud for the name. Its certificate is the only place that has the answer.
      return nameIn(certificate).orElse(given);
    }
    Path id = root.follow("/etc/rancher/node/id");
    return options.isOn("with-node-id") && Files.exists(id)
        ? given + "-" + Files.readString(id).strip()
        : given;
  }

  @Override
  public List<Flag> deliver(Merged merged, OutputFiles output, List<Problem> problems)
      throws IOException {
    List<String> labels = new ArrayList<>();
    merged.labelValues().forEach((key, value) -> labels.add(key + "=" + value));
    List<String> taints = merged.taints().keySet().stream().map(Taint::toString).toList();
    List<Flag> hosts = Flag.parse(options.arguments(false));
    hosts.addAll(Flag.parse(options.arguments(true)));

    Map<String, Object> file = new LinkedHashMap<>();
    // This flag replaces the one that k3s makes of node-label, so it has the host's labels too.
    String labelArgument = KubeletFlags.LABELS + "=" + String.join(",", labels);
    List<String> arguments = new ArrayList<>(List.of(labelArgument));
    if (options.skipsOurFirstArgument()) {
      arguments.add(labelArgument);
    }
    for (Flag flag : HostKubelet.flagsOf(merged.machineClass())) {
      // k3s asks for certificates with this name and address, so it must know them itself.
      switch (flag.name()) {
        case "hostname-override" -> file.put(RancherOptions.NAME, flag.text());
        case "node-ip" -> file.put(RancherOptions.IP, flag.text());
        default -> arguments.add(flag.name() + "=" + flag.value().orElse("true"));
      }
    }
    // Where the host passes this flag, the kubelet never sees node-taint.
    if (Flag.last(hosts, KubeletFlags.TAINTS).isPresent()) {
      arguments.add(KubeletFlags.TAINTS + "=" + String.join(",", taints));
    }
    boolean hidesTaints = !merged.config().settersOf(HostConfig.TAINTS).isEmpty();
    if (hidesTaints || !merged.fields().entries().isEmpty()) {
      output.addConfig(
          directory() + OUR_DROP_IN,
          merged.fields(),
          hidesTaints ? merged.taints().keySet() : Set.of());
      if (Flag.last(hosts, KubeletFlags.CONFIG_DIR).isEmpty()) {
        // Releases before 1.32 do not pass the directory themselves. Later ones drop this flag.
        arguments.add(KubeletFlags.CONFIG_DIR + "=" + directory());
      }
    }
    file.put(RancherOptions.TAINT + "+", newTaints(merged));
    file.put(RancherOptions.ARGUMENT + "+", arguments);
    file.values().removeIf(List.of()::equals);
    output.add(
        options.ourFile(),
        "# Written by nodeprime render for the class "
            + merged.machineClass().name()
            + ", at every start of "
            + platform
            + ".\n"
            + YamlWriter.write(file));
    output.addMarker();

    List<Flag> ours = new ArrayList<>(HostKubelet.flagsOf(merged.machineClass()));
    ours.addAll(
        Flag.parse(
            List.of(
                new Word("--" + labelArgument, Location.NONE),
                new Word(
                    "--" + KubeletFlags.TAINTS + "=" + String.join(",", taints), Location.NONE))));
    return ours;
  }

  @Override
  public List<Problem> overridden(Merged merged, List<Flag> ours) {
    List<Problem> problems = new ArrayList<>();
    List<Flag> asked = HostKubelet.flagsOf(merged.machineClass());
    problems.addAll(options.classLabels(merged.machineClass().name()));
    Optional<Flag> otherDirectory = Flag.last(merged.flags(), KubeletFlags.CONFIG_DIR);
    if (otherDirectory.isPresent() && !merged.fields().entries().isEmpty()) {
      problems.add(
          Problem.warning(
              otherDirectory.get().location(),
              RancherOptions.ARGUMENT,
              "before Kubernetes 1.32, this keeps the class's configuration from the kubelet;"
                  + " move that directory's files to "
                  + directory()));
    }
    for (Flag later : merged.host().launch().after()) {
      if (Flag.last(asked, later.name()).isPresent()) {
        problems.add(
            Problem.warning(
                later.location(),
                later.toString(),
                "it is read after "
                    + place()
                    + ", so it replaces the class's; set it in one place"));
      }
    }
    String ourDropIn = root.resolve(directory() + OUR_DROP_IN).toString();
    for (Location setter : merged.config().settersOf(HostConfig.TAINTS)) {
      if (setter.file().startsWith(root.resolve(directory()) + "/")
          && setter.file().compareTo(ourDropIn) > 0) {
        problems.add(
            Problem.error(
                setter,
                HostConfig.TAINTS,
                "it is read last, so it hides the class's taints; give these taints as "
                    + RancherOptions.TAINT
                    + " instead"));
      }
    }
    return problems;
  }

  /** The API server refuses a Node that has one key and effect twice, even with one value. */
  private List<String> newTaints(Merged merged) {
    Set<Taint.Slot> given = new HashSet<>();
    for (String value : options.values(RancherOptions.TAINT)) {
      Flag flag =
          Flag.parse(List.of(new Word("--" + KubeletFlags.TAINTS + "=" + value, Location.NONE)))
              .get(0);
      NodeTaints.parse(flag, new ArrayList<>()).forEach(taint -> given.add(taint.value().slot()));
    }
    return merged.taints().keySet().stream()
        .filter(taint -> !given.contains(taint.slot()))
        .map(Taint::toString)
        .toList();
  }

  private String directory() {
    return data + "/agent/etc/kubelet.conf.d";
  }

  private static Optional<String> nameIn(Path certificate) throws IOException {
    try (InputStream in = Files.newInputStream(certificate)) {
      X509Certificate read =
          (X509Certificate) CertificateFactory.getInstance("X.509").generateCertificate(in);
      Matcher name =
          Pattern.compile("CN=system:node:([^,]+)")
              .matcher(read.getSubjectX500Principal().getName());
      return name.find() ? Optional.of(name.group(1)) : Optional.empty();
    } catch (GeneralSecurityException halfWritten) {
      return Optional.empty();
    }
  }
}
