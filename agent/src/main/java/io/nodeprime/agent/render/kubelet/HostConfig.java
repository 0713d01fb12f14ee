package io.nodeprime.agent.render.kubelet;

import io.nodeprime.document.Field;
import io.nodeprime.document.Value;
import io.nodeprime.document.YamlReader;
import io.nodeprime.host.Directories;
import io.nodeprime.host.Root;
import io.nodeprime.model.KubeletFlags;
import io.nodeprime.model.Taint;
import io.nodeprime.problem.Location;
import io.nodeprime.problem.Problem;
import io.nodeprime.problem.Problems;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The host's KubeletConfiguration: the file of {@code --config}, then its drop-ins. */
public final class HostConfig {
  public static final String TAINTS = "registerWithTaints";

  /** One of the host's drop-ins, by its file name. */
  public record DropIn(String name, String text) {}

  private final Root root;
  private final List<Problem> problems;
  private final List<Value> documents = new ArrayList<>();
  private final List<DropIn> dropIns = new ArrayList<>();

  private Optional<Path> mainFile = Optional.empty();
  private boolean complete = true;

  /** A file that is missing counts as empty: kubeadm writes it only when the node joins. */
  HostConfig(HostKubelet host, List<Flag> flags, List<Problem> problems) throws IOException {
    this.root = host.root();
    this.problems = problems;
    read(host.delivery().otherDropIns());
    String file = Flag.valueOf(flags, KubeletFlags.CONFIG);
    if (!file.isEmpty()) {
      Path path = root.follow(host.absolute(file));
      complete = !Files.notExists(path);
      if (complete) {
        mainFile = Optional.of(path);
        first(YamlReader.read(path)).ifPresent(documents::add);
      }
    }
    String directory = Flag.valueOf(flags, KubeletFlags.CONFIG_DIR);
    if (!directory.isEmpty() && !host.isOurConfigDirectory(directory)) {
      read(dropInsUnder(root, host.absolute(directory)));
    }
  }

  /** The file of {@code --config}, if there is one. */
  public Optional<Path> mainFile() {
    return mainFile;
  }

  /** False while the file that {@code --config} names is still to be written. */
  public boolean isComplete() {
    return complete;
  }

  /** The content of every file, in the order that the kubelet applies them. */
  public List<Value> documents() {
    return documents;
  }

  /** The drop-ins in the order that the kubelet applies them. */
  public List<DropIn> dropIns() {
    return dropIns;
  }

  /** Each place that sets this top-level field, even to nothing. */
  public List<Location> settersOf(String name) {
    return documents.stream()
        .filter(document -> document.map().containsKey(name))
        .map(document -> document.at(name).location())
        .toList();
  }

  /** The taints of every file, even one that a later file's list replaces. */
  List<Placed<Taint>> taints() {
    List<Placed<Taint>> taints = new ArrayList<>();
    for (Value document : documents) {
      taints.addAll(taintsOf(document, problems));
    }
    return taints;
  }

  /** The value that a top-level field ends up with. */
  Optional<Placed<String>> value(String name) {
    Optional<Placed<String>> value = Optional.empty();
    for (Value document : documents) {
      if (document instanceof Value.Mapping mapping && mapping.entries().containsKey(name)) {
        // A null in a drop-in brings back the default.
        value = document.textAt(name).map(text -> new Placed<>(text, document.at(name).location()));
      }
    }
    return value;
  }

  static List<Placed<Taint>> taintsOf(Value document, List<Problem> problems) {
    List<Placed<Taint>> taints = new ArrayList<>();
    Problems found = new Problems();
    for (Field item : Field.of(document, found).get(TAINTS).items()) {
      try {
        Taint taint = Taint.ofFields(name -> item.get(name).raw().orElse(""));
        taints.add(new Placed<>(taint, item.location()));
      } catch (IllegalArgumentException bad) {
        if (item.node() instanceof Value.Mapping || !item.isPresent()) {
          item.error(String.valueOf(bad.getMessage()));
        }
      }
    }
    problems.addAll(found.list());
    return taints;
  }

  /** The document of a drop-in, unless it is one that the kubelet would exit on. */
  static Optional<Value> parseDropIn(String file, String text, List<Problem> problems) {
    Optional<Value> document = first(YamlReader.parse(file, text));
    if (document.isPresent()
        && document.get().textAt("apiVersion").isPresent()
        && document.get().string("kind").equals("KubeletConfiguration")) {
      return document;
    }
    problems.add(
        Problem.error(
            Location.of(file),
            "",
            "the kubelet exits on a drop-in without its apiVersion and kind; remove the file, or"
                + " add apiVersion: kubelet.config.k8s.io/v1beta1 and kind: KubeletConfiguration"));
    return Optional.empty();
  }

  /** The machine paths of a directory's drop-ins, in the order that the kubelet applies them. */
  public static List<String> dropInsUnder(Root root, String directory) throws IOException {
    List<String> files = new ArrayList<>();
    Path real = root.follow(directory);
    for (String name : Directories.names(real)) {
      if (Files.isDirectory(real.resolve(name), LinkOption.NOFOLLOW_LINKS)) {
        files.addAll(dropInsUnder(root, directory + "/" + name));
      } else if (name.endsWith(".conf")) {
        files.add(directory + "/" + name);
      }
    }
    return files;
  }

  private void read(List<String> files) throws IOException {
    for (String file : files) {
      String text = YamlReader.text(root.follow(file));
      parseDropIn(root.resolve(file).toString(), text, problems).ifPresent(documents::add);
      dropIns.add(new DropIn(file.substring(file.lastIndexOf('/') + 1), text));
    }
  }

  private static Optional<Value> first(List<Value> documents) {
    return documents.isEmpty() ? Optional.empty() : Optional.of(documents.get(0));
  }
}
