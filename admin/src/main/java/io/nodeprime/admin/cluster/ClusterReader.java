package io.nodeprime.admin.cluster;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.nodeprime.admin.scheduling.PodSpec;
import io.nodeprime.document.JsonStream;
import io.nodeprime.document.Value;
import io.nodeprime.host.Heap;
import io.nodeprime.model.Delegate;
import io.nodeprime.model.MachineClass;
import io.nodeprime.model.node.NodeView;
import java.io.IOException;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads Nodes, pods, budgets and classes a page at a time. It parses only the fields that it needs,
 * so that a large cluster fits in little memory.
 */
public final class ClusterReader {
  private static final int PAGE = 500;
  private static final String NODES = "/api/v1/nodes";
  private static final String CLASS_MAPS =
      "/api/v1/namespaces/" + Delegate.NAMESPACE + "/configmaps";
  private static final String RUNNING =
      "status.phase!=Succeeded,status.phase!=Failed,spec.nodeName";
  private static final String MIRROR = "kubernetes.io/config.mirror";

  private static final List<String> NODE_FIELDS =
      plus(NodeView.FIELDS, "metadata/name", "metadata/resourceVersion");
  private static final List<String> TOLERATING_POD_FIELDS =
      List.of(
          "metadata/namespace",
          "metadata/name",
          "metadata/deletionTimestamp",
          "metadata/annotations",
          "spec/nodeName",
          "spec/tolerations");
  private static final List<String> POD_FIELDS =
      plus(
          TOLERATING_POD_FIELDS,
          "metadata/labels",
          "metadata/ownerReferences",
          "spec/nodeSelector",
          "spec/affinity",
          "status/conditions");

  /** What makes a {@link PodSpec}. Pods that are alike in this share one. */
  private record SpecKey(Value rules, boolean daemon) {
    PodSpec read() {
      return PodSpec.running(rules, daemon);
    }
  }

  private final KubernetesClient client;
  private final Map<SpecKey, PodSpec> specs = new HashMap<>();

  /** The pod specs of DaemonSets, by their UID. */
  private @Nullable Map<String, Value> daemonTemplates;

  public ClusterReader(KubernetesClient client) {
    this.client = client;
  }

  /** The Nodes that a label selector matches, which may be empty. */
  public List<NodeView> nodes(String selector) {
    List<NodeView> nodes = new ArrayList<>();
    list(
        NODES, query("labelSelector", selector), NODE_FIELDS, node -> nodes.add(NodeView.of(node)));
    return nodes;
  }

  public List<NodeView> nodesOf(String className) {
    return nodes(MachineClass.CLASS_LABEL + "=" + className);
  }

  public Optional<NodeView> node(String name) {
    return get(NODES + "/" + name, NODE_FIELDS).map(NodeView::of);
  }

  /** Goes through the pods of the whole cluster, and hands on those of these nodes. */
  public void podsOn(Set<String> nodes, Consumer<LivePod> each) {
    podsOn(nodes, POD_FIELDS, each);
  }

  /**
   * As {@link #podsOn}, but each pod has only its name, node and tolerations. This needs no right
   * to read DaemonSets.
   */
  public void tolerationsOn(Set<String> nodes, Consumer<LivePod> each) {
    podsOn(nodes, TOLERATING_POD_FIELDS, each);
  }

  private void podsOn(Set<String> nodes, List<String> fields, Consumer<LivePod> each) {
    String where = nodes.size() == 1 ? "=" + nodes.iterator().next() : "!=";
    list(
        "/api/v1/pods",
        query("fieldSelector", RUNNING + where),
        fields,
        pod -> {
          if (nodes.contains(pod.string("spec", "nodeName"))) {
            live(pod).ifPresent(each);
          }
        });
  }

  public List<LivePod> podsOf(Budget budget) {
    List<LivePod> pods = new ArrayList<>();
    list(
        "/api/v1/namespaces/" + budget.namespace() + "/pods",
        query("fieldSelector", RUNNING + "!=")
            + query("labelSelector", budget.selector().equalities()),
        POD_FIELDS,
        pod -> live(pod).filter(budget::covers).ifPresent(pods::add));
    return pods;
  }

  /** A budget with no selector covers no pod, and is left out. */
  public List<Budget> budgets() {
    List<Budget> budgets = new ArrayList<>();
    list(
        "/apis/policy/v1/poddisruptionbudgets",
        "",
        List.of("metadata/namespace", "metadata/name", "metadata/generation", "spec", "status"),
        budget -> {
          if (budget.has("spec", "selector")) {
            budgets.add(Budget.of(budget));
          }
        });
    return budgets;
  }

  /** The data of each ConfigMap in the namespace of the published classes, by its name. */
  public Map<String, Map<String, String>> classMaps() {
    Map<String, Map<String, String>> maps = new HashMap<>();
    list(
        CLASS_MAPS,
        "",
        List.of("metadata/name", "data"),
        map -> maps.put(map.string("metadata", "name"), map.stringMap("data")));
    return maps;
  }

  /** The data of one class's ConfigMap. */
  public Optional<Map<String, String>> classMap(String className) {
    return get(CLASS_MAPS + "/" + className, List.of("data")).map(map -> map.stringMap("data"));
  }

  /**
   * Leaves out a pod that is terminating, and a static pod, which its kubelet runs whatever the
   * taints.
   */
  private Optional<LivePod> live(Value pod) {
    Value metadata = pod.at("metadata");
    if (metadata.has("deletionTimestamp") || metadata.has("annotations", MIRROR)) {
      return Optional.empty();
    }
    Optional<String> daemonSet =
        metadata.list("ownerReferences").stream()
            .filter(owner -> owner.string("kind").equals("DaemonSet"))
            .map(owner -> owner.string("uid"))
            .findFirst();
    // The DaemonSet controller replaces its pods' node affinity with the name of their node.
    Value selecting = daemonSet.map(uid -> daemonTemplates().get(uid)).orElse(pod.at("spec"));
    Value rules =
        Value.object("tolerations", pod.at("spec", "tolerations"))
            .and("nodeSelector", selecting.at("nodeSelector"))
            .and("affinity", selecting.at("affinity"));
    PodSpec spec = specs.computeIfAbsent(new SpecKey(rules, daemonSet.isPresent()), SpecKey::read);
    return Optional.of(LivePod.of(pod, spec));
  }

  private Map<String, Value> daemonTemplates() {
    if (daemonTemplates == null) {
      Map<String, Value> found = new HashMap<>();
      list(
          "/apis/apps/v1/daemonsets",
          "",
          List.of("metadata/uid", "spec/template/spec/nodeSelector", "spec/template/spec/affinity"),
          set -> found.put(set.string("metadata", "uid"), set.at("spec", "template", "spec")));
      daemonTemplates = found;
    }
    return daemonTemplates;
  }

  private Optional<Value> get(String path, List<String> fields) {
    return Optional.ofNullable(client.raw(path)).map(json -> parse(json, fields));
  }

  private void list(String path, String query, List<String> itemFields, Consumer<Value> each) {
    List<String> fields =
        plus(itemFields.stream().map(field -> "items/" + field).toList(), "metadata/continue");
    String next = "";
    do {
      String uri = path + "?limit=" + PAGE + query + query("continue", next);
      // With a method, a 404 is an error and not a null.
      Value page = parse(client.raw(uri, "GET", null), fields);
      page.list("items").forEach(each);
      next = page.string("metadata", "continue");
      Heap.trim();
    } while (!next.isEmpty());
  }

  /** A proxy's login page must not pass for a cluster with no Nodes. */
  private static Value parse(String json, List<String> fields) {
    try {
      return new JsonStream(new StringReader(json), plus(fields, "kind"))
          .next()
          .filter(answer -> answer.has("kind"))
          .orElseThrow(
              () ->
                  new KubernetesClientException(
                      "its answer is not a Kubernetes object; check the server in the kubeconfig, and any proxy"));
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  private static String query(String name, String value) {
    return value.isEmpty()
        ? ""
        : "&" + name + "=" + URLEncoder.encode(value, StandardCharsets.UTF_8);
  }

  private static List<String> plus(List<String> fields, String... more) {
    return Stream.concat(fields.stream(), Stream.of(more)).toList();
  }
}
