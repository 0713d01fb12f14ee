package io.nodeprime.e2e.boot;

import io.nodeprime.e2e.harness.Outcome;
import io.nodeprime.e2e.harness.Wait;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * A new cgroup below this JVM's. Two containers that shared one would each take the other's
 * processes for those of their own units.
 */
final class Cgroup implements AutoCloseable {
  private final String path;
  private final Path directory;

  Cgroup(String name) {
    path = GuestImage.run("sed", "-n", "s/^0:://p", "/proc/self/cgroup").strip() + "/" + name;
    String unified =
        mounts("cgroup2").stream()
            .findFirst()
            .orElseThrow(() -> new IllegalStateException("containers need cgroup2; mount it"));
    directory = Path.of(unified, path);
    GuestImage.run("mkdir", directory);
  }

  /** The command line that runs this command in the cgroup. */
  List<String> running(List<String> command) {
    String script = "echo $$ >\"$0/cgroup.procs\"; exec \"$@\"";
    List<String> all = new ArrayList<>(List.of("sh", "-ec", script, directory.toString()));
    all.addAll(command);
    return all;
  }

  /** On a host that also has version 1, systemd-nspawn makes a twin there. */
  @Override
  public void close() {
    for (String mount : mounts("cgroup,cgroup2")) {
      Path tree = Path.of(mount, path);
      List<Object> remove = List.of("find", tree, "-type", "d", "-delete");
      Wait.until(
          () -> !Files.exists(tree) || Outcome.of(remove).status() == 0,
          () -> tree + " still has processes");
    }
  }

  private static List<String> mounts(String types) {
    return Outcome.of(List.of("findmnt", "-ln", "-o", "TARGET", "-t", types))
        .out()
        .lines()
        .toList();
  }
}
