package io.nodeprime.admin.manifests;

import io.nodeprime.document.Value;
import io.nodeprime.document.YamlReader;
import io.nodeprime.model.Delegate;
import io.nodeprime.model.MachineClass;
import io.nodeprime.model.Names;
import io.nodeprime.model.Provenance.Kind;
import io.nodeprime.model.PublishedClass;
import io.nodeprime.model.Startup;
import io.nodeprime.model.Taint;
import io.nodeprime.source.published.PublishedClasses;
import io.nodeprime.source.published.Revision;
import io.nodeprime.source.published.Rollout;
import io.nodeprime.template.Cel;
import io.nodeprime.template.Templates;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * The YAML that sets a cluster up for some classes. An object is either the same for every class or
 * named after one, so applying one class's output leaves the others as they are.
 */
public record Manifests(Templates templates, List<Rollout> classes) {
  /** How the names of a class's own policies and roles start. */
  public static final String CLASS_PREFIX = "nodeprime-class-";

  /** The API server takes an expression of up to 100,000 characters. */
  private static final int LONGEST_BATCH = 90_000;

  /** One object of the manifests, with its comments. */
  public record ManifestObject(String text, Value tree) {
    /** The objects of a YAML stream in which each starts with {@code ---}. */
    public static List<ManifestObject> split(String yaml) {
      return Stream.of(yaml.split("(?md)^(?=---$)", -1))
          .flatMap(
              text ->
                  YamlReader.parse("the manifests", text).stream()
                      .map(tree -> new ManifestObject(text, tree)))
          .toList();
    }

    public String kind() {
      return tree.string("kind");
    }

    public String name() {
      return tree.string("metadata", "name");
    }

    /** Whether it is the same for every class. The others are each one pool's. */
    public boolean isShared() {
      return !kind().equals("ConfigMap") && !name().startsWith(CLASS_PREFIX);
    }

    @Override
    public String toString() {
      return kind() + " " + name();
    }
  }

  /**
   * The policies that limit the delegate user and the brake. They must be in force before the
   * {@link #grant}.
   */
  public String policies() throws IOException {
    StringBuilder out = new StringBuilder(fill("cluster-policies", Map.of()) + brakePolicy());
    for (Rollout each : classes) {
      out.append(fill("class-policy", Map.of("name", each.className(), "lists", allowances(each))));
    }
    return out.toString();
  }

  /** The classes' ConfigMaps, and the nodes' right to read them. */
  public String publishedClasses() throws IOException {
    List<Map<String, Object>> published = new ArrayList<>();
    for (Rollout each : classes) {
      Map<String, List<String>> more = new LinkedHashMap<>();
      each.data().forEach((key, text) -> more.put(key, text.lines().toList()));
      more.remove(PublishedClasses.KEY);
      List<String> lines = each.current().text().lines().toList();
      published.add(Map.of("name", each.className(), "lines", lines, "more", more));
    }
    return fill("published-classes", Map.of("classes", published, "key", PublishedClasses.KEY));
  }

  /** The roles that let nodes use the delegate and the brake for these classes. */
  public String grant() throws IOException {
    return fill("delegate-grant", names()) + fill("brake-grant", names());
  }

  /**
   * The brake's part of the {@link #policies} and of the {@link #grant}, for a cluster without the
   * delegate.
   */
  public String brake() throws IOException {
    return brakePolicy() + fill("brake-grant", names());
  }

  private String brakePolicy() throws IOException {
    return fill("brake", Map.of("most", String.valueOf(MachineClass.HIGHEST_MAX_UNHEALTHY)));
  }

  private Map<String, List<String>> names() {
    return Map.of("names", classes.stream().map(Rollout::className).toList());
  }

  /** The FlowSchema and priority level that give the delegate's requests a queue of their own. */
  public String lane() throws IOException {
    return fill("lane", Map.of());
  }

  /**
   * The policies that put fixed annotations and taints on a Node as it is created. During a rollout
   * they add only what both revisions have.
   */
  public String admission(String apiVersion) throws IOException {
    StringBuilder out = new StringBuilder();
    for (Rollout each : classes) {
      List<PublishedClass> revisions = each.inForce().stream().map(Revision::read).toList();
      List<Map<String, String>> annotations = new ArrayList<>();
      for (Map.Entry<String, String> entry :
          inAll(revisions, one -> new TreeMap<>(one.annotations()).entrySet())) {
        String path = "/metadata/annotations/" + entry.getKey().replace("/", "~1");
        annotations.add(Map.of("path", Cel.quote(path), "value", Cel.quote(entry.getValue())));
      }
      List<Map<String, String>> taints =
          inAll(revisions, PublishedClass::taints).stream().map(Taint::fields).toList();
      taints.forEach(fields -> fields.replaceAll((name, text) -> Cel.quote(text)));
      Map<String, Object> model = new HashMap<>();
      model.put("name", each.className());
      model.put("version", apiVersion);
      model.put("annotationBatches", batches(annotations));
      model.put("taints", taints);
      out.append(fill("admission", model));
    }
    return out.toString();
  }

  /**
   * Splits the annotations into batches that each fit in one CEL expression. An annotation that is
   * too long for any is left to the agent.
   */
  private static List<List<Map<String, String>>> batches(List<Map<String, String>> annotations) {
    List<List<Map<String, String>>> batches = new ArrayList<>();
    // A policy must have a mutation, even if it has nothing to add.
    batches.add(new ArrayList<>());
    int room = LONGEST_BATCH;
    for (Map<String, String> annotation : annotations) {
      int length =
          "JSONPatch{op: 'add', path: , value: }, ".length()
              + String.join("", annotation.values()).length();
      if (length <= LONGEST_BATCH) {
        if (length > room) {
          batches.add(new ArrayList<>());
          room = LONGEST_BATCH;
        }
        batches.get(batches.size() - 1).add(annotation);
        room -= length;
      }
    }
    return batches;
  }

  /**
   * What the class's policy allows, as CEL lists. They are written into the policy itself, so that
   * editing a ConfigMap grants nothing. During a rollout a node may have what either revision
   * lists, and must keep what both list.
   */
  private static Map<String, String> allowances(Rollout rollout) {
    List<PublishedClass> revisions = rollout.inForce().stream().map(Revision::read).toList();
    List<Taint> startup = new ArrayList<>(List.of(Startup.DEFAULT_TAINT));
    startup.addAll(rollout.startupTaints());
    Map<String, String> lists = new LinkedHashMap<>();
    lists.put("taints", list(inAny(revisions, PublishedClass::taints)));
    lists.put("anyValueSlots", list(inAny(revisions, one -> one.perInstance(Kind.TAINT))));
    lists.put("permanentSlots", list(inAll(revisions, PublishedClass::taintSlots)));
    lists.put("startupTaints", list(startup));
    lists.put("startupSlots", list(startup.stream().map(Taint::slot).toList()));
    List<Object> retired = new ArrayList<>(inAny(revisions, PublishedClass::retiredTaints));
    retired.addAll(rollout.dropped().words(true));
    lists.put("retiredTaints", list(retired));
    lists.put("retiredSlots", list(rollout.dropped().words(false)));
    lists.put("labels", list(inAny(revisions, Manifests::reservedLabels)));
    lists.put("anyValueKeys", list(inAny(revisions, one -> reserved(one.perInstance(Kind.LABEL)))));
    lists.put("labelKeys", list(inAll(revisions, one -> reserved(one.labelKeys()))));
    return lists;
  }

  private static List<String> reservedLabels(PublishedClass published) {
    Map<String, String> labels = published.allLabels();
    return reserved(labels.keySet()).stream().map(key -> key + "=" + labels.get(key)).toList();
  }

  private static List<String> reserved(Collection<String> keys) {
    return keys.stream().filter(Names::isReservedLabel).toList();
  }

  private static <T> List<T> inAny(
      List<PublishedClass> revisions, Function<PublishedClass, Collection<T>> part) {
    return revisions.stream().flatMap(one -> part.apply(one).stream()).toList();
  }

  private static <T> List<T> inAll(
      List<PublishedClass> revisions, Function<PublishedClass, Collection<T>> part) {
    List<T> common = new ArrayList<>(part.apply(revisions.get(0)));
    revisions.forEach(one -> common.retainAll(part.apply(one)));
    return common;
  }

  private static String list(Collection<?> items) {
    return Cel.list(new TreeSet<>(items.stream().map(String::valueOf).toList()));
  }

  private String fill(String template, Map<String, ?> values) throws IOException {
    Map<String, Object> model = new HashMap<>(values);
    model.put("delegate", Delegate.USER);
    model.put("policy", Delegate.POLICY);
    model.put("request", Delegate.REQUEST);
    model.put("owned", Delegate.OWNED);
    model.put("namespace", Delegate.NAMESPACE);
    model.put("brake", Delegate.BRAKE);
    model.put("unhealthy", Startup.UNHEALTHY_TAINT.toString());
    model.put("classLabel", MachineClass.CLASS_LABEL);
    return templates.fill("manifests/" + template + ".yaml.ftl", model);
  }
}
