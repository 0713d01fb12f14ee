package io.nodeprime.agent.render.platform;

import static org.assertj.core.api.Assertions.assertThat;

import io.nodeprime.agent.install.Program;
import io.nodeprime.agent.install.Trees;
import io.nodeprime.cli.Cli;
import io.nodeprime.document.Json;
import io.nodeprime.document.Value;
import io.nodeprime.host.AtomicFiles;
import io.nodeprime.host.Root;
import io.nodeprime.source.Reading;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** A copy of one of the folders of src/test/resources/platforms, to which a test adds. */
public record Layout(Root root) {
  public static final String CLASS_FILE = "/etc/nodeprime/class.yaml";
  public static final String SPEC =
      "labels: {team: ml}\ntaints: [\"nvidia.com/gpu=present:NoSchedule\"]\nkubelet: {config: {maxPods: 40}}\n";

  /** The platform with our drop-ins and the class gpu. */
  public static Layout of(String platform, Path directory) throws IOException {
    Layout layout = bare(platform, directory).with(CLASS_FILE, Reading.document("gpu", SPEC));
    for (String unit : Platforms.UNITS) {
      layout.withDropIn(unit);
    }
    return layout;
  }

  public static Layout bare(String platform, Path directory) throws IOException {
    Trees.copy(
        Reading.CHECKOUT.resolve("agent/src/test/resources/platforms/" + platform), directory);
    return new Layout(new Root(directory));
  }

  public Layout withDropIn(String unit) throws IOException {
    return with(
        "/usr/lib/systemd/system/" + unit + ".d/99-nodeprime.conf",
        Program.resource("systemd/kubelet.service.d/99-nodeprime.conf"));
  }

  public Layout with(String path, String text) throws IOException {
    AtomicFiles.write(root.resolve(path), text);
    return this;
  }

  public Layout edit(String path, String from, String to) throws IOException {
    assertThat(read(path)).contains(from);
    return with(path, read(path).replace(from, to));
  }

  public Layout without(String path) throws IOException {
    assertThat(root.resolve(path)).exists();
    Trees.delete(root.resolve(path));
    return this;
  }

  public String read(String path) throws IOException {
    return Files.readString(root.resolve(path));
  }

  public Cli run(String command, Object... options) {
    return Cli.run(
        Stream.concat(Stream.of(command, "--root", root.directory()), Stream.of(options))
            .toArray());
  }

  /** Renders, which must succeed, and gives the JSON. */
  public Value render(Object... options) {
    Cli result =
        run(
            "render",
            Stream.concat(Stream.of("-o", "json", "--show-secrets"), Stream.of(options)).toArray());
    assertThat(result.status()).as(result.err()).isZero();
    return Json.read(result.out());
  }

  /** Renders, and gives the entries of our --register-with-taints. */
  public List<String> taints() {
    String flag = "--register-with-taints=";
    return render().strings("kubeletArgs").stream()
        .filter(argument -> argument.startsWith(flag))
        .flatMap(argument -> Stream.of(argument.substring(flag.length()).split(",")))
        .toList();
  }
}
