package io.nodeprime.e2e.golden;

import static io.nodeprime.e2e.golden.Release.LIVE;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.api.model.Node;
import io.nodeprime.e2e.harness.ControlPlane;
import io.nodeprime.e2e.harness.Documents;
import io.nodeprime.e2e.harness.Fleet;
import io.nodeprime.e2e.harness.Outcome;
import io.nodeprime.e2e.harness.Program;
import io.nodeprime.e2e.harness.Scratch;
import io.nodeprime.e2e.harness.TestMachine;
import io.nodeprime.e2e.harness.Wait;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * Writes a release's golden files by running its jar, against a real API server. Usage: {@code
 * scripts/e2e-main golden.Recorder JAR}.
 */
public final class Recorder {
  static final String RENDER = "render --root ROOT --dry-run -o json";

  private final Build build;
  private final Release release;
  private final Set<String> commands;

  private Recorder(Path jar) throws ReflectiveOperationException {
    build = new Build(jar);
    release = new Release(build.call("--version").ok().strip().replace("nodeprime ", ""));
    commands = build.commandLine().getSubcommands().keySet();
  }

  public static void main(String[] args) throws IOException, ReflectiveOperationException {
    Recorder recorder = new Recorder(Path.of(args[0]));
    recorder.recordClasses();
    recorder.recordInterface();
    try (ControlPlane plane = ControlPlane.start()) {
      recorder.recordNode(plane);
      if (recorder.commands.contains("publish")) {
        recorder.recordRollouts(plane);
      }
    }
    // The jar's HTTP client leaves threads behind.
    System.exit(0);
  }

  /** The exit status and the parsed output of a command line. */
  static JsonNode answer(Program program, Inputs inputs, String line) {
    Outcome outcome = inputs.call(program, line);
    ObjectNode answer = JsonNodeFactory.instance.objectNode().put("status", outcome.status());
    if (line.endsWith("-o json")) {
      return answer.set("out", Documents.json(outcome.out()));
    }
    if (line.matches("manifests .*|.* --as (admission-policy|kyverno) .*")) {
      // Names must stay, so that applying again replaces the objects. A policy may be rewritten.
      JsonNode objects = Meaning.objects(outcome.ok());
      objects.forEach(object -> object.withObject("").retain("apiVersion", "kind", "metadata"));
      return answer.set("out", objects);
    }
    return answer.set("out", Meaning.documents(outcome.ok()));
  }

  private void recordClasses() throws IOException {
    for (String name : release.classes()) {
      try (Inputs inputs = new Inputs()) {
        String file = " -c " + release.classFile(name);
        write("plans/" + name + ".json", inputs.call(build, RENDER + file).ok());
        if (release.hasUserData(name)) {
          write(
              "userdata/" + name + ".yaml",
              inputs.call(build, "userdata --cloud-config" + file).ok());
        }
        JsonNode objects = Meaning.objects(inputs.call(build, "manifests" + file).ok());
        write(
            "configmaps/" + name + ".json", objects.required("ConfigMap " + name).toPrettyString());
      }
    }
  }

  private void recordInterface() throws IOException, ReflectiveOperationException {
    Path directory = Release.INTERFACE;
    Files.write(directory.resolve("flags.txt"), Surface.flags(build.commandLine()));
    Files.write(directory.resolve("class-fields.txt"), Surface.classFields(build));
    try (Scratch image = new Scratch()) {
      build.call("install", "--root", image.path(), "--kubelet-unit", "node.service").ok();
      Files.write(directory.resolve("installed-files.txt"), Surface.installed(image));
    }
    ObjectNode outputs = JsonNodeFactory.instance.objectNode();
    for (String line : Files.readAllLines(directory.resolve("commands.txt"))) {
      try (Inputs inputs = new Inputs()) {
        outputs.set(line, answer(build, inputs, line));
      }
    }
    write(directory.resolve("outputs.json"), outputs.toPrettyString());
    recordTemplates();
  }

  /** A variable is documented if the template names it, in its opening comment or in its body. */
  private void recordTemplates() throws IOException {
    Set<String> variables = new TreeSet<>();
    try (FileSystem jar = FileSystems.newFileSystem(build.jar());
        Overrides overrides = new Overrides(build)) {
      for (Map.Entry<String, String> template :
          Release.filesIn(jar.getPath(Overrides.IN_THE_JAR)).entrySet()) {
        write(Release.INTERFACE.resolve("templates/" + template.getKey()), template.getValue());
        List<String> words = List.of(template.getValue().split("\\W+", -1));
        for (String variable : overrides.variablesOf(template.getKey())) {
          if (words.contains(variable.split("\\W+", -1)[1])) {
            variables.add(template.getKey() + " " + variable);
          }
        }
      }
    }
    Files.write(Release.INTERFACE.resolve("template-variables.txt"), variables);
  }

  private void recordNode(ControlPlane plane) throws IOException {
    Path file = release.path("classes/" + LIVE + ".yaml");
    String manifests = build.call("manifests", "-c", file).ok();
    write("manifests.yaml", manifests);
    // The class is readable, but the delegate may not act for it yet.
    plane.apply(build.call("manifests", "-c", release.path("classes/gpu.yaml")).ok());
    plane.apply(build.call("manifests", "-c", file, "--only", "classes").ok());
    try (TestMachine machine = new TestMachine(plane, LIVE)) {
      machine.root().write(TestMachine.CLASS_FILE, Release.read(file));
      build.call("render", "--root", machine.root().path()).ok();
      machine.kubelet().register(machine.kubeletArgsOf(build));
      machine.reportReady().upFor(Duration.ofMinutes(10)).startAgentOf(build);
      machine.await(
          node -> node.getMetadata().getAnnotations().containsKey("nodeprime.io/request"));
      machine.awaitMessage("/run/warm");
      machine.stopAgent();
      snapshot("requesting", machine);

      plane.apply(manifests);
      machine.upFor(Duration.ofMinutes(20)).startAgentOf(build);
      machine.await(
          node ->
              node.getMetadata().getLabels().containsKey("node-role.kubernetes.io/gpu")
                  && !node.getMetadata().getAnnotations().containsKey("nodeprime.io/request"));
      Wait.until(
          () -> machine.root().read("run/nodeprime/status.json").contains("/run/warm"),
          machine::log);
      machine.stopAgent();
      snapshot("waiting", machine);

      machine.upFor(Duration.ofHours(2)).startAgentOf(build, "--once").awaitExit();
      machine.awaitReason("ReleasedOnTimeout");
      snapshot("released", machine);
      write(
          "released/status-output.json",
          build.call("status", "--root", machine.root().path(), "-o", "json").ok());
      if (commands.contains("nodes")) {
        write(
            "released/nodes-output.json",
            build.call("nodes", "--kubeconfig", plane.adminKubeconfig(), "-o", "json").ok());
      }
    }
  }

  /** Leaves out the machine's kubeconfig, which holds a key. */
  private void snapshot(String moment, TestMachine machine) throws IOException {
    Node node = machine.node();
    node.getMetadata().setManagedFields(List.of());
    write(moment + "/node.json", Documents.json(Documents.toJson(node)).toPrettyString());
    for (String directory : List.of("var/lib/nodeprime", "run/nodeprime")) {
      for (Map.Entry<String, String> file :
          Release.filesIn(machine.root().resolve(directory)).entrySet()) {
        write(
            moment + "/root/" + directory + "/" + file.getKey(),
            file.getValue().replace(machine.root().path().toString(), ""));
      }
    }
  }

  private void recordRollouts(ControlPlane plane) throws IOException {
    String spec = "labels: {tier: %s}\nstartup: {followPublished: true, gates: [{taintGone: %<s}]}";
    try (Fleet fleet = new Fleet(plane, "web")) {
      publish(fleet, "-c", fleet.file(spec.formatted("first")));
      for (int i = 0; i < 2; i++) {
        TestMachine machine = fleet.register(spec.formatted("first"));
        machine.startAgentOf(build);
        machine.awaitReleased();
      }
      publish(fleet, "-c", fleet.file(spec.formatted("second")));
      recordRollout("finished", plane, fleet);
      publish(fleet, "-c", fleet.file(spec.formatted("third")), "--to", "1");
      recordRollout("midway", plane, fleet);
      publish(fleet, "--undo", "--class", "web");
      recordRollout("undone", plane, fleet);
    }
  }

  private void publish(Fleet fleet, Object... arguments) {
    build.call(fleet.command("publish", List.of(arguments), "--yes")).ok();
  }

  private void recordRollout(String moment, ControlPlane plane, Fleet fleet) throws IOException {
    write(
        "rollouts/" + moment + "/configmap.json",
        plane.kubectl("", "get", "configmap", "web", "-n", "nodeprime", "-o", "json").ok());
    Map<String, String> revisions = new TreeMap<>();
    fleet
        .nodes()
        .forEach(node -> revisions.put(node.getMetadata().getName(), Fleet.revision(node)));
    write("rollouts/" + moment + "/revisions.json", Documents.toJson(revisions));
  }

  private void write(String relative, String text) throws IOException {
    write(release.path(relative), text);
  }

  private static void write(Path file, String text) throws IOException {
    Files.createDirectories(file.getParent());
    Files.writeString(file, text.isEmpty() || text.endsWith("\n") ? text : text + "\n");
  }
}
