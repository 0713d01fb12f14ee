package io.nodeprime.e2e.boot;

import static io.nodeprime.e2e.boot.GuestImage.run;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.fabric8.kubernetes.api.model.Taint;
import io.nodeprime.agent.install.Program;
import io.nodeprime.e2e.harness.ControlPlane;
import io.nodeprime.e2e.harness.Nodeprime;
import io.nodeprime.e2e.harness.Outcome;
import io.nodeprime.e2e.harness.Scratch;
import io.nodeprime.e2e.harness.StandInKubelet;
import io.nodeprime.e2e.harness.Tools;
import io.nodeprime.host.Root;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What is shipped, used outside the checkout. */
@Tag("boot")
class PackagesTest {
  private static final Path GPU = Tools.CHECKOUT.resolve("examples/gpu.yaml");
  private static final ObjectMapper JSON = new ObjectMapper();

  @AutoClose private final Scratch scratch = new Scratch();

  @Test
  void theTarballRendersAClassAndReleasesANodeWithNoJavaOnThePath() throws IOException {
    Path launcher = unpack().resolve("bin/nodeprime");
    sh("mkdir path; ln -s \"$(command -v readlink)\" path/");
    List<Object> nodeprime = List.of("env", "-i", "PATH=" + scratch.resolve("path"), launcher);

    rendersAndReleases("from-tarball", nodeprime, nodeprime);

    assertThat(run("env", Packages.LOG_CLASSES, launcher, "run", "--help"))
        .contains(Packages.CACHE_IN_USE);
  }

  @Test
  void theDebRendersAndReleasesButSaysWhereToGetTheAdminCommands() throws IOException {
    sh("dpkg-deb -x '%s' deb".formatted(Packages.deb()));
    Path launcher = scratch.resolve("deb/usr/bin/nodeprime");

    rendersAndReleases("from-deb", List.of(launcher), List.of(unpack().resolve("bin/nodeprime")));

    holdsOnlyANodesPart(scratch.resolve("deb"));
  }

  @Test
  void theTarballInstallsOnlyANodesPartWhichUsesItsCaches() throws IOException {
    sh("cp -r '%s' image".formatted(Tools.CHECKOUT.resolve("e2e/guest/common")));
    Path root = scratch.resolve("image");
    Path launcher = root.resolve("usr/bin/nodeprime");

    run(unpack().resolve("bin/nodeprime"), "install", "--root", root, "-c", GPU);

    holdsOnlyANodesPart(root);
    assertThat(run("env", Packages.LOG_CLASSES, launcher, "render", "--dry-run", "--root", root))
        .contains("nvidia.com/gpu=present:NoSchedule", Packages.CACHE_IN_USE);
    assertThat(run("env", Packages.LOG_CLASSES, launcher, "run", "--help"))
        .contains(Packages.CACHE_IN_USE);
  }

  @Test
  void aCloneBuildsItselfRendersAClassAndReleasesANode() throws IOException {
    sh(
        """
        git init -q --bare origin
        git --git-dir="$PWD/origin" --work-tree='%1$s' add -A '%1$s'
        git --git-dir="$PWD/origin" --work-tree='%1$s' -c user.name=t -c user.email=t commit -qm t
        git clone -q "file://$PWD/origin" clone
        """
            .formatted(Tools.CHECKOUT));
    Path launcher = scratch.resolve("clone/bin/nodeprime");
    List<Object> nodeprime = List.of("env", "-C", "/", launcher);

    rendersAndReleases("from-clone", nodeprime, nodeprime);

    assertThat(run("env", Packages.LOG_CLASSES, launcher, "-V"))
        .contains("picocli.CommandLine source: shared objects file");
  }

  @Test
  void aJarThatIsReplacedIsNeverRunFromTheOldCache() throws IOException {
    Path home = unpack();
    Object[] command = {"env", Packages.LOG_CLASSES, home.resolve("bin/nodeprime"), "-V"};
    assertThat(run(command)).contains(Packages.CACHE_IN_USE);

    run("cp", Nodeprime.JAR, new Program(home).jar());

    assertThat(run(command))
        .contains("cli.Main source: file:")
        .doesNotContain("shared objects file");
  }

  @Test
  void theLauncherLeavesACallersDescriptorNineAloneAndStillUsesItsCache() {
    Path launcher = unpack().resolve("bin/nodeprime");
    String script = "exec 9<'%s'; exec '%s' validate -c '%s' --instance-data /proc/self/fd/9";
    Path held = scratch.write("held.json", "{}");

    assertThat(run("env", Packages.LOG_CLASSES, "sh", "-c", script.formatted(held, launcher, GPU)))
        .contains("class gpu is valid", Packages.CACHE_IN_USE);
  }

  @Test
  void theLaunchersHeapTakesFiveMegabytesOfInput() throws IOException {
    StringBuilder pools = new StringBuilder(Files.readString(GPU));
    for (int i = 0; pools.length() < 5_000_000; i++) {
      pools.append(
          "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: n" + i + "}, data: {a: b}}\n");
    }
    Path large = scratch.write("large.yaml", pools.toString());
    Path launcher = unpack().resolve("bin/nodeprime");

    assertThat(run(launcher, "validate", "-c", large)).contains("class gpu is valid");
  }

  @Test
  void theRpmInstallsIntoAScratchRootAndRemovesItself() throws IOException {
    try (GuestImage image = new GuestImage(GuestImage.DEBIAN_12, "container")) {
      run("rpm", "--root", image.root(), "--install", "--nodeps", Packages.rpm());
      Path launcher = image.root().resolve("usr/bin/nodeprime");
      assertThat(run(launcher, "install", "--check", "--root", image.root())).contains("is sound");
      assertThat(run("env", Packages.LOG_CLASSES, launcher, "-V")).contains(Packages.CACHE_IN_USE);
      holdsOnlyANodesPart(image.root());

      run("rpm", "--root", image.root(), "--erase", "nodeprime");
      assertThat(image.chroot("find /usr /etc -name '*nodeprime*'").ok()).isEmpty();
    }
  }

  @Test
  void aMissingClassIsWarnedOfByThePackageButNotWhileOneIsBeingBakedIn() {
    try (GuestImage image = new GuestImage(GuestImage.DEBIAN_12, "container")) {
      image.add(Packages.deb(), "/nodeprime.deb");
      assertThat(image.chroot("dpkg -i /nodeprime.deb").ok()).contains("will not start");

      assertThat(image.bake(Packages.deb(), GPU))
          .contains("is sound")
          .doesNotContain("will not start");
    }
  }

  @Test
  void thePackagesComeWithManualsAndChecksumsAndNothingOfTheBuildMachine() {
    sh("dpkg-deb -x '%s' deb".formatted(Packages.deb()));
    sh("cd '%s'; sha256sum -c SHA256SUMS".formatted(Packages.deb().getParent()));

    assertThat(sh("zcat deb/usr/share/man/man1/nodeprime-render.1.gz")).contains("dry\\-run");
    assertThat(sh("bash -c '. deb/usr/share/bash-completion/completions/nodeprime; complete -p'"))
        .contains("_complete_nodeprime nodeprime");
    assertThat(sh("ls deb/usr/share/man/man1")).doesNotContain("publish");
    assertThat(sh("ls deb/usr/lib/nodeprime/runtime/lib/security")).doesNotContain("cacerts");
    assertThat(unpack().resolve("share/man/man1/nodeprime-publish.1"))
        .content()
        .contains("dry\\-run");
    assertThat(
            sh("grep -rlF -e '%s' -e /tmp/nodeprime deb || [ $? = 1 ]".formatted(Tools.CHECKOUT)))
        .isEmpty();
  }

  @Test
  void theWholeProgramAndANodesPartEachHaveABillOfMaterials() throws IOException {
    assertThat(namesInBill(version()))
        .contains("picocli", "freemarker", "kubernetes-client", "openjdk")
        .doesNotContain("junit-jupiter", "asm");
    assertThat(namesInBill("node"))
        .contains("picocli", "freemarker", "openjdk")
        .doesNotContain("kubernetes-client", "jackson-databind", "junit-jupiter", "asm");
  }

  private static List<String> namesInBill(String part) throws IOException {
    Path bill = Packages.endingIn("-" + part + "-linux-amd64.cdx.json");
    return JSON.readTree(bill.toFile()).findValuesAsText("name");
  }

  private static void holdsOnlyANodesPart(Path root) throws IOException {
    Program program = new Program(root.resolve("usr/lib/nodeprime"));
    assertThat(program.adminJar()).doesNotExist();
    try (ZipFile jar = new ZipFile(program.jar().toFile())) {
      assertThat(jar.stream().map(ZipEntry::getName))
          .contains("io/nodeprime/cli/Main.class")
          .noneMatch(name -> name.matches(".*(/admin/|fabric8|databind|\\.jar).*"));
    }
    Outcome publish = Outcome.of(List.of(root.resolve("usr/bin/nodeprime"), "publish", "--help"));
    assertThat(publish.status()).isEqualTo(2);
    assertThat(publish.err())
        .contains(
            "does not have the command publish", "nodeprime-" + version() + "-linux-ARCH.tar.gz");
  }

  private static String version() {
    return Packages.deb().getFileName().toString().split("_", -1)[1];
  }

  private void rendersAndReleases(String node, List<Object> nodeprime, List<Object> admin)
      throws IOException {
    ControlPlane plane = ControlPlane.shared();
    Path root = scratch.resolve("node");
    scratch.write("node/etc/nodeprime/class.yaml", Files.readString(GPU));
    scratch.write("node/proc/sys/kernel/hostname", node);
    JsonNode plan = JSON.readTree(call(nodeprime, "render", "--root", root, "-o", "json"));
    call(admin, "publish", "--kubeconfig", plane.adminKubeconfig(), "-c", GPU, "--yes");

    try (StandInKubelet kubelet = new StandInKubelet(plane, node)) {
      kubelet.register(plan.path("kubeletArgs").valueStream().map(JsonNode::asText).toList());
      kubelet.reportReady(Root.SYSTEM.kernelValue("/proc/sys/kernel/random/boot_id"));
      kubelet.patchStatus("{\"allocatable\": {\"nvidia.com/gpu\": \"1\"}}");
      kubelet.clearNotReadyTaint();
      scratch.write(
          "node/etc/kubernetes/kubelet.conf", plane.kubeconfig(plane.url(), kubelet.identity()));
      assertThat(taintKeys(plane, node)).contains("nodeprime.io/uninitialized");

      call(nodeprime, "run", "--once", "--root", root);
    }

    assertThat(taintKeys(plane, node)).containsExactly("nvidia.com/gpu");
  }

  private static List<String> taintKeys(ControlPlane plane, String node) {
    return plane.admin().nodes().withName(node).require().getSpec().getTaints().stream()
        .map(Taint::getKey)
        .toList();
  }

  private static String call(List<Object> program, Object... args) {
    List<Object> command = new ArrayList<>(program);
    command.addAll(List.of(args));
    return Outcome.of(command).ok();
  }

  private Path unpack() {
    Packages.unpack(Packages.tarball(), scratch.resolve("unpacked"));
    return scratch.resolve("unpacked");
  }

  private String sh(String script) {
    return run("env", "-C", scratch.path(), "sh", "-ec", script);
  }
}
