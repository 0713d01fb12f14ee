package io.nodeprime.e2e.boot;

import io.nodeprime.e2e.harness.Outcome;
import io.nodeprime.e2e.harness.Scratch;
import io.nodeprime.e2e.harness.Tools;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * A throw-away Debian root with no Java, a kubeadm-style kubelet unit and the NoCloud datasource.
 */
final class GuestImage implements AutoCloseable {
  /** cloud-init 22.4. */
  static final String DEBIAN_12 = "bookworm";

  /** cloud-init 25.1, whose services have other names. */
  static final String DEBIAN_13 = "trixie";

  static final String META_DATA =
      "{instance-id: i-test, local-hostname: worker-1, availability-zone: zone-b}\n";

  private static final Path FILES = Tools.CHECKOUT.resolve("e2e/guest");

  private final Scratch scratch = new Scratch();

  /** An overlay is much quicker than a copy, but not every file system can carry one. */
  private final boolean mounted;

  /** {@code kind} is the directory of e2e/guest that goes on top: container or vm. */
  GuestImage(String suite, String kind) {
    String base = run(FILES.resolve("base"), suite).strip();
    Path changes = scratch.resolve("changes");
    Path work = scratch.resolve("work");
    run("mkdir", "-m755", root(), changes, work);
    String layers = "lowerdir=%s,upperdir=%s,workdir=%s".formatted(base, changes, work);
    mounted =
        Outcome.of(List.of("mount", "-t", "overlay", "-o", layers, "guest", root())).status() == 0;
    if (!mounted) {
      run("cp", "-aT", base, root());
    }
    for (String layer : List.of("common", kind)) {
      run("cp", "-rT", FILES.resolve(layer), root());
    }
  }

  /** Runs a program on the host, which must succeed, and gives its output. */
  static String run(Object... command) {
    return Outcome.of(List.of(command)).ok();
  }

  Path root() {
    return scratch.resolve("root");
  }

  /** A place outside the root for what goes with it. */
  Scratch scratch() {
    return scratch;
  }

  /**
   * Follows the shipped chroot recipe, which ends with {@code install --check}, and gives its
   * output.
   */
  String bake(Path pack, Path... classes) {
    List<Object> command =
        new ArrayList<>(
            List.of(Tools.CHECKOUT.resolve("packaging/image/bake-chroot"), root(), pack));
    command.addAll(List.of(classes));
    return Outcome.of(command).ok();
  }

  Path write(String machinePath, String text) {
    return scratch.write("root" + machinePath, text);
  }

  void add(Path file, String machinePath) {
    run("install", "-D", file, root() + machinePath);
  }

  void enable(String... units) {
    for (String unit : units) {
      chroot("systemctl enable " + unit).ok();
    }
  }

  Outcome chroot(String script) {
    return Outcome.of(List.of("chroot", root(), "sh", "-ec", script));
  }

  @Override
  public void close() {
    if (mounted) {
      run("umount", "--lazy", root());
    }
    scratch.close();
  }
}
