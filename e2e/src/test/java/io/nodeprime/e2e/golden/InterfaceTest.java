package io.nodeprime.e2e.golden;

import static io.nodeprime.e2e.golden.Build.TODAY;
import static io.nodeprime.e2e.golden.Meaning.PROSE;
import static io.nodeprime.e2e.golden.Meaning.assertKeeps;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.nodeprime.e2e.harness.ControlPlane;
import io.nodeprime.e2e.harness.Documents;
import io.nodeprime.e2e.harness.Nodeprime;
import io.nodeprime.e2e.harness.Outcome;
import io.nodeprime.e2e.harness.Scratch;
import io.nodeprime.e2e.harness.TestMachine;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Today's program keeps what the latest release documented. It may add to that. */
class InterfaceTest {
  @AutoClose private final Inputs inputs = new Inputs();

  @Test
  void everyCommandAndFlagKeepsItsNamesAndWhatItTakes() throws ReflectiveOperationException {
    Set<String> documented = expected("flags.txt");
    Set<String> now = Surface.flags(TODAY.commandLine());

    assertThat(without(documented, now)).as("gone").isEmpty();
    assertThat(without(now, documented)).as("new").noneMatch(fact -> fact.endsWith(" is required"));
  }

  @Test
  void everyFieldOfAClassKeepsItsTypesValuesAndDefault() {
    assertThat(without(expected("class-fields.txt"), Surface.classFields(TODAY)))
        .as("gone")
        .isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "0, --version",
    "0, validate -c ROOT/risky.yaml",
    "2, validate -c ROOT/risky.yaml --strict",
    "2, no-such-command",
    "2, render --no-such-flag",
    "2, render --root ROOT -c ROOT/bad.yaml",
    "2, run --once --root ROOT -c ROOT/bad.yaml",
    "1, status --root ROOT",
    "2, manifests -c ROOT/bad.yaml",
    "2, userdata -c CLASS --max-bytes 10",
    "0, userdata -c CLASS --merge ROOT/script --gzip",
    "1, install --check --root ROOT",
    "0, install --remove --root ROOT",
    "2, convert -c ROOT/missing.yaml",
    "2, workload -c CLASS --as patch",
    "2, fit -c CLASS -f ROOT/missing.yaml"
  })
  void exitStatusesStay(int status, String line) {
    Outcome outcome = inputs.call(TODAY, line);

    assertThat(outcome.status()).as(outcome.err()).isEqualTo(status);
  }

  static Set<String> commandLines() {
    return expected("commands.txt");
  }

  @ParameterizedTest
  @MethodSource("commandLines")
  void outputKeepsItsFieldsAndValues(String line) {
    JsonNode recorded = Documents.json(Release.read(Release.INTERFACE.resolve("outputs.json")));

    assertKeeps(
        line,
        parsed(recorded.required(line)),
        parsed(Recorder.answer(TODAY, inputs, line)),
        PROSE::contains);
  }

  /** User data inside JSON is compared by its meaning too. */
  private static JsonNode parsed(JsonNode answer) {
    if (answer.path("out") instanceof ObjectNode out && out.has("userData")) {
      out.set("userData", Meaning.documents(out.required("userData").asText()));
    }
    return answer;
  }

  @Test
  void everyTemplateGetsItsDocumentedVariables() {
    Set<String> now = new TreeSet<>();
    try (Overrides overrides = new Overrides(TODAY)) {
      for (String name : templates()) {
        overrides.variablesOf(name).forEach(variable -> now.add(name + " " + variable));
      }
    }

    assertThat(without(expected("template-variables.txt"), now)).as("gone").isEmpty();
  }

  /** Templates import each other, so an override meets macros that are newer than itself. */
  @Test
  void aCopyOfEachOfTheReleasesTemplatesWorksAmongTodays() {
    try (Overrides overrides = new Overrides(TODAY)) {
      for (String name : templates()) {
        String text = Release.read(Release.INTERFACE.resolve("templates").resolve(name));
        for (Outcome outcome : overrides.runWith(name, text)) {
          assertThat(Meaning.documents(outcome.ok())).as(name).isNotEmpty();
        }
      }
    }
  }

  @Test
  void settingsKeepTheirNamesInFilesAndInTheEnvironment() {
    Scratch root = inputs.root();
    root.write("etc/nodeprime/class.d/plain.yaml", root.read("plain.yaml"));
    root.write(
        "etc/systemd/system/node.service",
        """
        [Service]
        ExecStartPre=/usr/bin/nodeprime render
        EnvironmentFile=-/run/nodeprime/kubelet.env
        ExecStart=/usr/bin/kubelet --node-labels=from=unit $NODE_ARGS
        """);
    root.write("etc/nodeprime/settings.env", "NODEPRIME_KUBELET_UNIT=node.service\n");
    root.write("etc/nodeprime/settings.d/a.env", "NODEPRIME_ARGS_VARIABLE=NODE_ARGS\n");

    Outcome.of(
            Nodeprime.command("render", "--root", root.path()),
            "",
            Map.of("NODEPRIME_CLASS", "plain"))
        .ok();

    assertThat(root.read("run/nodeprime/kubelet.env"))
        .contains("NODE_ARGS=", "from=unit", "nodeprime.io/class=plain");
  }

  @Test
  void theAgentsSettingsKeepTheirNames() {
    ControlPlane plane = ControlPlane.shared();
    String role = "node-role.kubernetes.io/gpu";
    String spec = "labels: {" + role + ": ''}\nstartup: {enabled: false}";
    try (TestMachine machine = new TestMachine(plane, "settings-names", spec)) {
      Scratch root = machine.root();
      root.write(
          "etc/admin.conf",
          plane.kubeconfig(plane.url(), plane.pki().client("admin", "system:masters")));
      root.write(
          "etc/nodeprime/settings.env",
          "NODEPRIME_TAINT_KUBECONFIG=/etc/admin.conf\nNODEPRIME_METRICS_DIR=/var/textfiles\n");

      // The class is not published, so only the other credential can set the reserved label.
      assertThat(machine.register().reportReady().startAgent("--once").awaitExit())
          .as(machine.log())
          .isZero();

      assertThat(machine.node().getMetadata().getLabels()).containsKey(role);
      assertThat(root.read("var/textfiles/nodeprime.prom")).contains("nodeprime_released");
    }
  }

  @Test
  void anInstallKeepsItsFilesAndTheLaunchersSetting() throws IOException {
    try (Scratch image = new Scratch()) {
      TODAY.call("install", "--root", image.path(), "--kubelet-unit", "node.service").ok();

      assertThat(Surface.installed(image)).containsAll(expected("installed-files.txt"));
      Outcome launched =
          Outcome.of(
              List.of(image.resolve("usr/bin/nodeprime"), "--version"),
              "",
              Map.of(
                  "JAVA_HOME",
                  System.getProperty("java.home"),
                  "NODEPRIME_JAVA_OPTS",
                  "-Dgiven=yes -XshowSettings:properties"));
      assertThat(launched.ok() + launched.err()).contains("given = yes");
    }
  }

  private static Set<String> templates() {
    Set<String> names = Release.filesIn(Release.INTERFACE.resolve("templates")).keySet();
    assertThat(names).contains("kubelet.env.ftl");
    return names;
  }

  private static Set<String> expected(String file) {
    Set<String> lines =
        new TreeSet<>(Release.read(Release.INTERFACE.resolve(file)).lines().toList());
    assertThat(lines).as(file).isNotEmpty();
    return lines;
  }

  private static List<String> without(Set<String> all, Set<String> others) {
    return all.stream().filter(each -> !others.contains(each)).toList();
  }
}
