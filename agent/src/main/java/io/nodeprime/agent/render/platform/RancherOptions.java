package io.nodeprime.agent.render.platform;

import io.nodeprime.agent.render.kubelet.Flag;
import io.nodeprime.agent.render.systemd.Environment;
import io.nodeprime.agent.render.systemd.Words.Word;
import io.nodeprime.document.Value;
import io.nodeprime.document.YamlReader;
import io.nodeprime.host.Directories;
import io.nodeprime.host.Root;
import io.nodeprime.model.KubeletFlags;
import io.nodeprime.model.MachineClass;
import io.nodeprime.problem.BadInputException;
import io.nodeprime.problem.Location;
import io.nodeprime.problem.Problem;
import io.nodeprime.problem.Problems;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/**
 * The options of k3s or RKE2, without our own file. They come from config.yaml, then the files of
 * config.yaml.d by name, then the command line. In the files, a key that ends in {@code +} appends
 * and a plain key replaces; the command line always appends. See
 * https://github.com/k3s-io/k3s/blob/main/pkg/configfilearg/parser.go
 */
final class RancherOptions {
  static final String TAINT = "node-taint";
  static final String LABEL = "node-label";
  static final String ARGUMENT = "kubelet-arg";
  static final String NAME = "node-name";
  static final String IP = "node-ip";

  private static final String OUR_FILE = "99-nodeprime.yaml";

  /** One value of an option, and whether it is read after our file. */
  private record Item(Word word, boolean later) {}

  private final String platform;
  private final Environment environment;
  private final String configFile;
  private final Map<String, List<Item>> options = new HashMap<>();
  private final Map<String, Location> replacedLater = new HashMap<>();

  RancherOptions(String platform, KubeletUnit unit) throws IOException {
    this.platform = platform;
    environment = unit.environment();
    Map<String, List<Item>> given = commandLine(unit);
    List<Item> named = given.getOrDefault("config", List.of());
    configFile =
        variable("config-file")
            .orElse(
                named.isEmpty()
                    ? "/etc/rancher/" + platform + "/config.yaml"
                    : named.get(0).word().text());
    if (!configFile.startsWith("/")) {
      throw new BadInputException(
          Location.of(unit.name()),
          "--config",
          "nodeprime adds a file beside this one, so it must be on the machine; give an absolute path");
    }
    read(unit.root(), configFile, false);
    for (String file : Directories.names(unit.root().follow(configFile + ".d"))) {
      if (file.matches("(?i).*\\.ya?ml") && !file.equals(OUR_FILE)) {
        read(unit.root(), configFile + ".d/" + file, file.compareTo(OUR_FILE) > 0);
      }
    }
    given.forEach((key, items) -> items(key).addAll(items));
  }

  /** The machine path of the file that we write. */
  String ourFile() {
    return configFile + ".d/" + OUR_FILE;
  }

  /** An option that has one value. The environment counts only where nothing else sets it. */
  Optional<String> value(String key) {
    List<Item> items = items(key);
    return items.isEmpty()
        ? variable(key)
        : Optional.of(items.get(items.size() - 1).word().text()).filter(text -> !text.isEmpty());
  }

  boolean isOn(String key) {
    return value(key).filter(text -> text.matches("(?i)true|t|1|yes|on")).isPresent();
  }

  /** The values of a list. */
  List<String> values(String key) {
    return items(key).stream().map(item -> item.word().text()).toList();
  }

  /** What the options before our file, or those after it, come to as flags of the kubelet. */
  List<Flag> kubeletFlags(boolean later) {
    List<Word> words = new ArrayList<>();
    if (!later && items(NAME).isEmpty()) {
      variable(NAME)
          .ifPresent(
              name -> words.add(new Word("--hostname-override=" + name, Location.of(platform))));
    }
    add(NAME, "--hostname-override=", later, words);
    add(IP, "--node-ip=", later, words);
    add(LABEL, "--" + KubeletFlags.LABELS + "=", later, words);
    add(TAINT, "--" + KubeletFlags.TAINTS + "=", later, words);
    words.addAll(arguments(later));
    return Flag.parse(words);
  }

  /** The flags of kubelet-arg, where dashes are optional and a bare name is a switch. */
  List<Word> arguments(boolean later) {
    List<Word> words = new ArrayList<>();
    for (Item item : items(ARGUMENT)) {
      String[] parts = item.word().text().replaceFirst("^-+", "").split("=", 2);
      if (item.later() == later) {
        // A + or - after the name only says where the value goes among those of k3s itself.
        words.add(
            new Word(
                "--"
                    + parts[0].replaceFirst("[+-]$", "")
                    + "="
                    + (parts.length > 1 ? parts[1] : "true"),
                item.word().location()));
      }
    }
    return words;
  }

  /**
   * Whether the kubelet-arg just before ours has no value. Since 1.32, k3s takes the next one for
   * that value and never passes it on. Earlier releases do pass it, so the one to lose must be one
   * that can be given twice. See extractConfigArgs in
   * https://github.com/k3s-io/k3s/blob/main/pkg/daemons/agent/agent.go
   */
  boolean skipsOurFirstArgument() {
    boolean bare = false;
    for (Item item : items(ARGUMENT)) {
      bare = item.later() ? bare : !item.word().text().contains("=");
    }
    return bare;
  }

  /** The host's own node-labels that name a class. One for another class is always refused. */
  List<Problem> classLabels(String className) {
    List<Problem> problems = new ArrayList<>();
    for (Item item : items(LABEL)) {
      String named = KubeletFlags.labels(item.word().text()).get(MachineClass.CLASS_LABEL);
      if (named != null) {
        Problem problem =
            Problem.error(
                item.word().location(),
                LABEL,
                platform
                    + " writes this to the Node at every start, and starts no pod network if the"
                    + " Node has another class or none; give it as kubelet-arg: node-labels="
                    + MachineClass.CLASS_LABEL
                    + "="
                    + className);
        problems.add(named.equals(className) ? problem.asWarning() : problem);
      }
    }
    return problems;
  }

  /** Where a file after ours throws this list away, and our entries with it. */
  private Optional<Problem> replaced(String key) {
    return Optional.ofNullable(replacedLater.get(key))
        .map(
            at ->
                Problem.error(
                    at,
                    key,
                    "it replaces the list in "
                        + OUR_FILE
                        + ", which is read earlier; write "
                        + key
                        + "+ to add to it"));
  }

  /** What would keep our taints or labels from the kubelet, whatever the class. */
  List<Problem> problems() {
    List<Problem> problems = new ArrayList<>();
    replaced(TAINT).ifPresent(problems::add);
    replaced(ARGUMENT).ifPresent(problems::add);
    Flag.last(Flag.parse(arguments(true)), KubeletFlags.TAINTS)
        .ifPresent(
            flag ->
                problems.add(
                    Problem.error(
                        flag.location(),
                        ARGUMENT,
                        flag
                            + " hides every "
                            + TAINT
                            + ", nodeprime's too; give these taints as "
                            + TAINT
                            + " instead")));
    return problems;
  }

  private void add(String key, String flag, boolean later, List<Word> words) {
    for (Item item : items(key)) {
      if (item.later() == later && !item.word().text().isEmpty()) {
        words.add(new Word(flag + item.word().text(), item.word().location()));
      }
    }
  }

  private void read(Root root, String file, boolean later) throws IOException {
    Path path = root.follow(file);
    if (!Files.isRegularFile(path)) {
      return;
    }
    // As for k3s, only the first document counts, and a repeated key is no error.
    List<Value> documents =
        YamlReader.parse(root.resolve(file).toString(), YamlReader.text(path), new Problems());
    for (Map.Entry<String, Value> entry :
        (documents.isEmpty() ? Value.Scalar.NULL : documents.get(0)).map().entrySet()) {
      boolean appends = entry.getKey().endsWith("+");
      String key = entry.getKey().substring(0, entry.getKey().length() - (appends ? 1 : 0));
      Value value = entry.getValue();
      if (!appends) {
        items(key).clear();
        if (later) {
          replacedLater.put(key, value.location());
        }
      }
      for (Value item : value instanceof Value.Sequence ? value.list() : List.of(value)) {
        if (!item.isNull()) {
          items(key).add(new Item(new Word(item.string(), item.location()), later));
        }
      }
    }
  }

  /** Go's flag package takes one dash or two, and a value after {@code =} or as the next word. */
  private Map<String, List<Item>> commandLine(KubeletUnit unit) {
    List<Word> words = new ArrayList<>();
    unit.start()
        .ifPresent(
            start ->
                start
                    .arguments()
                    .forEach(
                        text ->
                            words.addAll(environment.expand(new Word(text, start.location())))));
    Map<String, List<Item>> given = new HashMap<>();
    for (int i = 0; i < words.size(); i++) {
      Word word = words.get(i);
      if (word.text().startsWith("-")) {
        String[] parts = word.text().replaceFirst("^--?", "").split("=", 2);
        String key =
            Map.of("c", "config", "d", "data-dir", "i", IP).getOrDefault(parts[0], parts[0]);
        // The value of kubelet-arg may start with dashes. After other options, that is a new
        // option.
        boolean takesNext =
            parts.length == 1
                && i + 1 < words.size()
                && (key.endsWith("-arg") || !words.get(i + 1).text().startsWith("-"));
        String text = parts.length > 1 ? parts[1] : takesNext ? words.get(++i).text() : "true";
        given
            .computeIfAbsent(key, unused -> new ArrayList<>())
            .add(new Item(new Word(text, word.location()), true));
      }
    }
    return given;
  }

  /** K3S_NODE_NAME for node-name, and so on. */
  private Optional<String> variable(String key) {
    return environment
        .get((platform + "_" + key).toUpperCase(Locale.ROOT).replace('-', '_'))
        .map(Word::text)
        .filter(text -> !text.isEmpty());
  }

  private List<Item> items(String key) {
    return options.computeIfAbsent(key, unused -> new ArrayList<>());
  }
}
