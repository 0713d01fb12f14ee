package io.nodeprime.agent.install;

import static org.assertj.core.api.Assertions.assertThat;

import io.nodeprime.cli.Cli;
import io.nodeprime.host.AtomicFiles;
import io.nodeprime.host.Root;
import io.nodeprime.host.Settings;
import io.nodeprime.source.SourceFile;
import io.nodeprime.source.Sources;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ImageTest {
  private static final String CLASS =
      "{apiVersion: nodeprime.io/v1, kind: MachineClass, metadata: {name: a}}\n";

  @TempDir Path root;

  @ParameterizedTest
  @CsvSource({
    ".gitkeep, b, no such file, and no class",
    "two.yaml, b, there are 2 classes",
    "broken.yaml, '[', broken.yaml:"
  })
  void aJoinedNodeWhoseRenderWouldFailIsRefused(String file, String second, String message)
      throws IOException {
    write("etc/kubernetes/kubelet.conf", "");
    write(
        "etc/nodeprime/class.d/" + file,
        CLASS + "---\n" + CLASS.replace("name: a", "name: " + second));

    Cli result = Cli.run("install", "--root", root);

    assertThat(result.err()).contains(message, "has joined a cluster");
    assertThat(root.resolve("usr")).doesNotExist();
  }

  @Test
  void theCheckFindsADamagedRuntimeAnIgnoredRenderAndLeftovers() throws IOException {
    write("usr/lib/nodeprime/runtime/bin/java", "x");
    write("var/lib/dbus/machine-id", "0123");
    write("etc/nodeprime/settings.d/90-userdata.env", "");
    write("etc/systemd/system/node.service.d/00-nodeprime-pending.conf", "");
    write(
        "etc/systemd/system/kubelet.service",
        "[Service]\nEnvironmentFile=-/run/nodeprime/kubelet.env\nExecStartPre=-/usr/bin/nodeprime render\nExecStart=/usr/bin/kubelet $KUBELET_EXTRA_ARGS\n");

    String err = Cli.run("install", "--check", "--root", root).err();

    assertThat(err)
        .contains(
            "runtime is damaged",
            "dbus/machine-id: every machine",
            "90-userdata.env: the builder's",
            "pending.conf: an unfinished");
    assertThat(err.lines().filter(line -> line.contains("the prefix '-'")))
        .singleElement()
        .asString()
        .doesNotContain("warning");
  }

  @Test
  void classesAndSettingsAreReadThroughTheImagesOwnLinks() throws IOException {
    write("srv/class", CLASS);
    write("srv/config/settings.env", "NODEPRIME_CLASS=a\n");
    Files.createDirectories(root.resolve("etc"));
    Files.createDirectories(root.resolve("srv/config/class.d"));
    Files.createSymbolicLink(root.resolve("etc/nodeprime"), Path.of("/srv/config"));
    Files.createSymbolicLink(root.resolve("srv/config/class.d/a.yaml"), Path.of("/srv/class"));

    assertThat(Sources.defaults(new Root(root)).read())
        .extracting(SourceFile::text)
        .containsExactly(CLASS);
    assertThat(Settings.read(new Root(root), Map.of()).get(Settings.CLASS)).contains("a");
  }

  private void write(String path, String text) throws IOException {
    AtomicFiles.write(root.resolve(path), text);
  }
}
