package io.nodeprime.e2e.boot;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.nodeprime.agent.render.systemd.Environment;
import io.nodeprime.agent.render.systemd.ServiceUnit;
import io.nodeprime.agent.render.systemd.ServiceUnit.Command;
import io.nodeprime.agent.render.systemd.Words.Word;
import io.nodeprime.e2e.harness.Nodeprime;
import io.nodeprime.host.Root;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Real systemd runs random units, and their arguments must be those that we work out. */
@Tag("boot")
class SystemdParsingTest {
  private static final int UNITS = Integer.getInteger("nodeprime.cases", 100);
  private static final String RECORD = "/bin/sh /record ";
  private static final List<String> PIECES =
      List.of(
          "a",
          "--b=c",
          " ",
          " ",
          " ",
          "\t",
          "é",
          "=",
          "#",
          "''",
          "\"d e\"",
          "'f \"g\"'",
          "\\\\",
          "\\\"",
          "\\'",
          "\\s",
          "\\x41",
          "\\101",
          "\\u00e9",
          "\\q",
          "%%",
          "%n",
          "%p",
          "$",
          "$$",
          "\\\n",
          "`");
  private static final List<String> VARIABLES =
      List.of(" $A ", " $B ", " \"$A\" ", "${A}", "${B}", "$A", " $C ", "${B:-x}", "${");

  private final Random random = new Random(Long.getLong("nodeprime.seed", 7));

  @ParameterizedTest
  @ValueSource(strings = {GuestImage.DEBIAN_12, GuestImage.DEBIAN_13})
  void systemdPassesTheArgumentsThatWeReadAndThoseThatWeWrite(String suite) throws IOException {
    try (GuestImage image = new GuestImage(suite, "container")) {
      Root root = new Root(image.root());
      image.write("/record", "to=/out/$1; shift; for a; do printf '%s\\0' \"$a\"; done >\"$to\"\n");
      image.write("/out/README", "");
      for (int i = 0; i < UNITS; i++) {
        writeRandomUnit(image, "read-" + i);
        writeRenderedUnit(image, "write-" + i);
      }

      runAll(image);

      for (int i = 0; i < UNITS; i++) {
        assertThat(expected(root, "read-" + i))
            .as("read-%d", i)
            .isEqualTo(recorded(root, "read-" + i));
        List<String> kept = new ArrayList<>(recorded(root, "write-" + i + "-alone"));
        kept.add("--node-labels=nodeprime.io/class=pool");
        kept.add("--register-with-taints=nodeprime.io/uninitialized=:NoSchedule");
        assertThat(recorded(root, "write-" + i)).as("write-%d", i).isEqualTo(kept);
      }
    }
  }

  /** Boots into these units alone, with no cloud-init, and ends when they have run. */
  private static void runAll(GuestImage image) {
    image.write("/etc/systemd/system/service.d/9.conf", "[Unit]\nDefaultDependencies=no\n");
    image.write(
        "/etc/systemd/system/all.service",
        """
        [Unit]
        SuccessAction=exit-force
        FailureAction=exit-force
        [Service]
        Type=oneshot
        TimeoutStartSec=5min
        WorkingDirectory=/usr/lib/systemd/system
        ExecStart=-/bin/sh -c 'systemctl start read-*.service write-*.service'
        """);
    Container.runUntilExit(image, "all.service");
  }

  private void writeRandomUnit(GuestImage image, String name) {
    image.write(
        "/usr/lib/systemd/system/" + name + ".service",
        "[Service]\nType=oneshot\nExecStart=/bin/false\n" + directives(name));
    List<String> pieces = Stream.concat(PIECES.stream(), VARIABLES.stream()).toList();
    String start = "ExecStart=\nExecStart=" + RECORD + name + " $A $B " + noise(pieces) + " $C\n";
    image.write("/etc/systemd/system/" + name + ".service.d/0.conf", "[Service]\n" + start);
    for (String directory : List.of("/usr/lib", "/etc")) {
      image.write(
          directory + "/systemd/system/" + name + ".service.d/" + pick(List.of("1", "2")) + ".conf",
          "[Service]\n" + directives(name));
    }
    for (String file : List.of("a", "b")) {
      String text = assignment() + pick(List.of("\n", "\r\n", "\n# A=no\n")) + assignment();
      image.write("/env/" + name + "/" + file, text + pick(List.of("", "\n")));
    }
  }

  /** One unit with the host's arguments alone, and one with the file that render makes of them. */
  private void writeRenderedUnit(GuestImage image, String name) throws IOException {
    String unit = "[Service]\nType=oneshot\nEnvironmentFile=/env/%s\nExecStart=%s $ARGS\n";
    // Without dashes, since render refuses a flag that lacks its value.
    String hosts = "ARGS=" + noise(PIECES).replace("--b", "b") + "\n";
    Path machine = image.scratch().resolve("machine");
    image.scratch().write("machine/etc/default/kubelet", hosts);
    image
        .scratch()
        .write(
            "machine/etc/nodeprime/class.yaml",
            "{apiVersion: nodeprime.io/v1, kind: MachineClass, metadata: {name: pool}}");
    Nodeprime.call("render", "--root", machine, "--args-variable=ARGS").ok();
    image.write("/env/" + name, Files.readString(machine.resolve("run/nodeprime/kubelet.env")));
    image.write("/env/" + name + "-alone", hosts);
    for (String each : List.of(name, name + "-alone")) {
      image.write(
          "/usr/lib/systemd/system/" + each + ".service", unit.formatted(each, RECORD + each));
    }
  }

  private String directives(String name) {
    StringBuilder lines = new StringBuilder();
    for (int n = random.nextInt(4); n > 0; n--) {
      lines.append(
          switch (random.nextInt(8)) {
            case 0 -> pick(List.of("Environment=", "EnvironmentFile=", "; Environment=A=no"));
            case 1, 2 -> "EnvironmentFile=-/env/" + name + pick(List.of("/a", "/b", "/*", "/none"));
            case 3, 4 -> "Environment=\"" + assignment() + "\"";
            default -> " Environment = " + assignment() + " " + assignment();
          });
      lines.append("\n\n");
    }
    return lines.toString();
  }

  private String assignment() {
    String quote = pick(List.of("", "", "\"", "'"));
    return pick(List.of("A=", "B=", "C=", " A = ", "export B=")) + quote + noise(PIECES) + quote;
  }

  private String noise(List<String> pieces) {
    return Stream.generate(() -> pick(pieces)).limit(random.nextInt(9)).collect(joining());
  }

  private String pick(List<String> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  private static List<String> expected(Root root, String name) throws IOException {
    ServiceUnit unit = ServiceUnit.read(root, name + ".service");
    Environment environment = unit.environment();
    for (Word file : unit.environmentFiles()) {
      environment.load(root, file.text());
    }
    Command start = unit.commands("ExecStart").get(0);
    return start.arguments().stream()
        .skip(2)
        .flatMap(word -> environment.expand(new Word(word, start.location())).stream())
        .map(Word::text)
        .toList();
  }

  private static List<String> recorded(Root root, String name) throws IOException {
    List<String> words = List.of(Files.readString(root.resolve("/out/" + name)).split("\0", -1));
    return words.subList(0, words.size() - 1);
  }
}
