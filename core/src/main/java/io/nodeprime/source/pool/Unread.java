package io.nodeprime.source.pool;

import io.nodeprime.document.Field;
import io.nodeprime.document.Value;
import io.nodeprime.document.Value.Mapping;
import io.nodeprime.document.Value.Scalar;
import io.nodeprime.document.Value.Sequence;
import io.nodeprime.model.Names;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/**
 * Warns of whatever may give nodes a label or taint and was not read. It goes by {@link Hints}, not
 * by a list of fields, so it also covers the kinds and fields that no reader knows. It never shows
 * a value, since user data holds credentials.
 */
public final class Unread {
  /** How each such warning ends. */
  static final String FIX = "if it does, list them in a MachineClass with the pool's name";

  private static final String MESSAGE =
      "this is not read, and may give nodes labels or taints; " + FIX;

  /**
   * Fields that only talk about labels and taints, or about those of something other than a node.
   */
  private static final Set<String> NOT_FOR_NODES =
      Set.of("status", "schema", "description", "clusterAutoscaler", "seed", "tags", "cloudLabels");

  /** In these kinds and fields, a plain {@code labels} field is for the nodes. */
  private static final Pattern POOL_KIND =
      Pattern.compile("(?i).*(?:(?:node|machine|agent)(?:pool|group)|provisioner).*");

  private static final Pattern KUBELET_FILE =
      Pattern.compile(
          "(?:default|sysconfig)/kubelet|kubelet[\\w./+-]{0,80}\\.(?:conf|ya?ml|json)|rancher/\\w+/config\\.yaml|nodeadm");

  private final PoolObject object;
  private final Predicate<Value> read;

  private Unread(PoolObject object, Predicate<Value> read) {
    this.object = object;
    this.read = read;
  }

  /**
   * Checks an object, or one field of it.
   *
   * @param read whether a value, with all that is in it, is accounted for
   */
  static void warn(PoolObject object, Field start, Predicate<Value> read) {
    new Unread(object, read).visit(start);
  }

  /** Checks the text of a user-data file, of which only one thing was read. */
  public static void warnOfUserData(Field userData, String read) {
    if (Hints.inText(userData.node().string())) {
      userData.warn(
          "only "
              + read
              + " is read from this user data, and the rest may give nodes labels or taints too; "
              + FIX);
    }
  }

  static void warnOfWhole(Field field) {
    field.warn(MESSAGE);
  }

  /** Checks a document that is no object, such as an Ignition config. */
  public static void warn(Field document) {
    warn(new PoolObject(document.node(), document.path(), "", ""), document, value -> false);
  }

  /** Whether there is a sign of labels or taints anywhere in this value. */
  static boolean hasHint(Value node) {
    if (node instanceof Scalar scalar) {
      return Hints.inText(scalar.text());
    }
    return Hints.inName(node.string("name"))
        || isKubeletFileFromElsewhere(node)
        || node.list().stream().anyMatch(Unread::hasHint)
        || node.map().entrySet().stream()
            .anyMatch(entry -> Hints.inName(entry.getKey()) || hasHint(entry.getValue()));
  }

  private void visit(Field field) {
    Value node = field.node();
    if (read.test(node)) {
      return;
    }
    if (node instanceof Sequence) {
      field.items().forEach(this::visit);
    } else if (node instanceof Scalar scalar ? Hints.inText(scalar.text()) : isSuspect(node)) {
      field.warn(MESSAGE);
    } else if (node instanceof Mapping) {
      field.entries().forEach((key, child) -> visit(field, key, child));
    }
  }

  private void visit(Field parent, String key, Field field) {
    if (key.equals("metadata")) {
      if (!parent.path().equals(object.path())) {
        visitMachineLabels(field);
      }
    } else if (isForNodes(parent, key, field.node()) && hasUnread(field.node())) {
      field.warn(MESSAGE);
    } else if (key.equals("schema")) {
      visit(field.get("openAPIV3Schema", "default"));
    } else if (!NOT_FOR_NODES.contains(key)) {
      visit(field);
    }
  }

  /** Cluster API copies some labels from a template's metadata to the Node, and OpenShift all. */
  private void visitMachineLabels(Field metadata) {
    if (object.kind().startsWith("Machine")
        && metadata.path().matches("(?:.*\\.)?spec\\.metadata")
        && hasUnread(metadata.node().at("labels"))) {
      metadata.get("labels").warn(MESSAGE);
    } else if (Names.isUnder(object.group() + "/", ClusterApi.GROUP)
        && !read.test(metadata.node())) {
      for (Map.Entry<String, Value> label : metadata.node().map("labels").entrySet()) {
        if (ClusterApi.reachesNode(label.getKey()) && !read.test(label.getValue())) {
          metadata.get("labels").warn(MESSAGE);
        }
      }
    }
  }

  /** A name and value, as of a flag or variable, or a kubelet's file that comes from elsewhere. */
  private boolean isSuspect(Value mapping) {
    return (Hints.inName(mapping.string("name")) && hasUnread(mapping.at("value")))
        || isKubeletFileFromElsewhere(mapping);
  }

  private static boolean isKubeletFileFromElsewhere(Value file) {
    return file.has("contentFrom") && isKubeletFile(file.string("path"));
  }

  static boolean isKubeletFile(String text) {
    return KUBELET_FILE.matcher(text).find();
  }

  private boolean isForNodes(Field parent, String key, Value value) {
    String list = parent.path().substring(parent.path().lastIndexOf('.') + 1);
    return switch (key) {
      case "labels" -> POOL_KIND.matcher(object.kind() + " " + list).matches();
      case "userData" -> value.string().strip().matches("\\$\\{.*}|\\{\\{.*}}");
      default -> Hints.inName(key);
    };
  }

  /** An empty value holds nothing, and neither does a switch such as {@code removeTaints: true}. */
  private boolean hasUnread(Value node) {
    if (read.test(node)) {
      return false;
    }
    if (node instanceof Scalar) {
      return !node.string().matches("(?i)|true|false");
    }
    return node.list().stream().anyMatch(this::hasUnread)
        || node.map().values().stream()
            .anyMatch(value -> value instanceof Scalar ? !read.test(value) : hasUnread(value));
  }
}
