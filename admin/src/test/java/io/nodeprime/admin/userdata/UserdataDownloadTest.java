package io.nodeprime.admin.userdata;

import static org.assertj.core.api.Assertions.assertThat;

import io.nodeprime.agent.install.Image;
import io.nodeprime.host.AtomicFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The download script under a real shell. The programs that would change the host are stubs. */
class UserdataDownloadTest extends UserdataFixture {
  private static final String AGENT =
      "/etc/systemd/system/multi-user.target.wants/nodeprime.service";
  private static final String NOTE = "echo \"${0##*/} $*\" >>\"$calls\"";

  private String sha256;

  @BeforeEach
  void serveATarball() throws Exception {
    stub("/stubs/systemctl", "");
    stub("/stubs/curl", "cp " + onMachine("/served") + " \"$3\"; echo curl >>\"$calls\"");
    stub("/pack/nodeprime-1/bin/nodeprime", NOTE + "; test ! -e " + onMachine("/broken"));
    Process tar =
        new ProcessBuilder("tar", "-czf", "../served", "nodeprime-1")
            .directory(onMachine("/pack").toFile())
            .start();
    assertThat(tar.waitFor()).isZero();
    byte[] served = Files.readAllBytes(onMachine("/served"));
    sha256 = HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(served));
  }

  @Test
  void aTarballFindsTheKubeletItselfAndIsInstalledOnlyOnce() throws Exception {
    Files.createDirectories(onMachine("/usr"));

    assertThat(boot(installing())).isZero();
    assertThat(boot(installing())).isZero();

    assertThat(onMachine("/calls")).hasContent("curl\nnodeprime install --root /");
    assertThat(holds()).isEmpty();
  }

  @Test
  void withNoUsrToWriteItGoesUnderOpt() throws Exception {
    assertThat(boot(installing())).isZero();

    assertThat(onMachine("/calls")).content().endsWith("--root / --prefix /opt/nodeprime\n");
  }

  @Test
  void aFailureHoldsEveryKubeletUnitTwiceAndTheNextBootFinishesTheJob() throws Exception {
    Path broken = Files.createFile(onMachine("/broken"));
    assertThat(boot(installing())).isEqualTo(1);
    assertThat(holds())
        .hasSize(10)
        .contains(
            "run/systemd/system/kubelet.service.d", "etc/systemd/system/rke2-agent.service.d");

    AtomicFiles.write(onMachine(AGENT), "enabled by the half-finished installation");
    Files.delete(broken);
    assertThat(boot(installing())).isZero();

    assertThat(Files.readAllLines(onMachine("/calls"))).filteredOn("curl"::equals).hasSize(2);
    assertThat(holds()).isEmpty();
  }

  @Test
  void anImageThatHasNodeprimeDownloadsNothingAndHooksANamedUnit() throws Exception {
    Path program = stub("/opt/np/bin/nodeprime", NOTE);
    AtomicFiles.write(onMachine(AGENT), "[Service]\nExecStart=" + program + " run\n");

    assertThat(boot(installing("--kubelet-unit=a\\x2db"))).isZero();

    assertThat(onMachine("/calls"))
        .hasContent(
            "nodeprime install --root / --prefix %s --kubelet-unit a\\x2db.service"
                .formatted(onMachine("/opt/np")));
    assertThat(holds()).isEmpty();
  }

  @Test
  void aNamedUnitIsTheOnlyOneHeld() throws Exception {
    sha256 = "0".repeat(64);

    assertThat(boot(installing("--kubelet-unit=node"))).isEqualTo(1);

    assertThat(holds())
        .containsExactlyInAnyOrder(
            "run/systemd/system/node.service.d", "etc/systemd/system/node.service.d");
    assertThat(onMachine("/calls")).hasContent("curl");
  }

  private String installing(String... more) {
    List<Object> options = new ArrayList<>(List.of(more));
    options.addAll(List.of("-c", GPU, "--mime", "--install-sha256", sha256));
    options.add("--install-url=http://127.0.0.1/nodeprime.tar.gz");
    return userdata(options.toArray());
  }

  private Path stub(String path, String commands) throws IOException {
    AtomicFiles.write(onMachine(path), "#!/bin/sh\ncalls=" + onMachine("/calls") + "\n" + commands);
    return Files.setPosixFilePermissions(
        onMachine(path), PosixFilePermissions.fromString("rwx------"));
  }

  private List<String> holds() throws IOException {
    try (Stream<Path> files = Files.walk(onMachine(""))) {
      return files
          .filter(file -> file.endsWith(Image.DOWNLOAD_HOLD))
          .map(file -> onMachine("").relativize(file.getParent()).toString())
          .toList();
    }
  }
}
