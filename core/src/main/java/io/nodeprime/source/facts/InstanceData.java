package io.nodeprime.source.facts;

import io.nodeprime.document.Field;
import io.nodeprime.document.Value;
import io.nodeprime.document.Value.Mapping;
import io.nodeprime.document.Value.Scalar;
import io.nodeprime.document.Value.Sequence;
import io.nodeprime.document.YamlReader;
import io.nodeprime.host.IoErrors;
import io.nodeprime.host.Root;
import io.nodeprime.problem.BadInputException;
import io.nodeprime.problem.Location;
import io.nodeprime.problem.Spelling;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** One machine's facts: cloud-init's instance data, read at the first look-up, and local ones. */
public final class InstanceData {
  /** The copy that any user may read, from which cloud-init has removed the secrets. */
  public static final String DEFAULT_PATH = "/run/cloud-init/instance-data.json";

  private static final String REDACTED = "redacted for non-root user";

  private final Path file;
  private final Root root;
  private final Map<String, String> found = new TreeMap<>();
  private final Set<String> gone = new TreeSet<>();
  private Map<String, String> remembered = Map.of();
  private @Nullable Value tree;

  private InstanceData(Path file, Root root) {
    this.file = file;
    this.root = root;
  }

  /** Cloud-init's file, which a machine without cloud-init lacks. */
  public static InstanceData ofMachine(Root root) {
    return new InstanceData(root.resolve(DEFAULT_PATH), root);
  }

  /** A file that the user named, which must be readable. */
  public static InstanceData ofFile(Path file, Root root) {
    InstanceData data = new InstanceData(file, root);
    data.tree = read(file);
    return data;
  }

  /** Only these facts, which were looked up earlier, and the machine's local ones. */
  public static InstanceData frozen(Map<String, String> facts, Root root) {
    InstanceData data = ofMachine(root).remembering(facts);
    data.tree = Mapping.EMPTY;
    return data;
  }

  /** Lets a fact that has gone keep this value, rather than fail or turn into its default. */
  public InstanceData remembering(Map<String, String> facts) {
    remembered = facts;
    return this;
  }

  /** Each fact that was looked up and has a value. */
  public Map<String, String> found() {
    return found;
  }

  /** The facts that the machine no longer has, and whose remembered value was used. */
  public Set<String> gone() {
    return gone;
  }

  /** The value, else the fallback, else empty once the reason is reported on the field. */
  Optional<String> lookUp(String path, Optional<String> fallback, Field field) {
    try {
      found.put(path, LocalFacts.PATHS.contains(path) ? local(path) : find(path));
      return Optional.of(found.get(path));
    } catch (Missing missing) {
      String earlier = remembered.get(path);
      if (earlier != null) {
        found.put(path, earlier);
        gone.add(path);
        return Optional.of(earlier);
      }
      if (fallback.isEmpty() || !missing.defaultApplies) {
        field.error("${" + path + "} has no value: " + missing.getMessage());
        return Optional.empty();
      }
      return fallback;
    }
  }

  private String local(String path) throws Missing {
    try {
      return LocalFacts.find(path, root)
          .orElseThrow(() -> new Missing("the kernel does not say; " + giveDefault(path), true));
    } catch (IOException failure) {
      throw new Missing(IoErrors.describe(failure) + "; " + giveDefault(path), true);
    }
  }

  private String find(String path) throws Missing {
    if (tree == null && Files.notExists(file)) {
      throw new Missing(
          file + " does not exist; pass --instance-data FILE, or " + giveDefault(path), true);
    }
    if (tree == null) {
      tree = read(file);
    }
    Value node = tree;
    for (String step : path.replace("]", "").split("[.\\[]", -1)) {
      node = child(node, step, path);
    }
    if (!(node instanceof Scalar scalar)) {
      throw new Missing("in " + file + " it holds several values; name one of them", false);
    }
    if (scalar.isNull() || scalar.text().isEmpty() || scalar.text().equals(REDACTED)) {
      String state = scalar.text().equals(REDACTED) ? "redacted" : "empty";
      throw new Missing("it is " + state + " in " + file + "; " + giveDefault(path), true);
    }
    return scalar.text();
  }

  private Value child(Value node, String step, String path) throws Missing {
    if (node instanceof Sequence list
        && step.matches("\\d{1,9}")
        && Integer.parseInt(step) < list.items().size()) {
      return list.items().get(Integer.parseInt(step));
    }
    String fix = giveDefault(path);
    if (node instanceof Mapping mapping) {
      // Cloud-init's own templates offer meta-data as meta_data, and users know that spelling.
      for (String key : List.of(step, step.replace('_', '-'), step.replace('-', '_'))) {
        Value.Entry entry = mapping.entries().get(key);
        if (entry != null) {
          return entry.value();
        }
      }
      fix =
          Spelling.closest(step, mapping.entries().keySet())
              .map(meant -> "did you mean \"" + meant + "\"?")
              .orElse(fix);
    }
    throw new Missing(file + " has no \"" + step + "\" there; " + fix, true);
  }

  private static String giveDefault(String path) {
    return "give a default, as in ${" + path + ":-unknown}";
  }

  private static Value read(Path file) {
    List<Value> documents = YamlReader.read(file);
    if (documents.isEmpty()) {
      return new Mapping(Location.of(file.toString()), Map.of());
    }
    if (documents.size() > 1 || !(documents.get(0) instanceof Mapping)) {
      throw new BadInputException(
          Location.of(file.toString()),
          "this is not instance data; give one JSON object, like " + DEFAULT_PATH);
    }
    return documents.get(0);
  }

  private static final class Missing extends Exception {
    final boolean defaultApplies;

    Missing(String reasonAndFix, boolean defaultApplies) {
      super(reasonAndFix, null, false, false);
      this.defaultApplies = defaultApplies;
    }
  }
}
