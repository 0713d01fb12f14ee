package io.nodeprime.admin.cluster;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.KubernetesResourceList;
import io.fabric8.kubernetes.api.model.ListOptionsBuilder;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.PodSpecBuilder;
import io.fabric8.kubernetes.api.model.apps.DaemonSet;
import io.fabric8.kubernetes.api.model.policy.v1.PodDisruptionBudget;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.Listable;
import io.nodeprime.admin.scheduling.Workload;
import io.nodeprime.document.Json;
import io.nodeprime.document.Value;
import io.nodeprime.host.Heap;
import io.nodeprime.model.Delegate;
import io.nodeprime.model.MachineClass;
import io.nodeprime.model.node.NodeView;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Reads Nodes, pods, budgets and classes a page at a time, and keeps little of each. */
public final class ClusterReader {
  private static final long PAGE = 500;
  private static final String RUNNING =
      "status.phase!=Succeeded,status.phase!=Failed,spec.nodeName";

  private final KubernetesClient client;
  private final Map<List<Object>, Workload> workloads = new HashMap<>();

  /** By the UID of their DaemonSet. */
  private @Nullable Map<String, PodSpec> daemonTemplates;

  public ClusterReader(KubernetesClient client) {
    this.client = client;
  }

  /** The Nodes that a label selector matches, which may be empty. */
  public List<NodeView> nodes(String selector) {
    List<NodeView> nodes = new ArrayList<>();
    pages(
        client.nodes(),
        new ListOptionsBuilder().withLabelSelector(selector),
        node -> nodes.add(view(node)));
    return nodes;
  }

  public List<NodeView> nodesOf(String className) {
    return nodes(MachineClass.CLASS_LABEL + "=" + className);
  }

  public Optional<NodeView> node(String name) {
    return Optional.ofNullable(client.nodes().withName(name).get()).map(this::view);
  }

  /** Goes through the pods of the whole cluster, and hands on those of these nodes. */
  public void podsOn(Set<String> nodes, Consumer<LivePod> each) {
    podsOn(nodes, this::daemonTemplates, each);
  }

  /**
   * As {@link #podsOn}, for a caller that looks only at tolerations. It needs no right to read
   * DaemonSets, and so a DaemonSet's pod selects nothing but its own node.
   */
  public void podsAsBoundTo(Set<String> nodes, Consumer<LivePod> each) {
    podsOn(nodes, Map::of, each);
  }

  private void podsOn(
      Set<String> nodes, Supplier<Map<String, PodSpec>> templates, Consumer<LivePod> each) {
    String where = nodes.size() == 1 ? "=" + nodes.iterator().next() : "!=";
    pages(
        client.pods().inAnyNamespace(),
        new ListOptionsBuilder().withFieldSelector(RUNNING + where),
        pod -> {
          if (nodes.contains(pod.getSpec().getNodeName())) {
            live(pod, templates).ifPresent(each);
          }
        });
  }

  public List<LivePod> podsOf(Budget budget) {
    List<LivePod> pods = new ArrayList<>();
    String selector =
        budget.selector().getMatchLabels().entrySet().stream()
            .map(label -> label.getKey() + "=" + label.getValue())
            .collect(Collectors.joining(","));
    pages(
        client.pods().inNamespace(budget.namespace()),
        new ListOptionsBuilder().withFieldSelector(RUNNING + "!=").withLabelSelector(selector),
        pod -> live(pod, this::daemonTemplates).filter(budget::covers).ifPresent(pods::add));
    return pods;
  }

  /** One with no selector covers no pod, and is left out. */
  public List<Budget> budgets() {
    List<Budget> budgets = new ArrayList<>();
    pages(
        client.resources(PodDisruptionBudget.class).inAnyNamespace(),
        new ListOptionsBuilder(),
        budget -> {
          if (budget.getSpec().getSelector() != null) {
            budgets.add(Budget.of(budget));
          }
        });
    return budgets;
  }

  /** The data of each ConfigMap in the namespace of the published classes, by its name. */
  public Map<String, Map<String, String>> classMaps() {
    Map<String, Map<String, String>> maps = new HashMap<>();
    pages(
        client.configMaps().inNamespace(Delegate.NAMESPACE),
        new ListOptionsBuilder(),
        map -> maps.put(map.getMetadata().getName(), map.getData()));
    return maps;
  }

  /** The data of one class's ConfigMap. */
  public Optional<Map<String, String>> classMap(String className) {
    return Optional.ofNullable(
            client.configMaps().inNamespace(Delegate.NAMESPACE).withName(className).get())
        .map(map -> map.getData());
  }

  private NodeView view(Node node) {
    node.getMetadata().setManagedFields(List.of());
    node.getStatus().setImages(List.of());
    return NodeView.of(tree(node));
  }

  /** A static pod only mirrors what its kubelet runs, whatever the taints. */
  private Optional<LivePod> live(Pod pod, Supplier<Map<String, PodSpec>> templates) {
    if (pod.getMetadata().getDeletionTimestamp() != null
        || pod.getMetadata().getAnnotations().containsKey("kubernetes.io/config.mirror")) {
      return Optional.empty();
    }
    PodSpec spec = pod.getSpec();
    Optional<String> owner =
        pod.getMetadata().getOwnerReferences().stream()
            .filter(each -> each.getKind().equals("DaemonSet"))
            .map(each -> each.getUid())
            .findFirst();
    // The DaemonSet controller replaces its pods' node affinity with the name of their node.
    PodSpec selecting = owner.map(uid -> templates.get().get(uid)).orElse(spec);
    PodSpec rules =
        new PodSpecBuilder()
            .withTolerations(spec.getTolerations())
            .withNodeSelector(selecting.getNodeSelector())
            .withAffinity(selecting.getAffinity())
            .build();
    boolean daemon = owner.isPresent();
    boolean ready =
        pod.getStatus().getConditions().stream()
            .anyMatch(each -> each.getType().equals("Ready") && each.getStatus().equals("True"));
    String text = client.getKubernetesSerialization().asJson(rules);
    Workload workload =
        workloads.computeIfAbsent(
            List.of(text, daemon), unused -> Workload.running(Json.read(text), daemon));
    return Optional.of(
        new LivePod(
            pod.getMetadata().getNamespace(),
            pod.getMetadata().getName(),
            spec.getNodeName(),
            Map.copyOf(pod.getMetadata().getLabels()),
            ready,
            workload));
  }

  private Map<String, PodSpec> daemonTemplates() {
    if (daemonTemplates == null) {
      Map<String, PodSpec> found = new HashMap<>();
      pages(
          client.resources(DaemonSet.class).inAnyNamespace(),
          new ListOptionsBuilder(),
          set -> found.put(set.getMetadata().getUid(), set.getSpec().getTemplate().getSpec()));
      daemonTemplates = found;
    }
    return daemonTemplates;
  }

  private Value tree(Object model) {
    return Json.read(client.getKubernetesSerialization().asJson(model));
  }

  private static <T extends HasMetadata> void pages(
      Listable<? extends KubernetesResourceList<T>> source,
      ListOptionsBuilder options,
      Consumer<T> each) {
    String next = null;
    do {
      KubernetesResourceList<T> page =
          source.list(options.withLimit(PAGE).withContinue(next).build());
      page.getItems().forEach(each);
      next = page.getMetadata().getContinue();
      Heap.trim();
    } while (next != null && !next.isEmpty());
  }
}
