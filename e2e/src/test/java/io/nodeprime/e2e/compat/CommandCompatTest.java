package io.nodeprime.e2e.compat;

import static io.nodeprime.e2e.compat.Build.TODAY;
import static io.nodeprime.e2e.compat.Meaning.PROSE;
import static io.nodeprime.e2e.compat.Meaning.assertKeeps;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.nodeprime.e2e.harness.Documents;
import io.nodeprime.e2e.harness.Nodeprime;
import io.nodeprime.e2e.harness.Outcome;
import io.nodeprime.e2e.harness.Scratch;
import io.nodeprime.e2e.harness.TestMachine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import picocli.CommandLine;
import picocli.CommandLine.Model.OptionSpec;

/** The commands that need no cluster, asked the same by a release and by today's build. */
@ParameterizedClass
@MethodSource("io.nodeprime.e2e.compat.Build#releases")
class CommandCompatTest {
  private static final String RENDER = "render --root ROOT --dry-run -o json";

  private final Build old;
  @AutoClose private final Inputs inputs = new Inputs();

  CommandCompatTest(Build old) {
    this.old = old;
  }

  @Test
  void everyFlagKeepsItsNamesAndWhatItTakes() throws ReflectiveOperationException {
    Set<String> before = flags(old.commandLine());
    Set<String> now = flags(TODAY.commandLine());

    assertThat(before).contains("nodeprime render -o accepts json");
    assertThat(without(before, now)).as("gone").isEmpty();
    assertThat(without(now, before)).as("new").noneMatch(fact -> fact.endsWith(" is required"));
  }

  @Test
  void everyFieldOfAClassKeepsItsTypesValuesAndDefault() {
    Set<String> before = fields(old);

    assertThat(before).contains("/spec/startup/gates/*/onTimeout enum \"Release\"");
    assertThat(without(before, fields(TODAY))).as("gone").isEmpty();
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
    for (Build build : List.of(old, TODAY)) {
      Outcome outcome = build.call(inputs.words(old, line));
      assertThat(outcome.status()).as("%s: %s", build, outcome.err()).isEqualTo(status);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "validate -c CLASS -c ROOT/plain.yaml",
        "validate -c ROOT/bad.yaml -c ROOT/risky.yaml",
        "render --root ROOT --dry-run",
        "render --root ROOT --dry-run -c SOURCE/examples/tour.yaml",
        "fit -c ROOT/plain.yaml -f SOURCE/examples/wave/build-job.yaml",
        "fit -c CLASS -c ROOT/plain.yaml -f ROOT/workloads.yaml --label disk --taint plain:a:NoSchedule",
        "fit -c CLASS -c ROOT/plain.yaml -f ROOT/workloads.yaml --against ROOT/before.yaml"
      })
  void jsonKeepsItsFieldsAndValues(String line) {
    assertSame(line + " -o json", Documents::json);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "userdata -c CLASS",
        "userdata --name-only --class gpu",
        "workload -c CLASS --bootstrap --toleration-seconds 60",
        "workload -c CLASS --select required",
        "workload -c CLASS --select preferred --as patch -f ROOT/workloads.yaml"
      })
  void yamlKeepsItsFieldsAndValues(String line) {
    assertSame(line, Meaning::documents);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "manifests -c CLASS -c ROOT/plain.yaml --admission",
        "workload -c CLASS --as admission-policy -l app=build",
        "workload -c CLASS --as kyverno -l app=build"
      })
  void objectsKeepTheirNamesSoThatApplyingThemAgainReplacesThem(String line) {
    // A policy's spec may be rewritten. Other tests show what it does.
    assertSame(
        line,
        yaml -> {
          JsonNode objects = Meaning.objects(yaml);
          objects.forEach(object -> object.withObject("").remove("spec"));
          return objects;
        });
  }

  @Test
  void eachBuildReadsTheClassFilesAndSettingsThatTheOtherPutsOnAMachine() {
    String options = " --kubelet-unit node.service --args-variable NODE_ARGS -c CLASS";
    for (Build writer : List.of(old, TODAY)) {
      try (Inputs baked = new Inputs();
          Inputs booted = new Inputs()) {
        baked.root().delete(TestMachine.CLASS_FILE);
        writer.call(inputs.words(old, "install --root " + baked.root().path() + options)).ok();
        booted.root().delete(TestMachine.CLASS_FILE);
        String userData =
            writer.call(inputs.words(old, "userdata " + Inputs.DOWNLOAD + options)).ok();
        for (JsonNode file : Documents.yaml(userData).get(0).required("write_files")) {
          String path = file.required("path").asText().substring(1);
          booted.root().write(path, file.required("content").asText());
        }

        JsonNode direct = plan(old.call(inputs.words(old, RENDER + options)));
        Build reader = writer == old ? TODAY : old;
        for (Inputs machine : List.of(baked, booted)) {
          JsonNode read = plan(reader.call(machine.words(old, RENDER)));
          assertKeeps(reader + " reading " + writer, direct, read, PROSE::contains);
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

    for (Build build : List.of(old, TODAY)) {
      List<?> render =
          List.of(Nodeprime.JAVA, "-jar", build.jar(), "render", "--root", root.path());
      Outcome.of(render, "", Map.of("NODEPRIME_CLASS", "plain")).ok();
      assertThat(root.read("run/nodeprime/kubelet.env"))
          .as("%s", build)
          .contains("NODE_ARGS=", "from=unit", "nodeprime.io/class=plain");
      root.delete("run/nodeprime/kubelet.env");
    }
  }

  @Test
  void anInstallOverTheReleaseKeepsTheUnitsAndTheLaunchersSetting() throws IOException {
    try (Scratch upgraded = new Scratch();
        Scratch fresh = new Scratch()) {
      old.call("install", "--root", upgraded.path(), "--kubelet-unit", "node.service").ok();
      TODAY.call("install", "--root", fresh.path(), "--kubelet-unit", "node.service").ok();
      Set<String> before = installed(upgraded);
      TODAY.call("install", "--root", upgraded.path()).ok();

      assertThat(before).contains("usr/lib/systemd/system/nodeprime.service");
      assertThat(installed(fresh)).containsAll(before).isEqualTo(installed(upgraded));
      Outcome launched =
          Outcome.of(
              List.of(upgraded.resolve("usr/bin/nodeprime"), "--version"),
              "",
              Map.of(
                  "JAVA_HOME",
                  System.getProperty("java.home"),
                  "NODEPRIME_JAVA_OPTS",
                  "-Dgiven=yes -XshowSettings:properties"));
      assertThat(launched.ok() + launched.err()).contains("given = yes");
    }
  }

  private void assertSame(String line, Function<String, JsonNode> parser) {
    Outcome before = old.call(inputs.words(old, line));
    Outcome now = TODAY.call(inputs.words(old, line));
    assertThat(before.out()).as("%s: %s", line, before.err()).isNotEmpty();
    assertThat(now.status()).as("%s: %s", line, now.err()).isEqualTo(before.status());
    assertKeeps(line, parser.apply(before.out()), parser.apply(now.out()), PROSE::contains);
  }

  private static JsonNode plan(Outcome render) {
    return Documents.json(render.ok());
  }

  /** One line for each thing that a script may rely on. */
  private static Set<String> flags(CommandLine command) {
    String name = command.getCommandSpec().qualifiedName();
    Set<String> facts = new TreeSet<>(List.of(name));
    for (OptionSpec option : command.getCommandSpec().options()) {
      List<String> traits = new ArrayList<>();
      traits.add(option.arity().min() == 0 ? "stands alone" : "takes a value");
      traits.add(option.required() ? "is required" : "is optional");
      if (option.isMultiValue()) {
        traits.add("repeats");
      }
      if (!option.splitRegex().isEmpty()) {
        traits.add("splits at " + option.splitRegex());
      }
      if (option.completionCandidates() != null) {
        option
            .completionCandidates()
            .forEach(value -> traits.add("accepts " + value.toLowerCase(Locale.ROOT)));
      }
      for (String flag : option.names()) {
        traits.forEach(trait -> facts.add(name + " " + flag + " " + trait));
        for (String other : option.names()) {
          facts.add(name + " " + flag + " means " + other);
        }
      }
    }
    command.getSubcommands().values().forEach(each -> facts.addAll(flags(each)));
    return facts;
  }

  /** One line for each field, type, value and default, however the schema is laid out. */
  private static Set<String> fields(Build build) {
    JsonNode schema = Documents.json(build.call("schema").ok());
    Set<String> facts = new TreeSet<>();
    addFields(schema, schema, "", facts);
    return facts;
  }

  private static void addFields(JsonNode schema, JsonNode part, String path, Set<String> facts) {
    facts.add(path);
    for (Map.Entry<String, JsonNode> entry : part.properties()) {
      JsonNode value = entry.getValue();
      switch (entry.getKey()) {
        case "$ref" -> addFields(schema, schema.at(value.asText().substring(1)), path, facts);
        case "allOf", "anyOf", "oneOf" ->
            value.forEach(each -> addFields(schema, each, path, facts));
        case "items", "additionalProperties" -> {
          if (value.isObject()) {
            addFields(schema, value, path + "/*", facts);
          }
        }
        case "properties" ->
            value.forEachEntry((key, each) -> addFields(schema, each, path + "/" + key, facts));
        case "type", "enum", "const", "default" -> {
          String keyword = entry.getKey().replace("const", "enum");
          (value.isArray() ? value.valueStream() : Stream.of(value))
              .forEach(each -> facts.add(path + " " + keyword + " " + each));
        }
        default -> {}
      }
    }
  }

  /** The files of an image, apart from the jar, whose name holds its hash. */
  private static Set<String> installed(Scratch image) throws IOException {
    return new TreeSet<>(
        files(image.path())
            .map(file -> image.path().relativize(file).toString())
            .filter(name -> !name.startsWith("usr/lib/nodeprime/lib/"))
            .toList());
  }

  private static Stream<Path> files(Path directory) throws IOException {
    try (Stream<Path> all = Files.walk(directory)) {
      return all.filter(path -> !Files.isDirectory(path)).toList().stream();
    }
  }

  private static List<String> without(Set<String> all, Set<String> others) {
    return all.stream().filter(each -> !others.contains(each)).toList();
  }
}
