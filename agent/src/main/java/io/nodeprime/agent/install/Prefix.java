package io.nodeprime.agent.install;

import io.nodeprime.host.Root;
import io.nodeprime.problem.BadInputException;
import io.nodeprime.problem.Location;
import io.nodeprime.problem.Wording;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/**
 * Where the program and its units go. Under /usr the units are the vendor's. Under any other prefix
 * they go to /etc, for an image whose /usr is read-only or another partition.
 */
public record Prefix(String directory) {
  public static final Prefix USR = new Prefix("/usr");

  static final String AGENT = "nodeprime.service";
  static final String DROP_IN = ".d/99-nodeprime.conf";
  static final String VENDOR_UNITS = "/usr/lib/systemd/system/";
  static final String LOCAL_UNITS = "/etc/systemd/system/";

  /**
   * systemd searches this too. Gardener deletes the kubelet's drop-ins from the other, not from
   * here.
   */
  static final String SPARE_UNITS = "/etc/systemd/system.attached/";

  /** Starts each unit file of ours under /etc, to tell it from one of the user's. */
  static final String HEADER = "# Written by nodeprime install, which replaces it. Prefix: ";

  public Prefix {
    directory = directory.replaceAll("/+", "/").replaceFirst("(?<=.)/$", "");
    if (!directory.matches("(/[\\w+@][\\w.+@-]*)+")
        || directory.matches("/(run|tmp|proc|sys|dev)(/.*)?")) {
      throw new BadInputException(
          Location.of("--prefix"),
          "",
          Wording.quote(directory)
              + " cannot hold the program; give a lasting, absolute path of letters, digits and . _ + -, such as /opt/nodeprime");
    }
  }

  /** That of the installation in this root, else /usr. */
  static Prefix of(Root root) throws IOException {
    return writtenBy(root.follow(LOCAL_UNITS + AGENT)).orElse(USR);
  }

  /** The prefix for which this unit file was written, unless it is not one of ours. */
  static Optional<Prefix> writtenBy(Path file) throws IOException {
    String text =
        Files.isRegularFile(file)
            ? new String(Files.readAllBytes(file), StandardCharsets.UTF_8)
            : "";
    return text.lines()
        .findFirst()
        .filter(line -> line.startsWith(HEADER))
        .map(line -> new Prefix(line.substring(HEADER.length())));
  }

  String home() {
    return directory + "/lib/nodeprime";
  }

  String command() {
    return directory + "/bin/nodeprime";
  }

  String agentUnit() {
    return (equals(USR) ? VENDOR_UNITS : LOCAL_UNITS) + AGENT;
  }

  /** The text of a file of systemd/ for this place. */
  String unitText(String name, String machinePath) throws IOException {
    String text = Program.resource("systemd/" + name).replace(USR.command(), command());
    return machinePath.startsWith(VENDOR_UNITS) ? text : HEADER + directory + "\n" + text;
  }
}
