package io.nodeprime.e2e.boot;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.nodeprime.e2e.harness.Daemon;
import io.nodeprime.e2e.harness.Outcome;
import io.nodeprime.e2e.harness.Scratch;
import io.nodeprime.e2e.harness.Wait;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.awaitility.core.ConditionFactory;
import org.awaitility.core.ConditionTimeoutException;

/** An image booted by QEMU. Its network reaches the test's API server and nothing else. */
final class VirtualMachine implements AutoCloseable {
  /** Where the guest finds the API server, on port 6443. */
  static final String API_SERVER = "10.0.2.100";

  /** Leaves out the kernel's hardening and self-checks, which are slow when they are emulated. */
  private static final String FOR_SPEED =
      "mitigations=off norandmaps init_on_alloc=0 cryptomgr.notests tsc=reliable";

  private final Path console;
  private final Path shell;
  private final List<Object> command;
  private Daemon qemu;
  private int commands;

  VirtualMachine(GuestImage image, String userData, int apiServerPort) throws IOException {
    Scratch scratch = image.scratch();
    console = scratch.resolve("console");
    Path disk = scratch.resolve("disk");
    Path kernel = image.root().resolve("vmlinuz").toRealPath();
    scratch.write("seed/meta-data", GuestImage.META_DATA);
    scratch.write("seed/user-data", userData);
    GuestImage.run("mkfs.ext4", "-q", "-d", image.root(), disk, "6G");
    command = machine(worksWithKvm(kernel) ? "kvm" : "tcg", kernel);
    command.addAll(
        List.of(
            "-append",
            "root=/dev/nvme0n1 rw console=ttyS0 quiet systemd.show_status=1 " + FOR_SPEED,
            "-drive",
            "if=none,id=root,format=raw,cache=unsafe,file=" + disk,
            "-device",
            "nvme,drive=root,serial=root",
            "-drive",
            "if=virtio,driver=vvfat,label=cidata,read-only=on,dir=" + scratch.resolve("seed"),
            "-netdev",
            "user,id=net,restrict=on,guestfwd=tcp:%s:6443-cmd:socat STDIO TCP:127.0.0.1:%d"
                .formatted(API_SERVER, apiServerPort),
            "-device",
            "virtio-net-pci,netdev=net,romfile=",
            "-device",
            "virtio-rng-pci",
            "-chardev",
            "file,id=console,append=on,path=" + console,
            "-serial",
            "chardev:console",
            "-serial",
            "stdio"));
    shell = scratch.resolve("shell");
    qemu = new Daemon(command, shell);
  }

  private static List<Object> machine(String accelerator, Path kernel) {
    String options =
        "-machine q35 -smp 2 -m 2048 -nodefaults -no-reboot -display none -accel " + accelerator;
    List<Object> command = new ArrayList<>(List.of("qemu-system-x86_64", "-kernel", kernel));
    command.addAll(List.of(options.split(" ", -1)));
    command.addAll(List.of("-cpu", accelerator.equals("kvm") ? "host" : "Nehalem"));
    return command;
  }

  /** Some nested hosts have a /dev/kvm that never runs a guest; so see a kernel get to its end. */
  private static boolean worksWithKvm(Path kernel) {
    List<Object> command = new ArrayList<>(List.of("timeout", "-s", "KILL", "4"));
    command.addAll(machine("kvm", kernel));
    command.addAll(List.of("-serial", "stdio", "-append", "console=ttyS0 panic=-1"));
    return Outcome.of(command).out().contains("Unable to mount root fs");
  }

  /** Shuts down in good order, and waits for the end. */
  void shutDown() {
    sh("systemd-run --on-active=1 --timer-property=AccuracySec=1 systemctl reboot");
    slowly().until(() -> !qemu.process().isAlive());
    qemu.close();
  }

  void cutThePower() {
    qemu.close();
  }

  /** QEMU is started anew, since its own reset of an emulated guest sometimes hangs. */
  void powerOn() {
    qemu = new Daemon(command, shell);
  }

  /** Waits for the boot of this number, counted from 1, and gives its boot ID. */
  String awaitBoot(int number) {
    Wait.patiently()
        .atMost(Duration.ofMinutes(10))
        .failFast(qemu.log(), () -> !qemu.process().isAlive())
        .until(() -> boots().size() >= number);
    return boots().get(number - 1);
  }

  /** The output of a script that must succeed in the guest. */
  String sh(String script) {
    String id = "command" + ++commands;
    try {
      OutputStream in = qemu.process().getOutputStream();
      in.write(
          (id + " " + Base64.getEncoder().encodeToString(script.getBytes(UTF_8)) + "\n")
              .getBytes(UTF_8));
      in.flush();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    Pattern answer = Pattern.compile(id + " (\\d+) (\\S*) end");
    Matcher found = slowly().until(() -> answer.matcher(qemu.log()), Matcher::find);
    String output = new String(Base64.getDecoder().decode(found.group(2)), UTF_8);
    return new Outcome(List.of(script), Integer.parseInt(found.group(1)), output, "").ok().strip();
  }

  /** Waits as long as an emulated guest may need, and shows its logs if that is in vain. */
  void await(String what, Callable<Boolean> condition) throws IOException {
    try {
      slowly().until(condition);
    } catch (ConditionTimeoutException e) {
      throw new AssertionError(
          "waited in vain until %s:\n%s\n%s"
              .formatted(
                  what,
                  console(),
                  sh(
                      "tail -n 40 /var/log/cloud-init-output.log; journalctl -b -n 40 -u kubelet;"
                          + " journalctl -b -n 40 -u nodeprime; tail -n 40 /var/log/pods/nodeprime*/*/* || true")),
          e);
    }
  }

  String console() throws IOException {
    return new String(Files.readAllBytes(console), UTF_8);
  }

  @Override
  public void close() {
    qemu.close();
  }

  private List<String> boots() {
    return Pattern.compile("listening (\\S+)\\s")
        .matcher(qemu.log())
        .results()
        .map(found -> found.group(1))
        .distinct()
        .toList();
  }

  private static ConditionFactory slowly() {
    return Wait.patiently().atMost(Duration.ofMinutes(10)).pollInterval(Duration.ofMillis(500));
  }
}
