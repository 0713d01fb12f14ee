package io.nodeprime.source;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.InstanceOfAssertFactories.STRING;
import static org.junit.jupiter.api.Named.named;

import io.nodeprime.cli.Cli;
import io.nodeprime.document.Json;
import io.nodeprime.model.MachineClass;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class EmbeddedFilesTest {
  private static final String CLASS =
      Reading.document("gpu", "taints: ['gpu=yes:NoSchedule']\nannotations: {note: 'é \\ $ `'}");
  private static final String FILES = writing(CLASS);
  private static final String CLOUD_CONFIG = "#cloud-config\nwrite_files:\n" + FILES;
  private static final String SCRIPT =
      "#!/bin/sh\ncat > /etc/nodeprime/class.yaml <<'END'\n" + CLASS + "END\n";
  private static final String MIME =
      "MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=b\n\n--b\nContent-Type: text/x-shellscript\n\n"
          + SCRIPT
          + "\n--b--\n";

  @TempDir Path dir;

  static Stream<Named<String>> carriers() throws IOException {
    return Stream.of(
        named("cloud-config", CLOUD_CONFIG),
        named(
            "cloud-config with Jinja",
            "## template: jinja\n" + CLOUD_CONFIG + "hostname: {{ v1.local_hostname }}\n"),
        named(
            "write_files in gzip and base64",
            "#cloud-config\nwrite_files:\n- {path: /etc/nodeprime/class.d/10-gpu.yaml, encoding: gz+b64, content: "
                + packed(CLASS)
                + "}"),
        named("a script", SCRIPT),
        named("MIME", MIME),
        named(
            "MIME inside MIME whose boundary starts the same",
            "Content-Type: multipart/mixed; boundary=a\n\n--a\nX-Note: first\n"
                + MIME.replace("--b", "--ab").replace("=b", "=ab")
                + "--a--\n"),
        named(
            "MIME with CRLF in a Secret's stringData",
            object(
                "v1",
                "Secret",
                "stringData: {userData: " + Json.compact(MIME.replace("\n", "\r\n")) + "}")),
        named(
            "Butane",
            "variant: flatcar\nstorage:\n  files:\n  - path: /etc/nodeprime/class.yaml\n    contents:\n      inline: |\n"
                + CLASS.indent(8)),
        named("a Secret", object("v1", "Secret", "data: {value: " + packed(CLOUD_CONFIG) + "}")),
        named(
            "a Secret's stringData",
            object("v1", "Secret", "stringData:\n  userData: |\n" + CLOUD_CONFIG.indent(4))),
        named(
            "an EC2NodeClass",
            object(
                "karpenter.k8s.aws/v1", "EC2NodeClass", "spec:\n  userData: |\n" + MIME.indent(4))),
        named("a KubeadmConfigTemplate", template(FILES)),
        named(
            "a List",
            "apiVersion: v1\nkind: List\nitems:\n-\n"
                + object("v1", "Secret", "data: {value: " + packed(SCRIPT) + "}").indent(2)));
  }

  @ParameterizedTest
  @MethodSource("carriers")
  void aClassIsReadOutOfItsCarrier(String carrier) {
    MachineClass found = Reading.of(carrier).only();

    assertThat(found.name()).isEqualTo("gpu");
    assertThat(found.taints()).map(String::valueOf).containsExactly("gpu=yes:NoSchedule");
    assertThat(found.annotations()).containsEntry("note", "é \\ $ `");
  }

  @ParameterizedTest
  @ValueSource(strings = {"--max-bytes=0", "--mime", "--ignition", "--cluster-api"})
  void ourOwnUserDataReadsBack(String option) throws IOException {
    Cli run = Cli.run("userdata", "-c", Files.writeString(dir.resolve("c.yaml"), CLASS), option);

    assertThat(Reading.of(run.out()).meaning()).isEqualTo(Reading.of(CLASS).meaning());
  }

  @Test
  void theClusterApiExampleIsPublishedWithItsTaint() {
    Cli run =
        Cli.run(
            "manifests",
            "--only",
            "classes",
            "-c",
            Reading.CHECKOUT.resolve("cloud-init/cluster-api.yaml"));

    assertThat(run.status()).as(run.err()).isZero();
    assertThat(run.out()).containsOnlyOnce("kind: ConfigMap").contains("nvidia.com/gpu");
  }

  @ParameterizedTest
  @ValueSource(strings = {"gpu", "gpu-v1"})
  void newUserDataKeepsAClassThatWasWrittenIntoTheTemplate(String templateName) throws IOException {
    String text = template(FILES).replaceFirst("name: gpu", "name: " + templateName);

    Cli run = Cli.run("userdata", "-c", Files.writeString(dir.resolve("t.yaml"), text));

    assertThat(Reading.of(run.out()).meaning()).isEqualTo(Reading.of(CLASS).meaning());
  }

  @Test
  void layersMergeInUserDataAsTheyDoOnTheMachine() {
    String layered =
        String.join(
            "---\n",
            Reading.document("", "labels: {tier: image}\nkubelet: {flags: [--v=2]}"),
            Reading.document("base", "abstract: true\nsync: UntilReady\nlabels: {tier: base}"),
            Reading.document("gpu", "extends: [base]"));

    assertThat(Reading.of(template(writing(layered))).meaning())
        .isEqualTo(Reading.of(layered).meaning());
  }

  @Test
  void nothingOfOneMachinesUserDataReachesAnotherPool() {
    String nameless = template(writing(Reading.document("", "taints: ['gpu:NoExecute']")));
    assertThat(Reading.of(nameless).only().taints()).hasSize(1);
    assertThat(Reading.of(nameless, Reading.document("web", "labels: {a: b}")).errors())
        .singleElement(STRING)
        .contains("give it a metadata.name");
  }

  @Test
  void copiesOfAClassMustAgreeAndWhatOnlyACopyHasIsNamed() {
    assertThat(Reading.of(CLOUD_CONFIG, SCRIPT).only().taints()).hasSize(1);
    assertThat(Reading.of(CLOUD_CONFIG, SCRIPT.replace("gpu=yes", "other=yes")).errors())
        .singleElement(STRING)
        .contains("another version of the class gpu");
    assertThat(Reading.of(CLOUD_CONFIG, Reading.document("gpu", "labels: {v: two}")).warnings())
        .singleElement(STRING)
        .contains("only from user data: the taint gpu=yes:NoSchedule, spec.annotations.note;");
  }

  private static String writing(String classText) {
    return "- path: /etc/nodeprime/class.yaml\n  content: |\n" + classText.indent(4);
  }

  @Test
  void anErrorNamesTheLineOfTheOuterFile() {
    String text = template(FILES.replace("NoSchedule", "NoSchedul"));
    long line = text.lines().takeWhile(each -> !each.contains("NoSchedul")).count() + 1;

    assertThat(Reading.of(text).errors()).singleElement(STRING).startsWith("1.yaml:" + line + ":");
  }

  @Test
  void aClassThatCannotBeReadFromHereIsNotTakenForAnEmptyOne() {
    String fromSecret =
        template("- path: /etc/nodeprime/class.yaml\n  contentFrom: {secret: {name: s, key: k}}");

    assertThat(Reading.of(fromSecret).errors())
        .singleElement(STRING)
        .contains("give that file with -c too");
    assertThat(Reading.of(SCRIPT.replace("'END'", "END")).errors())
        .singleElement(STRING)
        .contains("give that file with -c too");
    assertThat(Reading.of(fromSecret, CLASS).only().taints()).hasSize(1);
  }

  private static String template(String files) {
    return object(
        "bootstrap.cluster.x-k8s.io/v1beta1",
        "KubeadmConfigTemplate",
        "spec:\n  template:\n    spec:\n      files:\n" + files.indent(6));
  }

  private static String object(String apiVersion, String kind, String rest) {
    return "apiVersion: %s\nkind: %s\nmetadata: {name: gpu}\n%s".formatted(apiVersion, kind, rest);
  }

  private static String packed(String text) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (OutputStream out = new GZIPOutputStream(bytes)) {
      out.write(text.getBytes(UTF_8));
    }
    return Base64.getEncoder().encodeToString(bytes.toByteArray());
  }
}
