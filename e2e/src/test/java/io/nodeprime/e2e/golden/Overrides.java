package io.nodeprime.e2e.golden;

import io.nodeprime.e2e.harness.Outcome;
import io.nodeprime.e2e.harness.Scratch;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A build whose templates can be replaced.
 *
 * <p>Only {@code render} takes its overrides from under {@code --root}. The other commands read the
 * real /etc, which a test must not write, so their overrides go ahead of the jar on the class path.
 */
final class Overrides implements AutoCloseable {
  static final String IN_THE_JAR = "io/nodeprime/templates/";
  private static final String ON_THE_MACHINE = "etc/nodeprime/templates/";

  /** The commands that fill the templates whose names start so. */
  private static final Map<String, List<String>> COMMANDS =
      Map.of(
          "kubelet",
          List.of("render --root ROOT --dry-run -o json"),
          "manifests/",
          List.of("manifests -c CLASS -c ROOT/pod.yaml --admission"),
          "userdata",
          List.of("userdata --cloud-config -c CLASS --kubelet-unit k3s.service " + Inputs.DOWNLOAD),
          "workload/",
          List.of(
              "workload -c CLASS --as admission-policy -l app=a -n web --toleration-seconds 5",
              "workload -c CLASS --as admission-policy -l app --select preferred",
              "workload -c CLASS --as kyverno -l app=a -n web --toleration-seconds 5",
              "workload -c CLASS --as kyverno -l app --select preferred"));

  /**
   * Stops with the path and type of every variable, including those that no built-in template uses.
   * Stopping works in an imported template too, whose output would be dropped.
   */
  private static final String PROBE =
      """
      <#function paths path value>
        <#if value?is_string><#return path + ":string ">
        <#elseif value?is_number><#return path + ":number ">
        <#elseif value?is_boolean><#return path + ":boolean ">
        <#elseif value?is_sequence>
          <#return path + ":list " + value?map(item -> paths(path + "[]", item))?join("")>
        </#if>
        <#return value?keys?map(key -> paths(path + "." + key, value[key]))?join("")>
      </#function>
      <#stop "BEGIN " + paths("", .data_model) + "END">
      """;

  private final Inputs inputs = new Inputs();
  private final Scratch classPath = new Scratch();
  private final Build build;

  Overrides(Build original) {
    build = original.behind(classPath.path());
  }

  /** The path and type of each variable that this template is given. */
  Set<String> variablesOf(String template) {
    Set<String> variables = new TreeSet<>();
    for (Outcome outcome : runWith(template, PROBE)) {
      Matcher said = Pattern.compile("BEGIN (.*) END").matcher(outcome.err());
      if (said.find()) {
        variables.addAll(List.of(said.group(1).split(" ", -1)));
      }
    }
    return variables;
  }

  /** Runs the commands that fill a template, with this text in its place. */
  List<Outcome> runWith(String template, String text) {
    boolean ofRender = template.startsWith("kubelet");
    Scratch place = ofRender ? inputs.root() : classPath;
    String path = (ofRender ? ON_THE_MACHINE : IN_THE_JAR) + template;
    place.write(path, text);
    List<Outcome> outcomes =
        commandsOf(template).stream().map(line -> inputs.call(build, line)).toList();
    place.delete(path);
    return outcomes;
  }

  @Override
  public void close() {
    inputs.close();
    classPath.close();
  }

  private static List<String> commandsOf(String template) {
    return COMMANDS.keySet().stream()
        .filter(template::startsWith)
        .map(COMMANDS::get)
        .findFirst()
        .orElseThrow(() -> new AssertionError("add the command that fills " + template));
  }
}
