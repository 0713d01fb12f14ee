package io.nodeprime.agent.render.platform;

import io.nodeprime.agent.render.kubelet.Flag;
import io.nodeprime.agent.render.kubelet.HostKubelet;
import io.nodeprime.agent.render.kubelet.HostKubelet.Launch;
import io.nodeprime.agent.render.kubelet.RunFiles;
import io.nodeprime.agent.render.systemd.Environment;
import io.nodeprime.agent.render.systemd.ServiceUnit;
import io.nodeprime.agent.render.systemd.ServiceUnit.Command;
import io.nodeprime.agent.render.systemd.Words.Word;
import io.nodeprime.host.EnvironmentFile.Assignment;
import io.nodeprime.host.Root;
import io.nodeprime.host.Settings;
import io.nodeprime.model.KubeletFlags;
import io.nodeprime.problem.Location;
import io.nodeprime.problem.Problem;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Works out a kubelet unit's command line without our own file, and what would defeat that file.
 */
final class LaunchReader {

  private final Root root;
  private final KubeletUnit unit;
  private final ServiceUnit service;
  private final String variable;
  private final Environment environment;
  private final List<Problem> problems = new ArrayList<>();

  LaunchReader(KubeletUnit unit, String variable) throws IOException {
    this.root = unit.root();
    this.unit = unit;
    this.service = unit.service();
    this.variable = variable;
    this.environment = service.environment();
  }

  Launch read() throws IOException {
    return unit.start().isEmpty() ? assumeKubeadm() : fromUnit(unit.start().get());
  }

  private Launch assumeKubeadm() throws IOException {
    Location assumed = Location.of("kubeadm's " + unit.name());
    load(PlainKubelet.KUBEADM_FLAGS);
    List<Word> before = new ArrayList<>();
    before.add(new Word("--kubeconfig=" + HostKubelet.USUAL_KUBECONFIG, assumed));
    before.add(new Word("--config=/var/lib/kubelet/config.yaml", assumed));
    if (!variable.equals("KUBELET_KUBEADM_ARGS")) {
      before.addAll(environment.expand(new Word("$KUBELET_KUBEADM_ARGS", assumed)));
    }
    // A real unit reads one of the two files. Not knowing which, we keep the arguments of both.
    List<Word> own = new ArrayList<>(environment.expand(new Word("$" + variable, assumed)));
    for (String file : List.of("/etc/default/kubelet", "/etc/sysconfig/kubelet")) {
      environment.unset(variable);
      load(file);
      own.addAll(environment.expand(new Word("$" + variable, assumed)));
    }
    return new Launch(Flag.parse(before), Flag.parse(own), List.of(), problems, Optional.empty());
  }

  private Launch fromUnit(Command start) throws IOException {
    loadFiles();
    applyUnset();
    warnOfHiddenValues();
    List<String> words = start.arguments();
    boolean expands = !start.prefix().contains(":");
    int slot = expands ? words.lastIndexOf("$" + variable) : -1;
    if (slot < 0) {
      problems.add(Problem.error(start.location(), "ExecStart", whyNoSlot(start)));
    }
    List<Word> before = new ArrayList<>();
    List<Word> after = new ArrayList<>();
    for (int i = 0; i < words.size(); i++) {
      Word word = new Word(words.get(i), start.location());
      if (!expands || !word.text().equals("$" + variable)) {
        (slot < 0 || i < slot ? before : after)
            .addAll(expands ? environment.expand(word) : List.of(word));
      }
    }
    List<Flag> later = Flag.parse(after);
    Optional<Flag> laterTaints = Flag.last(later, KubeletFlags.TAINTS);
    if (laterTaints.isPresent()) {
      problems.add(comesLater(laterTaints.get(), variable));
    }
    Optional<Problem> missingFile = unit.missingFile();
    if (missingFile.isEmpty()) {
      unit.missingRender().ifPresent(problems::add);
    }
    return new Launch(
        Flag.parse(before),
        Flag.parse(environment.expand(new Word("$" + variable, start.location()))),
        later,
        problems,
        missingFile);
  }

  static Problem comesLater(Flag flag, String variable) {
    return Problem.error(
        flag.location(),
        flag.toString(),
        "it comes after $"
            + variable
            + " in ExecStart, so it replaces nodeprime's; move $"
            + variable
            + " to the end of ExecStart");
  }

  /** Loads every environment file but ours. */
  private void loadFiles() throws IOException {
    boolean seen = false;
    List<Problem> hiding = new ArrayList<>();
    for (Word file : service.environmentFiles()) {
      if (unit.isOurFile(file)) {
        seen = true;
        hiding.clear();
        continue;
      }
      int values = environment.history(variable).size();
      load(file.text());
      if (seen && environment.history(variable).size() > values) {
        hiding.add(
            Problem.error(
                file.location(),
                "EnvironmentFile",
                file.text()
                    + " sets "
                    + variable
                    + " after "
                    + RunFiles.ENVIRONMENT
                    + ", which hides nodeprime's arguments; rename this drop-in so that it sorts"
                    + " before nodeprime's"));
      }
    }
    problems.addAll(hiding);
  }

  private void load(String file) throws IOException {
    for (Assignment skipped : environment.load(root, file)) {
      if (skipped.name().endsWith(variable) && !skipped.value().isBlank()) {
        problems.add(
            Problem.warning(
                new Location(root.resolve(file).toString(), skipped.line(), 0),
                variable,
                "systemd skips this line, so the kubelet never gets these arguments; remove what"
                    + " stands before the name, such as \"export\" or a byte order mark"));
      }
    }
  }

  private void applyUnset() throws IOException {
    for (Word unset : service.unsetEnvironment()) {
      int equals = unset.text().indexOf('=');
      String name = equals < 0 ? unset.text() : unset.text().substring(0, equals);
      Optional<Word> value = environment.get(name);
      if (equals < 0
          || (value.isPresent() && unset.text().equals(name + "=" + value.get().text()))) {
        environment.unset(name);
      }
      if (unset.text().equals(variable)) {
        problems.add(
            Problem.error(
                unset.location(),
                "UnsetEnvironment",
                "it takes away " + variable + " with nodeprime's arguments; remove it from here"));
      }
    }
  }

  /** kubeadm's packages ship an empty assignment that silently beats any {@code Environment=}. */
  private void warnOfHiddenValues() {
    List<Word> values = environment.history(variable);
    for (int i = 0; i < values.size() - 1; i++) {
      Word hidden = values.get(i);
      Word winner = values.get(values.size() - 1);
      if (!winner.text().contains(hidden.text().strip())) {
        problems.add(
            Problem.warning(
                hidden.location(),
                variable,
                winner.location()
                    + " sets it again, so the kubelet never gets these arguments; keep them all in"
                    + " one place"));
      }
    }
  }

  private String whyNoSlot(Command start) {
    String lost = ", so the kubelet would not get nodeprime's arguments; ";
    if (start.prefix().contains(":")) {
      return "the prefix ':' turns variables off" + lost + "remove it";
    }
    if (start.arguments().contains("${" + variable + "}")) {
      return "${" + variable + "} is passed as a single argument" + lost + "write $" + variable;
    }
    if (ShellCommands.isShell(start.program()) && start.arguments().isEmpty()) {
      return "nodeprime cannot follow this shell script"
          + lost
          + "end the kubelet's command in it with \"$@\", and write sh $"
          + variable
          + " after the script";
    }
    String found = PlainKubelet.variableOf(unit);
    String fix =
        start.arguments().contains("$" + found)
            ? "remove the setting "
                + Settings.ARGS_VARIABLE
                + ", or write "
                + Settings.ARGS_VARIABLE
                + "="
                + found
            : "add it at the end";
    return "$" + variable + " is not among the arguments" + lost + fix;
  }
}
