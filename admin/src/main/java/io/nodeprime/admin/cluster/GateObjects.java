package io.nodeprime.admin.cluster;

import io.fabric8.kubernetes.client.KubernetesClientException;
import io.nodeprime.admin.scheduling.PodRules;
import io.nodeprime.admin.scheduling.PodSpec;
import io.nodeprime.agent.sidecar.gate.Trial;
import io.nodeprime.agent.sidecar.view.PodView;
import io.nodeprime.agent.sidecar.view.SliceView;
import io.nodeprime.document.Value;
import io.nodeprime.model.Check;
import java.net.HttpURLConnection;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What gates look at besides the Node. Each kind is listed once, when a gate first needs it. */
public final class GateObjects implements Trial.Objects {
  private final ClusterReader cluster;
  private final Map<String, Map<String, List<PodView>>> pods = new HashMap<>();
  private @Nullable Map<String, List<SliceView>> slices;
  private @Nullable Map<String, List<List<String>>> drivers;
  private @Nullable Map<String, PodRules> daemonSets;

  public GateObjects(ClusterReader cluster) {
    this.cluster = cluster;
  }

  @Override
  public List<PodView> pods(Check.DaemonSet daemonSet, String node) {
    return pods.computeIfAbsent(
            daemonSet.namespace(),
            namespace ->
                byNode(
                    "/api/v1/namespaces/" + namespace + "/pods",
                    PodView.FIELDS,
                    PodView::of,
                    "spec",
                    "nodeName"))
        .getOrDefault(node, List.of());
  }

  @Override
  public List<SliceView> slices(String node) {
    for (Iterator<String> versions = SliceView.VERSIONS.iterator(); slices == null; ) {
      try {
        String path = "/apis/resource.k8s.io/" + versions.next() + "/resourceslices";
        slices = byNode(path, SliceView.FIELDS, SliceView::of, "spec", "nodeName");
      } catch (KubernetesClientException failure) {
        if (failure.getCode() != HttpURLConnection.HTTP_NOT_FOUND) {
          throw failure;
        }
        slices = versions.hasNext() ? null : Map.of();
      }
    }
    return slices.getOrDefault(node, List.of());
  }

  @Override
  public List<String> csiDrivers(String node) {
    if (drivers == null) {
      drivers =
          byNode(
              "/apis/storage.k8s.io/v1/csinodes",
              List.of("spec/drivers/name"),
              found ->
                  found.list("spec", "drivers").stream()
                      .map(driver -> driver.string("name"))
                      .toList(),
              "metadata",
              "name");
    }
    return drivers.getOrDefault(node, List.of()).stream().flatMap(List::stream).toList();
  }

  /** The rules of each DaemonSet's pods, by {@code namespace/name}. */
  public Map<String, PodRules> daemonSets() {
    if (daemonSets == null) {
      Map<String, PodRules> found = new TreeMap<>();
      cluster
          .daemonSets()
          .forEach(
              set ->
                  found.put(
                      set.string("metadata", "namespace") + "/" + set.string("metadata", "name"),
                      PodSpec.running(set.at("spec", "template", "spec"), true).rules()));
      daemonSets = found;
    }
    return daemonSets;
  }

  private <T> Map<String, List<T>> byNode(
      String path, List<String> fields, Function<Value, T> view, String... nodeField) {
    List<String> all = new ArrayList<>(fields);
    all.addAll(List.of("metadata/namespace", "metadata/name", "spec/nodeName"));
    return cluster
        .list(path, all, item -> Optional.of(Map.entry(item.string(nodeField), view.apply(item))))
        .stream()
        .collect(
            Collectors.groupingBy(
                Map.Entry::getKey, Collectors.mapping(Map.Entry::getValue, Collectors.toList())));
  }
}
