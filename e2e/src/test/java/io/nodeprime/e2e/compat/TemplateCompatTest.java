package io.nodeprime.e2e.compat;

import static io.nodeprime.e2e.compat.Build.TODAY;
import static io.nodeprime.e2e.compat.Meaning.assertKeeps;
import static org.assertj.core.api.Assertions.assertThat;

import io.nodeprime.e2e.harness.Outcome;
import io.nodeprime.e2e.harness.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * A template that someone wrote for a release must keep working.
 *
 * <p>Only {@code render} takes its overrides from under {@code --root}. The other commands read the
 * real /etc, which a test must not write, so their overrides go ahead of the jar on the class path.
 */
@ParameterizedClass
@MethodSource("io.nodeprime.e2e.compat.Build#releases")
class TemplateCompatTest {
  private static final String IN_THE_JAR = "io/nodeprime/templates/";
  private static final String ON_THE_MACHINE = "etc/nodeprime/templates/";

  /** The commands that fill the templates whose names start so. */
  private static final Map<String, List<String>> COMMANDS =
      Map.of(
          "kubelet",
          List.of("render --root ROOT --dry-run -o json"),
          "manifests/",
          List.of("manifests -c CLASS --admission"),
          "userdata",
          List.of("userdata -c CLASS --kubelet-unit k3s.service " + Inputs.DOWNLOAD),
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

  private final Build old;
  private final Map<String, String> templates = new TreeMap<>();
  @AutoClose private final Inputs inputs = new Inputs();
  @AutoClose private final Scratch classPath = new Scratch();
  private final Build overridden = TODAY.behind(classPath.path());

  TemplateCompatTest(Build old) throws IOException {
    this.old = old;
    Path directory = old.source("templates");
    try (Stream<Path> files = Files.walk(directory)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        templates.put(directory.relativize(file).toString(), Files.readString(file));
      }
    }
    assertThat(templates).containsKey("kubelet.env.ftl");
  }

  @Test
  void everyTemplateIsStillFilledUnderItsNameAndGetsAllItsVariables() {
    Build oldOverridden = old.behind(classPath.path());
    for (String name : templates.keySet()) {
      override(name, PROBE);
      Set<String> before = variables(oldOverridden, name);
      assertThat(before).as("the variables of %s in %s", name, old).isNotEmpty();
      assertThat(variables(overridden, name)).as("the variables of %s", name).containsAll(before);
      restore(name);
    }
  }

  @Test
  void theReleasesTemplatesTogetherGiveWhatTheyGaveThen() {
    templates.forEach(this::override);

    for (String line : COMMANDS.values().stream().flatMap(List::stream).toList()) {
      // A class's policy has gained a list of dropped taints.
      if (!line.startsWith("manifests")) {
        assertKeeps(
            line,
            Meaning.documents(old.call(inputs.words(old, line)).ok()),
            Meaning.documents(overridden.call(inputs.words(old, line)).ok()),
            field -> false);
      }
    }
  }

  /** Templates import each other, so an override meets macros that are newer than itself. */
  @Test
  void eachOfTheReleasesTemplatesWorksAmongTodays() {
    templates.forEach(
        (name, text) -> {
          override(name, text);
          for (String line : commandsOf(name)) {
            Outcome outcome = overridden.call(inputs.words(old, line));
            assertThat(outcome.status()).as("%s: %s", name, outcome.err()).isZero();
            assertThat(Meaning.documents(outcome.out())).as(name).isNotEmpty();
          }
          restore(name);
        });
  }

  private Set<String> variables(Build build, String template) {
    Set<String> variables = new TreeSet<>();
    for (String line : commandsOf(template)) {
      String complaint = build.call(inputs.words(old, line)).err();
      Matcher said = Pattern.compile("BEGIN (.*) END").matcher(complaint);
      if (said.find()) {
        variables.addAll(List.of(said.group(1).split(" ", -1)));
      }
    }
    return variables;
  }

  private static List<String> commandsOf(String template) {
    return COMMANDS.keySet().stream()
        .filter(template::startsWith)
        .map(COMMANDS::get)
        .findFirst()
        .orElseThrow(() -> new AssertionError("add the command that fills " + template));
  }

  private void override(String name, String text) {
    if (isRenders(name)) {
      inputs.root().write(ON_THE_MACHINE + name, text);
    } else {
      classPath.write(IN_THE_JAR + name, text);
    }
  }

  private void restore(String name) {
    if (isRenders(name)) {
      inputs.root().delete(ON_THE_MACHINE + name);
    } else {
      classPath.delete(IN_THE_JAR + name);
    }
  }

  private static boolean isRenders(String template) {
    return template.startsWith("kubelet");
  }
}
