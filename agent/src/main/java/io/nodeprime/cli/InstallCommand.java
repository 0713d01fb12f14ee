package io.nodeprime.cli;

import io.nodeprime.agent.install.Image;
import io.nodeprime.agent.install.ImageCheck;
import io.nodeprime.agent.install.Prefix;
import io.nodeprime.agent.render.kubelet.HostKubelet;
import io.nodeprime.agent.render.platform.Platforms;
import io.nodeprime.agent.render.settings.KubeletCheck;
import io.nodeprime.host.Settings;
import io.nodeprime.problem.Problems;
import io.nodeprime.source.Classes;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
    description = {
      "Put the program and its units into an image root, or check an image.",
      "With -c, the classes go in too. It needs no network and no running systemd."
    })
final class InstallCommand implements Callable<Integer> {
  @Spec CommandSpec spec;
  @Mixin RootOption root;
  @Mixin ClassOptions classes;
  @Mixin KubeletOptions kubelet;

  @Option(
      names = "--prefix",
      paramLabel = "DIR",
      description =
          "For a read-only /usr: put the program under DIR, such as /opt/nodeprime, and the units under /etc. Default: where it is installed, else /usr.")
  @Nullable String prefix;

  @Option(names = "--check", description = "Change nothing; exit 1 unless the image is sound.")
  boolean check;

  @Option(
      names = "--remove",
      description = "Take out what install put in, apart from /etc/nodeprime.")
  boolean remove;

  @Override
  public Integer call() throws IOException {
    Settings wanted = kubelet.over(Map.of());
    boolean configures = !classes.given.isEmpty() || !wanted.values().isEmpty();
    if ((check && remove) || ((check || remove) && configures)) {
      throw Usage.error(spec, "--check and --remove each take no other option than --root");
    }
    if (classes.name != null && classes.given.isEmpty()) {
      throw Usage.error(spec, "--class picks among the files of -c");
    }
    Image image = new Image(root.root());
    Optional<Prefix> place = Optional.ofNullable(prefix).map(Prefix::new);
    if ((check || remove) && !place.orElse(image.prefix()).equals(image.prefix())) {
      throw new IOException(
          "nodeprime is not installed under " + prefix + "; leave --prefix out, and it is found");
    }
    if (check) {
      return check(image);
    }
    if (remove) {
      image.remove();
      if (image.isInstalledUnderUsr()) {
        err()
            .println(
                "nodeprime: warning: another copy under /usr is still in force; remove its package, or run this again");
      }
    } else {
      install(image, wanted, place);
    }
    String done = remove ? "removed from " : "installed into ";
    boolean live = image.root().isSystem();
    out().println(done + image.root().directory() + (live ? "; run systemctl daemon-reload" : ""));
    return Exit.DONE;
  }

  private void install(Image image, Settings wanted, Optional<Prefix> place) throws IOException {
    Optional<String> classText = Optional.empty();
    if (!classes.given.isEmpty()) {
      Classes read = classes.all(err());
      KubeletCheck.report(read.list(), err());
      classText = Optional.of(read.converted().yaml());
    }
    image.install(wanted, classText, place);
    if (image.prefix().equals(Prefix.USR) && image.hasUnmountedUsr()) {
      err().println("nodeprime: warning: " + Image.HIDDEN);
    }
    HostKubelet host = Platforms.find(image.root(), image.settings());
    host.check().forEach(problem -> err().println(problem.asWarning()));
    if (!host.hasUnit()) {
      err().println("nodeprime: warning: " + Image.NO_UNIT);
    }
    if (!image.hasJava()) {
      err().println("nodeprime: warning: this build has no Java runtime, and the image needs one");
    }
    if (!image.hasClass()) {
      err().println("nodeprime: the kubelet will not start until /etc/nodeprime holds a class");
    }
  }

  private int check(Image image) throws IOException {
    Problems problems = ImageCheck.of(image);
    problems.list().forEach(err()::println);
    if (problems.hasErrors()) {
      return Exit.FAILED;
    }
    String rest = image.hasClass() ? "" : "; it has no class, so user data must bring one";
    out().println(image.root().directory() + " is sound" + rest);
    return Exit.DONE;
  }

  private PrintWriter out() {
    return spec.commandLine().getOut();
  }

  private PrintWriter err() {
    return spec.commandLine().getErr();
  }
}
