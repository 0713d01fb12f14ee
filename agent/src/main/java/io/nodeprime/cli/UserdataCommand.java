package io.nodeprime.cli;

import io.nodeprime.admin.manifests.GateRisks;
import io.nodeprime.admin.userdata.Download;
import io.nodeprime.admin.userdata.UserData;
import io.nodeprime.document.Json;
import io.nodeprime.document.YamlReader;
import io.nodeprime.host.Root;
import io.nodeprime.host.Settings;
import io.nodeprime.machineclass.MachineClass;
import io.nodeprime.machineclass.Names;
import io.nodeprime.node.settings.KubeletCheck;
import io.nodeprime.problem.Problems;
import io.nodeprime.source.SourceFile;
import io.nodeprime.template.Templates;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(description = "Write user data for cloud-init or Ignition that gives a machine its class.")
final class UserdataCommand implements Callable<Integer> {
  private static final Path STDIN = Path.of("-");

  @Spec CommandSpec spec;
  @Mixin ClassOptions classes;
  @Mixin KubeletOptions kubelet;
  @Mixin OutputOption output;

  @Option(
      names = "--name-only",
      description = "Write only the name of the class, for an image that has the class itself.")
  boolean nameOnly;

  @Option(
      names = "--merge",
      paramLabel = "FILE",
      description =
          "Add to this user data: anything that cloud-init reads, or with --ignition an Ignition"
              + " config; - is standard input.")
  @Nullable Path merge;

  @Option(
      names = "--mime",
      description =
          "Always write a MIME multipart: for EKS, Karpenter, or an image with its own write_files"
              + " or bootcmd.")
  boolean mime;

  @Option(names = "--ignition", description = "Write an Ignition config, as Flatcar needs.")
  boolean ignition;

  @Option(
      names = "--install-url",
      paramLabel = "URL",
      description = "For an image without nodeprime: install this .deb, .rpm or .tar.gz at boot.")
  @Nullable String url;

  @Option(names = "--install-sha256", paramLabel = "HEX", description = "The SHA-256 of that file.")
  @Nullable String sha256;

  @Option(names = "--gzip", description = "Compress the output, which cloud-init undoes.")
  boolean gzip;

  @Option(
      names = "--max-bytes",
      paramLabel = "N",
      description = "Refuse longer output; 0 for no limit. Default: 16384, which is EC2's limit.")
  int limit = 16_384;

  @Override
  public Integer call() throws IOException {
    require(limit >= 0, "--max-bytes cannot be negative; 0 means no limit");
    require((url == null) == (sha256 == null), "--install-url and --install-sha256 go together");
    require(!nameOnly || url == null, "a download brings no classes; leave --name-only out");
    require(
        !STDIN.equals(merge) || !classes.given.contains(STDIN),
        "only one of -c and --merge can read standard input");
    require(
        kubelet.unit == null || url != null,
        "--kubelet-unit needs --install-url; for an image that has nodeprime, give it to"
            + " 'nodeprime install' when you bake the image");
    require(!mime || !ignition, "Ignition does not read MIME; give --mime or --ignition");
    require(!gzip || !ignition, "--gzip is for cloud-init; leave it out with --ignition");
    require(
        !gzip || !output.isJson(),
        "JSON cannot hold the bytes of --gzip; leave it out, and use Terraform's base64gzip()");
    String name = className();
    UserData data =
        new UserData(
            kubelet.over(Map.of(Settings.CLASS, name)),
            nameOnly ? Optional.empty() : Optional.of(classText()),
            url == null || sha256 == null
                ? Optional.empty()
                : Optional.of(new Download(url, sha256)),
            new Templates(Root.SYSTEM));
    SourceFile theirs = merge == null ? new SourceFile("", "") : read(merge);
    Problems warnings = new Problems();
    String text =
        ignition ? data.forIgnition(theirs, warnings) : data.forCloudInit(theirs, mime, warnings);
    warnings.report(spec.commandLine().getErr());
    OutputStream out = ((Main) spec.root().userObject()).stdout;
    out.write(encode(text));
    out.flush();

    return Exit.DONE;
  }

  private byte[] encode(String text) throws IOException {
    if (!ignition && !output.isJson()) {
      return UserData.encode(text, gzip, limit);
    }
    UserData.requireFit(
        text,
        limit,
        ignition ? Optional.empty() : Optional.of("give --max-bytes 0 and use base64gzip()"));
    return (output.isJson() ? Json.compact(Map.of("userData", text)) + "\n" : text)
        .getBytes(StandardCharsets.UTF_8);
  }

  private String className() {
    if (nameOnly && classes.given.isEmpty() && classes.name != null) {
      Names.classNameProblem(classes.name).ifPresent(problem -> require(false, problem));
      return classes.name;
    }
    PrintWriter err = spec.commandLine().getErr();
    List<MachineClass> found = classes.forUserData(err).list();
    Problems risks = new Problems();
    risks.addAll(GateRisks.of(found));
    risks.report(err);
    KubeletCheck.report(found, err);
    return found.get(0).name();
  }

  /** Reading the name has already shown the warnings. */
  private String classText() {
    return classes.forUserData(new PrintWriter(Writer.nullWriter())).converted().yaml();
  }

  private static SourceFile read(Path file) {
    if (file.equals(STDIN)) {
      return UserData.decode("<stdin>", YamlReader.bytes("<stdin>", System.in));
    }
    return UserData.decode(file.toString(), YamlReader.bytes(file));
  }

  private void require(boolean holds, String message) {
    if (!holds) {
      throw Usage.error(spec, message);
    }
  }
}
